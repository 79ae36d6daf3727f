#include "Exporter.h"

#include "rewright/Tensor/Attributes.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
/// Exports the graphs of one function.
struct GraphExporter {
  LogicalResult exportOps(Block &block, GraphProto &graph);
  LogicalResult exportOp(Operation *op, GraphProto &graph);
  LogicalResult exportSubgraph(Region &region, GraphProto &graph);
  LogicalResult fillFromSchema(Operation *op, NodeProto &node,
                               GraphProto &graph);
  LogicalResult fillFromCustom(CustomOp op, NodeProto &node);
  LogicalResult addConstant(StringRef name, ElementsAttr value, Location loc,
                            GraphProto &graph);
  LogicalResult describe(ValueInfoProto &info, StringRef name, Type type,
                         Location loc);
  void addIdentity(StringRef input, StringRef output, GraphProto &graph);
  void nameOutputs(Block &block, ArrayRef<StringRef> wanted, GraphProto &graph);

  Names names;
  TensorWriter &tensors;
  llvm::BumpPtrAllocator &storage;
  int64_t &addedIdentities;
  /// A function has neither initializers nor fixed types.
  bool isFunction;
  unsigned depth = 0;
  /// The values that their own graph lists as outputs.
  DenseSet<Value> outputs{};
  /// The constants made for `static_` attributes.
  DenseMap<std::pair<Block *, Attribute>, StringRef> parameterNames{};
};
} // namespace

/// The attribute that the model's opset has in place of an operand, if any.
static const AttributeSchema *getLegacyForm(const Version &version,
                                            const Parameter &parameter) {
  return version.findAttribute(parameter.legacyName);
}

static bool becomesAttribute(OpOperand &use) {
  const Schema *schema = getSchema(use.getOwner());
  return schema && llvm::any_of(schema->parameters, [&](const Parameter &each) {
           return each.operand == use.getOperandNumber() &&
                  getLegacyForm(*getVersion(use.getOwner()), each);
         });
}

/// The value of a parameter, in either form, as an attribute of `kind`.
static Attribute getLegacyValue(Operation *op, StringRef name,
                                AttributeKind kind) {
  mlir::Builder builder(op->getContext());
  if (kind == AttributeKind::Int) {
    if (std::optional<int64_t> value = getInt(op, name))
      return builder.getI64IntegerAttr(*value);
  } else if (kind == AttributeKind::Float) {
    if (std::optional<double> value = getFloat(op, name))
      return builder.getF32FloatAttr(float(*value));
  } else if (kind == AttributeKind::Ints) {
    if (auto values = getInts(op, name))
      return builder.getDenseI64ArrayAttr(*values);
  } else if (auto values = getFloats(op, name)) {
    return builder.getDenseF32ArrayAttr(llvm::to_vector_of<float>(*values));
  }
  return {};
}

LogicalResult GraphExporter::describe(ValueInfoProto &info, StringRef name,
                                      Type type, Location loc) {
  info.name = name;
  return tensors.write(type, info.type, loc);
}

void GraphExporter::addIdentity(StringRef input, StringRef output,
                                GraphProto &graph) {
  ++addedIdentities;
  graph.node.push_back(encode(
      NodeProto{.input = {input}, .output = {output}, .opType = "Identity"},
      storage));
}

LogicalResult GraphExporter::addConstant(StringRef name, ElementsAttr value,
                                         Location loc, GraphProto &graph) {
  if (isFunction) {
    NodeProto node = {.output = {name}, .opType = "Constant"};
    if (failed(
            tensors.write("value", value, node.attribute.emplace_back(), loc)))
      return failure();
    graph.node.push_back(encode(node, storage));
    return success();
  }
  // The fields of a node do not describe the constant that it became.
  Origin origin = Origin::of(loc);
  TensorProto tensor = Codec<TensorProto>::fromAttribute(
      origin.name && origin.name.empty() ? origin.fields : nullptr);
  tensor.name = name;
  if (failed(tensors.write(value, tensor, loc, /*mayBeExternal=*/true)))
    return failure();
  graph.initializer.push_back(encode(tensor, storage));
  return success();
}

