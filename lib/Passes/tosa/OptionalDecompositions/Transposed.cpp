// transpose_conv2d as conv2d.
//
// Along one axis, with stride s, the uncropped result is
//
//   y[q*s + r] = sum_t x[q - t] * w[t*s + r]
//
// So each phase r is a convolution of stride 1 with its own taps, reversed.
// Phases become output channels, and are interleaved afterwards.

#include "Convolution.h"

#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

using namespace mlir;

namespace rewright::decompose {
namespace {

/// Adjacent phases with the same number of taps.
struct Group {
  int64_t first, count, taps;
};

/// The plan for one spatial axis.
struct Axis {
  /// With `padsKernel`, the kernel is filled up with its zero point until all
  /// phases are alike. For floats that would multiply 0 by infinite inputs.
  Axis(int64_t input, int64_t kernel, int64_t stride, Ints outPad,
       bool padsKernel)
      : stride(stride), taps(llvm::divideCeilSigned(kernel, stride)),
        phases(padsKernel ? stride : std::min(stride, kernel)),
        kernelPad(taps * phases - kernel) {
    int64_t full = padsKernel ? phases : phases - kernelPad;
    groups.push_back({0, full, taps});
    if (full < phases)
      groups.push_back({full, phases - full, taps - 1});

    // Start early enough that no group needs negative padding.
    firstStep = std::min(llvm::divideFloorSigned(-outPad[0], stride),
                         groups.back().taps - 1);
    padAfter = (kernel - 1 + outPad[1]) / stride;
    steps = addExtents(input, padAfter - firstStep);
    cropBefore = -outPad[0] - firstStep * stride;
    cropAfter = (padAfter + 1) * stride - kernel - outPad[1];
  }

  int64_t padBefore(const Group &group) const {
    return group.taps - 1 - firstStep;
  }
  int64_t uncropped() const { return multiplyExtents(steps, stride); }
  int64_t output() const {
    return subtractExtents(uncropped(), cropBefore + cropAfter);
  }
  bool fitsLevel() const {
    return std::max(padBefore(groups.front()), padAfter) <= level.MAX_KERNEL;
  }

  int64_t stride, taps;
  /// The phases that have a tap. Any others hold only the bias.
  int64_t phases;
  int64_t kernelPad;
  SmallVector<Group, 2> groups;
  /// The values of q that the result needs.
  int64_t firstStep, steps;
  int64_t padAfter, cropBefore, cropAfter;
};

class Transposed {
public:
  Transposed(tosa::TransposeConv2DOp op, const Convolution &conv,
             Builder &builder)
      : op(op), conv(conv), builder(builder), batch(conv.input.shape[0]),
        outputs(conv.weight.shape[0]), inputs(conv.weight.shape[3]),
        padsKernel(!conv.isFloat() &&
                   conv.weightZp.canBecome(getMovableType(conv.weight))),
        y(plan(0, conv.input.shape[1], op.getStride()[0])),
        x(plan(1, conv.input.shape[2], op.getStride()[1])) {}

  LogicalResult rewrite() {
    if (!conv.isConsistent(inputs, {batch, y.output(), x.output(), outputs}))
      return failure();
    if (y.stride == 1 && x.stride == 1)
      return withoutStride();
    // TOSA has no op that rearranges i48.
    if (conv.output.storage.isInteger(48))
      return bySpreadingInput();
    return byPhases();
  }

private:
  Axis plan(size_t axis, int64_t input, int64_t stride) {
    return {input, conv.weight.shape[axis + 1], stride,
            op.getOutPad().slice(2 * axis, 2), padsKernel};
  }

  Value convolve(Value input, Value weight, Value bias, const Group &rows,
                 const Group &columns) {
    static constexpr int64_t ones[] = {1, 1};
    weight = builder.reverse(builder.reverse(weight, 1), 2);
    int64_t pad[] = {y.padBefore(rows), y.padAfter, x.padBefore(columns),
                     x.padAfter};
    return builder.create<tosa::Conv2DOp>(
        {batch, y.steps, x.steps, getShape(weight)[0]}, conv.output.element,
        input, weight, bias, op.getInputZp(), op.getWeightZp(), Ints(pad),
        Ints(ones), Ints(ones), conv.accumulator, op.getLocalBound());
  }

