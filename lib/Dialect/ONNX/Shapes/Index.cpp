// Ops that select, join or pad parts of tensors.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

//===----------------------------------------------------------------------===//
// Slice
//===----------------------------------------------------------------------===//

/// Beyond any extent, yet safe to compute with.
constexpr int64_t farAway = int64_t(1) << 60;

/// Counts a bound of a slice from the front. It is not clamped yet, except that
/// one far outside the axis comes just outside.
static Dim fromFront(Node &n, const Dim &bound, const Dim &extent) {
  if (std::optional<int64_t> value = bound.getConstant()) {
    if (*value >= farAway || *value == INT32_MAX)
      return extent;
    if (*value <= -farAway)
      return -1;
  }
  if (n.b.isNonNegative(bound))
    return bound;
  return bound + extent * n.b.min(n.b.max(0 - bound, 0), 1);
}

static void measureSlice(Node &n, SlicedAxis &slice, const Dim &extent,
                         const Dim &begin, const Dim &end) {
  ShapeBuilder &b = n.b;
  Dim first = fromFront(n, begin, extent), last = fromFront(n, end, extent);
  if (slice.step == 0) {
    n.fail("has a step of 0");
  } else if (b.isNonNegative(slice.step)) {
    slice.start = b.max(first, 0);
    last = b.min(last, extent);
    // last - max(first, 0), in the form that is simpler for x[-k:].
    Dim span = b.min(last, last - first);
    slice.count = b.ceilDiv(b.max(span, 0), slice.step);
  } else if (b.isNonNegative(0 - slice.step)) {
    // ONNX Runtime takes the greatest integer for "to the end" in either
    // direction.
    if (end == INT64_MAX || end == INT32_MAX)
      last = -1;
    slice.start = b.min(b.max(first, 0), extent - 1);
    Dim span = slice.start - b.max(last, -1);
    slice.count = b.ceilDiv(b.max(span, 0), 0 - slice.step);
  }
}

std::optional<SmallVector<SlicedAxis>> shapes::getSlicedAxes(Node &n,
                                                             const Dims &data) {
  Shape starts = n.list("starts"), ends = n.list("ends");
  std::optional<Ints> axes = n.ints("axes");
  if (!n.isGiven("axes") && starts)
    axes = llvm::to_vector(llvm::seq<int64_t>(std::ssize(*starts)));
  if (!axes || !(axes = n.axes(*axes, data.size())))
    return std::nullopt;
  Shape steps = n.isGiven("steps") ? n.list("steps") : Dims(axes->size(), 1);
  for (Shape *list : {&starts, &ends, &steps}) {
    if (!*list)
      list->emplace(axes->size());
    if ((*list)->size() != axes->size()) {
      n.fail("needs as many starts, ends and steps as axes");
      return std::nullopt;
    }
  }
  SmallVector<SlicedAxis> slices;
  for (auto [axis, start, end, step] :
       llvm::zip_equal(*axes, *starts, *ends, *steps)) {
    slices.push_back({size_t(axis), Dim(), step, Dim()});
    measureSlice(n, slices.back(), data[axis], start, end);
  }
  return slices;
}

static void slice(Node &n) {
  Shape shape = n.shape(0);
  if (!shape)
    return;
  std::optional<SmallVector<SlicedAxis>> slices = getSlicedAxes(n, *shape);
  if (!slices)
    return n.setShape(0, Dims(shape->size()));
  for (const SlicedAxis &sliced : *slices)
    (*shape)[sliced.axis] = sliced.count;
  n.setShape(0, shape);
}

//===----------------------------------------------------------------------===//
// Joining and splitting
//===----------------------------------------------------------------------===//

static void concatenate(Node &n) {
  auto inputs = llvm::seq(n.op->getNumOperands());
  auto ranked =
      llvm::find_if(inputs, [&](unsigned i) { return n.shape(i).has_value(); });
  if (ranked == inputs.end())
    return;
  Dims first = *n.shape(*ranked), result(first.size()), lengths;
  std::optional<size_t> axis = n.axis(n.integer("axis"), first.size());
  if (!axis)
    return;
  bool isEmpty = true;
  for (unsigned operand : inputs) {
    Dims input = n.shape(operand, first.size());
    lengths.push_back(std::exchange(input[*axis], Dim()));
    // ONNX Runtime lets an input that adds nothing have any other extents.
    if (lengths.back() == 0)
      continue;
    isEmpty = false;
    for (auto [extent, other] : llvm::zip_equal(result, input))
      extent = n.merge(extent, other);
  }
  if (isEmpty)
    result = first;
  result[*axis] = n.b.sum(lengths);
  n.setShape(0, result);
}

