// Inference through subgraphs and calls.

#include "Inference.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

/// After this many rounds, the values that a loop carries lose their shapes.
constexpr unsigned maxRounds = 6;

static bool isTrue(const std::optional<Dims> &contents) {
  return contents == Dims{1};
}

/// `type` with one more axis; only its element type if `axis` is out of range.
static Type insertAxis(Node &n, Type type, int64_t axis, const Dim &extent) {
  Shape shape = getDims(type);
  std::optional<size_t> at =
      shape ? n.axis(axis, shape->size() + 1) : std::nullopt;
  if (!at)
    return getUnrankedLike(type);
  shape->insert(shape->begin() + *at, extent);
  return getTensorType(*shape, cast<TensorType>(type).getElementType());
}

/// `type` without an axis, whose extent is merged into `extent`.
static Type removeAxis(Node &n, Type type, int64_t axis, Dim &extent) {
  Shape shape = getDims(type);
  std::optional<size_t> at = shape ? n.axis(axis, shape->size()) : std::nullopt;
  if (!at)
    return getUnrankedLike(type);
  extent = n.merge(extent, (*shape)[*at]);
  shape->erase(shape->begin() + *at);
  return getTensorType(*shape, cast<TensorType>(type).getElementType());
}

Facts Inference::getFacts(ValueRange values) {
  return llvm::map_to_vector<2>(values, [&](Value value) {
    return Fact{getType(value), getContents(value), isEmptySequence(value)};
  });
}

/// Infers a body that runs any number of times. As in a Loop, the `numCarried`
/// outputs after the first become the last `arguments` of the next run; those
/// are widened until they hold for all runs. Gives what holds for the outputs
/// of every run.
FailureOr<Facts> Inference::inferBody(Block &body, Facts &arguments,

                                      size_t numCarried) {
  DenseMap<Value, Type> declared;
  llvm::SaveAndRestore restore(scope);
  scope.isRepeated = true;
  if (!scope.declared)
    scope.declared = &declared;
  unsigned lastOuterSymbol = getLastNumber();

  // A model may declare for an argument what holds only in the first run.
  for (auto [fact, argument] : llvm::zip(arguments, body.getArguments()))
    if (Type type = reconcile(fact.type, getDeclaredType(argument), false))
      fact.type = type;
  auto carried = MutableArrayRef(arguments).take_back(numCarried);
  for (Fact &fact : carried)
    fact.contents.reset();

  for (unsigned round = 0;; ++round) {
    bool isLast = round == maxRounds || repeatBudget <= 0;
    if (isLast)
      for (Fact &fact : carried)
        fact = {getUnrankedLike(fact.type)};
    for (auto [fact, argument] : llvm::zip(arguments, body.getArguments()))
      define(argument, fact);
    if (failed(inferBlock(body)))
      return failure();

    Facts outputs = getFacts(body.back().getOperands());
    auto forgetInner = [&](const Dim &dim, size_t) {
      return getNewest(dim) > lastOuterSymbol ? Dim() : dim;
    };
    for (Fact &output : outputs) {
      output.type = mapExtents(output.type, forgetInner);
      if (output.contents && !getConstants(*output.contents))
        output.contents.reset();
    }
    bool isStable = true;
    for (auto [fact, next] :
         llvm::zip(carried, llvm::drop_begin(outputs, numCarried > 0))) {
      // An empty sequence fits whatever is put into it.
      if (fact.isEmptySequence && !next.isEmptySequence) {
        fact = {isa<SequenceType>(next.type) ? next.type : fact.type};
        isStable = false;
      }
      Type wider = joinTypes(fact.type, next.type);
      if (!wider)
        wider = getUnrankedLike(fact.type);
      isStable &= std::exchange(fact.type, wider) == wider;
    }
    if (isStable || isLast)
      return outputs;
  }
}

