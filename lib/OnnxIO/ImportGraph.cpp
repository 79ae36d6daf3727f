#include "Importer.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

Value GraphImporter::Scope::lookup(StringRef name) const {
  for (const Scope *scope = this; scope; scope = scope->parent)
    if (Value value = scope->values.lookup(name))
      return value;
  return {};
}

LogicalResult GraphImporter::Scope::define(StringRef name, Value value,
                                           Location loc) {
  if (name.empty() || values.try_emplace(name, value).second)
    return success();
  return emitError(loc) << "the value '" << name << "' is defined twice";
}

Location GraphImporter::getValueLocation(StringRef name,
                                         DictionaryAttr fields) {
  return Origin{
      builder.getStringAttr(""), {builder.getStringAttr(name)}, fields}
      .toLocation();
}

template <typename Proto, typename Read>
static Attribute readList(const std::vector<Proto> &protos, Location loc,
                          Read read) {
  SmallVector<Attribute> elements;
  for (const Proto &proto : protos)
    if (!elements.emplace_back(read(proto)))
      return {};
  return ArrayAttr::get(loc.getContext(), elements);
}

Attribute GraphImporter::importAttribute(const AttributeProto &attribute,
                                         Location loc) {
  auto readTensor = [&](const auto &tensor) -> Attribute {
    return tensors.read(tensor, loc);
  };
  auto readType = [&](const TypeProto &proto) -> Attribute {
    Type type = importType(&proto, loc);
    return type ? TypeAttr::get(type) : nullptr;
  };
  int64_t kind = attribute.type.value_or(0);
  if (!attribute.refAttrName.empty() && !attribute.name.empty())
    return builder.getAttr<RefAttr>(attribute.refAttrName, kind);
  switch (attribute.name.empty() || kind != uint8_t(kind)
              ? AttributeKind::Undefined
              : AttributeKind(kind)) {
  case AttributeKind::Float:
    return builder.getF32FloatAttr(attribute.f.value_or(0));
  case AttributeKind::Int:
    return builder.getI64IntegerAttr(attribute.i.value_or(0));
  case AttributeKind::String:
    return builder.getStringAttr(attribute.s);
  case AttributeKind::Floats:
    return builder.getDenseF32ArrayAttr(attribute.floats);
  case AttributeKind::Ints:
    return builder.getDenseI64ArrayAttr(attribute.ints);
  case AttributeKind::Strings:
    return builder.getStrArrayAttr(attribute.strings);
  case AttributeKind::Tensors:
    return readList(attribute.tensors, loc, readTensor);
  case AttributeKind::SparseTensors:
    return readList(attribute.sparseTensors, loc, readTensor);
  case AttributeKind::TypeProtos:
    return readList(attribute.typeProtos, loc, readType);
  case AttributeKind::Tensor:
    if (attribute.t)
      return readTensor(*attribute.t);
    break;
  case AttributeKind::SparseTensor:
    if (attribute.sparseTensor)
      return readTensor(*attribute.sparseTensor);
    break;
  case AttributeKind::TypeProto:
    if (attribute.tp)
      return readType(*attribute.tp);
    break;
  default:
    break;
  }
  emitError(loc) << "the attribute '" << attribute.name
                 << "' lacks a name, or a value of a supported type";
  return {};
}

LogicalResult GraphImporter::importNode(NodeProto &proto, Scope &scope) {
  std::vector<StringRef> inputs = std::move(proto.input);
  std::vector<StringRef> outputs = std::move(proto.output);
  std::vector<AttributeProto> attributes = std::move(proto.attribute);
  Node node = {builder.getUnknownLoc(), std::exchange(proto.domain, {}),
               std::exchange(proto.opType, {}),
               std::exchange(proto.overload, {})};
  Origin origin = {builder.getStringAttr(std::exchange(proto.name, {}))};
  origin.fields = getFields(proto, builder.getContext());
  for (StringRef name : outputs) {
    if (!name.empty())
      origin.outputs.push_back(builder.getStringAttr(name));
    node.types.push_back(name.empty()
                             ? builder.getNoneType()
                             : scope.declaredTypes.lookup_or(
                                   name, Type(builder.getType<UnknownType>())));
  }
  Location loc = node.loc = origin.toLocation();
  if (node.opType.empty())
    return emitError(loc, "the node has no op type");

  for (StringRef name : inputs)
    if (!node.inputs.emplace_back(name.empty() ? getNone(builder)
                                               : scope.lookup(name)))
      return emitError(loc) << "the input '" << name << "' is not defined";

  SmallVector<GraphProto *> graphs;
  for (AttributeProto &attribute : attributes) {
    if (attribute.g) {
      graphs.push_back(attribute.g.get());
      node.graphs.push_back(attribute.name);
    } else if (attribute.type == int64_t(AttributeKind::Graphs) &&
               attribute.refAttrName.empty()) {
      llvm::append_range(graphs, llvm::make_pointer_range(attribute.graphs));
      node.graphs.resize(graphs.size(),
                         builder.getStringAttr(attribute.name + "[]"));
    } else if (Attribute value = importAttribute(attribute, loc)) {
      node.attributes.append(attribute.name, value);
    } else {
      return failure();
    }
  }
  if (std::optional<NamedAttribute> twice = node.attributes.findDuplicate())
    return emitError(loc) << "the attribute " << twice->getName()
                          << " is given twice";
  if (!localFunctions.empty())
    if (std::string symbol =
            getSymbolName(node.domain, node.opType, node.overload);
        localFunctions.contains(symbol))
      node.callee = FlatSymbolRefAttr::get(builder.getContext(), symbol);

  Operation *op = node.create(builder);
  if (!op)
    return failure();
  for (auto [index, graph] : llvm::enumerate(graphs))
    if (failed(importGraph(*graph, node.getRegion(op, index), &scope, loc)))
      return failure();
  for (auto [name, result] : llvm::zip(outputs, op->getResults()))
    if (failed(scope.define(name, result, loc)))
      return failure();
  return success();
}

