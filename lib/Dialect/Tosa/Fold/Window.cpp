// Convolutions, pooling and resize. The windows are a strided view of the
// padded input, which a matrix product or a reduction then consumes.

#include "Evaluate.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

namespace {
/// Per spatial axis; `padding` has a pair for each.
struct Geometry {
  ArrayRef<int64_t> kernel, stride, dilation, padding;
};
} // namespace

/// Whether sums and products of a few such values are far from overflow.
static bool areModest(ArrayRef<int64_t> values, int64_t min) {
  return llvm::all_of(
      values, [&](int64_t v) { return v >= min && v <= maxScratchElements; });
}

/// [N, spatial..., C] as [N, output..., kernel..., C].
static Tensor getWindows(const Tensor &input, Geometry geometry,
                         const Tensor &fill) {
  size_t axes = geometry.stride.size();
  if (size_t(input.getRank()) != axes + 2 || !areModest(input.getShape(), 1) ||
      !areModest(geometry.kernel, 1) || !areModest(geometry.stride, 1) ||
      !areModest(geometry.dilation, 1) || !areModest(geometry.padding, 0))
    return {};
  Extents before(axes + 2), after(axes + 2), padded(input.getShape());
  for (size_t i = 0; i < axes; ++i) {
    before[i + 1] = geometry.padding[2 * i];
    after[i + 1] = geometry.padding[2 * i + 1];
    padded[i + 1] += before[i + 1] + after[i + 1];
  }
  if (!fitsScratch(padded))
    return {};

  Extents shape(padded), strides = getRowMajorStrides(padded);
  for (size_t i = 0; i < axes; ++i) {
    int64_t room =
        padded[i + 1] - 1 - (geometry.kernel[i] - 1) * geometry.dilation[i];
    if (room < 0 || room % geometry.stride[i] != 0)
      return {};
    shape[i + 1] = room / geometry.stride[i] + 1;
    shape.insert(shape.end() - 1, geometry.kernel[i]);
    strides.insert(strides.end() - 1, strides[i + 1] * geometry.dilation[i]);
    strides[i + 1] *= geometry.stride[i];
  }
  if (!fitsScratch(shape))
    return {};
  return contiguous(pad(input, before, after, fill)).view(shape, strides);
}

/// Padding stands for no term at all, which 0 * weight is only if that is
/// finite.
static bool isFinite(const Tensor &weights) {
  return allTrue(binary(BinaryOp::Equal,
                        binary(BinaryOp::Subtract, weights, weights),
                        scalarLike(weights, 0)));
}

/// `weights` is [OC, kernel..., C], or [kernel..., C, M] if `depthwise`.
static Tensor convolve(const FoldRequest &request, const Tensor &input,
                       const Tensor &weights, Geometry geometry,
                       bool depthwise = false) {
  size_t axes = geometry.stride.size();
  if (size_t(weights.getRank()) != axes + 2 || !canExpand(weights) ||
      !isFinite(weights))
    return {};
  ArrayRef<int64_t> filter = weights.getShape();
  geometry.kernel = filter.slice(depthwise ? 0 : 1, axes);
  Tensor windows = getWindows(input, geometry, scalarLike(input, 0));
  int64_t channels = filter[depthwise ? axes : axes + 1];
  if (!windows || windows.getShape().back() != channels)
    return {};

  Extents shape(windows.getShape().take_front(axes + 1));
  int64_t rows = countElements(shape), taps = countElements(geometry.kernel);
  shape.push_back(depthwise ? channels * filter.back() : filter.front());
  ElementType type = getResultType(request);
  if (!request.admits(shape, type))
    return {};

  Tensor sums;
  if (depthwise) {
    sums = multiplyMatrices(
        transpose(reshape(windows, {rows, taps, channels}), {2, 0, 1}),
        transpose(reshape(weights, {taps, channels, filter.back()}),
                  {1, 0, 2}));
    sums = transpose(sums, {1, 0, 2});
  } else {
    sums = multiplyMatrices(
        reshape(windows, {1, rows, taps * channels}),
        transpose(reshape(weights, {1, shape.back(), taps * channels}),
                  {0, 2, 1}));
  }
  Tensor bias = broadcast(convert(request.operands[2], sums.getType()), shape);
  return binary(BinaryOp::AddExact, reshape(sums, shape), bias, type);
}

template <typename Op>
static Tensor foldConv(Op op, const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  return convolve(request, center(in[0], in[3]), center(in[1], in[4]),
                  {{}, op.getStride(), op.getDilation(), op.getPad()},
                  std::is_same_v<Op, tosa::DepthwiseConv2DOp>);
}

/// A convolution of the input, spread out by zeros, with the mirrored kernel.
static Tensor foldTransposeConv(tosa::TransposeConv2DOp op,
                                const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  ArrayRef<int64_t> shape = in[0].getShape(), stride = op.getStride();
  if (shape.size() != 4 || in[1].getRank() != 4 || !areModest(stride, 1) ||
      !areModest(op.getOutPad(), -maxScratchElements) ||
      !fitsScratch({countElements(shape), stride[0], stride[1]}))
    return {};
  Tensor input = center(in[0], in[3]);
  int64_t height = shape[1] * stride[0], width = shape[2] * stride[1];
  input = pad(reshape(input, {shape[0], shape[1], 1, shape[2], 1, shape[3]}),
              Extents(6), {0, 0, stride[0] - 1, 0, stride[1] - 1, 0},
              scalarLike(input, 0));
  input = slice(
      reshape(input, {shape[0], height, width, shape[3]}), Extents(4),
      {shape[0], height - stride[0] + 1, width - stride[1] + 1, shape[3]});

  Extents padding(op.getOutPad());
  for (auto [i, amount] : llvm::enumerate(padding))
    amount += in[1].getShape()[1 + i / 2] - 1;
  return convolve(request, input, reverse(reverse(center(in[1], in[4]), 1), 2),
                  {{}, {1, 1}, {1, 1}, padding});
}

