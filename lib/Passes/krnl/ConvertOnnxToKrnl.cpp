#include "rewright/Passes/krnl/ConvertOnnxToKrnl.td.h"

#include "ConvertOnnxToKrnl/Graph.h"
#include "mlir/Pass/PassManager.h"
#include "rewright/Dialect/Krnl/Native.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/Passes/onnx/Decompose.td.h"
#include "rewright/Passes/onnx/ShapeInference.td.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

static const Lowerings &getLowerings() {
  static const Lowerings lowerings = [] {
    Lowerings all;
    for (auto add : {addElementwise, addIndex, addLinear, addReduce, addResize,
                     addShape, addWindow})
      add(all);
    return all;
  }();
  return lowerings;
}

/// Why no buffer can hold `value`; empty if one can.
static std::string findTypeFault(Value value) {
  Type type = getElementType(value);
  if (isNone(value) ||
      (type &&
       (type.isInteger(1) ||
        isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
        (type.isInteger() && type.getIntOrFloatBitWidth() >= 8))))
    return "";
  return llvm::formatv("has the unsupported type {0}",
                       type ? type : value.getType());
}

/// Sets the graph's refusal if it cannot. An op behind a refused one is checked
/// only for its name and its types.
static void lowerOp(Operation *op, Graph &graph) {
  auto lowering = getLowerings().find(op->getName().stripDialect());
  if (!getSchema(op) || lowering == getLowerings().end())
    return graph.refuse("is not supported");
  auto operands =
      llvm::make_filter_range(op->getOperands(), std::not_fn(isNone));
  auto isUntyped = [&](Value value) {
    return isa<UnknownType>(value.getType());
  };
  if (llvm::any_of(operands, isUntyped))
    return;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    graph.refuse(findTypeFault(value));
  if (!graph.refusal.empty() ||
      !llvm::all_of(operands, [&](Value value) { return graph.find(value); }))
    return;

  InferredResults inferred = applyShapeRule(op, graph);
  if (!inferred.contradiction.empty())
    graph.refusal = inferred.contradiction;
  for (auto [result, rule] :
       llvm::zip_equal(op->getResults(), inferred.results))
    if (!isNone(result) && !rule.shape && !getDims(result.getType()))
      graph.refuse("has a result whose rank is known only at run time");
  if (graph.refusal.empty()) {
    Node node(op, graph, std::move(inferred));
    lowering->second(node);
  }
}

/// What the run time must know of an argument or a result beside its type.
static DictionaryAttr describe(mlir::Builder &b, Value value) {
  NamedAttrList attributes;
  if (getElementType(value).isUnsignedInteger())
    attributes.set(krnl::elementTypeAttrName,
                   TypeAttr::get(getElementType(value)));
  SmallVector<StringRef> symbols;
  for (const Dim &dim : getExtents(value).value_or(Dims()))
    symbols.push_back(
        dim.getSymbol() && !isAnonymous(dim) ? dim.getSymbol().getValue() : "");
  if (!llvm::all_of(symbols, std::mem_fn(&StringRef::empty)))
    attributes.set(krnl::symbolsAttrName, b.getStrArrayAttr(symbols));
  return attributes.getDictionary(b.getContext());
}

static Attribute getName(MLIRContext *context, Attribute given,
                         const Twine &fallback) {
  return given ? given : StringAttr::get(context, fallback);
}

