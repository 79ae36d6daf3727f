// Ops that rearrange a tensor by their parameters, or make one from them.

#include "Evaluate.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

static Tensor ofIndices(MLIRContext *context, ArrayRef<int64_t> values) {
  return Tensor::ofInts(ElementType::get(IntegerType::get(context, 64)),
                        std::ssize(values), values);
}

Tensor constprop::sliceShape(Operation *op, ArrayRef<int64_t> shape) {
  int64_t rank = std::ssize(shape);
  auto getBound = [&](StringRef name, int64_t fallback) {
    int64_t bound = getInt(op, name).value_or(fallback);
    return std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  int64_t start = getBound("start", 0), end = getBound("end", rank);
  return ofIndices(op->getContext(),
                   shape.slice(start, std::max<int64_t>(end - start, 0)));
}

static Tensor evaluateReshape(const Node &node) {
  Tensor input = node[0];
  std::optional<Extents> shape = node.getInts("shape");
  if (!shape)
    return {};
  if (node.getInt("allowzero") == 0)
    for (auto [axis, extent] : llvm::enumerate(*shape))
      if (extent == 0)
        extent = input.hasAxis(int64_t(axis)) ? input.getShape()[axis] : -2;
  if (int64_t *open = llvm::find(*shape, -1); open != shape->end()) {
    *open = 1;
    int64_t others = countElements(*shape);
    if (others == 0)
      return {};
    *open = input.getNumElements() / others;
  }
  return reshape(input, *shape);
}

static Tensor evaluateFlatten(const Node &node) {
  ArrayRef<int64_t> shape = node.operands[0].getShape();
  int64_t axis = node.getInt("axis"), rank = std::ssize(shape);
  if (axis < -rank || axis > rank)
    return {};
  axis += axis < 0 ? rank : 0;
  return reshape(node[0], {countElements(shape.take_front(axis)),
                           countElements(shape.drop_front(axis))});
}

static Tensor evaluateSqueeze(const Node &node) {
  Tensor input = node[0];
  std::optional<Extents> given = node.getInts("axes");
  std::optional<Extents> axes =
      normalizeAxes(given.value_or(Extents()), input.getRank());
  // Runtimes disagree on what an empty list of axes means.
  if (!axes || (given && given->empty()))
    return {};
  Extents shape, strides;
  for (auto [axis, extent] : llvm::enumerate(input.getShape())) {
    if (given ? !llvm::is_contained(*axes, int64_t(axis)) : extent != 1) {
      shape.push_back(extent);
      strides.push_back(input.getStrides()[axis]);
    } else if (extent != 1) {
      return {};
    }
  }
  return input.view(shape, strides);
}

static Tensor evaluateUnsqueeze(const Node &node) {
  Tensor input = node[0];
  std::optional<Extents> axes = node.getInts("axes");
  if (axes)
    axes = normalizeAxes(*axes, input.getRank() + std::ssize(*axes));
  if (!axes)
    return {};
  llvm::sort(*axes);
  Extents shape(input.getShape());
  for (int64_t axis : *axes)
    shape.insert(shape.begin() + axis, 1);
  return reshape(input, shape);
}

static Tensor evaluateTranspose(const Node &node) {
  auto reversed =
      llvm::to_vector<4>(llvm::reverse(llvm::seq(node[0].getRank())));
  return transpose(node[0], node.getInts("perm").value_or(reversed));
}

static Tensor evaluateConcat(const Node &node) {
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), node[0].getRank());
  int64_t bytes = 0;
  for (const Tensor &operand : node.operands)
    bytes += operand.getNumElements() * operand.getType().getBytes();
  return axis && bytes <= node.maxBytes ? concat(node.operands, *axis)
                                        : Tensor();
}

SmallVector<Tensor, 1> constprop::evaluateSplit(const Node &node) {
  Tensor input = node[0];
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), input.getRank());
  if (!axis)
    return {};
  int64_t parts = node.op->getNumResults(), extent = input.getShape()[*axis];
  Extents equal(parts, llvm::divideCeilSigned(extent, parts));
  if (isGiven(node.op, "num_outputs"))
    equal.back() = extent - (parts - 1) * equal.back();

  SmallVector<Tensor, 1> results;
  Extents starts(input.getRank()), shape(input.getShape());
  for (int64_t size : node.getInts("split").value_or(equal)) {
    shape[*axis] = size;
    if (!results.emplace_back(slice(input, starts, shape)))
      return {};
    starts[*axis] += size;
  }
  return starts[*axis] == extent ? results : SmallVector<Tensor, 1>();
}

