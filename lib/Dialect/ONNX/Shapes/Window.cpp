// Ops that move a window over images or signals.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

namespace {
/// One spatial axis of a convolution or a pool.
struct WindowAxis {
  /// The extent of the dilated kernel.
  Dim span;
  Dim stride, padBegin, padEnd;
};
} // namespace

static SmallVector<WindowAxis> getWindow(Node &n, ArrayRef<Dim> kernel) {
  size_t rank = kernel.size();
  Ints strides = n.perAxis("strides", rank, 1);
  Ints dilations = n.perAxis("dilations", rank, 1);
  Ints pads = getString(n.op, "auto_pad") == "VALID"
                  ? Ints(2 * rank)
                  : n.perAxis("pads", 2 * rank, 0);
  SmallVector<WindowAxis> window;
  for (size_t i = 0; i < rank; ++i) {
    if (strides[i] < 1 || dilations[i] < 1)
      n.fail("needs positive strides and dilations");
    window.push_back({(kernel[i] - 1) * dilations[i] + 1, strides[i], pads[i],
                      pads[i + rank]});
  }
  return window;
}

static bool padsToSame(Node &n) {
  return getString(n.op, "auto_pad").starts_with("SAME");
}

/// How far the window can move inside the padded input.
static Dim getRoom(const Dim &input, const WindowAxis &axis) {
  return input + axis.padBegin + axis.padEnd - axis.span;
}

static Dim countWindows(Node &n, const Dim &input, const WindowAxis &axis) {
  return padsToSame(n) ? n.b.ceilDiv(input, axis.stride)
                       : n.b.floorDiv(getRoom(input, axis), axis.stride) + 1;
}

/// The inverse of `countWindows`.
static Dim getCoveredExtent(const Dim &count, const WindowAxis &axis) {
  return (count - 1) * axis.stride + axis.span - axis.padBegin - axis.padEnd;
}

/// The shapes of a convolution's input and weights, which have one rank.
static bool getConvShapes(Node &n, unsigned weightOperand, Dims &input,
                          Dims &weights) {
  Shape known = n.shapeOfAtLeast(0, 3), kernel = n.list("kernel_shape");
  if (!known)
    known = n.shapeOfAtLeast(weightOperand, 3);
  if (!known && !kernel)
    return false;
  size_t rank = known ? known->size() : kernel->size() + 2;
  input = n.shape(0, rank);
  weights = n.shape(weightOperand, rank);
  if (kernel && !kernel->empty())
    for (auto [i, extent] :
         llvm::enumerate(n.perAxis("kernel_shape", rank - 2, 1)))
      weights[i + 2] = n.merge(weights[i + 2], extent);
  return true;
}

static void convolve(Node &n, unsigned weightOperand,
                     std::optional<unsigned> biasOperand) {
  Dims shape, weights;
  if (!getConvShapes(n, weightOperand, shape, weights))
    return;
  n.merge(shape[1], weights[1] * n.integer("group"));
  shape[1] = weights[0];
  if (Shape bias = biasOperand ? n.shape(*biasOperand) : std::nullopt)
    shape[1] = n.merge(shape[1], n.b.product(*bias));
  for (auto [i, axis] :
       llvm::enumerate(getWindow(n, ArrayRef(weights).drop_front(2))))
    shape[i + 2] = countWindows(n, shape[i + 2], axis);
  n.setShape(0, shape);
}

static void convTranspose(Node &n) {
  Dims shape, weights;
  if (!getConvShapes(n, 1, shape, weights))
    return;
  n.merge(shape[1], weights[0]);
  shape[1] = weights[1] * n.integer("group");
  size_t rank = shape.size() - 2;
  // Some exporters put the batch and the channels before the spatial extents.
  if (Shape given = n.list("output_shape"); given && given->size() >= rank)
    return n.setShape(0, concat({ArrayRef(shape).take_front(2),
                                 ArrayRef(*given).take_back(rank)}));
  Ints extra = n.perAxis("output_padding", rank, 0);
  for (auto [i, axis] :
       llvm::enumerate(getWindow(n, ArrayRef(weights).drop_front(2)))) {
    Dim &extent = shape[i + 2];
    Dim covered = getCoveredExtent(extent, axis) + extra[i];
    // Padding only ever crops.
    extent = padsToSame(n) ? n.b.min(extent * axis.stride, covered) : covered;
  }
  n.setShape(0, shape);
}

static Dim countPools(Node &n, const Dim &input, const WindowAxis &axis) {
  ShapeBuilder &b = n.b;
  if (padsToSame(n))
    return countWindows(n, input, axis);
  // A window that would start behind the input is not counted.
  if (n.integer("ceil_mode"))
    return b.ceilDiv(input + axis.padBegin +
                         b.min(axis.padEnd + axis.stride - axis.span, 0),
                     axis.stride);
  // ONNX and its runtime divide towards zero, which counts a window that
  // overhangs by less than a stride. The image is taken not to be empty.
  Dim count = countWindows(n, input, axis), least = getRoom(1, axis);
  if (axis.stride == 1 || b.isNonNegative(least))
    return count;
  if (b.isPositive(least + axis.stride))
    return b.max(count, 1);
  return b.max(count,
               b.min(b.ceilDiv(getRoom(input, axis), axis.stride) + 1, 1));
}

static void pool(Node &n) {
  Dims kernel = n.list("kernel_shape").value_or(Dims());
  Dims shape = n.shape(0, kernel.size() + 2);
  for (auto [i, axis] : llvm::enumerate(getWindow(n, kernel)))
    shape[i + 2] = countPools(n, shape[i + 2], axis);
  n.setShape(0, shape);
  n.setShape(1, shape);
}