LogicalResult GraphImporter::importNodes(ArrayRef<Bytes> nodes, Scope &scope,
                                         Location loc) {
  FailureOr<std::vector<unsigned>> order = orderNodes(nodes, loc);
  if (failed(order))
    return failure();
  for (unsigned index : *order) {
    NodeProto proto;
    if (failed(decode(nodes[index], proto, loc)) ||
        failed(importNode(proto, scope)))
      return failure();
  }
  return success();
}

LogicalResult GraphImporter::declareTypes(ArrayRef<Bytes> infos, Scope &scope,
                                          Location loc) {
  for (const Bytes &bytes : infos) {
    ValueInfoProto info;
    if (failed(decode(bytes, info, loc)) ||
        !(scope.declaredTypes[info.name] =
              importType(info.type.get(), getValueLocation(info.name))))
      return failure();
  }
  return success();
}

LogicalResult GraphImporter::importInitializers(GraphProto &graph, Scope &scope,
                                                Location loc) {
  for (const Bytes &bytes : std::exchange(graph.initializer, {})) {
    TensorProto tensor, notes;
    if (failed(decode(bytes, tensor, loc)))
      return failure();
    notes.docString = tensor.docString;
    notes.metadataProps = std::move(tensor.metadataProps);
    Location place =
        getValueLocation(tensor.name, getFields(notes, builder.getContext()));
    ElementsAttr value = tensors.read(tensor, place);
    if (!value ||
        failed(scope.define(tensor.name,
                            ConstantOp::create(builder, place, value), place)))
      return failure();
  }
  for (const SparseTensorProto &tensor :
       std::exchange(graph.sparseInitializer, {})) {
    StringRef name = tensor.values ? tensor.values->name : "";
    Node node = {getValueLocation(name), "", "Constant"};
    DictionaryAttr value = tensors.read(tensor, node.loc);
    if (!value)
      return failure();
    node.attributes.append("sparse_value", value);
    node.types.push_back(UnrankedTensorType::get(
        value.getAs<ElementsAttr>("values").getElementType()));
    Operation *op = node.create(builder);
    if (!op || failed(scope.define(name, op->getResult(0), node.loc)))
      return failure();
  }
  return success();
}

LogicalResult GraphImporter::importInputs(GraphProto &graph, Block &block,
                                          Scope &scope) {
  auto getInitializer = [&](const ValueInfoProto &input) {
    Value value = scope.values.lookup(input.name);
    return value ? value.getDefiningOp() : nullptr;
  };
  // Only the main graph's user can override an initializer, and not a sparse
  // one.
  llvm::erase_if(graph.input, [&](const ValueInfoProto &input) {
    Operation *initializer = getInitializer(input);
    return initializer && (!inputsAreOverridable || scope.parent ||
                           !isa<ConstantOp>(initializer));
  });
  for (const ValueInfoProto &input : graph.input) {
    Location loc = getValueLocation(input.name);
    Type type = importType(input.type.get(), loc);
    if (!type)
      return failure();
    Value argument = block.addArgument(type, loc);
    if (Operation *initializer = getInitializer(input)) {
      ElementsAttr value = defaults[argument] =
          cast<ConstantOp>(initializer).getValue();
      if (!refineType(type, value.getType()))
        return emitError(loc)
               << "the input has the type " << type
               << ", but its initializer has " << value.getType();
      scope.values.erase(input.name);
      initializer->erase();
    }
    if (failed(scope.define(input.name, argument, loc)))
      return failure();
  }
  return success();
}

LogicalResult GraphImporter::createYield(ArrayRef<StringRef> names,
                                         Scope &scope, Location loc) {
  SmallVector<Value> outputs;
  for (StringRef name : names)
    if (!outputs.emplace_back(scope.lookup(name)))
      return emitError(builder.getUnknownLoc())
             << "the output '" << name << "' is not defined";
  YieldOp::create(builder, loc, outputs);
  return success();
}

