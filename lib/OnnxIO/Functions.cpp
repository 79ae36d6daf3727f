#include "rewright/OnnxIO/Functions.h"
#include "Importer.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
/// Copies a function's body for one call.
struct Instantiation {
  LogicalResult copyBlock(Block &block, OpBuilder &builder);
  LogicalResult copyOp(Operation &op, OpBuilder &builder);
  LogicalResult copyRegion(Region &from, Region &to);
  LogicalResult copyCustom(CustomOp op, OpBuilder &builder);

  Location loc;
  function_ref<Attribute(StringRef)> getArgument;
  /// Whether each op must have the version that it has in the function.
  bool needsSameVersions;
  IRMapping mapping;
};
} // namespace

LogicalResult Instantiation::copyRegion(Region &from, Region &to) {
  OpBuilder builder(loc.getContext());
  Block *block = builder.createBlock(&to);
  for (BlockArgument argument : from.getArguments())
    mapping.map(argument,
                block->addArgument(argument.getType(), argument.getLoc()));
  if (failed(copyBlock(from.front(), builder)))
    return failure();
  builder.clone(from.front().back(), mapping);
  return success();
}

LogicalResult Instantiation::copyCustom(CustomOp op, OpBuilder &builder) {
  Node node = {loc, op.getDomain(), op.getOpType(),
               op.getOverload().value_or("")};
  node.callee = op.getCalleeAttr();
  for (Value input : op.getInputs())
    node.inputs.push_back(mapping.lookup(input));
  llvm::append_range(node.types, op.getResultTypes());
  if (ArrayAttr graphs = op.getGraphsAttr())
    llvm::append_range(node.graphs, graphs.getAsValueRange<StringAttr>());
  for (NamedAttribute entry : NamedAttrList(op.getNodeAttrsAttr())) {
    auto reference = dyn_cast<RefAttr>(entry.getValue());
    if (Attribute value = reference ? getArgument(reference.getAttribute())
                                    : entry.getValue())
      node.attributes.append(entry.getName(), value);
  }
  Operation *copy = node.create(builder);
  if (!copy)
    return failure();
  if (const Schema *schema = getSchema(copy);
      schema && needsSameVersions &&
      getVersion(copy) != schema->findVersion(getOpset(op, schema->domain)))
    return failure();
  // An op that the opset lacks must not pass for an unknown one.
  if (const Schema *schema = findSchema(node.opType);
      schema && !needsSameVersions && isa<CustomOp>(copy))
    return failure();
  for (auto [result, value] : llvm::zip(op.getResults(), copy->getResults()))
    mapping.map(result, value);
  for (auto [index, region] : llvm::enumerate(op->getRegions()))
    if (failed(copyRegion(region, node.getRegion(copy, index))))
      return failure();
  return success(isValidQuietly(copy));
}

LogicalResult Instantiation::copyOp(Operation &op, OpBuilder &builder) {
  if (auto custom = dyn_cast<CustomOp>(op))
    return copyCustom(custom, builder);
  Operation *copy = builder.cloneWithoutRegions(op, mapping);
  copy->setLoc(loc);
  if (needsSameVersions && getVersion(copy) != getVersion(&op))
    return failure();
  inferElementTypes(copy);
  for (auto [from, to] : llvm::zip(op.getRegions(), copy->getRegions()))
    if (failed(copyRegion(from, to)))
      return failure();
  return success(isValidQuietly(copy));
}

LogicalResult Instantiation::copyBlock(Block &block, OpBuilder &builder) {
  for (Operation &op : block.without_terminator())
    if (failed(copyOp(op, builder)))
      return failure();
  return success();
}

