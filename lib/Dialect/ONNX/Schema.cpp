#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
#include "ONNXSchemas.inc"
} // namespace

template <typename T>
static const T *findByName(ArrayRef<T> entries, StringRef name) {
  const T *found = llvm::find_if(
      entries, [&](const T &entry) { return entry.name == name; });
  return found == entries.end() ? nullptr : found;
}

static AttributeKind getListKind(ArrayAttr list) {
  if (llvm::all_of(list, llvm::IsaPred<StringAttr>))
    return AttributeKind::Strings;
  if (llvm::all_of(list, llvm::IsaPred<ElementsAttr>))
    return AttributeKind::Tensors;
  if (llvm::all_of(list, llvm::IsaPred<DictionaryAttr>))
    return AttributeKind::SparseTensors;
  if (llvm::all_of(list, llvm::IsaPred<TypeAttr>))
    return AttributeKind::TypeProtos;
  return AttributeKind::Undefined;
}

AttributeKind onnx::getKind(Attribute attribute) {
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return integer.getType().isSignlessInteger(64) ? AttributeKind::Int
                                                   : AttributeKind::Undefined;
  return TypeSwitch<Attribute, AttributeKind>(attribute)
      .Case([](DenseI64ArrayAttr) { return AttributeKind::Ints; })
      .Case([](FloatAttr) { return AttributeKind::Float; })
      .Case([](StringAttr) { return AttributeKind::String; })
      .Case([](DenseF32ArrayAttr) { return AttributeKind::Floats; })
      .Case([](ElementsAttr) { return AttributeKind::Tensor; })
      .Case([](DictionaryAttr) { return AttributeKind::SparseTensor; })
      .Case([](TypeAttr) { return AttributeKind::TypeProto; })
      .Case(getListKind)
      .Default(AttributeKind::Undefined);
}

bool TypeSet::contains(Type type) const {
  unsigned container = 0;
  if (auto optional = dyn_cast<OptionalType>(type))
    container = 2, type = optional.getElementType();
  if (auto sequence = dyn_cast<SequenceType>(type))
    ++container, type = sequence.getElementType();
  if (auto tensor = dyn_cast<TensorType>(type))
    return elements[container] >> toDataType(tensor.getElementType()) & 1;
  return isa<UnknownType>(type) || (hasMaps && isa<MapType>(type));
}

Attribute AttributeSchema::getDefault(MLIRContext *context) const {
  mlir::Builder builder(context);
  if (!ints.empty())
    return kind == AttributeKind::Int
               ? Attribute(builder.getI64IntegerAttr(ints[0]))
               : builder.getDenseI64ArrayAttr(ints);
  if (!floats.empty())
    return kind == AttributeKind::Float
               ? Attribute(builder.getF32FloatAttr(floats[0]))
               : builder.getDenseF32ArrayAttr(floats);
  if (!strings.empty())
    return kind == AttributeKind::String
               ? Attribute(builder.getStringAttr(strings[0]))
               : builder.getStrArrayAttr(strings);
  return {};
}

const AttributeSchema *Version::findAttribute(StringRef name) const {
  return findByName(attributes, name);
}

static const Formal *findFormal(ArrayRef<Formal> formals, unsigned index) {
  for (const Formal &formal : formals)
    if (formal.index == index ||
        (formal.arity == Arity::Variadic && formal.index < index))
      return &formal;
  return nullptr;
}

const Formal *Version::findInput(unsigned operand) const {
  return findFormal(inputs, operand);
}

const Formal *Version::findOutput(unsigned result) const {
  return findFormal(outputs, result);
}

const Version *Schema::findVersion(int64_t opset) const {
  for (const Version &version : llvm::reverse(versions))
    if (version.since <= opset)
      return &version;
  return nullptr;
}

const Parameter *Schema::findParameter(StringRef name) const {
  for (const Parameter &parameter : parameters)
    if (parameter.name == name || parameter.legacyName == name)
      return &parameter;
  return nullptr;
}

const AttributeSchema *Schema::findAttribute(StringRef name) const {
  for (const Version &version : llvm::reverse(versions))
    if (const AttributeSchema *found = version.findAttribute(name))
      return found;
  return nullptr;
}

ArrayRef<Schema> onnx::getSchemas() { return allSchemas; }

const Schema *onnx::findSchema(StringRef name) {
  name.consume_front("onnx.");
  const Schema *found = llvm::partition_point(
      allSchemas, [&](const Schema &schema) { return schema.name < name; });
  return found != allSchemas.end() && found->name == name ? found : nullptr;
}

void ONNXDialect::indexSchemas() {
  for (const Schema &schema : allSchemas)
    if (OperationName name(("onnx." + schema.name).str(), getContext());
        name.hasTrait<FollowsSchema>())
      schemas[name] = &schema;
}

const Schema *onnx::getSchema(Operation *op) {
  auto *dialect = dyn_cast_if_present<ONNXDialect>(op->getDialect());
  return dialect ? dialect->schemas.lookup(op->getName()) : nullptr;
}

const Version *onnx::getVersion(Operation *op) {
  const Schema *schema = getSchema(op);
  return schema ? schema->findVersion(getOpset(op, schema->domain)) : nullptr;
}

/// The number under `key` in the closest dictionary `name` that has one.
static std::optional<int64_t> findNumber(Operation *op, StringRef name,
                                         StringRef key) {
  for (; op; op = op->getParentOp())
    if (isa<func::FuncOp, ModuleOp>(op))
      if (auto numbers =
              dyn_cast_if_present<DictionaryAttr>(op->getDiscardableAttr(name)))
        if (auto number = numbers.getAs<IntegerAttr>(key))
          return number.getValue().getLimitedValue(INT64_MAX);
  return std::nullopt;
}

int64_t onnx::getOpset(Operation *op, StringRef domain) {
  if (domain.empty())
    domain = defaultDomain;
  if (std::optional<int64_t> opset = findNumber(op, opsetsAttrName, domain))
    return *opset;
  // A model of `ai.onnx.ml` alone may gain ops that its runtime must know.
  if (domain == defaultDomain)
    if (std::optional<int64_t> ir = findNumber(op, modelAttrName, "ir_version");
        ir && *ir < std::ssize(opsetsByIrVersion))
      return opsetsByIrVersion[*ir];
  return getLatestOpset(domain);
}

int64_t onnx::getLatestOpset(StringRef domain) {
  if (domain.empty() || domain == defaultDomain)
    return latestOpset;
  return domain == "ai.onnx.ml" ? latestMlOpset : 0;
}

int64_t onnx::getOldestOpset() { return oldestOpset; }
