#include "rewright/Support/Pipeline.h"
#include "rewright/Support/Options.h"
#include "rewright/Support/Registration.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace rewright;

static LogicalResult addStep(OpPassManager &manager, const Step &step,
                             ErrorHandler onError) {
  const PassRegistryEntry *entry = lookupPassOrPipeline(step.flag);
  if (!entry)
    return onError("it is not registered");
  return entry->addToPipeline(manager, step.options, onError);
}

void rewright::addDependentDialects(ArrayRef<Step> steps,
                                    DialectRegistry &registry) {
  for (const Step &step : steps) {
    addDependentDialects(step.body, registry);
    // A step that cannot be built is reported when it is to run.
    OpPassManager manager(OpPassManager::Nesting::Implicit);
    if (!step.flag.empty() &&
        succeeded(addStep(manager, step, [](auto &) { return failure(); })))
      manager.getDependentDialects(registry);
  }
}

/// Nests `step`, whose pass is `pass`, in `manager` wherever the pass can run
/// in `ops`, which all have the manager's op name. Returns whether it can.
static bool nestStep(OpPassManager &manager, ArrayRef<Operation *> ops,
                     const Step &step, const Pass &pass) {
  if (canRunOn(pass, ops.front()))
    return succeeded(addStep(manager, step, [](auto &) { return failure(); }));

  llvm::MapVector<OperationName, SmallVector<Operation *>> children;
  for (Operation *op : ops)
    for (Region &region : op->getRegions())
      for (Operation &child : region.getOps())
        if (child.hasTrait<OpTrait::IsIsolatedFromAbove>())
          children[child.getName()].push_back(&child);
  bool reached = false;
  for (const auto &[name, sameKind] : children) {
    OpPassManager nested(name);
    if (nestStep(nested, sameKind, step, pass)) {
      manager.nest(name) = std::move(nested);
      reached = true;
    }
  }
  return reached;
}

/// Changes when anything in `root` but a location does.
static llvm::hash_code fingerprint(Operation *root) {
  llvm::hash_code hash(0);
  auto add = [&](const auto &range) {
    for (auto element : range)
      hash = llvm::hash_combine(hash, element);
  };
  root->walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, op, op->getName(), op->getBlock(),
                           op->getRawDictionaryAttrs(), op->hashProperties());
    add(op->getOperands());
    add(op->getResultTypes());
    add(op->getSuccessors());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        add(block.getArgumentTypes());
  });
  return hash;
}

LogicalResult
rewright::runSteps(Operation *root, StringRef pipeline, ArrayRef<Step> steps,
                   function_ref<LogicalResult(OpPassManager &)> run) {
  for (const Step &step : steps) {
    if (step.flag.empty()) {
      llvm::hash_code before(0), after = fingerprint(root);
      for (int64_t round = 0; round == 0 || before != after; ++round) {
        if (round == step.maxRounds && !step.mustSettle)
          break;
        if (round == step.maxRounds)
          return emitError(root->getLoc())
                 << "'" << pipeline << "' still changes the IR after " << round
                 << " rounds";
        if (failed(runSteps(root, pipeline, step.body, run)))
          return failure();
        before = std::exchange(after, fingerprint(root));
      }
      continue;
    }

    auto onError = [&](const Twine &message) -> LogicalResult {
      return emitError(root->getLoc())
             << "'" << pipeline << "' cannot run '" << step.flag
             << "' with the options '" << StringRef(step.options).trim()
             << "': " << message;
    };
    OpPassManager manager(root->getName(), OpPassManager::Nesting::Implicit);
    if (PassInfo::lookup(step.flag)) {
      OpPassManager probe;
      if (failed(addStep(probe, step, onError)))
        return failure();
      if (!nestStep(manager, root, step, *probe.begin()))
        continue;
    } else if (failed(addStep(manager, step, onError))) {
      return failure();
    }
    if (failed(run(manager)))
      return failure();
  }
  return success();
}
