#include "rewright/Dialect/Tosa/Quantization.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;

namespace rewright {

std::optional<FixedPointScale>
computeMultiplierAndShift(double scale, MultiplierWidth width) {
  constexpr int minShift = 2, maxShift = 62;
  if (!std::isfinite(scale) || scale < 0)
    return std::nullopt;
  // scale = fraction * 2^exponent, with the fraction in [1/2, 1).
  int exponent = 0;
  std::frexp(scale, &exponent);
  int bits = int(width) - 1;
  int shift = std::min(bits - exponent, maxShift);
  int64_t multiplier = std::llround(std::ldexp(scale, shift));
  if (multiplier == int64_t(1) << bits) {
    multiplier /= 2;
    --shift;
  }
  if (shift < minShift)
    return std::nullopt;
  return FixedPointScale{int32_t(multiplier), shift};
}

std::optional<SmallVector<FixedPointScale>>
computeMultipliersAndShifts(ArrayRef<double> scales, MultiplierWidth width) {
  SmallVector<FixedPointScale> result;
  for (double scale : scales) {
    std::optional<FixedPointScale> one =
        computeMultiplierAndShift(scale, width);
    if (!one)
      return std::nullopt;
    result.push_back(*one);
  }
  return result;
}

static quant::UniformQuantizedType getPerTensorType(Type type) {
  return dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(type));
}

std::optional<SmallVector<double>>
computeAccumulatorScales(Type input, Type weight, Type result) {
  SmallVector<double> scales;
  if (auto perTensor = getPerTensorType(weight))
    scales.push_back(perTensor.getScale());
  else if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(
               getElementTypeOrSelf(weight)))
    llvm::append_range(scales, perAxis.getScales());
  auto from = getPerTensorType(input), to = getPerTensorType(result);
  if (!from || !to || scales.empty())
    return std::nullopt;
  for (double &scale : scales)
    scale = from.getScale() * scale / to.getScale();
  return scales;
}

template <typename... Args>
static llvm::Error refuse(const char *format, const Args &...args) {
  return llvm::createStringError(llvm::formatv(format, args...).str());
}

/// Checks the input or the result, and returns its zero point.
static llvm::Expected<int64_t> checkSide(StringRef side, Type type,
                                         ArrayRef<unsigned> widths,
                                         std::optional<int64_t> given) {
  auto storage = dyn_cast<IntegerType>(getStorageElementType(type));
  unsigned bits = storage ? storage.getWidth() : 0;
  if (!llvm::is_contained(widths, bits))
    return refuse("the {0} is {1}, but must hold integers of {2:$[, ]} bits",
                  side, type, llvm::iterator_range(widths));
  auto quantized = getPerTensorType(type);
  int64_t zeroPoint = given.value_or(quantized ? quantized.getZeroPoint() : 0);
  bool isUnsigned = storage.isUnsigned();
  bool allowed = bits == 8 ? (isUnsigned ? llvm::isUInt<8>(zeroPoint)
                                         : llvm::isInt<8>(zeroPoint))
                           : zeroPoint == 0 || (bits == 16 && isUnsigned &&
                                                zeroPoint == 32768);
  if (!allowed)
    return refuse("the {0} zero point is {1}, which {2} does not allow", side,
                  zeroPoint, Type(storage));
  return zeroPoint;
}

static llvm::Error checkShapes(TensorType input, TensorType result,
                               int64_t numScales) {
  if (failed(verifyCompatibleShape(input, result)))
    return refuse("the shapes of {0} and {1} differ", Type(input),
                  Type(result));
  if (numScales == 0)
    return refuse("no scale is given");
  for (TensorType type : {input, result})
    if (numScales > 1 && type.hasRank() &&
        (type.getRank() == 0 ||
         failed(verifyCompatibleDims({type.getShape().back(), numScales}))))
      return refuse("{0} scales do not match the last axis of {1}", numScales,
                    Type(type));
  return llvm::Error::success();
}

llvm::Expected<Rescale> Rescale::get(TensorType input, TensorType result,
                                     const RescaleOptions &options) {
  Rescale rescale;
  if (llvm::Error error =
          checkSide("input", input, {8, 16, 32, 48}, options.inputZeroPoint)
              .moveInto(rescale.inputZeroPoint))
    return error;
  if (llvm::Error error =
          checkSide("result", result, {8, 16, 32}, options.outputZeroPoint)
              .moveInto(rescale.outputZeroPoint))
    return error;
  if (llvm::Error error =
          checkShapes(input, result, int64_t(options.scales.size())))
    return error;

  Type from = getStorageElementType(input), to = getStorageElementType(result);
  if (from.isUnsignedInteger() && to.isUnsignedInteger())
    return refuse("the input and the result cannot both be unsigned");
  if ((from.isUnsignedInteger() || to.isUnsignedInteger()) &&
      std::max(from.getIntOrFloatBitWidth(), to.getIntOrFloatBitWidth()) > 16)
    return refuse("{0} to {1}: with an unsigned type, both must have at most "
                  "16 bits",
                  from, to);
  if (from.isInteger(48)) {
    if (options.rounding == tosa::RoundingMode::DOUBLE_ROUND)
      return refuse("an i48 input cannot be rounded twice");
    rescale.width = MultiplierWidth::Bits16;
  }
  auto scales = computeMultipliersAndShifts(options.scales, rescale.width);
  if (!scales)
    return refuse("a scale is negative, NaN, or too large for a multiplier of "
                  "{0} bits",
                  int(rescale.width));
  rescale.scales = std::move(*scales);
  rescale.resultType = result;
  rescale.rounding = options.rounding;
  return rescale;
}

Value Rescale::build(OpBuilder &builder, Location loc, Value input) const {
  auto vector = [&](unsigned bits, ArrayRef<int64_t> values) {
    return createConstant(builder, loc, int64_t(values.size()),
                          builder.getIntegerType(bits), values);
  };
  SmallVector<int64_t> multipliers, shifts;
  for (FixedPointScale scale : scales) {
    multipliers.push_back(scale.multiplier);
    shifts.push_back(scale.shift);
  }
  Type from = getStorageElementType(input.getType());
  Type to = getStorageElementType(resultType);
  Value multiplier = vector(unsigned(width), multipliers);
  Value shift = vector(8, shifts);
  Value inputZp = vector(from.getIntOrFloatBitWidth(), inputZeroPoint);
  Value outputZp = vector(to.getIntOrFloatBitWidth(), outputZeroPoint);
  return tosa::RescaleOp::create(
      builder, loc, resultType, input, multiplier, shift, inputZp, outputZp,
      /*scale32=*/width == MultiplierWidth::Bits32, rounding,
      /*per_channel=*/scales.size() > 1, from.isUnsignedInteger(),
      to.isUnsignedInteger());
}

} // namespace rewright
