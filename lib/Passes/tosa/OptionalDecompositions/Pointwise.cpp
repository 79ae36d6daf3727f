// Convolutions with a 1x1 kernel and stride 1.
//
// A padded position has no product, only the bias. So the products are padded,
// not the input: that is less work, and 0 * infinity never arises.

#include "Convolution.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

using namespace mlir;

namespace rewright::decompose {

/// TOSA has no arithmetic on i48 and moves no i4, which leaves i8 among the
/// integers.
static bool hasPointwiseTypes(const Convolution &conv) {
  if (conv.weight.storage != conv.input.storage)
    return false;
  if (conv.isFloat())
    return isa<FloatType>(conv.accumulator) &&
           isa<FloatType>(conv.output.element) &&
           conv.input.element.getIntOrFloatBitWidth() <=
               conv.accumulator.getIntOrFloatBitWidth();
  return conv.input.storage.isSignlessInteger(8) &&
         conv.output.storage.isSignlessInteger(32) &&
         !isQuantizedPerAxis(conv.output.element);
}

/// Checks what both ops need, and gives the result's shape without the padding.
static std::optional<std::array<int64_t, 4>>
matchPointwise(Convolution &conv, Ints stride, Ints pad, int64_t inputs,
               int64_t outputs) {
  if (stride[0] != 1 || stride[1] != 1 ||
      *llvm::max_element(pad) > level.MAX_KERNEL ||
      !isa<RankedTensorType>(conv.input.value.getType()) ||
      !ShapedType::isStaticShape(conv.weight.shape))
    return std::nullopt;
  int64_t padY = pad[0] + pad[1], padX = pad[2] + pad[3];
  conv.inferInputExtents(stride, {padY + 1, padX + 1});
  Ints in = conv.input.shape;
  int64_t padded[] = {in[0], addExtents(in[1], padY), addExtents(in[2], padX),
                      outputs};
  if (!conv.isConsistent(inputs, padded) || !hasPointwiseTypes(conv) ||
      !fitsLevel(padded, conv.accumulator) ||
      !fitsLevel(in, conv.input.storage) ||
      !fitsLevel(conv.weight.shape, conv.accumulator) ||
      !conv.bias.canBecome(conv.output.element))
    return std::nullopt;
  return {{in[0], in[1], in[2], outputs}};
}

static Value padProducts(Builder &builder, Value products, Ints pad) {
  return builder.pad(products, {0, 0, pad[0], pad[1], pad[2], pad[3], 0, 0});
}

/// y[n,h,w,o] = sum_i x[n,h,w,i] * w[o,0,0,i] + b[o], with n, h and w as rows.
LogicalResult rewrite(tosa::Conv2DOp op, Builder &builder) {
  TensorType kernel = op.getWeight().getType();
  if (!kernel.hasRank() || kernel.getDimSize(1) != 1 ||
      kernel.getDimSize(2) != 1)
    return failure();
  Convolution conv(op);
  Ints pad = op.getPad();
  int64_t outputs = kernel.getDimSize(0), inputs = kernel.getDimSize(3);
  auto match = matchPointwise(conv, op.getStride(), pad, inputs, outputs);
  if (!match || !isReshapeTarget(*match))
    return failure();
  Ints shape = *match;
  // A matmul wants both operands quantized, or neither.
  if (isQuantizedPerAxis(conv.input.element) ||
      isQuantizedPerAxis(conv.weight.element) ||
      isa<quant::QuantizedType>(conv.input.element) !=
          isa<quant::QuantizedType>(conv.weight.element))
    return failure();

  builder.startReplacing(op);
  int64_t rows = multiplyExtents(shape[0], multiplyExtents(shape[1], shape[2]));
  Value lhs = builder.reshape(conv.input.value, {1, rows, inputs});
  Value rhs = builder.transpose(
      builder.reshape(conv.weight.value, {1, outputs, inputs}), {0, 2, 1});
  Type sumType = conv.isFloat() ? conv.accumulator : conv.output.element;
  Value sum = builder.create<tosa::MatMulOp>(
      {1, rows, outputs}, sumType, lhs, rhs, op.getInputZp(), op.getWeightZp());
  if (*llvm::max_element(pad) > 0)
    sum = padProducts(builder, builder.reshape(sum, shape), pad);
  Value bias = builder.retype(conv.bias.value, conv.output.element);
  sum = builder.addBias(sum, builder.cast(bias, sumType));
  sum = builder.cast(sum, conv.output.element);
  builder.finish(getShape(sum).size() == 4 ? sum : builder.reshape(sum, shape));
  return success();
}

/// value - zeroPoint in the accumulator's type. That of a float must be 0.
static Value widen(Builder &builder, Value value, Value zeroPoint,
                   Type accumulator) {
  value = builder.cast(value, accumulator);
  if (isa<FloatType>(accumulator))
    return value;
  std::optional<int64_t> known = getConstantInt(zeroPoint);
  if (known == 0)
    return value;
  Value offset = known ? builder.scalar(*known, accumulator, 4)
                       : builder.reshape(builder.cast(zeroPoint, accumulator),
                                         {1, 1, 1, 1});
  return builder.binary<tosa::SubOp>(value, offset);
}

/// y[n,h,w,c*M+m] = x[n,h,w,c] * w[0,0,c,m] + b[c*M+m]
LogicalResult rewrite(tosa::DepthwiseConv2DOp op, Builder &builder) {
  TensorType kernel = op.getWeight().getType();
  if (!kernel.hasRank() || kernel.getDimSize(0) != 1 ||
      kernel.getDimSize(1) != 1)
    return failure();
  Convolution conv(op);
  Ints pad = op.getPad();
  int64_t channels = kernel.getDimSize(2), multiplier = kernel.getDimSize(3);
  auto match = matchPointwise(conv, op.getStride(), pad, channels,
                              multiplyExtents(channels, multiplier));
  bool needsFifthAxis = channels != 1 && multiplier != 1;
  // No cast leads from i32 to a quantized i32.
  if (!match || (needsFifthAxis && !isReshapeTarget(*match)) ||
      conv.output.element != conv.output.storage)
    return failure();
  Ints shape = *match;

  builder.startReplacing(op);
  Type wide = conv.accumulator;
  Value lhs = widen(builder, conv.input.value, op.getInputZp(), wide);
  Value rhs = widen(builder, conv.weight.value, op.getWeightZp(), wide);
  if (needsFifthAxis) {
    lhs = builder.reshape(lhs, {shape[0], shape[1], shape[2], channels, 1});
    rhs = builder.reshape(rhs, {1, 1, 1, channels, multiplier});
  } else {
    rhs = builder.reshape(rhs, {1, 1, 1, shape[3]});
  }
  Value shift = builder.scalar(0, IntegerType::get(op.getContext(), 8));
  Value sum = builder.binary<tosa::MulOp>(lhs, rhs, shift);
  if (needsFifthAxis)
    sum = builder.reshape(sum, shape);
  sum = padProducts(builder, sum, pad);
  Value bias = builder.retype(conv.bias.value, conv.output.element);
  sum = builder.addBias(sum, builder.cast(bias, wide));
  builder.finish(builder.cast(sum, conv.output.element));
  return success();
}

} // namespace rewright::decompose