static Dims getSplitLengths(Node &n, const Dim &extent) {
  int64_t parts = n.op->getNumResults();
  Shape given = n.isGiven("split") ? n.list("split") : Dims();
  if (!given)
    return Dims(parts);
  if (std::ssize(*given) == parts) {
    n.merge(extent, n.b.sum(*given));
    return *given;
  }
  if (!given->empty())
    n.fail("has " + Twine(given->size()) + " lengths for " + Twine(parts) +
           " outputs");
  if (!n.isGiven("num_outputs"))
    return Dims(parts, n.divide(extent, parts));
  Dims lengths(parts, n.b.ceilDiv(extent, parts));
  lengths.back() = extent - lengths.back() * (parts - 1);
  return lengths;
}

static void split(Node &n) {
  Shape shape = n.shape(0);
  std::optional<size_t> axis =
      shape ? n.axis(n.integer("axis"), shape->size()) : std::nullopt;
  if (!axis || n.op->getNumResults() == 0)
    return;
  Dims lengths = getSplitLengths(n, (*shape)[*axis]);
  for (auto [result, length] : llvm::enumerate(lengths)) {
    (*shape)[*axis] = length;
    n.setShape(result, shape);
  }
}

//===----------------------------------------------------------------------===//
// Gathering
//===----------------------------------------------------------------------===//

static void gather(Node &n) {
  Shape data = n.shape(0), indices = n.shape(1);
  std::optional<size_t> axis =
      data ? n.axis(n.integer("axis"), data->size()) : std::nullopt;
  if (axis && indices)
    n.setShape(0, concat({ArrayRef(*data).take_front(*axis), *indices,
                          ArrayRef(*data).drop_front(*axis + 1)}));
}

static void gatherElements(Node &n) {
  Shape data = n.shape(0);
  if (data)
    n.axis(n.integer("axis"), data->size());
  n.setShape(0, data ? n.shape(1, data->size()) : n.shape(1));
}

static void gatherND(Node &n) {
  Shape data = n.shape(0), indices = n.shapeOfAtLeast(1, 1);
  if (!data || !indices)
    return;
  std::optional<int64_t> indexed =
      (indices->pop_back_val() + n.integer("batch_dims")).getConstant();
  if (!indexed)
    return;
  if (*indexed < 0 || *indexed > std::ssize(*data))
    return n.fail("cannot index " + Twine(*indexed) + " axes");
  n.setShape(0, concat({*indices, ArrayRef(*data).drop_front(*indexed)}));
}

static void compress(Node &n) {
  if (!n.isGiven("axis"))
    return n.setShape(0, Dims(1));
  Shape shape = n.shape(0);
  if (shape)
    if (std::optional<size_t> axis = n.axis(n.integer("axis"), shape->size()))
      (*shape)[*axis] = Dim();
  n.setShape(0, shape);
}

static void nonZero(Node &n) {
  // For a scalar, the specification says 0 and ONNX Runtime 1.
  Shape input = n.shape(0);
  bool hasAxes = input && !input->empty();
  n.setShape(0, {hasAxes ? Dim(std::ssize(*input)) : Dim(), Dim()});
}

//===----------------------------------------------------------------------===//
// New extents along some axes
//===----------------------------------------------------------------------===//

/// The input "axes", by default all.
static std::optional<Ints> getAxes(Node &n, size_t rank) {
  if (!n.isGiven("axes"))
    return llvm::to_vector(llvm::seq<int64_t>(int64_t(rank)));
  std::optional<Ints> axes = n.ints("axes");
  return axes ? n.axes(*axes, rank) : std::nullopt;
}

/// The list `name`, which must have `count` entries.
static Dims getList(Node &n, StringRef name, size_t count) {
  Shape list = n.list(name);
  if (list && list->size() == count)
    return *list;
  if (list)
    n.fail("needs " + Twine(count) + " entries in '" + name + "', not " +
           Twine(list->size()));
  return Dims(count);
}

