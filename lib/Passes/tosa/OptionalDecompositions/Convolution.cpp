#include "Convolution.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

using namespace mlir;

namespace rewright::decompose {

bool fitsLevel(Ints shape, Type element) {
  // Under 2^MAX_LOG2_SIZE bytes, no extent can reach its limit either.
  uint64_t bytes = llvm::divideCeil(
      getStorageElementType(element).getIntOrFloatBitWidth(), 8);
  for (int64_t extent : shape)
    if (ShapedType::isStatic(extent))
      bytes = llvm::SaturatingMultiply(bytes, uint64_t(extent));
  return bytes >> level.MAX_LOG2_SIZE == 0;
}

bool isQuantizedPerAxis(Type element) {
  return isa<quant::UniformQuantizedPerAxisType,
             quant::UniformQuantizedSubChannelType>(element);
}

Operand::Operand(Value value, int64_t rank) : value(value) {
  auto type = cast<TensorType>(value.getType());
  if (type.hasRank())
    llvm::append_range(shape, type.getShape());
  else
    shape.assign(rank, ShapedType::kDynamic);
  element = type.getElementType();
  storage = getStorageElementType(element);
}

bool Operand::canBecome(Type other) const {
  return element == other ||
         (storage == getStorageElementType(other) && readConstant(value));
}

void Convolution::inferInputExtents(Ints steps, Ints margins) {
  if (ShapedType::isDynamic(input.shape[0]))
    input.shape[0] = output.shape[0];
  for (int axis : {0, 1}) {
    int64_t span = subtractExtents(output.shape[axis + 1], margins[axis]);
    if (ShapedType::isDynamic(input.shape[axis + 1]) && span >= 0)
      input.shape[axis + 1] = addExtents(span / steps[axis], 1);
  }
}

bool Convolution::isConsistent(int64_t inputChannels, Ints outputShape) const {
  auto agree = [](Ints lhs, Ints rhs) {
    return succeeded(verifyCompatibleShape(lhs, rhs));
  };
  auto isEmpty = [](int64_t extent) {
    return ShapedType::isStatic(extent) && extent < 1;
  };
  return input.storage.isIntOrFloat() && weight.storage.isIntOrFloat() &&
         output.storage.isIntOrFloat() &&
         agree(input.shape[3], inputChannels) &&
         agree(output.shape, outputShape) &&
         llvm::none_of(outputShape, isEmpty) &&
         (bias.shape[0] == 1 || agree(bias.shape, outputShape[3]));
}

} // namespace rewright::decompose
