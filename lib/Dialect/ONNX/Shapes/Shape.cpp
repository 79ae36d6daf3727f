// Ops that read a shape, take one as an input or rearrange axes.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

Shape shapes::getShownExtents(Node &n) {
  Shape input = n.shape(0);
  if (!input)
    return std::nullopt;
  int64_t rank = std::ssize(*input);
  auto clamp = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t start = clamp(n.integer("start")),
          end = clamp(n.integer("end", rank));
  return Dims(input->begin() + start, input->begin() + std::max(start, end));
}

static void shapeOf(Node &n) {
  Shape shown = getShownExtents(n);
  n.setShape(0, {shown ? Dim(std::ssize(*shown)) : Dim()});
}

//===----------------------------------------------------------------------===//
// Reshape
//===----------------------------------------------------------------------===//

/// The count of `input` over that of `others`. Equal extents cancel first, so
/// they may be large or many.
static Dim getMissingExtent(Node &n, Dims input, ArrayRef<Dim> others) {
  Dims divisors;
  for (const Dim &extent : others) {
    auto *same = llvm::find(input, extent);
    if (extent.isKnown() && same != input.end())
      input.erase(same);
    else
      divisors.push_back(extent);
  }
  return n.divide(n.b.product(input), n.b.product(divisors));
}

/// The extent that entry `i` of `target` gives, or unknown if the entry may be
/// -1. An entry that is 0 in some run copies the input's extent in that run.
static Dim readTargetEntry(Node &n, const Shape &input, const Dims &target,
                           size_t i) {
  const Dim &entry = target[i];
  if (entry.getConstant() && entry != 0)
    return entry == -1 ? Dim() : entry;
  if (!n.b.isNonNegative(entry) && !llvm::is_contained(target, Dim(-1)) &&
      !(input && llvm::is_contained(*input, entry)))
    return {};
  if (n.integer("allowzero"))
    return entry;
  if (!input)
    return n.b.orElse(entry, Dim());
  if (i >= input->size()) {
    if (entry == 0)
      n.fail("cannot copy the extent of axis " + Twine(i));
    return entry;
  }
  // If the input is then empty, and no other entry can make the result so, the
  // copy has to be 0 too.
  auto isOtherPositive = [&](const Dim &other) {
    return &other == &entry || n.b.isPositive(other);
  };
  if (entry != 0 && llvm::all_of(target, isOtherPositive) &&
      n.b.isZeroWhenever(n.b.product(*input), entry))
    return entry;
  return n.b.orElse(entry, (*input)[i]);
}

static void reshape(Node &n) {
  Shape input = n.shape(0), target = n.list("shape");
  if (!target)
    return;
  if (llvm::count(*target, Dim(-1)) > 1)
    return n.fail("has -1 twice in its shape");
  Dims result;
  for (size_t i = 0; i < target->size(); ++i)
    result.push_back(readTargetEntry(n, input, *target, i));
  if (!input)
    return n.setShape(0, result);

  auto *open = llvm::find(*target, Dim(-1));
  bool isMinusOne = open != target->end();
  size_t missing = isMinusOne ? open - target->begin()
                              : llvm::find(result, Dim()) - result.begin();
  if (missing == result.size()) {
    Dim before = n.b.product(*input), after = n.b.product(result);
    if (before.getConstant() && after.getConstant() && before != after)
      n.fail("cannot put " + before.str() + " elements into the shape " +
             describe(result));
    n.merge(before, after);
    return n.setShape(0, result);
  }
  Dims others;
  for (size_t i = 0; i < result.size(); ++i) {
    // A copied extent cancels even if it is unknown.
    if ((*target)[i] == 0 && i < input->size() && !result[i].isKnown())
      (*input)[i] = 1;
    else if (i != missing)
      others.push_back(result[i]);
  }
  // The count settles an entry that is not -1 only if the others are not 0.
  if (isMinusOne ? !llvm::is_contained(others, Dim(0))
                 : others.size() + 1 == result.size() &&
                       n.b.isPositive(n.b.product(others)))
    result[missing] = getMissingExtent(n, *input, others);
  n.setShape(0, result);
}

