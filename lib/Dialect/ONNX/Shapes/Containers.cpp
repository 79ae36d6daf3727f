// Sequences and optionals. A sequence's type says what holds for each element.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

Type shapes::getHeld(Type type) {
  if (auto sequence = dyn_cast<SequenceType>(type))
    return sequence.getElementType();
  auto optional = dyn_cast<OptionalType>(type);
  return optional ? optional.getElementType() : nullptr;
}

static Type withHeld(Type container, Type held) {
  if (isa<SequenceType>(container))
    return SequenceType::get(held.getContext(), held);
  return OptionalType::get(held.getContext(), held);
}

Type shapes::mapExtents(Type type, function_ref<Dim(const Dim &, size_t)> map) {
  if (Type held = getHeld(type))
    return withHeld(type, mapExtents(held, map));
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.hasStaticShape())
    return type;
  Dims dims = *getDims(type);
  for (auto [axis, dim] : llvm::enumerate(dims))
    if (!dim.getConstant())
      dim = map(dim, axis);
  return getTensorType(dims, tensor.getElementType());
}

Type shapes::joinTypes(Type lhs, Type rhs) {
  if (lhs == rhs)
    return lhs;
  if (isa<UnknownType>(lhs) || isa<UnknownType>(rhs))
    return getUnrankedLike(isa<UnknownType>(lhs) ? rhs : lhs);
  // A plain value may stand where an optional does.
  if (isa<OptionalType>(rhs))
    std::swap(lhs, rhs);
  if (Type held = getHeld(lhs)) {
    bool isAlike = lhs.getTypeID() == rhs.getTypeID();
    if (!isAlike && !isa<OptionalType>(lhs))
      return {};
    held = joinTypes(held, isAlike ? getHeld(rhs) : rhs);
    return held ? withHeld(lhs, held) : nullptr;
  }
  if (isa<MapType>(lhs) && isa<MapType>(rhs))
    return UnknownType::get(lhs.getContext());
  if (getUnrankedLike(lhs) != getUnrankedLike(rhs))
    return {};
  Shape dims = getDims(lhs), others = getDims(rhs);
  if (!dims || !others || dims->size() != others->size())
    return getUnrankedLike(lhs);
  for (auto [dim, other] : llvm::zip_equal(*dims, *others))
    if (dim != other)
      dim = Dim();
  return getTensorType(*dims, cast<TensorType>(lhs).getElementType());
}

static Type getElement(Node &n) {
  auto sequence = dyn_cast<SequenceType>(n.type(0));
  return sequence ? sequence.getElementType() : n.types.getType<UnknownType>();
}

static void setSequence(Node &n, Type element) {
  if (element)
    n.setType(0, n.types.getType<SequenceType>(element));
  else
    n.fail("needs one element type in a sequence");
}

static void sequenceEmpty(Node &n) {
  Type type = fromDataType(n.op->getContext(), n.integer("dtype"));
  setSequence(n, UnrankedTensorType::get(type ? type : n.types.getF32Type()));
}

static void sequenceConstruct(Node &n) {
  Type element = n.type(0);
  for (unsigned i = 1; element && i < n.op->getNumOperands(); ++i)
    element = joinTypes(element, n.type(i));
  setSequence(n, element);
}

static void sequenceInsert(Node &n) {
  Type element = joinTypes(getElement(n), n.type(1));
  bool isFirst = n.b.isEmptySequence(n.op->getOperand(0));
  setSequence(n, element && isFirst ? n.type(1) : element);
}

/// The length of each part, if they all have one.
static Dim getPartLength(Node &n, const Dim &extent) {
  Shape lengths = n.list("split"), form = n.shape(1);
  if (!lengths || lengths->empty() || !form || !llvm::all_equal(*lengths))
    return {};
  // A scalar leaves a shorter last part unless it divides the extent.
  bool isEven = !form->empty() ||
                ShapeBuilder::divideExactly(extent, lengths->front()).isKnown();
  return isEven ? lengths->front() : Dim();
}

static void splitToSequence(Node &n) {
  Shape shape = n.shape(0);
  std::optional<size_t> axis =
      shape ? n.axis(n.integer("axis"), shape->size()) : std::nullopt;
  if (!axis)
    return setSequence(n, n.type(0));
  if (n.has(1))
    (*shape)[*axis] = getPartLength(n, (*shape)[*axis]);
  else if (n.integer("keepdims"))
    (*shape)[*axis] = 1;
  else
    shape->erase(shape->begin() + *axis);
  setSequence(n, getTensorType(*shape, getElementType(n.op->getOperand(0))));
}

static void concatFromSequence(Node &n) {
  Type element = getElement(n);
  n.setType(0, getUnrankedLike(element));
  Shape shape = getDims(element);
  bool isNew = n.integer("new_axis");
  std::optional<size_t> axis =
      shape ? n.axis(n.integer("axis"), shape->size() + isNew) : std::nullopt;
  if (!axis)
    return;
  if (isNew)
    shape->insert(shape->begin() + *axis, Dim());
  (*shape)[*axis] = Dim();
  n.setShape(0, shape);
}

static void makeOptional(Node &n) {
  auto declared = n.op->getAttrOfType<TypeAttr>("type");
  n.setType(0, n.types.getType<OptionalType>(
                   declared && !n.has(0) ? declared.getValue() : n.type(0)));
}

void shapes::addContainerRules(Rules &rules) {
  rules.add("Identity SequenceErase", [](Node &n) { n.setType(0, n.type(0)); });
  rules.add("SequenceEmpty", sequenceEmpty);
  rules.add("SequenceConstruct", sequenceConstruct);
  rules.add("SequenceInsert", sequenceInsert);
  rules.add("SequenceAt", [](Node &n) { n.setType(0, getElement(n)); });
  rules.add("SplitToSequence", splitToSequence);
  rules.add("ConcatFromSequence", concatFromSequence);
  rules.add("OptionalHasElement SequenceLength",
            [](Node &n) { n.setShape(0, Dims()); });
  rules.add("Optional", makeOptional);
  rules.add("OptionalGetElement", [](Node &n) {
    Type input = n.type(0);
    n.setType(0, isa<OptionalType>(input) ? getHeld(input) : input);
  });
}