static void pad(Node &n) {
  Shape shape = n.shape(0);
  if (!shape)
    return;
  std::optional<Ints> axes = getAxes(n, shape->size());
  if (!axes)
    return n.setShape(0, Dims(shape->size()));
  Dims pads = getList(n, "pads", 2 * axes->size());
  for (auto [i, axis] : llvm::enumerate(*axes))
    (*shape)[axis] = (*shape)[axis] + pads[i] + pads[i + axes->size()];
  n.setShape(0, shape);
}

static void centerCropPad(Node &n) {
  Shape shape = n.shape(0);
  std::optional<Ints> axes = shape ? getAxes(n, shape->size()) : std::nullopt;
  if (!axes)
    return;
  Dims extents = getList(n, "shape", axes->size());
  for (auto [axis, extent] : llvm::zip_equal(*axes, extents))
    (*shape)[axis] = extent;
  n.setShape(0, shape);
}

/// floor(extent * scale), which runtimes compute in `float`.
static Dim scaleExtent(Node &n, const Dim &extent, double scale) {
  if (std::optional<int64_t> value = extent.getConstant()) {
    float scaled = float(*value) * float(scale);
    return scale == 1                   ? extent
           : std::abs(scaled) < 0x1p62F ? Dim(int64_t(scaled))
                                        : Dim();
  }
  // Only a scale with few bits is free of rounding.
  constexpr int64_t unit = 64;
  double units = scale * unit;
  bool isExact = units > 0 && units <= 0x1p16 && units == std::floor(units);
  return isExact ? n.b.floorDiv(extent * int64_t(units), unit) : Dim();
}

/// Replaces `sizes` by the extents of `input` under their least or greatest
/// ratio to those.
static void keepAspectRatio(Dims &sizes, const Dims &input, bool isLeast) {
  std::optional<Ints> to = getConstants(sizes), from = getConstants(input);
  llvm::fill(sizes, Dim());
  if (!to || !from || from->empty() || llvm::is_contained(*from, 0))
    return;
  SmallVector<float> ratios;
  for (auto [size, extent] : llvm::zip_equal(*to, *from))
    ratios.push_back(float(size) / float(extent));
  float scale =
      isLeast ? *llvm::min_element(ratios) : *llvm::max_element(ratios);
  for (auto [size, extent] : llvm::zip_equal(sizes, *from))
    size = std::llround(scale * float(extent));
}

static void resize(Node &n) {
  Shape shape = n.shape(0), sizes = n.list("sizes");
  if (!shape && sizes && !sizes->empty() && !n.isGiven("axes"))
    shape.emplace(sizes->size());
  std::optional<Ints> axes = shape ? getAxes(n, shape->size()) : std::nullopt;
  if (!axes)
    return;
  Dims input = llvm::map_to_vector<4>(
      *axes, [&](int64_t axis) { return (*shape)[axis]; });
  Dims result(axes->size());
  if (sizes && !sizes->empty()) {
    result = getList(n, "sizes", axes->size());
    StringRef policy = getString(n.op, "keep_aspect_ratio_policy");
    if (policy.starts_with("not_"))
      keepAspectRatio(result, input, policy == "not_larger");
  } else if (auto scales = getFloats(n.op, "scales");
             scales && !scales->empty()) {
    if (scales->size() != axes->size())
      return n.fail("has " + Twine(scales->size()) + " scales for " +
                    Twine(axes->size()) + " axes");
    for (auto [extent, old, scale] : llvm::zip_equal(result, input, *scales))
      extent = scaleExtent(n, old, scale);
  }
  for (auto [axis, extent] : llvm::zip_equal(*axes, result))
    (*shape)[axis] = extent;
  n.setShape(0, shape);
}

void shapes::addIndexRules(Rules &rules) {
  rules.add("Slice", slice);
  rules.add("Concat", concatenate);
  rules.add("Split", split);
  rules.add("Gather", gather);
  rules.add("GatherElements", gatherElements);
  rules.add("GatherND", gatherND);
  rules.add("Compress", compress);
  rules.add("NonZero", nonZero);
  rules.add("NonMaxSuppression", [](Node &n) { n.setShape(0, {Dim(), 3}); });
  rules.add("Pad", pad);
  rules.add("CenterCropPad", centerCropPad);
  rules.add("Resize Upsample", resize);
}
