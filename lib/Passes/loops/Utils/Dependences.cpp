#include "Dependences.h"

#include "mlir/Dialect/Affine/Analysis/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;

namespace rewright::loops {

static Value getBuffer(Value memref) {
  // Views can form a cycle in unreachable code.
  llvm::SmallDenseSet<Value> seen;
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    if (!seen.insert(memref).second)
      break;
    memref = view.getViewSource();
  }
  return memref;
}

/// Whether `buffer` is memory of its own, and not a choice among others.
static bool isDistinctBuffer(Value buffer) {
  if (Operation *op = buffer.getDefiningOp())
    return isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op);
  Block *block = buffer.getParentBlock();
  return block->isEntryBlock() &&
         isa<FunctionOpInterface>(block->getParentOp());
}

bool mayAlias(Value a, Value b) {
  a = getBuffer(a);
  b = getBuffer(b);
  auto globalA = a.getDefiningOp<memref::GetGlobalOp>();
  auto globalB = b.getDefiningOp<memref::GetGlobalOp>();
  if (globalA && globalB)
    return globalA.getName() == globalB.getName();
  return a == b || !isDistinctBuffer(a) || !isDistinctBuffer(b);
}

bool hasKnownDomain(Operation *op) {
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    if (isa<AffineParallelOp>(parent) ||
        (isa<AffineIfOp>(parent) && region->getRegionNumber() == 1))
      return false;
  }
  return true;
}

std::optional<SmallVector<MemRefAccess>> getAccesses(AffineForOp loop) {
  SmallVector<MemRefAccess> accesses;
  // Whether each memref is written.
  llvm::SmallMapVector<Value, bool, 8> memrefs;
  WalkResult walk = loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<AffineForOp, AffineIfOp>(op))
      return WalkResult::advance();
    if (!isa<AffineLoadOp, AffineStoreOp>(op))
      return isMemoryEffectFree(op) ? WalkResult::skip()
                                    : WalkResult::interrupt();
    const MemRefAccess &access = accesses.emplace_back(op);
    memrefs[access.memref] |= access.isStore();
    // A memref that is defined inside may differ between iterations.
    return WalkResult(success(hasKnownDomain(op) &&
                              loop.isDefinedOutsideOfLoop(access.memref)));
  });
  if (walk.wasInterrupted())
    return std::nullopt;
  for (auto [memref, isWritten] : memrefs)
    for (Value other : llvm::make_first_range(memrefs))
      if (isWritten && other != memref && mayAlias(memref, other))
        return std::nullopt;
  return accesses;
}

bool allCarriedDependences(
    AffineForOp loop,
    function_ref<bool(ArrayRef<DependenceComponent>)> isHarmless) {
  std::optional<SmallVector<MemRefAccess>> accesses = getAccesses(loop);
  if (!accesses)
    return false;
  unsigned outerLoops = getNestingDepth(loop);
  for (const MemRefAccess &source : *accesses)
    for (const MemRefAccess &sink : *accesses) {
      if (source.memref != sink.memref || !(source.isStore() || sink.isStore()))
        continue;
      Distances distances;
      DependenceResult result = checkMemrefAccessDependence(
          source, sink, outerLoops + 1, nullptr, &distances);
      if (noDependence(result))
        continue;
      if (!hasDependence(result) || distances.size() <= outerLoops ||
          !isHarmless(ArrayRef(distances).drop_front(outerLoops)))
        return false;
    }
  return true;
}

bool isIndependent(AffineForOp loop) {
  return allCarriedDependences(loop, [](auto) { return false; });
}

bool isPermutable(ArrayRef<AffineForOp> band) {
  for (size_t i = 0; i < band.size(); ++i) {
    auto runsForwards = [&](ArrayRef<DependenceComponent> distances) {
      return llvm::all_of(distances.take_front(band.size() - i),
                          [](const DependenceComponent &distance) {
                            return distance.lb.value_or(-1) >= 0;
                          });
    };
    if (!allCarriedDependences(band[i], runsForwards))
      return false;
  }
  return true;
}

bool hasInvariantInnerBounds(AffineForOp loop) {
  auto isInvariant = [&](Value v) { return loop.isDefinedOutsideOfLoop(v); };
  return !loop.getBody()
              ->walk([&](AffineForOp inner) {
                return WalkResult(success(
                    llvm::all_of(inner.getControlOperands(), isInvariant)));
              })
              .wasInterrupted();
}

} // namespace rewright::loops