LogicalResult GraphExporter::fillFromSchema(Operation *op, NodeProto &node,
                                            GraphProto &graph) {
  const Schema &schema = *getSchema(op);
  const Version &version = *getVersion(op);
  Location loc = op->getLoc();
  node.opType = schema.name;
  if (!schema.domain.empty())
    node.domain = schema.domain;

  SmallVector<StringRef> operands;
  for (OpOperand &use : op->getOpOperands())
    operands.push_back(
        version.findInput(use.getOperandNumber()) ? names.get(use.get()) : "");
  for (const Parameter &parameter : schema.parameters) {
    if (const AttributeSchema *legacy = getLegacyForm(version, parameter)) {
      if (!isGiven(op, parameter.name))
        continue;
      Attribute value = getLegacyValue(op, parameter.name, legacy->kind);
      if (!value)
        return op->emitOpError()
               << "cannot have its '" << parameter.name << "' as an attribute";
      if (failed(tensors.write(legacy->name, value,
                               node.attribute.emplace_back(), loc)))
        return failure();
    } else if (op->hasAttr(parameter.staticName)) {
      ElementsAttr value =
          engine::toAttribute(getTensor(op, parameter.name), op);
      if (!value)
        return op->emitOpError()
               << "cannot have its '" << parameter.name << "' as an input";
      StringRef &name = operands[parameter.operand] =
          parameterNames[{op->getBlock(), value}];
      if (name.empty()) {
        name = parameterNames[{op->getBlock(), value}] =
            names.makeFresh(parameter.name);
        if (failed(addConstant(name, value, loc, graph)))
          return failure();
      }
    }
  }
  for (const Formal &formal : version.inputs)
    llvm::append_range(
        node.input, ArrayRef(operands)
                        .drop_front(formal.index)
                        .take_front(formal.arity == Arity::Variadic ? -1 : 1));
  while (node.input.size() > version.minInputs && node.input.back().empty())
    node.input.pop_back();

  for (const AttributeSchema &declared : version.attributes)
    if (Attribute value = op->getAttr(declared.name))
      if (failed(tensors.write(declared.name, value,
                               node.attribute.emplace_back(), loc)))
        return failure();
  return success();
}

LogicalResult GraphExporter::fillFromCustom(CustomOp op, NodeProto &node) {
  node.opType = op.getOpType();
  if (!op.getDomain().empty())
    node.domain = op.getDomain();
  node.overload = op.getOverload().value_or(StringRef());
  for (Value input : op.getInputs())
    node.input.push_back(names.get(input));
  for (NamedAttribute entry : NamedAttrList(op.getNodeAttrsAttr()))
    if (failed(tensors.write(entry.getName(), entry.getValue(),
                             node.attribute.emplace_back(), op.getLoc())))
      return failure();
  return success();
}

/// Where the next region of a node goes. `name` is as in `onnx.Custom`.
static GraphProto &addGraph(NodeProto &node, StringRef name) {
  bool isList = name.consume_back("[]");
  if (!isList || node.attribute.empty() || node.attribute.back().name != name)
    node.attribute.emplace_back().name = name;
  AttributeProto &attribute = node.attribute.back();
  attribute.type =
      int64_t(isList ? AttributeKind::Graphs : AttributeKind::Graph);
  if (isList)
    return attribute.graphs.emplace_back();
  attribute.g = std::make_unique<GraphProto>();
  return *attribute.g;
}

