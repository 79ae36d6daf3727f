#include "rewright/Passes/loops/AffineLoopUnrollJam.td.h"

#include "Utils/Dependences.h"
#include "Utils/Restructure.h"
#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace rewright::loops;

static bool canJam(AffineForOp loop) {
  // Upstream's utility gives each copy of an accumulator the initial value, and
  // shares out loops only where they stand directly in a loop.
  bool hasInnerLoop = false;
  bool allDirect = true;
  loop.getBody()->walk([&](AffineForOp inner) {
    hasInnerLoop = true;
    allDirect &= isa<AffineForOp>(inner->getParentOp());
  });
  if (loop.getNumResults() != 0 || !allDirect || !hasSimpleBounds(loop) ||
      !hasInvariantInnerBounds(loop))
    return false;

  // With no loop inside, this is plain unrolling, which keeps the order.
  if (!hasInnerLoop || isIndependent(loop))
    return true;
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, loop);
  return band.back().getOps<AffineForOp>().empty() && isPermutable(band);
}

LogicalResult rewright::AffineLoopUnrollJam::run(func::FuncOp op) {
  SmallVector<AffineForOp> nests;
  op->walk<WalkOrder::PreOrder>([&](AffineForOp loop) {
    if (!canJam(loop))
      return WalkResult::advance();
    nests.push_back(loop);
    return WalkResult::skip();
  });
  for (AffineForOp loop : nests) {
    prepareForUnrolling(loop, unrollJamFactor);
    // This declines, without a change, a loop shorter than the factor.
    if (succeeded(loopUnrollJamByFactor(loop, unrollJamFactor)))
      ++numJammed;
  }
  return success();
}
