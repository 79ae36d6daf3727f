// Upstream's pipelining checks neither that the source of a transfer is left
// alone by the loop, nor that the buffer carries nothing between iterations.

#include "Preparations.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::affine;

namespace rewright::loops {

static bool mayWrite(Operation *op, Value memref) {
  if (auto transfer = dyn_cast<AffineDmaStartOp>(op))
    return mayAlias(transfer.getDstMemRef(), memref);
  if (isa<AffineDmaWaitOp>(op) ||
      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return false;
  auto effects = getEffectsRecursively(op);
  return !effects || llvm::any_of(*effects, [&](const auto &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect()) &&
           (!effect.getValue() || mayAlias(effect.getValue(), memref));
  });
}

/// Whether `memref` is an allocation that serves `loop` alone, from `first` on.
static bool isScratch(Value memref, AffineForOp loop, Operation *first) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
             memref.getDefiningOp()) &&
         loop.isDefinedOutsideOfLoop(memref) &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           Operation *inside = loop.getBody()->findAncestorOpInBlock(*user);
           if (isa<memref::DeallocOp>(user))
             return !inside;
           return inside && !inside->isBeforeInBlock(first) &&
                  isa<AffineMapAccessInterface>(user);
         });
}

/// Whether an iteration reads from the buffer only what it put there itself.
static bool refillsBuffer(AffineDmaStartOp transfer, AffineForOp loop) {
  Value buffer = transfer.getDstMemRef();
  auto type = cast<MemRefType>(buffer.getType());
  auto users = buffer.getUsers();
  auto isInvariant = [&](Value v) {
    return loop.isDefinedOutsideOfLoop(v) || getConstantIntValue(v);
  };
  std::optional<int64_t> count = getConstantIntValue(transfer.getNumElements());
  if (type.hasStaticShape() && count == type.getNumElements())
    return true;

  // The same elements each time, and nothing else is ever written.
  if (llvm::all_of(transfer.getDstIndices(), isInvariant) &&
      isInvariant(transfer.getNumElements()) &&
      llvm::none_of(users, [&](Operation *user) {
        return user != transfer && mayWrite(user, buffer);
      }))
    return true;

  // Only the first element of the transfer is used.
  return count > 0 && llvm::all_of(users, [&](Operation *user) {
           if (auto load = dyn_cast<AffineLoadOp>(user))
             return load.getMap() == transfer.getDstMap() &&
                    llvm::equal(load.getMapOperands(),
                                transfer.getDstIndices());
           return user == transfer ||
                  isa<AffineStoreOp, memref::DeallocOp>(user);
         });
}

bool canPipelineTransfers(AffineForOp loop) {
  return llvm::all_of(
      loop.getOps<AffineDmaStartOp>(), [&](AffineDmaStartOp transfer) {
        if (!transfer.isDestMemorySpaceFaster())
          return true;
        WalkResult writes = loop.getBody()->walk([&](Operation *op) {
          return WalkResult(failure(mayWrite(op, transfer.getSrcMemRef())));
        });
        return loop.getNumResults() == 0 && !writes.wasInterrupted() &&
               isScratch(transfer.getDstMemRef(), loop, transfer) &&
               isScratch(transfer.getTagMemRef(), loop, transfer) &&
               refillsBuffer(transfer, loop);
      });
}

} // namespace rewright::loops