/// Builds the body in a block of its own, so that a failure leaves no trace.
static LogicalResult
replaceByBody(RewriterBase &rewriter, Operation *call, func::FuncOp function,
              Instantiation instantiation,
              function_ref<Value(OpBuilder &, unsigned)> getInput) {
  if (function.isExternal() || call->getNumResults() > function.getNumResults())
    return failure();
  // In this function, and nowhere else, ops have the opsets of the call.
  NamedAttrList opsets;
  OpBuilder builder(call->getContext());
  for (StringRef domain : {StringRef(defaultDomain), StringRef("ai.onnx.ml")})
    opsets.set(domain, builder.getI64IntegerAttr(getOpset(call, domain)));
  OwningOpRef<func::FuncOp> scratch = func::FuncOp::create(
      call->getLoc(), "", builder.getFunctionType({}, {}),
      NamedAttribute(opsetsAttrName, opsets.getDictionary(call->getContext())));
  Block *block = scratch->addEntryBlock();
  builder.setInsertionPointToEnd(block);
  for (BlockArgument argument : function.getArguments())
    instantiation.mapping.map(argument,
                              getInput(builder, argument.getArgNumber()));
  if (failed(instantiation.copyBlock(function.front(), builder)))
    return failure();

  SmallVector<Value> results;
  for (auto [result, output] :
       llvm::zip(call->getResults(), function.front().back().getOperands())) {
    Value value = results.emplace_back(instantiation.mapping.lookup(output));
    if (value.getParentBlock() == block)
      if (Type type = refineType(value.getType(), result.getType()))
        value.setType(type);
  }
  rewriter.setInsertionPoint(call);
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    op.remove();
    rewriter.insert(&op);
  }
  rewriter.replaceOp(call, results);
  return success();
}

bool onnx::hasFunctionBody(Operation *op) {
  const Version *version = getVersion(op);
  return version && !version->bodies.empty();
}

LogicalResult onnx::expandFunctionBody(RewriterBase &rewriter, Operation *op) {
  if (!hasFunctionBody(op))
    return failure();
  // The last body for this opset, or else the first, which may happen to fit.
  const Schema &schema = *getSchema(op);
  ArrayRef<FunctionBody> bodies = getVersion(op)->bodies;
  while (bodies.size() > 1 && bodies.back().opset > getOpset(op, schema.domain))
    bodies = bodies.drop_back();

  Location loc = op->getLoc();
  FunctionProto proto;
  TensorReader tensors(nullptr, "");
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(loc, "", rewriter.getFunctionType({}, {}));
  if (failed(decode(Bytes(bodies.back().proto), proto, loc)) ||
      failed(GraphImporter(op->getContext(), tensors)
                 .importFunction(proto, *function)))
    return failure();
  auto getArgument = [&](StringRef name) { return getAttribute(op, name); };
  return replaceByBody(
      rewriter, op, *function, {loc, getArgument, /*needsSameVersions=*/false},
      [&](OpBuilder &builder, unsigned index) {
        for (const Parameter &parameter : schema.parameters)
          if (parameter.operand == index && op->hasAttr(parameter.staticName))
            return onnx::Builder(builder, loc)
                .constant(getTensor(op, parameter.name));
        return op->getOperand(index);
      });
}

LogicalResult onnx::inlineCall(RewriterBase &rewriter, Operation *call,
                               func::FuncOp function) {
  auto custom = dyn_cast<CustomOp>(call);
  // A subgraph cannot be passed on as an attribute.
  if (!custom || call->getNumRegions() != 0)
    return failure();
  auto getArgument = [&](StringRef name) -> Attribute {
    for (DictionaryAttr attributes :
         {custom.getNodeAttrsAttr(),
          function->getAttrOfType<DictionaryAttr>(defaultAttrName)})
      if (attributes && attributes.contains(name))
        return attributes.get(name);
    return {};
  };
  return replaceByBody(
      rewriter, call, function,
      {call->getLoc(), getArgument, /*needsSameVersions=*/true},
      [&](OpBuilder &builder, unsigned index) {
        return index < call->getNumOperands() ? call->getOperand(index)
                                              : getNone(builder);
      });
}