LogicalResult GraphImporter::importGraph(GraphProto &graph, Region &region,
                                         Scope *parent, Location loc) {
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&region);
  Scope scope = {parent};
  if (failed(declareTypes(std::exchange(graph.valueInfo, {}), scope, loc)))
    return failure();
  SmallVector<StringRef> outputs;
  for (const ValueInfoProto &output : graph.output) {
    Type type = importType(output.type.get(), getValueLocation(output.name));
    if (!type)
      return failure();
    Type &declared = scope.declaredTypes[output.name];
    Type both = declared ? refineType(type, declared) : nullptr;
    declared = both ? both : type;
    outputs.push_back(output.name);
  }
  if (failed(importInitializers(graph, scope, loc)) ||
      failed(importInputs(graph, *block, scope)) ||
      failed(importNodes(std::exchange(graph.node, {}), scope, loc)))
    return failure();
  if (!parent)
    return createYield(outputs, scope, loc);
  // A subgraph keeps its own fields in the location of its terminator.
  graph.input.clear();
  graph.output.clear();
  Origin origin = {builder.getStringAttr(std::exchange(graph.name, {}))};
  origin.fields = getFields(graph, builder.getContext());
  return createYield(outputs, scope, origin.toLocation());
}

static bool hasDenotation(const TypeProto &type) {
  const TensorShapeProto *shape =
      type.tensorType ? type.tensorType->shape.get() : nullptr;
  return !type.denotation.empty() ||
         (shape && llvm::any_of(shape->dim, [](const auto &dim) {
            return !dim.denotation.empty();
          }));
}

/// The attributes of a function's argument or result.
static NamedAttrList describeValue(ValueInfoProto &info, MLIRContext *context) {
  NamedAttrList attributes;
  attributes.set(nameAttrName,
                 StringAttr::get(context, std::exchange(info.name, {})));
  if (info.type && !hasDenotation(*info.type))
    info.type = nullptr;
  if (DictionaryAttr fields = getFields(info, context))
    attributes.set(valueAttrName, fields);
  return attributes;
}

LogicalResult GraphImporter::importMain(GraphProto &graph,
                                        func::FuncOp function) {
  MLIRContext *context = builder.getContext();
  if (failed(
          importGraph(graph, function.getBody(), nullptr, function.getLoc())))
    return failure();
  SmallVector<Type> resultTypes;
  SmallVector<DictionaryAttr> arguments, results;
  for (ValueInfoProto &output : std::exchange(graph.output, {})) {
    resultTypes.push_back(importType(output.type.get(), function.getLoc()));
    results.push_back(describeValue(output, context).getDictionary(context));
  }
  for (ValueInfoProto &input : std::exchange(graph.input, {})) {
    NamedAttrList attributes = describeValue(input, context);
    if (auto value = defaults.lookup(function.getArgument(arguments.size())))
      attributes.set(defaultAttrName, value);
    arguments.push_back(attributes.getDictionary(context));
  }
  function.setType(builder.getFunctionType(
      function.getBody().getArgumentTypes(), resultTypes));
  function.setAllArgAttrs(arguments);
  function.setAllResultAttrs(results);
  if (DictionaryAttr fields = getFields(graph, context))
    function->setAttr(graphAttrName, fields);
  return success();
}

LogicalResult GraphImporter::importFunction(FunctionProto &proto,
                                            func::FuncOp function) {
  Location loc = function.getLoc();
  DictionaryAttr opsets =
      importOpsets(std::exchange(proto.opsetImport, {}), loc);
  if (!opsets)
    return failure();
  function->setAttr(opsetsAttrName, opsets);
  NamedAttrList attributes;
  for (const AttributeProto &entry : std::exchange(proto.attributeProto, {})) {
    Attribute value = importAttribute(entry, loc);
    if (!value)
      return failure();
    attributes.set(entry.name, value);
  }
  if (!attributes.empty())
    function->setAttr(defaultAttrName,
                      attributes.getDictionary(builder.getContext()));

  Type unknown = builder.getType<UnknownType>();
  function.setType(
      builder.getFunctionType(SmallVector<Type>(proto.input.size(), unknown),
                              SmallVector<Type>(proto.output.size(), unknown)));
  builder.setInsertionPointToStart(function.addEntryBlock());
  Scope scope = {};
  for (auto [name, argument] : llvm::zip(proto.input, function.getArguments()))
    if (failed(scope.define(name, argument, loc)))
      return failure();
  if (failed(declareTypes(std::exchange(proto.valueInfo, {}), scope, loc)) ||
      failed(importNodes(std::exchange(proto.node, {}), scope, loc)) ||
      failed(createYield(proto.output, scope, loc)))
    return failure();
  if (DictionaryAttr fields = getFields(proto, builder.getContext()))
    function->setAttr(functionAttrName, fields);
  return success();
}
