#include "Node.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

Node::Node(Operation *op, ShapeBuilder &builder)
    : op(op), b(builder), types(op->getContext()) {
  inferred.results.resize(op->getNumResults());
}

bool Node::has(unsigned operand) const {
  return operand < op->getNumOperands() && !isNone(op->getOperand(operand));
}

Type Node::type(unsigned operand) {
  return has(operand) ? b.getType(op->getOperand(operand))
                      : types.getType<UnknownType>();
}

Shape Node::shape(unsigned operand) { return getDims(type(operand)); }

Dims Node::shape(unsigned operand, size_t rank) {
  Shape dims = shape(operand);
  if (dims && dims->size() == rank)
    return std::move(*dims);
  if (dims)
    fail("needs rank " + Twine(rank) + " for input " + Twine(operand));
  return Dims(rank);
}

Shape Node::shapeOfAtLeast(unsigned operand, size_t rank) {
  Shape dims = shape(operand);
  if (!dims || dims->size() >= rank)
    return dims;
  fail("needs rank " + Twine(rank) + " or more for input " + Twine(operand));
  return std::nullopt;
}

Value Node::findInput(StringRef name) const {
  if (const Schema *schema = getSchema(op))
    for (const Formal &input : schema->versions.back().inputs)
      if (input.name == name && has(input.index))
        return op->getOperand(input.index);
  return {};
}

bool Node::isGiven(StringRef name) const {
  return findInput(name) || onnx::isGiven(op, name);
}

std::optional<Dims> Node::list(StringRef name) {
  Value input = findInput(name);
  std::optional<Ints> values =
      input ? getConstantInts(input) : getInts(op, name);
  if (!values)
    return input ? b.getContents(input) : std::nullopt;
  // A Dim cannot be INT64_MIN, which only ever means "far below zero".
  return llvm::map_to_vector<4>(
      *values, [](int64_t value) { return Dim(std::max(value, -INT64_MAX)); });
}

std::optional<Ints> Node::ints(StringRef name) {
  std::optional<Dims> values = list(name);
  return values ? getConstants(*values) : std::nullopt;
}

Dim Node::scalar(StringRef name) {
  std::optional<Dims> values = list(name);
  return values && values->size() == 1 ? values->front() : Dim();
}

int64_t Node::integer(StringRef name, int64_t fallback) const {
  return getInt(op, name).value_or(fallback);
}

Ints Node::perAxis(StringRef name, size_t count, int64_t fallback) {
  std::optional<Ints> values = getInts(op, name);
  if (values && values->size() == count)
    return *values;
  if (values && !values->empty())
    fail("needs " + Twine(count) + " entries in '" + name + "', not " +
         Twine(values->size()));
  return Ints(count, fallback);
}

std::optional<size_t> Node::axis(int64_t axis, size_t rank) {
  if (axis >= -int64_t(rank) && axis < int64_t(rank))
    return axis < 0 ? axis + rank : axis;
  fail("has no axis " + Twine(axis) + " at rank " + Twine(rank));
  return std::nullopt;
}

std::optional<Ints> Node::axes(ArrayRef<int64_t> axes, size_t rank) {
  Ints result;
  llvm::SmallBitVector seen(rank);
  for (int64_t given : axes) {
    std::optional<size_t> index = axis(given, rank);
    if (index && seen[*index])
      fail("names axis " + Twine(*index) + " twice");
    if (!index || seen[*index])
      return std::nullopt;
    seen.set(*index);
    result.push_back(int64_t(*index));
  }
  return result;
}

Dim Node::merge(const Dim &lhs, const Dim &rhs) {
  if (lhs == rhs)
    return lhs;
  if (lhs.getConstant() && rhs.getConstant())
    fail("needs equal extents, but has " + lhs.str() + " and " + rhs.str());
  b.assume(ShapeBuilder::Relation::Equal, lhs, rhs);
  return !lhs.isKnown() || rhs.getConstant() ? rhs : lhs;
}

Dim Node::broadcast(const Dim &lhs, const Dim &rhs) {
  if (lhs == rhs || rhs == 1)
    return lhs;
  if (lhs == 1)
    return rhs;
  if (lhs.getConstant() && rhs.getConstant())
    fail("cannot broadcast " + lhs.str() + " with " + rhs.str());
  b.assume(ShapeBuilder::Relation::Broadcastable, lhs, rhs);
  return b.broadcast(lhs, rhs);
}

Dims Node::broadcast(ArrayRef<Dim> lhs, ArrayRef<Dim> rhs) {
  Dims result(lhs.size() >= rhs.size() ? lhs : rhs);
  for (size_t i = 1; i <= std::min(lhs.size(), rhs.size()); ++i)
    result[result.size() - i] =
        broadcast(lhs[lhs.size() - i], rhs[rhs.size() - i]);
  return result;
}

Dim Node::divide(const Dim &dividend, const Dim &divisor) {
  Dim quotient = b.floorDiv(dividend, divisor), back = quotient * divisor;
  if (back.isSame(dividend))
    return quotient;
  if (dividend.getConstant() && divisor.getConstant())
    fail("cannot divide " + dividend.str() + " by " + divisor.str());
  b.assume(ShapeBuilder::Relation::Equal, back, dividend);
  return quotient;
}

void Node::setShape(unsigned result, Shape shape) {
  if (!shape || result >= inferred.results.size())
    return;
  for (const Dim &extent : *shape)
    if (extent.getConstant().value_or(0) < 0)
      fail("would give the extent " + extent.str());
  inferred.results[result].shape = std::move(shape);
}

void Node::setType(unsigned result, Type type) {
  if (result < inferred.results.size())
    inferred.results[result].type = type;
}

void Node::setElementType(unsigned result, Type elementType) {
  if (elementType)
    setType(result, UnrankedTensorType::get(elementType));
}

void Node::fail(const Twine &message) {
  if (!hasFailed())
    inferred.contradiction = message.str();
}

std::optional<Ints> shapes::getConstants(ArrayRef<Dim> dims) {
  Ints values;
  for (const Dim &dim : dims) {
    std::optional<int64_t> value = dim.getConstant();
    if (!value)
      return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

Dims shapes::concat(std::initializer_list<ArrayRef<Dim>> parts) {
  Dims result;
  for (ArrayRef<Dim> part : parts)
    llvm::append_range(result, part);
  return result;
}

InferredResults onnx::applyShapeRule(Operation *op, ShapeBuilder &builder) {
  static const Rules rules = [] {
    Rules all;
    for (auto add : {addContainerRules, addElementwiseRules, addIndexRules,
                     addLinearRules, addMachineLearningRules, addReduceRules,
                     addShapeRules, addWindowRules})
      add(all);
    return all;
  }();
  Node node(op, builder);
  if (auto *rule = rules.find(op))
    rule(node);
  return std::move(node.inferred);
}