LogicalResult Inference::inferIf(IfOp op) {
  std::optional<Dims> condition = getContents(op.getCond());
  bool isLive[] = {condition != Dims{0}, !isTrue(condition)};
  Facts outputs[2];
  for (unsigned i : {0, 1}) {
    // In a loop, a branch may be meant for other rounds than the one at hand.
    llvm::SaveAndRestore restore(scope);
    if (!isLive[i] || (scope.declared && isLive[1 - i]))
      scope.reaction = Reaction::Ignore;
    Block &block = op->getRegion(i).front();
    if (failed(inferBlock(block)))
      return failure();
    outputs[i] = getFacts(block.back().getOperands());
  }
  if (isLive[0] != isLive[1])
    return setResults(op, outputs[isLive[1]]);
  for (auto [fact, other] : llvm::zip(outputs[0], outputs[1])) {
    Type either = joinTypes(fact.type, other.type);
    if (!either)
      return contradict(op, "gives " + describe(fact.type) +
                                " in one branch, but " + describe(other.type) +
                                " in the other");
    fact.type = either;
    if (fact.contents && other.contents)
      for (auto [x, y] : llvm::zip(*fact.contents, *other.contents))
        x = x == y ? x : Dim();
    else
      fact.contents.reset();
  }
  return setResults(op, outputs[0]);
}

LogicalResult Inference::inferLoop(LoopOp op) {
  Node n(op, *this);
  Block &body = op.getBody().front();
  size_t numCarried = op->getNumOperands() - 2;
  Dim trips = max(n.scalar("M"), 0);
  bool starts = !n.has(1) || n.scalar("cond") == 1;

  // The body runs only while its condition is true. Runtimes give the first two
  // arguments the rank that it declares.
  Facts arguments = getFacts(op->getOperands());
  auto getScalarLike = [&](unsigned argument, Type element) {
    auto type =
        dyn_cast<RankedTensorType>(body.getArgument(argument).getType());
    return RankedTensorType::get(Ints(type ? type.getRank() : 0, 1), element);
  };
  arguments[0] = {getScalarLike(0, n.types.getI64Type())};
  arguments[1] = {getScalarLike(1, n.types.getI1Type()), Dims{1}};

  Reaction reaction = scope.reaction;
  if (trips == 0 || n.scalar("cond") == 0)
    scope.reaction = Reaction::Ignore;
  FailureOr<Facts> outputs = inferBody(body, arguments, numCarried);
  scope.reaction = reaction;
  if (failed(outputs))
    return failure();

  bool hasRun = starts && (!n.has(0) || isPositive(trips));
  if (!starts || !isTrue(outputs->front().contents))
    trips = Dim();
  Facts results;
  for (auto [i, output] : llvm::enumerate(llvm::drop_begin(*outputs))) {
    Type type = i >= numCarried ? insertAxis(n, output.type, 0, trips)
                : hasRun        ? output.type
                                : arguments[i + 2].type;
    // An optional may go in where a plain value comes out.
    if (isa<OptionalType>(type) && !isa<OptionalType, UnknownType>(output.type))
      type = getHeld(type);
    results.push_back({type});
  }
  return setResults(op, results);
}

/// At opset 8, all values have a batch axis in front, and the first operand is
/// the length of each sequence.
LogicalResult Inference::inferScan(Operation *op, int64_t scanned,
                                   bool isBatched) {
  Node n(op, *this);
  Block &body = op->getRegion(0).front();
  Facts arguments = getFacts(op->getOperands().drop_front(isBatched));
  size_t numCarried = arguments.size() - scanned;
  Ints inputAxes = n.perAxis("scan_input_axes", scanned, 0);
  Ints outputAxes =
      n.perAxis("scan_output_axes", op->getNumResults() - numCarried, 0);
  Dim batch, length;
  for (auto [i, fact] : llvm::enumerate(arguments)) {
    fact = {fact.type};
    if (isBatched)
      fact.type = removeAxis(n, fact.type, 0, batch);
    if (i >= numCarried)
      fact.type = removeAxis(n, fact.type, inputAxes[i - numCarried], length);
  }
  // The states keep their shapes, or the run fails.
  FailureOr<Facts> outputs = inferBody(body, arguments);
  if (failed(outputs))
    return failure();
  Facts results;
  for (auto [i, output] : llvm::enumerate(*outputs)) {
    Type type = i < numCarried ? arguments[i].type
                               : insertAxis(n, output.type,
                                            outputAxes[i - numCarried], length);
    results.push_back({isBatched ? insertAxis(n, type, 0, batch) : type});
  }
  return n.hasFailed() ? contradict(op, n.inferred.contradiction)
                       : setResults(op, results);
}

LogicalResult Inference::inferSequenceMap(SequenceMapOp op) {
  Facts arguments = getFacts(op->getOperands());
  for (Fact &fact : arguments)
    if (isa<SequenceType>(fact.type))
      fact = {getHeld(fact.type)};
  FailureOr<Facts> outputs = inferBody(op.getBody().front(), arguments);
  if (failed(outputs))
    return failure();
  for (Fact &fact : *outputs)
    fact = {SequenceType::get(context, fact.type)};
  return setResults(op, *outputs);
}

