#include "Flows.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright::inference;

/// The operands of each `Terminator` that ends a block of `regions`.
template <typename Terminator>
static SmallVector<MutableArrayRef<OpOperand>>
getYielded(MutableArrayRef<Region> regions) {
  SmallVector<MutableArrayRef<OpOperand>> lists;
  for (Region &region : regions)
    for (Block &block : region)
      if (!block.empty() && isa<Terminator>(block.back()))
        lists.push_back(block.back().getOpOperands());
  return lists;
}

void Flows::connect(ArrayRef<Operands> from, ArrayRef<ValueRange> to,
                    bool fixed) {
  if (from.empty())
    return;
  size_t count = from.front().size();
  auto hasCount = [&](auto list) { return list.size() == count; };
  if (!llvm::all_of(from, hasCount) || !llvm::all_of(to, hasCount))
    return;
  for (size_t i = 0; i < count; ++i) {
    if (!isa<TensorType>(from.front()[i].get().getType()))
      continue;
    Flow &flow = flows.emplace_back();
    flow.fixed = fixed;
    for (Operands list : from)
      sources[&list[i]] = &flow;
    for (ValueRange list : to)
      flow.targets.push_back(list[i]);
    if (fixed)
      fixedValues.insert_range(flow.targets);
  }
}

void Flows::addRegionFlows(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](tosa::IfOp branch) {
        connect({op->getOpOperands().drop_front()},
                {branch.getThenGraph().getArguments(),
                 branch.getElseGraph().getArguments()});
        auto from = getYielded<tosa::YieldOp>(op->getRegions());
        if (from.size() == op->getNumRegions())
          connect(from, {op->getResults()});
      })
      .Case([&](tosa::WhileOp loop) {
        for (Operands yielded : getYielded<tosa::YieldOp>(loop.getBodyGraph()))
          connect({op->getOpOperands(), yielded},
                  {loop.getCondGraph().getArguments(),
                   loop.getBodyGraph().getArguments(), op->getResults()});
      })
      .Case<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>([&](auto) {
        connect(getYielded<scf::YieldOp>(op->getRegions()), {op->getResults()});
      })
      .Case([&](scf::ForOp loop) {
        connect({loop.getInitArgsMutable(),
                 loop.getBody()->getTerminator()->getOpOperands()},
                {loop.getRegionIterArgs(), op->getResults()});
      })
      .Case([&](scf::WhileOp loop) {
        connect({op->getOpOperands(), loop.getYieldOp()->getOpOperands()},
                {loop.getBeforeArguments()});
        connect({loop.getConditionOp()->getOpOperands().drop_front()},
                {loop.getAfterArguments(), op->getResults()});
      });
}

void Flows::addFunctionFlows(func::FuncOp function,
                             ArrayRef<func::CallOp> calls, bool escapes,
                             bool refineSignature) {
  bool fixed = escapes || !refineSignature;
  if (!fixed)
    refinableFunctions.push_back(function);

  SmallVector<Operands> arguments;
  SmallVector<ValueRange> results;
  for (func::CallOp call : calls) {
    callees[call] = function;
    arguments.push_back(call->getOpOperands());
    results.push_back(call.getResults());
  }
  connect(getYielded<func::ReturnOp>(function.getBody()), results, fixed);
  if (function.isPrivate() && !escapes && !calls.empty()) {
    internalFunctions.insert(function);
    connect(arguments, {function.getArguments()}, fixed);
  }
}

/// Whether a flow through `function` could refine anything.
static bool hasOpenSignature(func::FuncOp function) {
  auto isOpen = [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return tensor && !tensor.hasStaticShape();
  };
  return !function.isExternal() &&
         (llvm::any_of(function.getArgumentTypes(), isOpen) ||
          llvm::any_of(function.getResultTypes(), isOpen));
}

Flows::Flows(Operation *root, bool refineSignatures) {
  SmallVector<func::FuncOp> functions;
  bool mayBeCalled = false;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return WalkResult::advance();
    mayBeCalled |= function->getPrevNode() || function->getNextNode();
    if (hasOpenSignature(function))
      functions.push_back(function);
    return WalkResult::skip();
  });
  // Under a function, calls lead to code that other threads are working on.
  mayBeCalled &= !isa<func::FuncOp>(root);
  if (functions.empty() || !(mayBeCalled || refineSignatures))
    return;

  // A function escapes if anything but a call mentions its name.
  DenseMap<Operation *, SmallVector<func::CallOp, 1>> calls;
  DenseSet<StringAttr> escaping;
  SymbolTableCollection symbols;
  Dialect *tosaDialect =
      root->getContext()->getLoadedDialect<tosa::TosaDialect>();
  root->walk([&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    if (call)
      calls[symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr())]
          .push_back(call);
    // Building the full dictionary is slow, and needless for TOSA's ops.
    DictionaryAttr attributes = call || op->getDialect() == tosaDialect
                                    ? op->getRawDictionaryAttrs()
                                    : op->getAttrDictionary();
    if (!attributes.empty())
      attributes.walk([&](SymbolRefAttr reference) {
        escaping.insert(reference.getLeafReference());
      });
  });
  for (func::FuncOp function : functions)
    addFunctionFlows(function, calls.lookup(function),
                     escaping.contains(function.getSymNameAttr()),
                     refineSignatures);
}
