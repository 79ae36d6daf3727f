// The result shapes of single ops.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_RULES_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_RULES_H

#include "Shape.h"
#include "mlir/IR/SymbolTable.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

namespace rewright::inference {

/// What rules read beside the types of an op's operands.
struct RuleContext {
  ShapeEvaluator shapeValues;
  mlir::SymbolTableCollection symbols;
};

/// Whether `op` is a `tensor.cast`, or a TOSA op that is not control flow.
bool hasRule(mlir::Operation *op);

/// Narrows `results`, which hold one shape per result of `op`, by what its
/// operands imply. The operands may have any shape. Fails, leaving `results`
/// meaningless, if no execution can have these shapes.
mlir::LogicalResult applyRule(mlir::Operation *op, RuleContext &context,
                              llvm::MutableArrayRef<Shape> results);

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_RULES_H
