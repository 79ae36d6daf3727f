// The syntax of all generated ops:
//
//   %y = onnx.If %c {attributes} : (types) -> types then_branch {...} ...
//
// The parser takes trailing omitted inputs as given. That also keeps stored IR
// readable when an opset adds an input.

#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

static AttributeKind getDeclaredKind(const Schema &schema, StringRef name) {
  for (const Parameter &parameter : schema.parameters)
    if (parameter.staticName == name)
      return parameter.kind;
  const AttributeSchema *declared = schema.findAttribute(name);
  return declared ? declared->kind : AttributeKind::Undefined;
}

static std::optional<int64_t> asInteger(Attribute attribute) {
  auto integer = dyn_cast<IntegerAttr>(attribute);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

static std::optional<float> asFloat(Attribute attribute) {
  if (auto number = dyn_cast<FloatAttr>(attribute))
    return number.getValueAsDouble();
  return asInteger(attribute);
}

template <typename T>
static Attribute asArray(Attribute attribute,
                         std::optional<T> (*read)(Attribute)) {
  auto list = dyn_cast<ArrayAttr>(attribute);
  if (!list || !llvm::all_of(list, read))
    return attribute;
  return mlir::detail::DenseArrayAttrImpl<T>::get(
      attribute.getContext(),
      llvm::map_to_vector(list, [&](Attribute each) { return *read(each); }));
}

/// Gives numbers and lists without a type the one that the schema implies.
static Attribute coerce(Attribute attribute, AttributeKind kind) {
  if (kind == AttributeKind::Ints)
    return asArray(attribute, asInteger);
  if (kind == AttributeKind::Floats)
    return asArray(attribute, asFloat);
  if (std::optional<float> number = asFloat(attribute);
      number && kind == AttributeKind::Float)
    return FloatAttr::get(Float32Type::get(attribute.getContext()), *number);
  return attribute;
}

static void addOmittedInputs(OperationState &state, const Schema &schema) {
  if (state.operands.empty() || state.operands.size() >= schema.numOperands)
    return;
  // A value used before its definition has no block; the verifier objects.
  Block *block = state.operands[0].getParentBlock();
  if (!block)
    return;
  // The block is not part of an op yet, so it cannot tell the context.
  OpBuilder builder(state.getContext());
  builder.setInsertionPointToEnd(block);
  state.operands.resize(schema.numOperands, getNone(builder));
}

static ParseResult parseOp(OpAsmParser &parser, OperationState &state) {
  const Schema &schema = *findSchema(state.name.getStringRef());
  SMLoc start = parser.getCurrentLocation();
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  NamedAttrList attributes;
  FunctionType type;
  if (parser.parseOperandList(operands) ||
      parser.parseOptionalAttrDict(attributes) || parser.parseColonType(type) ||
      parser.resolveOperands(operands, type.getInputs(), start, state.operands))
    return failure();
  state.addTypes(type.getResults());
  addOmittedInputs(state, schema);
  for (NamedAttribute entry : attributes)
    state.addAttribute(
        entry.getName(),
        coerce(entry.getValue(), getDeclaredKind(schema, entry.getName())));
  for (StringRef name : schema.regions)
    if (parser.parseKeyword(name) || parser.parseRegion(*state.addRegion()))
      return failure();
  return success();
}

static void printAttribute(OpAsmPrinter &printer, const Schema &schema,
                           NamedAttribute entry) {
  printer.printKeywordOrString(entry.getName());
  printer << " = ";
  AttributeKind kind = getDeclaredKind(schema, entry.getName());
  if (kind != getKind(entry.getValue()))
    kind = AttributeKind::Undefined;
  if (kind == AttributeKind::Int) {
    printer << cast<IntegerAttr>(entry.getValue()).getInt();
  } else if (kind == AttributeKind::Ints) {
    printer << '[';
    llvm::interleaveComma(
        cast<DenseI64ArrayAttr>(entry.getValue()).asArrayRef(), printer);
    printer << ']';
  } else {
    printer << entry.getValue();
  }
}

static void printOp(Operation *op, OpAsmPrinter &printer) {
  const Schema &schema = *getSchema(op);
  if (op->getNumOperands() != 0)
    printer << ' ' << op->getOperands();
  if (!op->getAttrs().empty()) {
    printer << " {";
    llvm::interleaveComma(op->getAttrs(), printer, [&](NamedAttribute entry) {
      printAttribute(printer, schema, entry);
    });
    printer << '}';
  }
  printer << " : ";
  printer.printFunctionalType(op);
  for (auto [name, region] : llvm::zip(schema.regions, op->getRegions())) {
    printer << ' ' << name << ' ';
    printer.printRegion(region);
  }
}

std::optional<Dialect::ParseOpHook>
ONNXDialect::getParseOperationHook(StringRef name) const {
  if (!findSchema(name))
    return std::nullopt;
  return ParseOpHook(parseOp);
}

llvm::unique_function<void(Operation *, OpAsmPrinter &)>
ONNXDialect::getOperationPrinter(Operation *op) const {
  if (!getSchema(op))
    return nullptr;
  return printOp;
}