static void maxUnpool(Node &n) {
  Dims kernel = n.list("kernel_shape").value_or(Dims());
  Dims shape = n.shape(0, kernel.size() + 2);
  if (n.has(2))
    return n.setShape(0, n.list("output_shape").value_or(Dims(shape.size())));
  for (auto [i, axis] : llvm::enumerate(getWindow(n, kernel)))
    shape[i + 2] = getCoveredExtent(shape[i + 2], axis);
  n.setShape(0, shape);
}

static void col2Im(Node &n) {
  Dims input = n.shape(0, 3);
  Shape image = n.list("image_shape"), block = n.list("block_shape");
  if (!image && !block)
    return;
  Dim channels = block ? n.divide(input[1], n.b.product(*block)) : Dim();
  n.setShape(
      0, concat({input[0], channels, image ? *image : Dims(block->size())}));
}

//===----------------------------------------------------------------------===//
// Sampling
//===----------------------------------------------------------------------===//

static void roiAlign(Node &n) {
  n.setShape(0, {n.merge(n.shape(1, 2)[0], n.shape(2, 1)[0]), n.shape(0, 4)[1],
                 n.integer("output_height"), n.integer("output_width")});
}

static void maxRoiPool(Node &n) {
  Ints pooled = n.perAxis("pooled_shape", 2, 1);
  n.setShape(0, {n.shape(1, 2)[0], n.shape(0, 4)[1], pooled[0], pooled[1]});
}

static void gridSample(Node &n) {
  Shape known = n.shapeOfAtLeast(0, 3);
  if (!known && !(known = n.shapeOfAtLeast(1, 3)))
    return;
  Dims input = n.shape(0, known->size()), grid = n.shape(1, known->size());
  n.setShape(0, concat({n.merge(input[0], grid[0]), input[1],
                        ArrayRef(grid).drop_front().drop_back()}));
}

static void affineGrid(Node &n) {
  Shape size = n.list("size");
  if (size && size->size() > 2)
    n.setShape(
        0, concat({n.merge(size->front(), n.shape(0, 3)[0]),
                   ArrayRef(*size).drop_front(2), Dim(std::ssize(*size) - 2)}));
}

//===----------------------------------------------------------------------===//
// Signals
//===----------------------------------------------------------------------===//

static Dim countBins(Node &n, const Dim &length) {
  return n.b.floorDiv(length, 2) + 1;
}

static void dft(Node &n) {
  Shape shape = n.shapeOfAtLeast(0, 2);
  if (!shape)
    return;
  bool isOneSided = n.integer("onesided"), isInverse = n.integer("inverse");
  shape->back() = isOneSided && isInverse ? 1 : 2;
  std::optional<int64_t> given = getOpset(n.op) >= 20 && !n.isGiven("axis")
                                     ? -2
                                     : n.scalar("axis").getConstant();
  if (!given) {
    if (isOneSided || n.has(1))
      std::fill(shape->begin(), shape->end() - 1, Dim());
  } else if (std::optional<size_t> axis = n.axis(*given, shape->size())) {
    Dim &length = (*shape)[*axis];
    if (n.has(1))
      length = n.scalar("dft_length");
    else if (isOneSided && isInverse)
      length = 2 * (length - 1);
    if (isOneSided && !isInverse)
      length = countBins(n, length);
  }
  n.setShape(0, shape);
}

static void stft(Node &n) {
  Dims signal = n.shapeOfAtLeast(0, 2).value_or(Dims(2));
  Dim length = n.merge(n.scalar("frame_length"), n.shape(2, 1)[0]);
  Dim frames = n.b.floorDiv(signal[1] - length, n.scalar("frame_step")) + 1;
  n.setShape(0, {signal[0], frames,
                 n.integer("onesided") ? countBins(n, length) : length, 2});
}

static void causalConv(Node &n) {
  Dims input = n.shape(0, 3), weights = n.shape(1, 3), past = n.shape(3, 3);
  input[0] = n.merge(input[0], past[0]);
  input[1] = n.merge(n.merge(input[1], weights[0]), n.shape(2, 1)[0]);
  n.setShape(0, input);
  n.setShape(1, {input[0], input[1], n.merge(weights[2] - 1, past[2])});
}

void shapes::addWindowRules(Rules &rules) {
  rules.add("Conv", [](Node &n) { convolve(n, 1, 2); });
  rules.add("ConvInteger", [](Node &n) { convolve(n, 1, std::nullopt); });
  rules.add("DeformConv", [](Node &n) { convolve(n, 1, 3); });
  rules.add("QLinearConv", [](Node &n) { convolve(n, 3, 8); });
  rules.add("ConvTranspose", convTranspose);
  rules.add("CausalConvWithState", causalConv);
  rules.add("AveragePool LpPool MaxPool", pool);
  rules.add("MaxUnpool", maxUnpool);
  rules.add("Col2Im", col2Im);
  rules.add("RoiAlign", roiAlign);
  rules.add("MaxRoiPool", maxRoiPool);
  rules.add("GridSample", gridSample);
  rules.add("AffineGrid", affineGrid);
  rules.add("DFT", dft);
  rules.add("STFT", stft);
  rules.add("BlackmanWindow HammingWindow HannWindow",
            [](Node &n) { n.setShape(0, {n.scalar("size")}); });
  rules.add("MelWeightMatrix", [](Node &n) {
    n.setShape(
        0, {countBins(n, n.scalar("dft_length")), n.scalar("num_mel_bins")});
  });
}
