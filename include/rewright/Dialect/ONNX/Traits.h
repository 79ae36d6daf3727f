// What the generated op classes call. Passes need none of it.

#ifndef REWRIGHT_DIALECT_ONNX_TRAITS_H
#define REWRIGHT_DIALECT_ONNX_TRAITS_H

#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace rewright::onnx {

struct Schema;

/// Checks `op` against its schema at its opset.
llvm::LogicalResult verifySchemaOp(mlir::Operation *op);

template <typename Op>
struct FollowsSchema : mlir::OpTrait::TraitBase<Op, FollowsSchema> {
  static llvm::LogicalResult verifyTrait(mlir::Operation *op) {
    return verifySchemaOp(op);
  }
};

void buildSchemaOp(mlir::OperationState &state, mlir::TypeRange types,
                   mlir::ValueRange operands,
                   llvm::ArrayRef<mlir::NamedAttribute> attributes,
                   unsigned numRegions);

using Effects = llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance>;
void addFreshResults(mlir::Operation *op, Effects &effects);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_TRAITS_H