/// Lowers the body of `function` into `block`, and reports all that it cannot.
static LogicalResult lowerBody(func::FuncOp function, Block &block) {
  Graph graph(function.getLoc());
  graph.b.setInsertionPointToEnd(&block);
  llvm::SetVector<std::pair<Location, StringAttr>> faults;
  auto report = [&](Location loc, const Twine &subject, StringRef fault) {
    if (!fault.empty())
      faults.insert({loc, graph.b.getStringAttr(subject + " " + fault)});
    return !fault.empty();
  };

  for (BlockArgument argument : function.getArguments()) {
    std::string fault = findTypeFault(argument);
    auto type = dyn_cast<RankedTensorType>(argument.getType());
    if (fault.empty() && !type)
      fault = "has no declared rank";
    if (report(argument.getLoc(), "input " + Twine(argument.getArgNumber()),
               fault))
      continue;
    graph.defineArgument(
        argument,
        block.addArgument(MemRefType::get(type.getShape(),
                                          getSignless(type.getElementType())),
                          argument.getLoc()));
  }
  for (Operation &op : function.front().without_terminator()) {
    if (isa<ConstantOp, NoneOp>(op))
      continue;
    graph.op = &op;
    graph.b.setLoc(op.getLoc());
    lowerOp(&op, graph);
    report(op.getLoc(), getOpName(&op), std::exchange(graph.refusal, ""));
  }

  Operation *yield = function.front().getTerminator();
  SmallVector<Value> results;
  for (auto [i, value] : llvm::enumerate(yield->getOperands())) {
    if (!faults.empty() ||
        report(value.getLoc(), "output " + Twine(i),
               isNone(value) ? "is omitted" : findTypeFault(value)))
      break;
    results.push_back(graph.find(value)->memref);
  }
  for (auto [loc, fault] : faults)
    emitError(loc) << "cannot compile: " << fault.getValue();
  graph.b.setLoc(yield->getLoc());
  func::ReturnOp::create(graph.b, results);
  return success(faults.empty());
}

/// Kernels emit what they might need, such as the extents that a rule gives
/// too.
static void eraseUnused(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (auto nest = dyn_cast<krnl::IterateOp>(op))
      eraseUnused(*nest.getBody());
    else if (isOpTriviallyDead(&op))
      op.erase();
  }
}

static LogicalResult lowerFunction(func::FuncOp function, bool isEntry) {
  Region body;
  Block &block = body.emplaceBlock();
  if (failed(lowerBody(function, block)))
    return failure();
  eraseUnused(block);

  OpBuilder b(function);
  SmallVector<Attribute> inputs, outputs, inputNames, outputNames;
  for (auto [i, value] : llvm::enumerate(function.getArguments())) {
    inputs.push_back(describe(b, value));
    inputNames.push_back(getName(b.getContext(),
                                 function.getArgAttr(i, nameAttrName),
                                 "input" + Twine(i)));
  }
  for (auto [i, value] :
       llvm::enumerate(function.front().getTerminator()->getOperands())) {
    outputs.push_back(describe(b, value));
    outputNames.push_back(getName(b.getContext(),
                                  function.getResultAttr(i, nameAttrName),
                                  "output" + Twine(i)));
  }
  auto lowered = func::FuncOp::create(
      b, function.getLoc(), function.getName(),
      b.getFunctionType(block.getArgumentTypes(),
                        block.getTerminator()->getOperandTypes()));
  lowered.getBody().takeBody(body);
  lowered.setAllArgAttrs(inputs);
  lowered.setAllResultAttrs(outputs);
  if (isEntry)
    krnl::EntryPointOp::create(b, function.getLoc(), function.getName(),
                               b.getArrayAttr(inputNames),
                               b.getArrayAttr(outputNames));
  function.erase();
  return success();
}

LogicalResult ConvertOnnxToKrnl::run(ModuleOp module) {
  DecomposeOptions decomposition;
  for (StringRef name : getLowerings().keys())
    decomposition.keep.push_back(name.str());
  OpPassManager preparation(ModuleOp::getOperationName());
  preparation.addPass(createShapeInference());
  preparation.addNestedPass<func::FuncOp>(createDecompose(decomposition));
  preparation.addPass(createShapeInference());
  if (failed(runPipeline(preparation, module)))
    return failure();

  SmallVector<func::FuncOp> graphs;
  for (auto function :
       llvm::make_early_inc_range(module.getOps<func::FuncOp>())) {
    // A call of a local function is refused as a custom op.
    if (function->hasAttr(functionAttrName))
      function.erase();
    else if (function.getBody().hasOneBlock() &&
             isa<YieldOp>(function.front().getTerminator()))
      graphs.push_back(function);
  }
  for (func::FuncOp function : graphs)
    if (failed(
            lowerFunction(function, graphs.size() == 1 ||
                                        function.getName() == mainGraphName)))
      return failure();
  for (NamedAttribute attribute : module->getDiscardableAttrDictionary())
    if (isa_and_present<ONNXDialect>(attribute.getNameDialect()))
      module->removeAttr(attribute.getName());
  return success();
}
