// Upstream's vectorizer turns `A[f(i)]` into a read of consecutive elements
// from `f(i)` on, whatever `f` and the step are, and masks by the memref's
// extent instead of the loop's bound.

#include "../Utils/Restructure.h"
#include "Preparations.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineValueMap.h"
#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;

namespace rewright::loops {

/// Whether a vector of `type` lies in memory as an array of them does.
static bool isPacked(Type type) {
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() >= 8 &&
          llvm::isPowerOf2_32(type.getIntOrFloatBitWidth()));
}

/// Whether each loop of `band` moves `access` by one element along a dimension
/// of its own or, for a load, not at all.
static bool isConsecutive(const MemRefAccess &access,
                          ArrayRef<AffineForOp> band) {
  auto type = cast<MemRefType>(access.memref.getType());
  if (!type.getLayout().isIdentity() || !isPacked(type.getElementType()))
    return false;
  AffineValueMap subscripts;
  access.getAccessMap(&subscripts);
  AffineMap map = subscripts.getAffineMap();
  llvm::SmallDenseSet<size_t> moved;
  for (AffineForOp loop : band) {
    ArrayRef<Value> operands = subscripts.getOperands();
    unsigned position =
        llvm::find(operands, loop.getInductionVar()) - operands.begin();
    if (position == operands.size()) {
      if (access.isStore())
        return false;
      continue;
    }
    AffineExpr iv = getAffineDimExpr(position, map.getContext());
    int uses = 0;
    for (auto [dim, subscript] : llvm::enumerate(map.getResults())) {
      if (!subscript.isFunctionOfDim(position))
        continue;
      AffineExpr offset = simplifyAffineExpr(subscript - iv, map.getNumDims(),
                                             map.getNumSymbols());
      if (offset.isFunctionOfDim(position) || !moved.insert(dim).second)
        return false;
      ++uses;
    }
    if (uses != 1)
      return false;
  }
  return true;
}

/// Whether upstream's vectorizer would consider `loop`.
static bool isCandidate(AffineForOp loop, bool reductions) {
  SmallVector<LoopReduction> found;
  return isLoopParallel(loop, reductions ? &found : nullptr);
}

static bool isVectorizable(Operation *op) {
  if (isa<AffineForOp, AffineYieldOp, AffineLoadOp, AffineStoreOp>(op))
    return true;
  return (isa<arith::ConstantOp>(op) ||
          OpTrait::hasElementwiseMappableTraits(op)) &&
         llvm::all_of(op->getOperandTypes(), VectorType::isValidElementType) &&
         llvm::all_of(op->getResultTypes(), VectorType::isValidElementType);
}

static bool canVectorize(ArrayRef<AffineForOp> band, bool reductions) {
  for (AffineForOp loop : band) {
    auto isSubscript = [](OpOperand &use) {
      return isa<AffineLoadOp>(use.getOwner()) ||
             (isa<AffineStoreOp>(use.getOwner()) && use.getOperandNumber() > 0);
    };
    if (loop.getStepAsInt() != 1 || !hasSimpleBounds(loop) ||
        !hasInvariantInnerBounds(loop) || !isCandidate(loop, reductions) ||
        !llvm::all_of(loop.getInductionVar().getUses(), isSubscript) ||
        !isIndependent(loop))
      return false;
  }
  // A fence around an inner loop would hide the band too.
  AffineForOp innermost = band.back();
  WalkResult walk = innermost.getBody()->walk([&](Operation *op) {
    auto inner = dyn_cast<AffineForOp>(op);
    return WalkResult(success(isVectorizable(op) &&
                              !(inner && isCandidate(inner, reductions))));
  });
  std::optional<SmallVector<MemRefAccess>> accesses = getAccesses(innermost);
  return !walk.wasInterrupted() && accesses && !accesses->empty() &&
         llvm::all_of(*accesses, [&](const MemRefAccess &access) {
           return isConsecutive(access, band);
         });
}

void prepareForVectorization(Operation *root, ArrayRef<int64_t> sizes,
                             bool reductions) {
  SmallVector<SmallVector<AffineForOp>> bands;
  root->walk([&](AffineForOp loop) {
    SmallVector<AffineForOp> band;
    getPerfectlyNestedLoops(band, loop);
    if (band.size() < sizes.size())
      return;
    band.resize(sizes.size());
    auto fillsVector = [](AffineForOp loop, uint64_t size) {
      return getConstantTripCount(loop).value_or(size) >= size;
    };
    if (llvm::equal(band, sizes, fillsVector) && canVectorize(band, reductions))
      bands.push_back(std::move(band));
  });

  DenseSet<Operation *> chosen;
  for (ArrayRef<AffineForOp> band : bands)
    for (auto [loop, size] : llvm::zip_equal(band, sizes)) {
      splitRemainder(band.front(), loop, size);
      chosen.insert(loop);
    }

  SmallVector<AffineForOp> others;
  root->walk([&](AffineForOp loop) {
    if (!chosen.contains(loop) && isCandidate(loop, reductions))
      others.push_back(loop);
  });
  llvm::for_each(others, fence);
}

} // namespace rewright::loops
