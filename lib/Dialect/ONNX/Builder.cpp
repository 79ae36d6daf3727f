#include "rewright/Dialect/ONNX/ONNX.h"

#include "rewright/Tensor/Attributes.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

static Operation *getScope(OpBuilder &builder) {
  return builder.getInsertionBlock()->getParentOp();
}

Value onnx::getNone(OpBuilder &builder) {
  Block *block = builder.getInsertionBlock();
  while (Operation *parent = block->getParentOp()) {
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>() || !parent->getBlock())
      break;
    block = parent->getBlock();
  }
  if (!block->empty() && builder.getInsertionPoint() != block->begin())
    if (auto none = dyn_cast<NoneOp>(block->front()))
      return none;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(block);
  return NoneOp::create(builder, builder.getUnknownLoc());
}

int64_t onnx::Builder::getOpset(StringRef domain) const {
  return onnx::getOpset(getScope(builder), domain);
}

bool onnx::Builder::has(StringRef name, Type elementType) const {
  const Schema *schema = findSchema(name);
  const Version *version =
      schema ? schema->findVersion(getOpset(schema->domain)) : nullptr;
  if (!version || version->isDeprecated)
    return false;
  return !elementType || version->inputs.empty() ||
         version->inputs[0].types.contains(
             UnrankedTensorType::get(elementType));
}

static Attribute toAttribute(mlir::Builder &builder, const Setting &setting,
                             AttributeKind kind) {
  if (const auto *integer = std::get_if<int64_t>(&setting.value)) {
    if (kind == AttributeKind::Float)
      return builder.getF32FloatAttr(float(*integer));
    if (kind == AttributeKind::Ints)
      return builder.getDenseI64ArrayAttr(*integer);
    return builder.getI64IntegerAttr(*integer);
  }
  if (const auto *number = std::get_if<double>(&setting.value))
    return builder.getF32FloatAttr(float(*number));
  if (const auto *ints = std::get_if<Setting::Ints>(&setting.value))
    return builder.getDenseI64ArrayAttr(*ints);
  if (const auto *text = std::get_if<StringRef>(&setting.value))
    return builder.getStringAttr(*text);
  return std::get<Attribute>(setting.value);
}

static void addSetting(OperationState &state, const Schema &schema,
                       const Version &version, const Setting &setting) {
  mlir::Builder builder(state.getContext());
  const Parameter *parameter = schema.findParameter(setting.name);
  const AttributeSchema *declared = schema.findAttribute(setting.name);
  Attribute value = toAttribute(builder, setting,
                                parameter  ? parameter->kind
                                : declared ? declared->kind
                                           : AttributeKind::Undefined);
  bool isImplied = !parameter && declared &&
                   !version.findAttribute(setting.name) &&
                   value == declared->getDefault(state.getContext());
  if (value && !isImplied)
    state.addAttribute(parameter ? parameter->staticName : setting.name, value);
}

Operation *onnx::Builder::createOp(StringRef name, ArrayRef<Value> inputs,
                                   ArrayRef<Setting> settings,
                                   ArrayRef<Type> types) {
  const Schema *schema = findSchema(name);
  if (!schema)
    llvm::reportFatalInternalError("ONNX has no operator '" + name + "'");
  // The verifier reports an op that the opset lacks.
  const Version *version = schema->findVersion(getOpset(schema->domain));
  if (!version)
    version = &schema->versions.front();

  OperationState state(loc, ("onnx." + schema->name).str());
  state.operands.assign(inputs);
  state.operands.resize(std::max<size_t>(inputs.size(), schema->numOperands));
  for (Value &operand : state.operands)
    if (!operand)
      operand = none();
  state.types.assign(types);
  state.types.resize(std::max<size_t>({types.size(), schema->numResults, 1}));
  for (Type &type : state.types)
    if (!type)
      type = builder.getType<UnknownType>();
  for (const Setting &setting : settings)
    addSetting(state, *schema, *version, setting);
  for (size_t i = 0; i < schema->regions.size(); ++i)
    state.addRegion();

  Operation *op = builder.create(state);
  // Equal parts are the default only until opset 18.
  if (version->findAttribute("num_outputs") && !isGiven(op, "split"))
    op->setAttr("num_outputs", builder.getI64IntegerAttr(op->getNumResults()));
  inferElementTypes(op);
  return op;
}

Value onnx::Builder::constant(ElementsAttr value) {
  return ConstantOp::create(builder, loc, value);
}

Value onnx::Builder::constant(const Tensor &tensor) {
  return constant(engine::toAttribute(tensor, getScope(builder)));
}

Value onnx::Builder::ints(ArrayRef<int64_t> values) {
  return constant(cast<ElementsAttr>(builder.getI64TensorAttr(values)));
}

Value onnx::Builder::scalar(double value, Type elementType) {
  return constant(Tensor::ofFloats(ElementType::get(elementType), {}, value));
}
