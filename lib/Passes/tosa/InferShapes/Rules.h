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

enum class Verdict {
  /// No execution can have these shapes.
  Contradiction,
  /// Only the op's verifier can tell whether it accepts these shapes.
  Plausible,
  /// The rule has checked all that the verifier asks of shapes. Verifying costs
  /// several times as much as a rule, so the common ops' rules take the
  /// trouble.
  Valid,
};

/// Narrows `results`, which hold one shape per result of `op`, by what its
/// operands imply. The operands may have any shape. After a contradiction,
/// `results` mean nothing.
Verdict applyRule(mlir::Operation *op, RuleContext &context,
                  llvm::MutableArrayRef<Shape> results);

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_RULES_H
