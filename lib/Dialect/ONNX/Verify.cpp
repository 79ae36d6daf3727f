// Checks an op against its schema. Shapes are left to shape inference.

#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
class Verifier {
public:
  Verifier(Operation *op, const Schema &schema, const Version &version,
           int64_t opset)
      : op(op), schema(schema), version(version), opset(opset) {}

  LogicalResult verifyAttributes();
  LogicalResult verifyOperands();
  LogicalResult verifyResults();
  LogicalResult verifyRegions();

private:
  const Parameter *findParameter(unsigned operand) const;
  LogicalResult verifyParameter(const Parameter &parameter);
  LogicalResult verifyValue(Value value, const Formal &formal, StringRef role);

  Operation *op;
  const Schema &schema;
  const Version &version;
  int64_t opset;
  /// The first formal of each type variable, and its element type.
  llvm::SmallDenseMap<int, std::pair<const Formal *, Type>> bindings;
};
} // namespace

const Parameter *Verifier::findParameter(unsigned operand) const {
  for (const Parameter &parameter : schema.parameters)
    if (parameter.operand == operand)
      return &parameter;
  return nullptr;
}

LogicalResult Verifier::verifyParameter(const Parameter &parameter) {
  Value operand = op->getOperand(parameter.operand);
  bool isStatic = op->hasAttr(parameter.staticName);
  if (isStatic && !isNone(operand))
    return op->emitOpError() << "has '" << parameter.name
                             << "' both as an input and as an attribute";
  if (version.findInput(parameter.operand) || (!isStatic && isNone(operand)))
    return success();
  if (!version.findAttribute(parameter.legacyName))
    return op->emitOpError()
           << "has no '" << parameter.name << "' at opset " << opset;
  if (!isStatic && !getConstantAttr(operand))
    return op->emitOpError()
           << "needs a constant '" << parameter.name << "' at opset " << opset;
  return success();
}

LogicalResult Verifier::verifyAttributes() {
  for (NamedAttribute entry : op->getAttrs()) {
    StringRef name = entry.getName();
    if (name.contains('.') ||
        llvm::any_of(schema.parameters, [&](const Parameter &parameter) {
          return parameter.staticName == name;
        }))
      continue;
    const AttributeSchema *declared = version.findAttribute(name);
    if (!declared || schema.findParameter(name))
      return op->emitOpError()
             << "has no attribute '" << name << "' at opset " << opset;
    if (getKind(entry.getValue()) != declared->kind)
      return op->emitOpError() << "cannot take " << entry.getValue()
                               << " as its attribute '" << name << "'";
  }
  for (const AttributeSchema &declared : version.attributes)
    if (declared.isRequired && declared.kind != AttributeKind::Graph &&
        !isGiven(op, declared.name))
      return op->emitOpError() << "needs the attribute '" << declared.name
                               << "' at opset " << opset;
  for (const Parameter &parameter : schema.parameters)
    if (failed(verifyParameter(parameter)))
      return failure();
  return success();
}

LogicalResult Verifier::verifyValue(Value value, const Formal &formal,
                                    StringRef role) {
  if (isNone(value)) {
    // Loop and its like may leave out any of their outputs.
    if (formal.arity == Arity::Optional ||
        (formal.arity == Arity::Variadic && role == "output"))
      return success();
    return op->emitOpError() << "needs the " << role << " '" << formal.name
                             << "' at opset " << opset;
  }
  if (!formal.types.contains(value.getType()))
    return op->emitOpError()
           << "cannot have " << value.getType() << " as its " << role << " '"
           << formal.name << "' at opset " << opset;
  Type element = getElementType(value);
  if (!element || formal.variable < 0)
    return success();
  auto [first, bound] =
      bindings.try_emplace(formal.variable, &formal, element).first->second;
  if (bound != element)
    return op->emitOpError()
           << "needs one element type for '" << first->name << "' and '"
           << formal.name << "', but has " << bound << " and " << element;
  return success();
}

LogicalResult Verifier::verifyOperands() {
  if (op->getNumOperands() < version.minInputs)
    return op->emitOpError()
           << "needs at least " << version.minInputs << " inputs";
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    const Parameter *parameter = findParameter(index);
    if (parameter && op->hasAttr(parameter->staticName))
      continue;
    if (const Formal *formal = version.findInput(index)) {
      if (failed(verifyValue(operand, *formal, "input")))
        return failure();
    } else if (!parameter && !isNone(operand)) {
      return op->emitOpError()
             << "has no input '" << schema.versions.back().inputs[index].name
             << "' at opset " << opset;
    }
  }
  return success();
}

LogicalResult Verifier::verifyResults() {
  for (OpResult result : op->getResults()) {
    const Formal *formal = version.findOutput(result.getResultNumber());
    if (!formal)
      return op->emitOpError() << "has at most " << version.outputs.size()
                               << " outputs at opset " << opset;
    if (failed(verifyValue(result, *formal, "output")))
      return failure();
  }
  return success();
}

LogicalResult Verifier::verifyRegions() {
  for (auto [name, region] : llvm::zip(schema.regions, op->getRegions())) {
    Block &block = region.front();
    if (block.empty() || !isa<YieldOp>(block.back()))
      return op->emitOpError() << "needs 'onnx.yield' to end its " << name;
    // A loop's body also gives the condition.
    unsigned inputs = isa<IfOp>(op) ? 0 : op->getNumOperands();
    unsigned outputs = op->getNumResults() + isa<LoopOp>(op);
    if (block.getNumArguments() != inputs ||
        block.back().getNumOperands() != outputs)
      return op->emitOpError()
             << "needs a " << name << " with " << inputs << " inputs and "
             << outputs << " outputs, but it has " << block.getNumArguments()
             << " and " << block.back().getNumOperands();
  }
  if (isa<LoopOp>(op) && op->getNumResults() + 2 < op->getNumOperands())
    return op->emitOpError("needs an output for each value that it carries");
  if (auto scan = dyn_cast<ScanOp>(op)) {
    int64_t scanned = scan.getNumScanInputs(), inputs = op->getNumOperands();
    if (scanned < 1 || scanned > inputs ||
        inputs - scanned > op->getNumResults())
      return op->emitOpError() << "cannot scan " << scanned << " of its inputs";
  }
  return success();
}

LogicalResult onnx::verifySchemaOp(Operation *op) {
  const Schema &schema = *getSchema(op);
  int64_t opset = getOpset(op, schema.domain);
  const Version *version = schema.findVersion(opset);
  if (!version)
    return op->emitOpError() << "needs opset " << schema.versions.front().since
                             << ", but the model has " << opset;
  Verifier verifier(op, schema, *version, opset);
  return success(succeeded(verifier.verifyAttributes()) &&
                 succeeded(verifier.verifyOperands()) &&
                 succeeded(verifier.verifyResults()) &&
                 succeeded(verifier.verifyRegions()));
}
