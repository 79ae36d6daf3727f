// Upstream's fusion orders loop nests by the memref values that they name.
// Where two nests do not line up, it runs parts of the first again inside the
// second, without checking that they still compute the same, and may drop the
// rest.

#include "Preparations.h"

#include "mlir/Dialect/Affine/Analysis/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineValueMap.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::affine;

namespace rewright::loops {

using Accesses = SmallVector<MemRefAccess>;

/// Whether two operands of subscripts are one value, or count alike in loops at
/// the same depth.
static bool countAlike(Value a, Value b) {
  AffineForOp first = getForInductionVarOwner(a);
  AffineForOp second = getForInductionVarOwner(b);
  if (!first || !second)
    return a == b;
  return getNestingDepth(first) == getNestingDepth(second) &&
         first.getStep() == second.getStep() &&
         first.getLowerBoundMap() == second.getLowerBoundMap() &&
         first.getUpperBoundMap() == second.getUpperBoundMap() &&
         llvm::equal(first.getControlOperands(), second.getControlOperands());
}

/// Whether like iterations of two nests touch the same element.
static bool lineUp(const MemRefAccess &a, const MemRefAccess &b) {
  AffineValueMap first;
  AffineValueMap second;
  a.getAccessMap(&first);
  b.getAccessMap(&second);
  return first.getAffineMap() == second.getAffineMap() &&
         llvm::equal(first.getOperands(), second.getOperands(), countAlike);
}

static bool writes(const Accesses &nest, Value memref) {
  return llvm::any_of(nest, [&](const MemRefAccess &access) {
    return access.isStore() && access.memref == memref;
  });
}

/// Whether nothing but affine loads can see what is stored in `memref`.
static bool isTemporary(Value memref) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         llvm::all_of(
             memref.getUsers(),
             llvm::IsaPred<AffineLoadOp, AffineStoreOp, memref::DeallocOp>);
}

/// Whether any part of `loop` may run again later, or not at all if no load
/// needs it.
static bool isRepeatable(AffineForOp loop, const Accesses &nest) {
  auto isWrittenLater = [&](Value memref) {
    return llvm::any_of(memref.getUsers(), [&](Operation *user) {
      Operation *sibling = loop->getBlock()->findAncestorOpInBlock(*user);
      return sibling && loop->isBeforeInBlock(sibling) &&
             !isa<AffineLoadOp>(user) && !isMemoryEffectFree(user) &&
             !hasSingleEffect<MemoryEffects::Free>(user);
    });
  };
  return llvm::none_of(nest, [&](const MemRefAccess &access) {
    return isWrittenLater(access.memref) ||
           (access.isStore() ? !isTemporary(access.memref)
                             : writes(nest, access.memref));
  });
}

/// Upstream crashes on sibling loops with `iter_args`, and loses steps when it
/// slices a loop.
static bool isPlain(AffineForOp loop) {
  WalkResult walk = loop->walk([](AffineForOp inner) {
    return WalkResult(
        success(inner.getNumResults() == 0 && inner.getStepAsInt() == 1));
  });
  return !walk.wasInterrupted();
}

/// Whether the accesses that two nests share line up. Those that read what a
/// repeatable nest wrote need not. Two loads must: they make the nests
/// siblings, which upstream merges along the loads.
static bool sharedAccessesLineUp(const Accesses &first, bool repeatable,
                                 const Accesses &second) {
  for (const MemRefAccess &a : first)
    for (const MemRefAccess &b : second)
      if (a.memref == b.memref && !(repeatable && a.isStore()) && !lineUp(a, b))
        return false;
  return true;
}

/// Whether fusion could put `first` into a loop of `second` that comes back to
/// the same element, and so run it again on inputs that have changed.
static bool mayRerunOnChangedInput(const Accesses &first,
                                   const Accesses &second) {
  auto readsChangedInput = [&](const MemRefAccess &a) {
    return !a.isStore() &&
           (writes(first, a.memref) || writes(second, a.memref));
  };
  auto revisits = [&](const MemRefAccess &b) {
    auto isShared = [&](const MemRefAccess &a) { return a.memref == b.memref; };
    if (llvm::none_of(first, isShared))
      return false;
    AffineValueMap subscripts;
    b.getAccessMap(&subscripts);
    // The loops around both nests are not at stake.
    SmallVector<AffineForOp> loops;
    getAffineForIVs(*b.opInst, &loops);
    return llvm::any_of(loops, [&](AffineForOp loop) {
      return !loop->isAncestor(first.front().opInst) &&
             !llvm::is_contained(subscripts.getOperands(),
                                 loop.getInductionVar());
    });
  };
  return llvm::any_of(first, readsChangedInput) &&
         llvm::any_of(second, revisits);
}

SmallVector<AffineForOp> findUnfusableLoops(Operation *root) {
  SetVector<Value> memrefs;
  root->walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<BaseMemRefType>(operand.getType()))
        memrefs.insert(operand);
  });
  DenseMap<Value, bool> aliased;
  auto isAliased = [&](const MemRefAccess &access) {
    auto [entry, isNew] = aliased.try_emplace(access.memref);
    if (isNew)
      entry->second = llvm::any_of(memrefs, [&](Value other) {
        return other != access.memref && mayAlias(other, access.memref);
      });
    return entry->second;
  };

  SmallVector<AffineForOp> unfusable;
  root->walk([&](Block *block) {
    // Backwards, so that each nest meets the later ones that stay open.
    SmallVector<Accesses> later;
    for (Operation &op : llvm::reverse(*block)) {
      auto loop = dyn_cast<AffineForOp>(op);
      if (!loop)
        continue;
      std::optional<Accesses> nest = getAccesses(loop);
      bool repeatable = nest && isRepeatable(loop, *nest);
      auto linesUp = [&](const Accesses &other) {
        return sharedAccessesLineUp(*nest, repeatable, other) &&
               !mayRerunOnChangedInput(*nest, other);
      };
      if (nest && isPlain(loop) && llvm::none_of(*nest, isAliased) &&
          llvm::all_of(later, linesUp))
        later.push_back(std::move(*nest));
      else
        unfusable.push_back(loop);
    }
  });
  return unfusable;
}

} // namespace rewright::loops
