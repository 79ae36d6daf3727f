#include "Queries.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace rewright::shapes {

bool isShape(Value value) {
  return isa<shape::ShapeType, TensorType>(value.getType());
}

llvm::SmallSetVector<Operation *, 2> getShapeClaims(Value value) {
  llvm::SmallSetVector<Operation *, 2> claims;
  // A graph region may hold a cycle.
  for (auto with = value.getDefiningOp<shape::WithOp>();
       with && claims.insert(with);)
    with = with->getOperand(0).getDefiningOp<shape::WithOp>();
  return claims;
}

Value unwrap(Value value) {
  auto claims = getShapeClaims(value);
  return claims.empty() ? value : claims.back()->getOperand(0);
}

bool isComputation(Operation *op) {
  using namespace mlir::shape;
  if (!isa_and_present<ShapeDialect>(op->getDialect()))
    return false;
  return isa<ReduceOp>(op) ||
         (op->getNumResults() != 0 && !isa<AssumingOp, WithOp>(op) &&
          !isa<WitnessType>(op->getResult(0).getType()));
}

StringRef getObstacle(Operation *op) {
  using namespace mlir::shape;
  if (isa<DebugPrintOp>(op) &&
      isShape(op->getOperand(0)) != isShape(op->getResult(0)))
    return "its operand and result differ in type";
  if (!isa<ShapeOfOp, DimOp, ValueOfOp, ValueAsShapeOp>(op))
    return {};
  Type type = unwrap(op->getOperand(0)).getType();
  if (isa<ValueShapeType>(type))
    return "its !shape.value_shape does not come from shape.with_shape, so "
           "the type of the value is unknown";
  if (!isa<TensorType, BaseMemRefType, VectorType>(type))
    return "its operand is not a tensor, memref or vector";
  if (isa<ValueAsShapeOp>(op)) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || tensor.getRank() != 1 ||
        !tensor.getElementType().isIntOrIndex())
      return "the value is not a 1-D tensor of integers";
  }
  Type result = op->getResult(0).getType();
  if (isa<ValueOfOp>(op) && type != result &&
      !tensor::CastOp::areCastCompatible(type, result) &&
      !memref::CastOp::areCastCompatible(type, result))
    return "the value cannot be cast to the result type";
  return {};
}

} // namespace rewright::shapes