LogicalResult GraphExporter::exportOp(Operation *op, GraphProto &graph) {
  const Schema *schema = getSchema(op);
  auto custom = dyn_cast<CustomOp>(op);
  if (!schema && !custom)
    return op->emitOpError("is not an ONNX operator, so it cannot be exported");
  NodeProto node =
      Codec<NodeProto>::fromAttribute(Origin::of(op->getLoc()).fields);
  node.name = names.getNodeName(op);
  if (failed(schema ? fillFromSchema(op, node, graph)
                    : fillFromCustom(custom, node)))
    return failure();
  for (auto [index, region] : llvm::enumerate(op->getRegions())) {
    StringRef name =
        schema ? schema->regions[index]
               : cast<StringAttr>(custom.getGraphsAttr()[index]).getValue();
    if (failed(exportSubgraph(region, addGraph(node, name))))
      return failure();
  }

  for (Value result : op->getResults()) {
    node.output.push_back(names.get(result));
    // A runtime finds an element type by itself, except for an unknown op.
    bool isImplied = isa<NoneType, UnknownType>(result.getType()) ||
                     (schema && isa<UnrankedTensorType>(result.getType()));
    if (isImplied || isFunction || outputs.contains(result))
      continue;
    ValueInfoProto info;
    if (failed(
            describe(info, node.output.back(), result.getType(), op->getLoc())))
      return failure();
    graph.valueInfo.push_back(encode(info, storage));
  }
  graph.node.push_back(encode(node, storage));
  return success();
}

LogicalResult GraphExporter::exportOps(Block &block, GraphProto &graph) {
  if (block.empty() || !isa<YieldOp, func::ReturnOp>(block.back()) ||
      llvm::any_of(block.back().getOperands(), isNone))
    return block.getParentOp()->emitOpError(
        "must end with an 'onnx.yield' that omits nothing");
  for (Value output : block.back().getOperands())
    if (output.getParentBlock() == &block)
      outputs.insert(output);
  for (Operation &op : llvm::drop_end(block)) {
    if (auto constant = dyn_cast<ConstantOp>(op)) {
      if ((op.use_empty() || !llvm::all_of(op.getUses(), becomesAttribute)) &&
          failed(addConstant(names.get(constant), constant.getValue(),
                             op.getLoc(), graph)))
        return failure();
    } else if (!isa<NoneOp>(op) && failed(exportOp(&op, graph))) {
      return failure();
    }
  }
  return success();
}

LogicalResult GraphExporter::exportSubgraph(Region &region, GraphProto &graph) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  Block &block = region.front();
  if (depth > maxGraphDepth)
    return emitError(region.getLoc())
           << "subgraphs nest more than " << maxGraphDepth << " deep";
  if (!block.empty()) {
    Origin origin = Origin::of(block.back().getLoc());
    graph = Codec<GraphProto>::fromAttribute(origin.fields);
    graph.name =
        origin.name && !origin.name.empty() ? origin.name.strref() : "subgraph";
  }
  for (BlockArgument input : block.getArguments())
    if (failed(describe(graph.input.emplace_back(), names.get(input),
                        input.getType(), region.getLoc())))
      return failure();
  if (failed(exportOps(block, graph)))
    return failure();

  // An output must be a value of this graph, and be listed once.
  DenseSet<Value> listed;
  for (Value output : block.back().getOperands()) {
    StringRef name = names.get(output);
    if (output.getParentBlock() != &block || !listed.insert(output).second) {
      StringRef copy = names.makeFresh(name);
      addIdentity(std::exchange(name, copy), copy, graph);
    }
    if (failed(describe(graph.output.emplace_back(), name, output.getType(),
                        region.getLoc())))
      return failure();
  }
  return success();
}

/// Copies each output that another name has claimed.
void GraphExporter::nameOutputs(Block &block, ArrayRef<StringRef> wanted,
                                GraphProto &graph) {
  DenseSet<StringRef> done;
  for (auto [name, value] : llvm::zip(wanted, block.back().getOperands()))
    if (done.insert(name).second && names.get(value) != name)
      addIdentity(names.get(value), name, graph);
}

/// Moves the denotations of `original` to `type`.
static void keepDenotations(const TypeProto *original, TypeProto *type) {
  if (!original || !type)
    return;
  type->denotation = original->denotation;
  if (original->tensorType && original->tensorType->shape && type->tensorType &&
      type->tensorType->shape)
    for (auto [from, to] : llvm::zip(original->tensorType->shape->dim,
                                     type->tensorType->shape->dim))
      to.denotation = from.denotation;
}

