#include "Builder.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

using namespace mlir;

namespace rewright::decompose {

static bool allZero(Ints values) {
  return llvm::all_of(values, [](int64_t value) { return value == 0; });
}

Type Builder::getElementType(Value value) {
  return llvm::cast<TensorType>(value.getType()).getElementType();
}

SmallVector<int64_t> Builder::getBroadcastShape(Value lhs, Value rhs) {
  SmallVector<int64_t> shape(getShape(lhs));
  for (auto [extent, other] : llvm::zip_equal(shape, getShape(rhs)))
    if (extent == 1 || other > 1)
      extent = other;
  return shape;
}

void Builder::startReplacing(Operation *op) {
  replaced = op;
  rewriter.setInsertionPoint(op);
}

void Builder::finish(Value value) {
  value.setType(replaced->getResult(0).getType());
  SmallVector<Operation *> constants;
  for (Value operand : replaced->getOperands())
    if (auto constant = operand.getDefiningOp<tosa::ConstOp>())
      if (!llvm::is_contained(constants, constant))
        constants.push_back(constant);
  rewriter.replaceOp(replaced, value);
  for (Operation *constant : constants)
    if (constant->use_empty())
      rewriter.eraseOp(constant);
}

Value Builder::hoist(function_ref<Value()> build) {
  OpBuilder::InsertionGuard guard(rewriter);
  if (lastConstant)
    rewriter.setInsertionPointAfter(lastConstant);
  else
    rewriter.setInsertionPointToStart(block);
  Value value = build();
  lastConstant = value.getDefiningOp();
  return value;
}

Value Builder::constShape(Ints extents) {
  if (Value known = shapes.lookup(extents))
    return known;
  return shapes[extents.copy(keys)] = hoist([&] {
           // TOSA's "whatever remains" is -1.
           SmallVector<int64_t> entries(extents);
           llvm::replace(entries, ShapedType::kDynamic, int64_t(-1));
           return createConstShape(rewriter, replaced->getLoc(), entries);
         });
}

Value Builder::scalar(int64_t value, Type element, int64_t rank) {
  Value &constant = scalars[{value, element, rank}];
  if (!constant)
    constant = hoist([&] {
      return createConstant(rewriter, replaced->getLoc(),
                            SmallVector<int64_t>(rank, 1), element, value);
    });
  return constant;
}

Value Builder::retype(Value constant, Type element) {
  if (getElementType(constant) == element)
    return constant;
  return createConstant(rewriter, replaced->getLoc(), readConstant(constant),
                        element);
}

Value Builder::reshape(Value value, Ints shape) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (type && type.getShape() == shape)
    return value;
  return create<tosa::ReshapeOp>(shape, getElementType(value), value,
                                 constShape(shape));
}

Value Builder::cast(Value value, Type element) {
  auto type = llvm::cast<TensorType>(value.getType());
  if (type.getElementType() == element)
    return value;
  return tosa::CastOp::create(rewriter, replaced->getLoc(),
                              type.cloneWith(std::nullopt, element), value);
}

Value Builder::transpose(Value value, ArrayRef<int32_t> order) {
  Ints from = getShape(value);
  SmallVector<int64_t> shape;
  for (int32_t axis : order)
    shape.push_back(from[axis]);
  return create<tosa::TransposeOp>(shape, getElementType(value), value, order);
}

Value Builder::reverse(Value value, int32_t axis) {
  if (getShape(value)[axis] == 1)
    return value;
  return tosa::ReverseOp::create(rewriter, replaced->getLoc(), value.getType(),
                                 value, axis);
}

Value Builder::concat(ArrayRef<Value> values, int32_t axis) {
  if (values.size() == 1)
    return values.front();
  SmallVector<int64_t> shape(getShape(values.front()));
  for (Value value : values.drop_front())
    shape[axis] += getShape(value)[axis];
  return create<tosa::ConcatOp>(shape, getElementType(values.front()),
                                ValueRange(values), uint32_t(axis));
}

Value Builder::tile(Value value, int64_t times) {
  if (times == 1)
    return value;
  return create<tosa::TileOp>(getShape(value)[0] * times, getElementType(value),
                              value, constShape(times));
}

Value Builder::pad(Value value, Ints amounts, Value filler) {
  if (allZero(amounts))
    return value;
  SmallVector<int64_t> shape(getShape(value));
  for (auto [axis, extent] : llvm::enumerate(shape))
    extent = addExtents(extent, amounts[2 * axis] + amounts[2 * axis + 1]);
  Type element = getElementType(value);
  Value padding = constShape(amounts);
  return create<tosa::PadOp>(shape, element, value, padding,
                             filler ? retype(filler, element)
                                    : scalar(0, element));
}

Value Builder::crop(Value value, Ints amounts) {
  if (allZero(amounts))
    return value;
  SmallVector<int64_t> start, size(getShape(value));
  for (auto [axis, extent] : llvm::enumerate(size)) {
    start.push_back(amounts[2 * axis]);
    int64_t atEnd = amounts[2 * axis + 1];
    // A slice of a dynamic extent runs to the end, so only a start can be cut.
    if (ShapedType::isDynamic(extent) && atEnd != 0) {
      SmallVector<int64_t, 12> atStart(amounts.size());
      atStart[2 * axis] = atEnd;
      auto along = int32_t(axis);
      value = reverse(crop(reverse(value, along), atStart), along);
    }
    extent = subtractExtents(extent, start.back() + atEnd);
  }
  if (allZero(start) && Ints(size) == getShape(value))
    return value;
  Value startShape = constShape(start);
  return create<tosa::SliceOp>(size, getElementType(value), value, startShape,
                               constShape(size));
}

Value Builder::addBias(Value value, Value bias) {
  SmallVector<int64_t> shape(getShape(value).size(), 1);
  auto type = dyn_cast<RankedTensorType>(bias.getType());
  shape.back() = type ? type.getDimSize(0) : ShapedType::kDynamic;
  return binary<tosa::AddOp>(value, reshape(bias, shape));
}

} // namespace rewright::decompose