  void finishWithOneConv(Value input) {
    builder.finish(convolve(input, conv.weight.value, conv.bias.value,
                            y.groups.front(), x.groups.front()));
  }

  LogicalResult withoutStride() {
    if (!y.fitsLevel() || !x.fitsLevel())
      return failure();
    builder.startReplacing(op);
    finishWithOneConv(conv.input.value);
    return success();
  }

  /// Puts stride - 1 zero points between the inputs, after which the stride
  /// is 1.
  LogicalResult bySpreadingInput() {
    Ints in = conv.input.shape;
    int64_t gapY = y.stride - 1, gapX = x.stride - 1;
    int64_t spread[] = {batch, multiplyExtents(in[1], y.stride),
                        multiplyExtents(in[2], x.stride), inputs};
    y = plan(0, subtractExtents(spread[1], gapY), 1);
    x = plan(1, subtractExtents(spread[2], gapX), 1);
    if (!y.fitsLevel() || !x.fitsLevel() || !isReshapeTarget(spread) ||
        !fitsLevel(spread, conv.input.storage) ||
        isQuantizedPerAxis(conv.input.element) ||
        !conv.inputZp.canBecome(conv.input.element))
      return failure();

    builder.startReplacing(op);
    Value input =
        builder.reshape(conv.input.value, {batch, in[1], 1, in[2], 1, inputs});
    input = builder.pad(input, {0, 0, 0, 0, 0, gapY, 0, 0, 0, gapX, 0, 0},
                        op.getInputZp());
    finishWithOneConv(builder.crop(builder.reshape(input, spread),
                                   {0, 0, 0, gapY, 0, gapX, 0, 0}));
    return success();
  }

  /// The type under which an operand can be rearranged.
  static Type getMovableType(const Operand &operand) {
    return isQuantizedPerAxis(operand.element) ? operand.storage
                                               : operand.element;
  }

  /// The weights as [phase y, phase x, output, tap y, tap x, input].
  Value splitKernel() {
    Value weight =
        builder.retype(conv.weight.value, getMovableType(conv.weight));
    weight = builder.pad(weight, {0, 0, 0, y.kernelPad, 0, x.kernelPad, 0, 0},
                         padsKernel ? op.getWeightZp() : Value());
    weight = builder.reshape(
        weight, {outputs, y.taps, y.phases, x.taps, x.phases, inputs});
    return builder.transpose(weight, {2, 4, 0, 1, 3, 5});
  }

  /// Some phases, as [batch, step y, step x, phase y, phase x, output].
  Value computePhases(Value kernel, Value bias, const Group &rows,
                      const Group &columns) {
    int64_t count = rows.count * columns.count;
    kernel = builder.crop(
        kernel, {rows.first, y.phases - rows.first - rows.count, columns.first,
                 x.phases - columns.first - columns.count, 0, 0, 0,
                 y.taps - rows.taps, 0, x.taps - columns.taps, 0, 0});
    kernel = builder.reshape(
        kernel, {count * outputs, rows.taps, columns.taps, inputs});
    if (getShape(bias)[0] != 1)
      bias = builder.tile(bias, count);
    return builder.reshape(
        convolve(conv.input.value, kernel, bias, rows, columns),
        {batch, y.steps, x.steps, rows.count, columns.count, outputs});
  }

