#include "rewright/Passes/tosa/TestQuantUtils.td.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/Quantization.h"

using namespace mlir;

namespace rewright {

static LogicalResult giveUp(PatternRewriter &rewriter, Operation *op,
                            llvm::Error error) {
  return rewriter.notifyMatchFailure(op, llvm::toString(std::move(error)));
}

LogicalResult
RescaleAccumulator::matchAndRewrite(tosa::Conv2DOp op,
                                    PatternRewriter &rewriter) const {
  TensorType type = op.getType();
  Type weight = op.getWeight().getType().getElementType();
  auto scales = computeAccumulatorScales(op.getInput().getType(), weight, type);
  if (!scales)
    return rewriter.notifyMatchFailure(op, "not uniformly quantized");
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(weight);
  if (perAxis && perAxis.getQuantizedDimension() != 0)
    return rewriter.notifyMatchFailure(op, "scales are not per output channel");
  TensorType sumType = type.cloneWith(std::nullopt, op.getAccType());
  auto rescale = Rescale::get(sumType, type, {.scales = std::move(*scales)});
  if (!rescale)
    return giveUp(rewriter, op, rescale.takeError());

  Value sum = tosa::Conv2DOp::create(rewriter, op.getLoc(), sumType,
                                     op->getOperands(), op.getProperties());
  rewriter.replaceOp(op, rescale->build(rewriter, op.getLoc(), sum));
  return success();
}

// Subtracting 128 from the values and from both zero points changes nothing,
// and maps the range of u8 onto that of i8.
LogicalResult NegateAsSigned::matchAndRewrite(tosa::NegateOp op,
                                              PatternRewriter &rewriter) const {
  constexpr int64_t offset = 128;
  Type i8 = rewriter.getI8Type();
  TensorType from = op.getInput1().getType(), to = op.getType();
  for (TensorType type : {from, to})
    if (!isa<quant::UniformQuantizedType>(type.getElementType()) ||
        !getStorageElementType(type).isUnsignedInteger(8))
      return rewriter.notifyMatchFailure(op, "not quantized as u8");
  std::optional<int64_t> inputZp = getConstantInt(op.getInput1Zp());
  std::optional<int64_t> outputZp = getConstantInt(op.getOutputZp());
  if (!inputZp || !outputZp)
    return rewriter.notifyMatchFailure(op, "a zero point is not constant");

  TensorType signedType = from.cloneWith(std::nullopt, i8);
  auto toSigned = Rescale::get(from, signedType, {.inputZeroPoint = offset});
  if (!toSigned)
    return giveUp(rewriter, op, toSigned.takeError());
  auto back = Rescale::get(signedType, to, {.outputZeroPoint = offset});
  if (!back)
    return giveUp(rewriter, op, back.takeError());

  Location loc = op.getLoc();
  Value input = toSigned->build(rewriter, loc, op.getInput1());
  Value newInputZp = createConstant(rewriter, loc, 1, i8, *inputZp - offset);
  Value newOutputZp = createConstant(rewriter, loc, 1, i8, *outputZp - offset);
  Value negated = tosa::NegateOp::create(rewriter, loc, signedType, input,
                                         newInputZp, newOutputZp);
  rewriter.replaceOp(op, back->build(rewriter, loc, negated));
  return success();
}

} // namespace rewright
