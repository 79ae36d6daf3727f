// The elements of the small tensors in which models compute shapes. Some
// exporters do that in floats, which are followed as long as they are whole.

#include "Node.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

using Contents = std::optional<Dims>;
using Index = ArrayRef<int64_t>;

namespace {
/// An operand whose elements are followed.
struct Source {
  Source(Node &n, unsigned operand)
      : elements(n.b.getContents(n.op->getOperand(operand))) {
    if (elements)
      shape = cast<ShapedType>(n.op->getOperand(operand).getType()).getShape();
  }

  explicit operator bool() const { return elements.has_value(); }

  /// Broadcasts to the rank of `index`; unknown outside the tensor.
  Dim at(Index index) const {
    if (!elements || index.size() < shape.size())
      return {};
    int64_t offset = 0;
    for (auto [i, extent] :
         llvm::zip_equal(index.take_back(shape.size()), shape)) {
      if (extent != 1 && (i < 0 || i >= extent))
        return {};
      offset = offset * extent + (extent == 1 ? 0 : i);
    }
    return (*elements)[offset];
  }

  Contents elements;
  Index shape;
};
} // namespace

static Dims generate(Index shape, function_ref<Dim(Index)> getElement) {
  Dims elements;
  Ints index(shape.size());
  for (int64_t left = countElements(shape); left > 0; --left) {
    elements.push_back(getElement(index));
    for (size_t axis = shape.size(); axis-- && ++index[axis] == shape[axis];)
      index[axis] = 0;
  }
  return elements;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// 1 or 0 if either is proven, else unknown.
static Dim isLess(ShapeBuilder &b, const Dim &lhs, const Dim &rhs) {
  return b.isPositive(rhs - lhs)      ? Dim(1)
         : b.isNonNegative(lhs - rhs) ? Dim(0)
                                      : Dim();
}

static Dim isEqual(ShapeBuilder &b, const Dim &lhs, const Dim &rhs) {
  if (lhs.isSame(rhs))
    return 1;
  return b.isPositive(lhs - rhs) || b.isPositive(rhs - lhs) ? Dim(0) : Dim();
}

/// Rounds towards zero.
static Dim divide(ShapeBuilder &b, const Dim &lhs, const Dim &rhs) {
  if (Dim exact = ShapeBuilder::divideExactly(lhs, rhs); exact.isKnown())
    return exact;
  if (b.isNonNegative(0 - rhs))
    return rhs == 0 ? Dim()
                    : b.floorDiv(b.max(0 - lhs, 0), 0 - rhs) -
                          b.floorDiv(b.max(lhs, 0), 0 - rhs);
  if (b.isNonNegative(lhs))
    return b.floorDiv(lhs, rhs);
  return b.floorDiv(b.max(lhs, 0), rhs) - b.floorDiv(b.max(0 - lhs, 0), rhs);
}

static Dim combine(Node &n, const Dim &x, const Dim &y) {
  ShapeBuilder &b = n.b;
  // An unknown float may be NaN, and so is 0/0.
  if (isa<FloatType>(getElementTypeOrSelf(n.op->getOperand(0)))) {
    if (!x.isKnown() || !y.isKnown() ||
        (isa<DivOp, ModOp>(n.op) && !b.isPositive(y)))
      return {};
    if (isa<DivOp>(n.op))
      return ShapeBuilder::divideExactly(x, y);
  }
  auto remainder = [&] {
    return x - y * (n.integer("fmod") ? divide(b, x, y) : b.floorDiv(x, y));
  };
  return llvm::TypeSwitch<Operation *, Dim>(n.op)
      .Case<AddOp, ReduceSumOp>([&](auto) { return x + y; })
      .Case([&](SubOp) { return x - y; })
      .Case<MulOp, AndOp, ReduceProdOp>(
          [&](auto) { return x == 0 || y == 0 ? Dim(0) : x * y; })
      .Case([&](DivOp) { return divide(b, x, y); })
      .Case([&](ModOp) { return remainder(); })
      .Case<MinOp, ReduceMinOp>([&](auto) { return b.min(x, y); })
      .Case<MaxOp, ReduceMaxOp>([&](auto) { return b.max(x, y); })
      .Case([&](OrOp) { return x == 1 || y == 1 ? Dim(1) : x + y; })
      .Case([&](XorOp) { return 1 - isEqual(b, x, y); })
      .Case([&](EqualOp) { return isEqual(b, x, y); })
      .Case([&](LessOp) { return isLess(b, x, y); })
      .Case([&](GreaterOp) { return isLess(b, y, x); })
      .Case([&](LessOrEqualOp) { return 1 - isLess(b, y, x); })
      .Case([&](GreaterOrEqualOp) { return 1 - isLess(b, x, y); })
      .Default(Dim());
}

static Contents elementwise(Node &n, Index shape) {
  Source first(n, 0);
  Dims result = generate(shape, [&](Index index) { return first.at(index); });
  for (unsigned operand = 1; operand < n.op->getNumOperands(); ++operand) {
    Source next(n, operand);
    const Dim *lhs = result.begin();
    result = generate(
        shape, [&](Index index) { return combine(n, *lhs++, next.at(index)); });
  }
  return result;
}

static Contents unary(Node &n, Index) {
  Contents elements = Source(n, 0).elements;
  if (!elements)
    return std::nullopt;
  bool isTest = isa<CastOp, CastLikeOp>(n.op) &&
                getElementType(n.op->getResult(0)).isInteger(1);
  for (Dim &x : *elements)
    x = isa<NegOp>(n.op)   ? 0 - x
        : isa<AbsOp>(n.op) ? n.b.max(x, 0 - x)
        : isa<NotOp>(n.op) ? 1 - x
        : isTest           ? 1 - isEqual(n.b, x, 0)
                           : x;
  return elements;
}

static Contents where(Node &n, Index shape) {
  Source condition(n, 0), onTrue(n, 1), onFalse(n, 2);
  return generate(shape, [&](Index index) {
    Dim test = condition.at(index), x = onTrue.at(index), y = onFalse.at(index);
    return test == 1 || x == y ? x : test == 0 ? y : Dim();
  });
}

/// Only reductions to one element.
static Contents reduceAll(Node &n, Index shape) {
  Contents elements = Source(n, 0).elements;
  if (!elements || elements->empty() || countElements(shape) != 1)
    return std::nullopt;
  Dim total = elements->front();
  for (const Dim &element : llvm::drop_begin(*elements))
    total = combine(n, total, element);
  return Dims{total};
}

//===----------------------------------------------------------------------===//
// Movement
//===----------------------------------------------------------------------===//

static Contents expand(Node &n, Index shape) {
  Source input(n, 0);
  return generate(shape, [&](Index index) { return input.at(index); });
}

static Contents gather(Node &n, Index shape) {
  Source data(n, 0), indices(n, 1);
  std::optional<size_t> axis = n.axis(n.integer("axis"), data.shape.size());
  if (!axis || !indices ||
      shape.size() + 1 != data.shape.size() + indices.shape.size())
    return std::nullopt;
  return generate(shape, [&](Index index) {
    size_t rank = indices.shape.size();
    std::optional<int64_t> at =
        indices.at(index.slice(*axis, rank)).getConstant();
    if (!at)
      return Dim();
    Ints from(index.take_front(*axis));
    from.push_back(*at < 0 ? *at + data.shape[*axis] : *at);
    llvm::append_range(from, index.drop_front(*axis + rank));
    return data.at(from);
  });
}

static Contents slice(Node &n, Index shape) {
  Source data(n, 0);
  if (!data || data.shape.size() != shape.size())
    return std::nullopt;
  auto slices = getSlicedAxes(n, *n.shape(0));
  if (!slices)
    return std::nullopt;
  return generate(shape, [&](Index index) {
    Ints from(index);
    for (const SlicedAxis &sliced : *slices) {
      Dim at = sliced.start + sliced.step * index[sliced.axis];
      if (!at.getConstant())
        return Dim();
      from[sliced.axis] = *at.getConstant();
    }
    return data.at(from);
  });
}

static Contents concatenate(Node &n, Index shape) {
  std::optional<size_t> axis = n.axis(n.integer("axis"), shape.size());
  SmallVector<Source, 2> inputs;
  for (unsigned operand = 0; operand < n.op->getNumOperands(); ++operand)
    if (!axis || inputs.emplace_back(n, operand).shape.size() != shape.size())
      return std::nullopt;
  return generate(shape, [&](Index index) {
    Ints from(index);
    for (const Source &input : inputs) {
      if (from[*axis] < input.shape[*axis])
        return input.at(from);
      from[*axis] -= input.shape[*axis];
    }
    return Dim();
  });
}

static Contents split(Node &n, OpResult result, Index shape) {
  Source data(n, 0);
  std::optional<size_t> axis = n.axis(n.integer("axis"), shape.size());
  if (!axis || n.op->getNumResults() > maxContents)
    return std::nullopt;
  Dim start = 0;
  for (Value part : n.op->getResults().take_front(result.getResultNumber())) {
    Shape dims = getDims(part.getType());
    start = start + (dims && *axis < dims->size() ? (*dims)[*axis] : Dim());
  }
  if (!start.getConstant())
    return std::nullopt;
  return generate(shape, [&](Index index) {
    Ints from(index);
    from[*axis] += *start.getConstant();
    return data.at(from);
  });
}

static Contents transpose(Node &n, Index shape) {
  Source data(n, 0);
  std::optional<Ints> order = getPermutation(n, shape.size());
  if (!order)
    return std::nullopt;
  return generate(shape, [&](Index index) {
    Ints from(index.size());
    for (auto [axis, i] : llvm::zip(*order, index))
      from[axis] = i;
    return data.at(from);
  });
}

//===----------------------------------------------------------------------===//
// Sources
//===----------------------------------------------------------------------===//

static Contents constant(Node &n, Index) {
  Tensor tensor = readConstant(n.op->getResult(0));
  if (!tensor)
    return std::nullopt;
  if (!tensor.getType().isFloat())
    return llvm::to_vector_of<Dim, 4>(tensor.getInts());
  return llvm::map_to_vector<4>(tensor.getFloats(), [](double value) {
    bool isWhole = std::abs(value) < 0x1p53 && value == std::trunc(value);
    return isWhole ? Dim(int64_t(value)) : Dim();
  });
}

static Contents constantOfShape(Node &n, Index shape) {
  std::optional<int64_t> value = getInt(n.op, "value");
  return Dims(countElements(shape), value ? Dim(*value) : Dim());
}

static Contents range(Node &n, Index shape) {
  Dim start = n.scalar("start"), delta = n.scalar("delta");
  return generate(shape, [&](Index index) {
    return index.size() == 1 ? start + delta * index[0] : Dim();
  });
}

static Contents size(Node &n, Index) {
  Shape input = n.shape(0);
  return Dims{input ? n.b.product(*input) : Dim()};
}

static Table<Contents(Node &, Index)> getContentRules() {
  Table<Contents(Node &, Index)> rules;
  rules.add("Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min "
            "Mod Mul Or Sub Xor",
            elementwise);
  rules.add("Abs Cast CastLike Ceil Flatten Floor Identity Neg Not Reshape "
            "Round Squeeze Unsqueeze",
            unary);
  rules.add("Where", where);
  rules.add("ReduceMax ReduceMin ReduceProd ReduceSum", reduceAll);
  rules.add("Expand", expand);
  rules.add("Gather", gather);
  rules.add("Slice", slice);
  rules.add("Concat", concatenate);
  rules.add("Transpose", transpose);
  rules.add("Constant", constant);
  rules.add("ConstantOfShape", constantOfShape);
  rules.add("Range", range);
  rules.add("Shape", [](Node &n, Index) { return getShownExtents(n); });
  rules.add("Size", size);
  return rules;
}

/// Whether `element` is safe from wrapping around and rounding in `type`.
/// Symbols are taken to be extents that fit with room to spare.
static bool fits(const Dim &element, Type type) {
  auto real = dyn_cast<FloatType>(type);
  unsigned bits =
      real ? real.getFPMantissaWidth() + 1 : type.getIntOrFloatBitWidth();
  if (std::optional<int64_t> value = element.getConstant())
    return bits == 1 ? *value == 0 || *value == 1 : llvm::isIntN(bits, *value);
  return bits > 16 &&
         llvm::all_of(element.getTerms(), [&](const Dim::Term &term) {
           return llvm::isIntN(bits * 5 / 8, term.coefficient);
         });
}

Dims shapes::computeContents(OpResult result, ShapeBuilder &builder) {
  static const auto rules = getContentRules();
  auto type = cast<RankedTensorType>(result.getType());
  Node n(result.getOwner(), builder);
  Contents elements;
  if (isa<SplitOp>(n.op))
    elements = split(n, result, type.getShape());
  else if (auto *rule = rules.find(n.op))
    elements = rule(n, type.getShape());
  if (!elements || std::ssize(*elements) != type.getNumElements())
    return Dims(type.getNumElements());
  for (Dim &element : *elements)
    if (!fits(element, type.getElementType()))
      element = Dim();
  return *elements;
}
