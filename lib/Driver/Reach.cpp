#include "Reach.h"
#include "PipelineText.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace rewright;

/// The pass manager calls one instrumentation at a time.
struct Reach::Watcher : PassInstrumentation {
  explicit Watcher(Reach &reach) : reach(reach) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    if (auto entry = reach.byFlag.find(pass->getArgument());
        entry != reach.byFlag.end())
      entry->second.ran = true;
    // Only the pass that runs nested pass managers has no flag.
    if (op->getParentOp() || !pass->getArgument().empty())
      return;
    for (Region &region : op->getRegions())
      reach.sawOps |= !region.getOps().empty();
    for (auto &[flag, request] : reach.byFlag)
      if (!request.ran && request.path.empty())
        findPath(op, request);
  }

  static void findPath(Operation *root, Request &request) {
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op->getName().getStringRef() != request.anchor)
        return WalkResult::advance();
      for (; op; op = op->getParentOp())
        request.path.insert(request.path.begin(),
                            op->getName().getStringRef().str());
      return WalkResult::interrupt();
    });
  }

  Reach &reach;
};

void Reach::watch(PassManager &manager) {
  std::string text;
  llvm::raw_string_ostream os(text);
  manager.printAsTextualPipeline(os);
  for (const PipelineElement &element : splitPipeline(text))
    if (PassInfo::lookup(element.flag))
      byFlag[element.flag.str()].anchor = element.anchor;
  manager.addInstrumentation(std::make_unique<Watcher>(*this));
}

void Reach::warn(StringRef tool) const {
  for (const auto &[flag, request] : byFlag) {
    if (request.ran || !sawOps)
      continue;
    raw_ostream &os = llvm::WithColor::warning(llvm::errs(), tool);
    os << "'" << flag << "' ran on nothing: it is nested in '" << request.anchor
       << "', and the input has no such op";
    if (request.path.empty())
      os << "\n";
    else
      os << " at that depth; use --pass-pipeline='"
         << llvm::join(request.path, "(") << "(" << flag
         << std::string(request.path.size(), ')') << "'\n";
  }
}
