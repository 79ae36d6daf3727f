#include "rewright/Passes/loops/MemRefDependenceCheck.td.h"

#include "Utils/Dependences.h"
#include "mlir/Dialect/Affine/Analysis/Utils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace rewright::loops;

static std::string formatDistance(const DependenceComponent &distance) {
  if (distance.lb && distance.lb == distance.ub)
    return std::to_string(*distance.lb);
  auto spell = [](std::optional<int64_t> bound, int64_t none, StringRef word) {
    return bound.value_or(none) == none ? word.str() : std::to_string(*bound);
  };
  return "[" + spell(distance.lb, INT64_MIN, "-inf") + ", " +
         spell(distance.ub, INT64_MAX, "inf") + "]";
}

/// Whether upstream's analysis models `access` and all the loops around it.
static bool isModelled(const MemRefAccess &access) {
  Operation *top = access.opInst;
  while (isa<AffineForOp, AffineIfOp>(top->getParentOp()))
    top = top->getParentOp();
  return isa<AffineLoadOp, AffineStoreOp>(access.opInst) &&
         isa<func::FuncOp>(top->getParentOp()) &&
         top->getBlock()->isEntryBlock() && hasKnownDomain(access.opInst) &&
         Value(access.memref).getParentBlock() == top->getBlock();
}

static void report(const MemRefAccess &source, const MemRefAccess &sink) {
  StringRef kind = !source.isStore() ? "anti"
                   : sink.isStore()  ? "output"
                                     : "flow";
  auto remark = [&](const Twine &text) {
    InFlightDiagnostic diagnostic = emitRemark(sink.opInst->getLoc(), text);
    diagnostic.attachNote(source.opInst->getLoc()) << "on this access";
  };
  auto giveUp = [&] { remark("cannot rule out " + kind + " dependence"); };
  if (source.memref != sink.memref || !isModelled(source) || !isModelled(sink))
    return giveUp();

  unsigned loops = getNumCommonSurroundingLoops(*source.opInst, *sink.opInst);
  for (unsigned depth = 1; depth <= loops + 1; ++depth) {
    Distances distances;
    DependenceResult result =
        checkMemrefAccessDependence(source, sink, depth, nullptr, &distances);
    if (noDependence(result))
      continue;
    if (!hasDependence(result))
      return giveUp();
    if (depth > loops)
      return remark(kind + " dependence, not carried by a loop");
    remark(kind + " dependence carried by loop " + Twine(depth) +
           ", at distance (" +
           llvm::join(llvm::map_to_vector(distances, formatDistance), ", ") +
           ")");
  }
}

LogicalResult rewright::MemRefDependenceCheck::run(func::FuncOp function) {
  SmallVector<MemRefAccess> accesses;
  function.walk([&](Operation *op) {
    if (isa<AffineReadOpInterface, AffineWriteOpInterface>(op))
      accesses.emplace_back(op);
  });
  // Control gets back to an earlier op only in a region or through a branch.
  auto mayGoBack = [&](Operation *from, Operation *to) {
    Operation *top = function.getBody().findAncestorOpInRegion(*from);
    return !top->getBlock()->isEntryBlock() || top->isProperAncestor(to);
  };
  for (auto [to, sink] : llvm::enumerate(accesses))
    for (auto [from, source] : llvm::enumerate(accesses))
      if ((source.isStore() || sink.isStore()) &&
          (from < to || mayGoBack(source.opInst, sink.opInst)) &&
          mayAlias(source.memref, sink.memref))
        report(source, sink);
  markAllAnalysesPreserved();
  return success();
}