/// The parameter `axes`, or else the first `count` axes.
static std::optional<Extents> getAxes(const Node &node, int64_t count) {
  Extents first = llvm::to_vector<4>(llvm::seq(count));
  return normalizeAxes(node.getInts("axes").value_or(first), node[0].getRank());
}

static Tensor evaluateSlice(const Node &node) {
  Tensor input = node[0];
  std::optional<Extents> starts = node.getInts("starts"),
                         ends = node.getInts("ends");
  if (!starts || !ends)
    return {};
  std::optional<Extents> axes = getAxes(node, std::ssize(*starts));
  Extents steps = node.getInts("steps").value_or(Extents(starts->size(), 1));
  if (!axes || !llvm::all_equal(
                   {starts->size(), ends->size(), axes->size(), steps.size()}))
    return {};

  Extents firsts(input.getRank(), 0), strides(input.getRank(), 1);
  Extents sizes(input.getShape());
  for (auto [axis, start, end, step] :
       llvm::zip_equal(*axes, *starts, *ends, steps)) {
    int64_t extent = sizes[axis];
    // ONNX Runtime reads the largest integer as "to the end" backwards too.
    if (step == 0 || (step < 0 && (end == INT32_MAX || end == INT64_MAX)))
      return {};
    if (extent == 0)
      continue;
    int64_t last = extent - (step < 0);
    start = std::clamp<int64_t>(start < 0 ? start + extent : start, 0, last);
    end = std::clamp<int64_t>(end < 0 ? end + extent : end, -(step < 0), last);
    firsts[axis] = start;
    strides[axis] = step;
    sizes[axis] =
        std::max<int64_t>(llvm::divideCeilSigned(end - start, step), 0);
  }
  return slice(input, firsts, sizes, strides);
}

static Tensor evaluateExpand(const Node &node) {
  std::optional<Extents> shape = node.getInts("shape");
  if (shape)
    shape =
        getBroadcastShape({node[0], broadcast(scalarLike(node[0], 0), *shape)});
  return shape ? broadcast(node[0], *shape) : Tensor();
}

static Tensor evaluateTile(const Node &node) {
  std::optional<Extents> repeats = node.getInts("repeats");
  if (!repeats || std::ssize(*repeats) != node[0].getRank())
    return {};
  Extents shape(node[0].getShape());
  for (auto [extent, count] : llvm::zip_equal(shape, *repeats))
    extent = countElements({extent, count});
  return node.admits(shape, node[0].getType()) ? tile(node[0], *repeats)
                                               : Tensor();
}

/// Which of `extent` elements a padding mode shows at `position`.
static int64_t findPadSource(StringRef mode, int64_t position, int64_t extent) {
  if (mode == "edge" || extent == 1)
    return std::clamp<int64_t>(position, 0, extent - 1);
  if (mode == "wrap")
    return llvm::mod(position, extent);
  int64_t period = 2 * (extent - 1), phase = llvm::mod(position, period);
  return std::min(phase, period - phase);
}

static Tensor evaluatePad(const Node &node) {
  Tensor input = node[0];
  int64_t rank = input.getRank();
  std::optional<Extents> pads = node.getInts("pads"),
                         axes = getAxes(node, rank);
  if (!pads || !axes || pads->size() != 2 * axes->size() ||
      llvm::any_of(*pads, [](int64_t pad) { return !llvm::isInt<48>(pad); }))
    return {};

  // Negative pads cut first.
  Extents before(rank), after(rank), starts(rank), kept(input.getShape());
  Extents shape = kept;
  for (auto [index, axis] : llvm::enumerate(*axes)) {
    int64_t low = (*pads)[index], high = (*pads)[axes->size() + index];
    before[axis] = std::max<int64_t>(low, 0);
    after[axis] = std::max<int64_t>(high, 0);
    starts[axis] = before[axis] - low;
    shape[axis] += low + high;
    kept[axis] = shape[axis] - before[axis] - after[axis];
  }
  if (!node.admits(shape, input.getType()))
    return {};
  input = slice(input, starts, kept);

  StringRef mode = getString(node.op, "mode");
  if (mode == "constant") {
    Tensor value = node.getTensor("constant_value");
    return pad(input, before, after, value ? value : scalarLike(input, 0));
  }
  if (!input || input.getNumElements() == 0 ||
      !llvm::is_contained({"edge", "reflect", "wrap"}, mode))
    return {};
  for (int64_t axis : *axes) {
    Extents sources;
    for (int64_t i = 0; i < shape[axis]; ++i)
      sources.push_back(findPadSource(mode, i - before[axis], kept[axis]));
    input = takeAlong(input, ofIndices(node.op->getContext(), sources), axis);
  }
  return input;
}