static SmallVector<StringRef> getNames(ArrayAttr attributes, unsigned count,
                                       StringRef stem,
                                       llvm::BumpPtrAllocator &storage) {
  SmallVector<StringRef> names;
  for (unsigned i = 0; i < count; ++i) {
    auto name = attributes ? cast<DictionaryAttr>(attributes[i])
                                 .getAs<StringAttr>(nameAttrName)
                           : nullptr;
    names.push_back(name ? name.getValue()
                         : llvm::StringSaver(storage).save(stem + Twine(i)));
  }
  return names;
}

LogicalResult onnx::exportMain(func::FuncOp function, GraphProto &graph,
                               TensorWriter &tensors, ExportedModel &output) {
  graph = Codec<GraphProto>::fromAttribute(function->getAttr(graphAttrName));
  if (graph.name.empty())
    graph.name = function.getSymName();
  SmallVector<StringRef> inputs =
      getNames(function.getArgAttrsAttr(), function.getNumArguments(), "input",
               output.storage);
  SmallVector<StringRef> outputs =
      getNames(function.getResAttrsAttr(), function.getNumResults(), "output",
               output.storage);
  GraphExporter exporter = {Names(function, inputs, outputs, output.storage),
                            tensors, output.storage, output.addedIdentities,
                            /*isFunction=*/false};
  Location loc = function.getLoc();
  auto add = [&](std::vector<ValueInfoProto> &infos, Attribute fields,
                 StringRef name, Type type) {
    ValueInfoProto &info =
        infos.emplace_back(Codec<ValueInfoProto>::fromAttribute(fields));
    std::unique_ptr<TypeProto> original = std::move(info.type);
    LogicalResult result = exporter.describe(info, name, type, loc);
    keepDenotations(original.get(), info.type.get());
    return result;
  };

  for (auto [i, name] : llvm::enumerate(inputs)) {
    auto value = function.getArgAttrOfType<ElementsAttr>(i, defaultAttrName);
    if (failed(add(graph.input, function.getArgAttr(i, valueAttrName), name,
                   function.getArgument(i).getType())) ||
        (value && failed(exporter.addConstant(name, value, loc, graph))))
      return failure();
  }
  if (failed(exporter.exportOps(function.front(), graph)))
    return failure();
  exporter.nameOutputs(function.front(), outputs, graph);
  for (auto [i, name] : llvm::enumerate(outputs)) {
    Type declared = function.getResultTypes()[i];
    Type actual = function.front().back().getOperand(i).getType();
    Type type = refineType(declared, actual);
    if (failed(add(graph.output, function.getResultAttr(i, valueAttrName), name,
                   type ? type : actual)))
      return failure();
  }
  return success();
}

LogicalResult onnx::exportFunction(func::FuncOp function, FunctionProto &proto,
                                   TensorWriter &tensors,
                                   ExportedModel &output) {
  proto =
      Codec<FunctionProto>::fromAttribute(function->getAttr(functionAttrName));
  if (proto.input.size() != function.getNumArguments() ||
      proto.output.size() != function.getNumResults())
    return function.emitOpError()
           << "must name all its inputs and outputs in " << functionAttrName;
  for (NamedAttribute entry :
       NamedAttrList(function->getAttrOfType<DictionaryAttr>(defaultAttrName)))
    if (failed(tensors.write(entry.getName(), entry.getValue(),
                             proto.attributeProto.emplace_back(),
                             function.getLoc())))
      return failure();
  GraphExporter exporter = {
      Names(function, proto.input, proto.output, output.storage), tensors,
      output.storage, output.addedIdentities, /*isFunction=*/true};
  GraphProto body;
  if (failed(exporter.exportOps(function.front(), body)))
    return failure();
  exporter.nameOutputs(function.front(), proto.output, body);
  proto.node = std::move(body.node);
  return success();
}
