#include "rewright/Dialect/Tosa/Broadcast.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "rewright/Dialect/Tosa/Constants.h"

using namespace mlir;

static int64_t getGreatestRank(TypeRange types) {
  int64_t rank = 0;
  for (Type type : types)
    if (auto ranked = dyn_cast<RankedTensorType>(type))
      rank = std::max(rank, ranked.getRank());
  return rank;
}

MutableArrayRef<OpOperand> rewright::getBroadcastOperands(Operation *op) {
  if (op->getNumOperands() < 2 || isa<tosa::NegateOp>(op))
    return {};
  if (isa<tosa::MulOp>(op))
    return op->getOpOperands().take_front(2);
  if (op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>())
    return op->getOpOperands();
  return {};
}

int64_t rewright::getBroadcastRank(Operation *op) {
  TypeRange types =
      op->getOperands().take_front(getBroadcastOperands(op).size()).getTypes();
  int64_t rank = getGreatestRank(types);
  // Only the result can tell the rank of an unranked operand.
  if (llvm::any_of(types, llvm::IsaPred<UnrankedTensorType>))
    rank = std::max(rank, getGreatestRank(op->getResultTypes()));
  return rank;
}

Type rewright::expandRank(Type type, int64_t rank) {
  auto ranked = dyn_cast<RankedTensorType>(type);
  if (!ranked || ranked.getRank() >= rank)
    return type;
  SmallVector<int64_t> extents(rank - ranked.getRank(), 1);
  llvm::append_range(extents, ranked.getShape());
  return RankedTensorType::get(extents, ranked.getElementType());
}

/// The shape operand that reshapes `value` to `type`.
static Value buildShape(OpBuilder &builder, Location loc, Value value,
                        RankedTensorType type) {
  if (type.getNumDynamicDims() <= 1)
    return rewright::createConstShape(
        builder, loc, tosa::convertFromMlirShape(type.getShape()));

  MLIRContext *context = builder.getContext();
  int64_t added = type.getRank() - cast<ShapedType>(value.getType()).getRank();
  SmallVector<Value> parts;
  for (auto [axis, extent] : llvm::enumerate(type.getShape()))
    parts.push_back(ShapedType::isStatic(extent)
                        ? rewright::createConstShape(builder, loc, extent)
                        : tosa::DimOp::create(builder, loc,
                                              tosa::shapeType::get(context, 1),
                                              value, axis - added)
                              .getResult());
  return tosa::ConcatShapeOp::create(
      builder, loc, tosa::shapeType::get(context, type.getRank()), parts);
}

Value rewright::expandRank(OpBuilder &builder, Location loc, Value value,
                           int64_t rank) {
  Type type = expandRank(value.getType(), rank);
  if (type == value.getType())
    return value;
  Value shape = buildShape(builder, loc, value, cast<RankedTensorType>(type));
  return tosa::ReshapeOp::create(builder, loc, type, value, shape);
}

void rewright::equalizeRanks(OpBuilder &builder, Location loc,
                             MutableArrayRef<Value> values) {
  int64_t rank = getGreatestRank(ValueRange(values).getTypes());
  for (Value &value : values)
    value = expandRank(builder, loc, value, rank);
}

unsigned rewright::equalizeRanks(Operation *op) {
  OpBuilder builder(op);
  int64_t rank = getBroadcastRank(op);
  unsigned reshapes = 0;
  for (OpOperand &operand : getBroadcastOperands(op)) {
    Value expanded = expandRank(builder, op->getLoc(), operand.get(), rank);
    if (expanded == operand.get())
      continue;
    operand.set(expanded);
    ++reshapes;
  }
  return reshapes;
}