template <typename Op>
static Tensor pool(Op op, BinaryOp kind, const Tensor &input,
                   const Tensor &fill) {
  for (auto [i, amount] : llvm::enumerate(op.getPad()))
    if (amount >= op.getKernel()[i / 2])
      return {};
  Tensor windows = getWindows(
      input, {op.getKernel(), op.getStride(), {1, 1}, op.getPad()}, fill);
  if (!windows)
    return {};
  ArrayRef<int64_t> s = windows.getShape();
  return reshape(
      reduce(kind, reshape(windows, {s[0], s[1], s[2], s[3] * s[4], s[5]}), 3),
      {s[0], s[1], s[2], s[5]});
}

static Tensor foldMaxPool(tosa::MaxPool2dOp op, const Tensor &input) {
  BinaryOp kind = getExtremum(op, /*isMax=*/true);
  ElementType type = input.getType(), wide = type.getWidest();
  Tensor neutral =
      type.isFloat()
          ? Tensor::ofFloats(wide, {},
                             kind == BinaryOp::Maximum ? -INFINITY : NAN)
          : Tensor::ofInts(wide, {}, type.getMin());
  return convert(pool(op, kind, convert(input, wide), neutral), type);
}

static Tensor foldAvgPool(tosa::AvgPool2dOp op, const FoldRequest &request) {
  Tensor input = center(request.operands[0], request.operands[1]);
  if (input.getRank() != 4)
    return {};
  Tensor zero = scalarLike(input, 0);
  Tensor ones = broadcast(scalarLike(input, 1),
                          {1, input.getShape()[1], input.getShape()[2], 1});
  Tensor sums = pool(op, BinaryOp::Add, input, zero);
  Tensor counts = pool(op, BinaryOp::Add, ones, zero);
  if (input.getType().isFloat())
    return binary(BinaryOp::Divide, sums, counts, getResultType(request));
  return divideByCounts(sums, counts, request.operands[2]);
}

/// Resamples the first of four axes: output i lies at (i * d + offset) / n.
/// Integer interpolation leaves the result n times too large, by definition.
static Tensor resample(const Tensor &input, int64_t size, int64_t n, int64_t d,
                       int64_t offset, bool interpolate) {
  if (!input ||
      !fitsScratch({size, input.getNumElements() / input.getShape()[0]}))
    return {};
  SmallVector<int64_t> lower, upper, weight;
  int64_t last = input.getShape()[0] - 1;
  for (int64_t i = 0; i < size; ++i) {
    int64_t whole = llvm::divideFloorSigned(i * d + offset, n);
    weight.push_back(i * d + offset - whole * n);
    upper.push_back(std::min(whole + 1, last));
    lower.push_back(interpolate || 2 * weight.back() < n
                        ? std::max<int64_t>(whole, 0)
                        : upper.back());
  }
  ElementType type = input.getType(), i64 = type.getSignless(64);
  Tensor low = take(input, Tensor::ofInts(i64, size, lower));
  if (!interpolate)
    return low;

  using enum BinaryOp;
  Tensor high = take(input, Tensor::ofInts(i64, size, upper));
  Tensor part = Tensor::ofInts(type, {size, 1, 1, 1}, weight);
  Tensor unit = scalarLike(input, n);
  Tensor sum = binary(Add, binary(Multiply, low, binary(Subtract, unit, part)),
                      binary(Multiply, high, part));
  return type.isFloat() ? binary(Divide, sum, unit) : sum;
}

static Tensor foldResize(tosa::ResizeOp op, const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  SmallVector<int64_t> scale = in[1].getInts(), offset = in[2].getInts(),
                       border = in[3].getInts();
  if (in[0].getRank() != 4 || !fitsScratch(in[0].getShape()) ||
      !areModest(scale, 1) || !areModest(offset, -maxScratchElements) ||
      !areModest(border, -maxScratchElements))
    return {};
  Extents shape(in[0].getShape());
  for (int i : {0, 1}) {
    int64_t n = scale[2 * i], d = scale[2 * i + 1];
    int64_t span = (shape[i + 1] - 1) * n - offset[i] + border[i];
    if (n > 2048 || offset[i] < -n || border[i] >= n || span < 0 ||
        span % d != 0)
      return {};
    shape[i + 1] = span / d + 1;
  }
  ElementType type = getResultType(request);
  if (!request.admits(shape, type))
    return {};

  bool interpolate = op.getMode() == tosa::ResizeMode::BILINEAR;
  Tensor image = interpolate ? center(in[0], scalarLike(in[0], 0)) : in[0];
  image = transpose(image, {2, 1, 0, 3});
  for (int i : {0, 1})
    image = resample(transpose(image, {1, 0, 2, 3}), shape[i + 1], scale[2 * i],
                     scale[2 * i + 1], offset[i], interpolate);
  return convert(transpose(image, {2, 1, 0, 3}), type, Overflow::Undefined);
}

Tensor tosa_fold::evaluateWindow(const FoldRequest &request) {
  return llvm::TypeSwitch<Operation *, Tensor>(request.op)
      .Case<tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp>(
          [&](auto op) { return foldConv(op, request); })
      .Case([&](tosa::TransposeConv2DOp op) {
        return foldTransposeConv(op, request);
      })
      .Case([&](tosa::MaxPool2dOp op) {
        return foldMaxPool(op, request.operands[0]);
      })
      .Case([&](tosa::AvgPool2dOp op) { return foldAvgPool(op, request); })
      .Case([&](tosa::ResizeOp op) { return foldResize(op, request); })
      .Default(Tensor());
}
