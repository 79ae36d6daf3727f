#include "rewright/Dialect/ONNX/ONNX.h"

#include "rewright/Tensor/Attributes.h"
#include "rewright/Tensor/Elementwise.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

static const Parameter *findParameter(Operation *op, StringRef name) {
  const Schema *schema = getSchema(op);
  return schema ? schema->findParameter(name) : nullptr;
}

/// Null if `name` is no parameter or its operand is omitted.
static Value getOperandForm(Operation *op, StringRef name) {
  const Parameter *parameter = findParameter(op, name);
  Value operand = parameter ? op->getOperand(parameter->operand) : nullptr;
  return isNone(operand) ? nullptr : operand;
}

static Attribute getAttributeForm(Operation *op, StringRef name) {
  const Parameter *parameter = findParameter(op, name);
  return op->getAttr(parameter ? parameter->staticName : name);
}

bool onnx::isGiven(Operation *op, StringRef name) {
  return getAttributeForm(op, name) || getOperandForm(op, name);
}

Attribute onnx::getAttribute(Operation *op, StringRef name) {
  if (Attribute given = getAttributeForm(op, name))
    return given;
  const Version *version = getVersion(op);
  if (!version || getOperandForm(op, name))
    return {};
  // An input has its default only in prose, and not always the attribute's.
  const Parameter *parameter = findParameter(op, name);
  const AttributeSchema *declared =
      version->findAttribute(parameter ? parameter->legacyName : name);
  if (!declared && !parameter)
    declared = getSchema(op)->findAttribute(name);
  return declared ? declared->getDefault(op->getContext()) : nullptr;
}

/// The element type of a parameter as an input: that of an input that must
/// have the same, or else `fallback`.
static Type getInputType(Operation *op, const Parameter &parameter,
                         Type fallback) {
  ArrayRef<Formal> inputs = getSchema(op)->versions.back().inputs;
  int8_t variable = inputs[parameter.operand].variable;
  for (auto [formal, operand] : llvm::zip(inputs, op->getOperands()))
    if (variable >= 0 && formal.variable == variable && !isNone(operand))
      if (Type element = getElementType(operand))
        return element;
  return fallback;
}

static Tensor readAttribute(Attribute attribute) {
  if (auto array = dyn_cast_if_present<DenseArrayAttr>(attribute))
    return Tensor::borrow(ElementType::get(array.getElementType()),
                          array.size(), array.getRawData().data(), array);
  if (auto elements = dyn_cast_if_present<ElementsAttr>(attribute))
    return readConstant(elements);
  return engine::fromAttribute(attribute);
}

static Tensor readAsStored(Operation *op, StringRef name) {
  Value operand = getOperandForm(op, name);
  return operand ? readConstant(operand)
                 : readAttribute(getAttribute(op, name));
}

Tensor onnx::getTensor(Operation *op, StringRef name) {
  Tensor tensor = readAsStored(op, name);
  const Parameter *parameter = findParameter(op, name);
  if (!tensor || !parameter || getOperandForm(op, name))
    return tensor;
  if (isa<TopKOp>(op))
    tensor = tensor.view(1, 1);
  ElementType type = ElementType::get(
      getInputType(op, *parameter, tensor.getType().getType()));
  // Slice's bounds mean the same when clamped to the range of `i32`.
  return type == tensor.getType()
             ? tensor
             : engine::convert(tensor, type,
                               type.isFloat() ? engine::Overflow::Wrap
                                              : engine::Overflow::Saturate);
}

std::optional<SmallVector<int64_t>> onnx::getInts(Operation *op,
                                                  StringRef name) {
  Tensor tensor = readAsStored(op, name);
  if (!tensor || tensor.getType().isFloat())
    return std::nullopt;
  return tensor.getInts();
}

std::optional<SmallVector<double>> onnx::getFloats(Operation *op,
                                                   StringRef name) {
  Tensor tensor = readAsStored(op, name);
  return tensor ? std::optional(tensor.getFloats()) : std::nullopt;
}

template <typename T>
static std::optional<T> getOnly(const std::optional<SmallVector<T>> &values) {
  return values && values->size() == 1 ? std::optional(values->front())
                                       : std::nullopt;
}

std::optional<int64_t> onnx::getInt(Operation *op, StringRef name) {
  if (auto integer = dyn_cast_if_present<IntegerAttr>(getAttribute(op, name)))
    return integer.getInt();
  return getOnly(getInts(op, name));
}

std::optional<double> onnx::getFloat(Operation *op, StringRef name) {
  return getOnly(getFloats(op, name));
}

StringRef onnx::getString(Operation *op, StringRef name) {
  auto text = dyn_cast_if_present<StringAttr>(getAttribute(op, name));
  return text ? text.getValue() : "";
}

Attribute onnx::getStaticForm(Operation *op, const Parameter &parameter) {
  Tensor tensor = readConstant(op->getOperand(parameter.operand));
  bool isList = parameter.kind == AttributeKind::Ints ||
                parameter.kind == AttributeKind::Floats;
  if (!tensor || tensor.getRank() > 1 ||
      (!isList && tensor.getNumElements() != 1))
    return {};
  mlir::Builder builder(op->getContext());
  if (parameter.kind == AttributeKind::Int ||
      parameter.kind == AttributeKind::Ints) {
    if (tensor.getType().isFloat())
      return {};
    return isList ? Attribute(builder.getDenseI64ArrayAttr(tensor.getInts()))
                  : builder.getI64IntegerAttr(tensor.getInts()[0]);
  }
  if (!tensor.getType().isFloat())
    return {};
  SmallVector<double> exact = tensor.getFloats();
  SmallVector<float> narrow(exact.begin(), exact.end());
  // Export takes the operand's type from the data, so that must be known.
  if (!llvm::equal(exact, narrow) ||
      (!getElementType(op->getOperand(0)) && !isList))
    return {};
  return isList ? Attribute(builder.getDenseF32ArrayAttr(narrow))
                : builder.getF32FloatAttr(narrow[0]);
}
