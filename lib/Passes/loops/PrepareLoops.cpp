#include "rewright/Passes/loops/PrepareLoops.td.h"

#include "PrepareLoops/Preparations.h"
#include "Utils/Restructure.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;
using namespace rewright::loops;

static bool canTile(AffineForOp root) {
  SmallVector<AffineForOp> band;
  getPerfectlyNestedLoops(band, root);
  auto isRectangular = [&](AffineForOp loop) {
    return llvm::all_of(loop.getControlOperands(), [&](Value operand) {
      return root.isDefinedOutsideOfLoop(operand);
    });
  };
  auto isPlain = [](AffineForOp loop) {
    return loop.getNumResults() == 0 && getConstantTripCount(loop) != 0;
  };
  return llvm::all_of(band, isRectangular) && llvm::all_of(band, isPlain) &&
         isPermutable(band);
}

/// Whether `loop` is innermost, or may be once the loops in it are unrolled.
static bool mayBeUnrolled(AffineForOp loop, bool repeatedly) {
  return !loop.getBody()
              ->walk([&](AffineForOp inner) {
                return WalkResult(
                    success(repeatedly && getConstantTripCount(inner)));
              })
              .wasInterrupted();
}

static void prepare(Operation *function,
                    const rewright::PrepareLoopsOptions &options) {
  auto findLoops = [&](auto predicate) {
    SmallVector<AffineForOp> found;
    function->walk([&](AffineForOp loop) {
      if (predicate(loop))
        found.push_back(loop);
    });
    return found;
  };

  using enum rewright::LoopTransformation;
  switch (options.before) {
  case Fusion:
    llvm::for_each(findUnfusableLoops(function), fence);
    break;
  case Tile:
    llvm::for_each(findLoops([&](AffineForOp loop) {
                     return loop->getParentOp() == function && !canTile(loop);
                   }),
                   fence);
    break;
  case DataTransfer:
    llvm::for_each(findLoops(std::not_fn(canPipelineTransfers)), fence);
    break;
  case Unroll:
    for (AffineForOp loop : findLoops([&](AffineForOp loop) {
           return mayBeUnrolled(loop, options.unrollNumReps > 1);
         }))
      prepareForUnrolling(loop, options.unrollFactor);
    break;
  case Vectorize:
    prepareForVectorization(function, options.virtualVectorSize,
                            options.vectorizeReductions);
    break;
  }
}

LogicalResult rewright::PrepareLoops::run(Operation *op) {
  if (unrollFactor == 0)
    return emitError(op->getLoc(), "'unroll-factor' is 0; give a positive "
                                   "factor, or -1 to unroll fully");
  // Upstream's vectorizer has patterns for no more dimensions.
  if (virtualVectorSize.empty() || virtualVectorSize.size() > 3)
    return emitError(op->getLoc(), "'virtual-vector-size' has ")
           << virtualVectorSize.size() << " sizes; give 1, 2 or 3";
  PrepareLoopsOptions given = getOptions();
  op->walk([&](FunctionOpInterface function) { prepare(function, given); });
  return success();
}
