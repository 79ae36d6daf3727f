// Chooses and builds the op for a node.

#include "Importer.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

std::string onnx::getSymbolName(StringRef domain, StringRef name,
                                StringRef overload) {
  return (domain + ":" + name + (overload.empty() ? "" : ":") + overload).str();
}

/// The value that an attribute of a Constant node gives; null if it is sparse.
static ElementsAttr getDenseValue(Attribute value) {
  auto list = [](int64_t size, Type element) {
    return RankedTensorType::get(size, element);
  };
  Type string = StringType::get(value.getContext());
  switch (getKind(value)) {
  case AttributeKind::Tensor:
    return cast<ElementsAttr>(value);
  case AttributeKind::Int:
  case AttributeKind::Float:
    return DenseElementsAttr::get(
        RankedTensorType::get({}, cast<TypedAttr>(value).getType()), value);
  case AttributeKind::Ints:
  case AttributeKind::Floats: {
    auto array = cast<DenseArrayAttr>(value);
    return DenseElementsAttr::getFromRawBuffer(
        list(array.size(), array.getElementType()), array.getRawData());
  }
  case AttributeKind::String:
    return DenseStringElementsAttr::get(RankedTensorType::get({}, string),
                                        cast<StringAttr>(value).getValue());
  case AttributeKind::Strings: {
    auto texts =
        llvm::to_vector(cast<ArrayAttr>(value).getAsValueRange<StringAttr>());
    return DenseStringElementsAttr::get(list(texts.size(), string), texts);
  }
  default:
    return {};
  }
}

static Operation *createCustom(OpBuilder &builder, Node &node) {
  return CustomOp::create(
      builder, node.loc, node.types, node.inputs,
      builder.getStringAttr(node.domain), builder.getStringAttr(node.opType),
      node.attributes.empty()
          ? nullptr
          : node.attributes.getDictionary(builder.getContext()),
      node.overload.empty() ? nullptr : builder.getStringAttr(node.overload),
      node.callee,
      node.graphs.empty() ? nullptr : builder.getStrArrayAttr(node.graphs),
      node.graphs.size());
}

static Operation *createFromSchema(OpBuilder &builder, Node &node,
                                   const Schema &schema,
                                   const Version &version) {
  auto refuse = [&](const Twine &cause) {
    emitError(node.loc) << node.opType << " " << cause;
    return nullptr;
  };
  OperationState state(node.loc, ("onnx." + schema.name).str());
  state.operands.resize(schema.numOperands);
  for (auto [position, input] : llvm::enumerate(node.inputs)) {
    const Formal *formal =
        position < version.inputs.size() ? &version.inputs[position] : nullptr;
    if (formal && formal->arity != Arity::Variadic)
      state.operands[formal->index] = input;
    else if (!version.inputs.empty() &&
             version.inputs.back().arity == Arity::Variadic)
      state.operands.push_back(input);
    else if (!isNone(input))
      return refuse("has " + Twine(node.inputs.size()) +
                    " inputs, but takes at most " +
                    Twine(version.inputs.size()));
  }
  for (Value &operand : state.operands)
    if (!operand)
      operand = getNone(builder);

  state.types.assign(node.types);
  if (version.outputs.back().arity != Arity::Variadic)
    while (state.types.size() > schema.numResults &&
           isa<NoneType>(state.types.back()))
      state.types.pop_back();

  for (NamedAttribute entry : node.attributes) {
    if (!version.findAttribute(entry.getName()))
      return refuse("has no attribute '" + entry.getName().getValue() +
                    "' at this opset");
    const Parameter *parameter = schema.findParameter(entry.getName());
    state.addAttribute(parameter ? parameter->staticName
                                 : entry.getName().getValue(),
                       entry.getValue());
  }
  if (!std::ranges::is_permutation(node.graphs, schema.regions))
    return refuse("needs the subgraphs [" + llvm::join(schema.regions, ", ") +
                  "], but has [" + llvm::join(node.graphs, ", ") + "]");
  for (size_t i = 0; i < schema.regions.size(); ++i)
    state.addRegion();
  if (state.types.size() < schema.numResults)
    return refuse("has too few outputs");
  Operation *op = builder.create(state);
  inferElementTypes(op);
  return op;
}

Operation *Node::create(OpBuilder &builder) {
  const Schema *schema = opType.contains('.') ? nullptr : findSchema(opType);
  bool hasReference = llvm::any_of(attributes, [](NamedAttribute entry) {
    return isa<RefAttr>(entry.getValue());
  });
  if (!schema || schema->domain != (domain == defaultDomain ? "" : domain) ||
      hasReference)
    return createCustom(builder, *this);

  int64_t opset = onnx::Builder(builder, loc).getOpset(schema->domain);
  const Version *version = schema->findVersion(opset);
  if (!version && schema->domain.empty() && opset < getOldestOpset()) {
    emitError(loc) << opType << " of opset " << opset
                   << " is too old; convert the model to opset "
                   << getOldestOpset()
                   << " or later with onnx.version_converter";
    return nullptr;
  }
  if (!version)
    return createCustom(builder, *this);
  if (opType != "Constant")
    return createFromSchema(builder, *this, *schema, *version);

  if (attributes.getAttrs().size() != 1 || types.size() != 1) {
    emitError(loc, "Constant needs one attribute and one output");
    return nullptr;
  }
  ElementsAttr value = getDenseValue(attributes.begin()->getValue());
  return value ? ConstantOp::create(builder, loc, value)
               : createCustom(builder, *this);
}

Region &Node::getRegion(Operation *op, unsigned index) const {
  if (const Schema *schema = getSchema(op))
    index =
        llvm::find(schema->regions, graphs[index]) - schema->regions.begin();
  return op->getRegion(index);
}