/// The results of an unknown op are as declared, and so are the arguments of
/// its subgraphs, which it may run often or never.
LogicalResult Inference::inferOpaque(Operation *op) {
  for (Region &region : op->getRegions()) {
    llvm::SaveAndRestore reaction(scope.reaction, Reaction::Ignore);
    Facts arguments(region.getNumArguments(), {UnknownType::get(context)});
    if (!region.front().empty() && failed(inferBody(region.front(), arguments)))
      return failure();
  }
  return inferByRule(op);
}

/// Inlines the callee into a scratch function, so that each call has shapes,
/// constants and attributes of its own.
LogicalResult Inference::inferCall(CustomOp call) {
  if (!inliner || !isNaming || repeatBudget <= 0)
    return inferOpaque(call);
  auto callee = symbolTables.lookupNearestSymbolFrom<func::FuncOp>(
      root, call.getCalleeAttr());
  if (!callee)
    return inferOpaque(call);

  OpBuilder builder(context);
  NamedAttrList opsets;
  for (StringRef domain : {StringRef(defaultDomain), StringRef("ai.onnx.ml")})
    opsets.set(domain, builder.getI64IntegerAttr(getOpset(callee, domain)));
  OwningOpRef<func::FuncOp> scratch = func::FuncOp::create(
      call.getLoc(), "", builder.getFunctionType({}, {}),
      {NamedAttribute(opsetsAttrName, opsets.getDictionary(context)),
       NamedAttribute(functionAttrName, builder.getUnitAttr())});
  Block *block = scratch->addEntryBlock();
  builder.setInsertionPointToEnd(block);
  IRMapping mapping;
  for (Value input : call.getInputs()) {
    if (isa_and_present<ConstantOp, NoneOp>(input.getDefiningOp())) {
      builder.clone(*input.getDefiningOp(), mapping);
      continue;
    }
    Value argument = block->addArgument(input.getType(), input.getLoc());
    define(argument, {getType(input), getContents(input)});
    mapping.map(input, argument);
  }
  Operation *copy = builder.clone(*call, mapping);
  for (Value result : copy->getResults())
    result.setType(UnknownType::get(context));
  Operation *yield =
      YieldOp::create(builder, call.getLoc(), copy->getResults());
  if (failed(inliner(copy, callee)))
    return inferOpaque(call);

  {
    llvm::SaveAndRestore restore(scope);
    scope.isRepeated = true;
    DenseMap<Value, Type> declared;
    if (scope.declared)
      scope.declared = &declared;
    if (failed(inferBlock(*block)))
      return failure();
  }
  return setResults(call, getFacts(yield->getOperands()));
}

/// The number of scanned inputs, if `op` is a well-formed Scan of opset 8.
static std::optional<int64_t> matchBatchedScan(CustomOp op) {
  auto count = dyn_cast_if_present<IntegerAttr>(
      NamedAttrList(op.getNodeAttrsAttr()).get("num_scan_inputs"));
  if (!op.getDomain().empty() || op.getOpType() != "Scan" || !count ||
      getOpset(op) != 8 || op->getNumRegions() != 1)
    return std::nullopt;
  Block &body = op->getRegion(0).front();
  int64_t inputs = int64_t(op->getNumOperands()) - 1, scanned = count.getInt();
  if (scanned < 1 || scanned > inputs || inputs != body.getNumArguments() ||
      inputs - scanned > op->getNumResults() || body.empty() ||
      body.back().getNumOperands() != op->getNumResults())
    return std::nullopt;
  return scanned;
}

LogicalResult Inference::inferControlFlow(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](IfOp branch) { return inferIf(branch); })
      .Case([&](LoopOp loop) { return inferLoop(loop); })
      .Case([&](ScanOp scan) {
        return inferScan(scan, scan.getNumScanInputs(), /*isBatched=*/false);
      })
      .Case([&](SequenceMapOp map) { return inferSequenceMap(map); })
      .Case([&](CustomOp custom) {
        if (std::optional<int64_t> scanned = matchBatchedScan(custom))
          return inferScan(custom, *scanned, /*isBatched=*/true);
        return custom.getCallee() ? inferCall(custom) : inferOpaque(custom);
      })
      .Default([&](Operation *) { return inferOpaque(op); });
}