static Tensor evaluateConstantOfShape(const Node &node) {
  std::optional<Extents> shape = node.getInts("input");
  constexpr int64_t f32 = 1;
  Tensor value = isGiven(node.op, "value")
                     ? node.getTensor("value")
                     : Tensor::ofInts(node.getDataType(f32), {}, 0);
  return shape ? broadcast(reshape(value, {}), *shape) : Tensor();
}

static Tensor evaluateRange(const Node &node) {
  using enum BinaryOp;
  ElementType type = node[0].getType(), wide = type.getWidest();
  auto read = [&](unsigned i) { return convert(reshape(node[i], {}), wide); };
  Tensor start = read(0), delta = read(2);
  Tensor span = binary(SubtractExact, read(1), start);
  if (!span || !delta)
    return {};
  double count = std::ceil(span.getFloats()[0] / delta.getFloats()[0]);
  if (!(std::abs(count) < 0x1p40))
    return {};
  int64_t size = std::max<int64_t>(
      type.isFloat()
          ? int64_t(count)
          : llvm::divideCeilSigned(span.getInts()[0], delta.getInts()[0]),
      0);
  if (!node.admits(size, type))
    return {};
  return convert(binary(Add, binary(Multiply, iota(wide, size), delta), start),
                 type);
}

/// Views the input as `split`, permutes that, and merges it to `merged`.
static Tensor shuffle(const Node &node, ArrayRef<int64_t> split,
                      ArrayRef<int64_t> order, ArrayRef<int64_t> merged) {
  return reshape(transpose(reshape(node[0], split), order), merged);
}

static Tensor evaluateBlocks(const Node &node) {
  ArrayRef<int64_t> shape = node.operands[0].getShape();
  int64_t b = node.getInt("blocksize");
  if (shape.size() != 4 || b < 1 || b > UINT16_MAX || countElements(shape) == 0)
    return {};
  int64_t n = shape[0], c = shape[1], h = shape[2], w = shape[3];
  if (isa<SpaceToDepthOp>(node.op))
    return shuffle(node, {n, c, h / b, b, w / b, b}, {0, 3, 5, 1, 2, 4},
                   {n, c * b * b, h / b, w / b});
  c /= b * b;
  if (getString(node.op, "mode") == "CRD")
    return shuffle(node, {n, c, b, b, h, w}, {0, 1, 4, 2, 5, 3},
                   {n, c, h * b, w * b});
  return shuffle(node, {n, b, b, c, h, w}, {0, 3, 4, 1, 5, 2},
                 {n, c, h * b, w * b});
}

void constprop::addMovementRules(Rules &rules) {
  rules["Identity"] = [](const Node &node) { return node[0]; };
  rules["Shape"] = [](const Node &node) {
    return sliceShape(node.op, node[0].getShape());
  };
  rules["Size"] = [](const Node &node) {
    return Tensor::ofInts(node.getIndexType(), {}, node[0].getNumElements());
  };
  rules["Reshape"] = evaluateReshape;
  rules["Flatten"] = evaluateFlatten;
  rules["Squeeze"] = evaluateSqueeze;
  rules["Unsqueeze"] = evaluateUnsqueeze;
  rules["Transpose"] = evaluateTranspose;
  rules["Concat"] = evaluateConcat;
  rules["Slice"] = evaluateSlice;
  rules["Expand"] = evaluateExpand;
  rules["Tile"] = evaluateTile;
  rules["Pad"] = evaluatePad;
  rules["ConstantOfShape"] = evaluateConstantOfShape;
  rules["Range"] = evaluateRange;
  rules["DepthToSpace"] = rules["SpaceToDepth"] = evaluateBlocks;
}