static void flatten(Node &n) {
  Shape input = n.shape(0);
  int64_t axis = n.integer("axis");
  if (!input)
    return n.setShape(0, {axis == 0 ? Dim(1) : Dim(), Dim()});
  size_t front = axis == std::ssize(*input)
                     ? axis
                     : n.axis(axis, input->size()).value_or(0);
  n.setShape(0, {n.b.product(ArrayRef(*input).take_front(front)),
                 n.b.product(ArrayRef(*input).drop_front(front))});
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

static void squeeze(Node &n) {
  Shape input = n.shape(0), axes = n.isGiven("axes") ? n.list("axes") : Dims();
  if (!input || !axes)
    return;
  if (axes->empty()) {
    // The rank depends on whether a symbol is 1.
    for (const Dim &extent : *input)
      if (!extent.getConstant() && !n.b.isPositive(extent - 1))
        return;
    // The specification and ONNX Runtime differ on an empty list.
    if (llvm::erase(*input, Dim(1)); !n.isGiven("axes") || input == n.shape(0))
      n.setShape(0, input);
    return;
  }
  std::optional<Ints> known = getConstants(*axes);
  if (!known) {
    if (axes->size() == 1 && !input->empty())
      n.setShape(0, Dims(input->size() - 1));
    return;
  }
  SmallVector<bool> isDropped(input->size());
  for (int64_t axis : *known)
    if (std::optional<size_t> index = n.axis(axis, input->size()))
      isDropped[*index] = true;
  Dims result;
  for (auto [extent, dropped] : llvm::zip_equal(*input, isDropped)) {
    if (dropped)
      n.merge(extent, 1);
    else
      result.push_back(extent);
  }
  n.setShape(0, result);
}

static void unsqueeze(Node &n) {
  Shape input = n.shape(0), given = n.list("axes");
  if (!input || !given)
    return;
  Dims result(input->size() + given->size());
  std::optional<Ints> axes = getConstants(*given);
  if (axes && (axes = n.axes(*axes, result.size()))) {
    for (int64_t axis : *axes)
      result[axis] = 1;
    ArrayRef<Dim> rest = *input;
    for (Dim &extent : result)
      if (!extent.isKnown())
        extent = rest.consume_front();
  }
  n.setShape(0, result);
}

std::optional<Ints> shapes::getPermutation(Node &n, size_t rank) {
  if (std::optional<Ints> given = n.ints("perm"))
    return n.axes(*given, rank);
  return llvm::to_vector(llvm::reverse(llvm::seq<int64_t>(int64_t(rank))));
}

static void transpose(Node &n) {
  std::optional<Ints> order = n.ints("perm");
  Shape input = order ? n.shape(0, order->size()) : n.shape(0);
  if (input && (order = getPermutation(n, input->size())))
    n.setShape(0, llvm::map_to_vector<4>(
                      *order, [&](int64_t axis) { return (*input)[axis]; }));
}

static void depthToSpace(Node &n) {
  Dims input = n.shape(0, 4);
  Dim block = n.integer("blocksize");
  n.setShape(0, {input[0], n.divide(input[1], block * block), input[2] * block,
                 input[3] * block});
}

static void spaceToDepth(Node &n) {
  Dims input = n.shape(0, 4);
  Dim block = n.integer("blocksize");
  n.setShape(0, {input[0], input[1] * block * block, n.divide(input[2], block),
                 n.divide(input[3], block)});
}

//===----------------------------------------------------------------------===//
// Shapes from values
//===----------------------------------------------------------------------===//

static void expand(Node &n) {
  Shape input = n.shape(0), target = n.list("shape");
  if (input && target)
    n.setShape(0, n.broadcast(*input, *target));
}

static void tile(Node &n) {
  Shape repeats = n.list("repeats");
  Shape shape = repeats ? n.shape(0, repeats->size()) : n.shape(0);
  for (size_t i = 0; shape && i < shape->size(); ++i)
    (*shape)[i] = n.b.product({(*shape)[i], repeats ? (*repeats)[i] : Dim()});
  n.setShape(0, shape);
}

static void constantOfShape(Node &n) {
  auto value = n.op->getAttrOfType<ElementsAttr>("value");
  n.setElementType(0, value ? value.getElementType() : n.types.getF32Type());
  n.setShape(0, n.list("input"));
}

/// A dense constant is no custom op, and has its type already.
static void sparseConstant(Node &n) {
  NamedAttrList attributes(cast<CustomOp>(n.op).getNodeAttrsAttr());
  auto sparse =
      dyn_cast_if_present<DictionaryAttr>(attributes.get("sparse_value"));
  auto values = sparse ? sparse.getAs<ElementsAttr>("values") : nullptr;
  auto dims = sparse ? sparse.getAs<DenseI64ArrayAttr>("dims") : nullptr;
  if (!values || !dims ||
      (n.op->getNumResults() == 1 &&
       isa<SparseType>(n.op->getResult(0).getType())))
    return;
  n.setElementType(0, values.getElementType());
  n.setShape(0, llvm::to_vector_of<Dim, 4>(dims.asArrayRef()));
}

static std::optional<double> readNumber(Value value) {
  Tensor tensor = readConstant(value);
  if (!tensor || tensor.getNumElements() != 1)
    return std::nullopt;
  return tensor.getFloats()[0];
}

static Dim countFloatRange(Node &n) {
  auto start = readNumber(n.op->getOperand(0));
  auto limit = readNumber(n.op->getOperand(1));
  auto delta = readNumber(n.op->getOperand(2));
  if (!start || !limit || !delta)
    return {};
  // Runtimes differ in the precision that they count in.
  double span = *limit - *start, count = std::ceil(span / *delta);
  bool isSettled = getElementType(n.op->getOperand(0)).isF64() ||
                   count == std::ceil(float(span) / *delta);
  return isSettled && std::abs(count) < 0x1p53
             ? Dim(int64_t(std::max(count, 0.0)))
             : Dim();
}

static void range(Node &n) {
  Dim span = n.scalar("limit") - n.scalar("start");
  Dim delta = n.scalar("delta");
  if (delta == 0)
    n.fail("has a step of 0");
  if (n.b.isPositive(0 - delta)) {
    span = 0 - span;
    delta = 0 - delta;
  }
  Dim count = n.b.ceilDiv(n.b.max(span, 0), delta);
  if (!count.isKnown() &&
      isa_and_present<FloatType>(getElementType(n.op->getOperand(0))))
    count = countFloatRange(n);
  n.setShape(0, {count});
}

static void oneHot(Node &n) {
  Shape shape = n.shape(0);
  std::optional<size_t> axis =
      shape ? n.axis(n.integer("axis"), shape->size() + 1) : std::nullopt;
  if (!axis)
    return;
  shape->insert(shape->begin() + *axis, n.scalar("depth"));
  n.setShape(0, shape);
}

void shapes::addShapeRules(Rules &rules) {
  rules.add("Shape", shapeOf);
  rules.add("Size", [](Node &n) { n.setShape(0, Dims()); });
  rules.add("Reshape", reshape);
  rules.add("Flatten", flatten);
  rules.add("Squeeze", squeeze);
  rules.add("Unsqueeze", unsqueeze);
  rules.add("Transpose", transpose);
  rules.add("DepthToSpace", depthToSpace);
  rules.add("SpaceToDepth", spaceToDepth);
  rules.add("Expand", expand);
  rules.add("Tile", tile);
  rules.add("ConstantOfShape", constantOfShape);
  rules.add(".Constant", sparseConstant);
  rules.add("Range", range);
  rules.add("OneHot", oneHot);
  rules.add("RandomNormal RandomUniform",
            [](Node &n) { n.setShape(0, n.list("shape")); });
  rules.add("Multinomial", [](Node &n) {
    n.setShape(0, {n.shape(0, 2)[0], n.integer("sample_size")});
  });
  rules.add("ImageDecoder", [](Node &n) {
    bool isGray = getString(n.op, "pixel_format") == "Grayscale";
    n.setShape(0, {Dim(), Dim(), isGray ? 1 : 3});
  });
}