  LogicalResult byPhases() {
    int64_t uncropped[] = {batch, y.uncropped(), x.uncropped(), outputs};
    int64_t kernelShape[] = {outputs, y.taps * y.phases, x.taps * x.phases,
                             inputs};
    bool addsBiasLast = y.phases < y.stride || x.phases < x.stride;
    Type biasType =
        addsBiasLast ? conv.output.element : getMovableType(conv.bias);
    if (!y.fitsLevel() || !x.fitsLevel() || !isReshapeTarget(uncropped) ||
        !ShapedType::isStaticShape(kernelShape) ||
        !ShapedType::isStaticShape(conv.bias.shape) ||
        !fitsLevel(uncropped, conv.output.storage) ||
        !fitsLevel(kernelShape, conv.weight.storage) ||
        !conv.weight.canBecome(getMovableType(conv.weight)) ||
        !conv.bias.canBecome(biasType) ||
        isQuantizedPerAxis(conv.output.element))
      return failure();

    builder.startReplacing(op);
    Value kernel = splitKernel();
    Value bias = builder.retype(conv.bias.value, biasType);
    Value convBias = addsBiasLast ? builder.scalar(0, biasType) : bias;
    SmallVector<Value, 2> rowParts;
    for (const Group &rows : y.groups) {
      SmallVector<Value, 2> parts;
      for (const Group &columns : x.groups)
        parts.push_back(computePhases(kernel, convBias, rows, columns));
      rowParts.push_back(builder.concat(parts, 4));
    }
    Value result = builder.pad(builder.concat(rowParts, 3),
                               {0, 0, 0, 0, 0, 0, 0, y.stride - y.phases, 0,
                                x.stride - x.phases, 0, 0});
    result = builder.reshape(builder.transpose(result, {0, 1, 3, 2, 4, 5}),
                             uncropped);
    result = builder.crop(result, {0, 0, y.cropBefore, y.cropAfter,
                                   x.cropBefore, x.cropAfter, 0, 0});
    builder.finish(addsBiasLast ? builder.addBias(result, bias) : result);
    return success();
  }

  tosa::TransposeConv2DOp op;
  const Convolution &conv;
  Builder &builder;
  int64_t batch, outputs, inputs;
  bool padsKernel;
  Axis y, x;
};

} // namespace

/// A float is not finite if it has all the bits of infinity, or of NaN in a
/// format without one.
template <typename Bits>
static bool allFinite(const Tensor &tensor) {
  auto mask = Bits(APFloat::getInf(tensor.getType().getSemantics())
                       .bitcastToAPInt()
                       .getZExtValue());
  Bits found = 0;
  for (Bits bits : ArrayRef(reinterpret_cast<const Bits *>(tensor.getData()),
                            tensor.getStoredBytes() / sizeof(Bits)))
    found |= Bits((bits & mask) == mask);
  return !found;
}

/// Implementations multiply a conv2d's padding by the weights.
static bool isSafeToPadFor(const Operand &weight) {
  Type type = weight.element;
  if (!isa<FloatType>(type))
    return true;
  Tensor values = readConstant(weight.value);
  if (type.isF32())
    return !values || allFinite<uint32_t>(values);
  if (type.isF16() || type.isBF16())
    return !values || allFinite<uint16_t>(values);
  return isa<Float8E4M3FNType, Float8E5M2Type>(type) &&
         (!values || allFinite<uint8_t>(values));
}

LogicalResult rewrite(tosa::TransposeConv2DOp op, Builder &builder) {
  Convolution conv(op);
  int64_t margins[2];
  for (size_t axis : {0, 1}) {
    int64_t kernel = conv.weight.shape[axis + 1], stride = op.getStride()[axis];
    if (ShapedType::isDynamic(kernel) || kernel > level.MAX_KERNEL ||
        stride > level.MAX_STRIDE)
      return failure();
    margins[axis] = kernel;
    for (int64_t pad : op.getOutPad().slice(2 * axis, 2)) {
      if (pad <= -kernel || pad > level.MAX_KERNEL)
        return failure();
      margins[axis] += pad;
    }
  }
  conv.inferInputExtents(op.getStride(), margins);
  // TOSA cannot reverse i4.
  if (conv.weight.storage.isInteger(4) || !isSafeToPadFor(conv.weight))
    return failure();
  return Transposed(op, conv, builder).rewrite();
}

} // namespace rewright::decompose
