// What the rules of --clean-up-onnx share.

#ifndef REWRIGHT_LIB_PASSES_ONNX_CLEANUP_RULES_H
#define REWRIGHT_LIB_PASSES_ONNX_CLEANUP_RULES_H

#include "../Utils/Rewrites.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/Passes/onnx/CleanUp.td.h"

namespace rewright::cleanup {

/// -1 if it is unknown.
inline int64_t getRank(mlir::Value value) {
  auto type = llvm::dyn_cast<mlir::RankedTensorType>(value.getType());
  return type ? type.getRank() : -1;
}

/// Counts from the front; negative if `axis` is out of range, or counts from
/// the back of an unknown rank.
inline int64_t resolveAxis(int64_t axis, int64_t rank) {
  return rank < 0 ? axis : onnx::normalizeAxis(axis, rank).value_or(-1);
}

/// Whether `op` has a result besides its first, used or not.
inline bool hasOptionalResults(mlir::Operation *op) {
  return !llvm::all_of(op->getResults().drop_front(), onnx::isNone);
}

/// The op that alone uses `value`, once and in the same graph, or null.
inline mlir::Operation *getSoleUser(mlir::Value value) {
  if (!value.hasOneUse())
    return nullptr;
  mlir::Operation *user = *value.user_begin();
  return user->getBlock() == value.getParentBlock() ? user : nullptr;
}

/// Whether the list has only `value`s, or is not given.
inline bool isAll(mlir::Operation *op, llvm::StringRef name, int64_t value) {
  auto list = onnx::getInts(op, name);
  return list ? llvm::count(*list, value) == std::ssize(*list)
              : !onnx::isGiven(op, name);
}

/// Nothing unless `op`, which may be null, is a valid Transpose of known rank.
std::optional<llvm::SmallVector<int64_t>> getPermutation(mlir::Operation *op);

/// Whether `op` is a Reshape that copies no extent from its input.
bool hasOwnExtents(mlir::Operation *op);

/// Whether the extents are equal in every run.
bool haveSameExtents(mlir::Value lhs, mlir::Value rhs);

/// Whether broadcasting `value` with `target` is known to give the latter's
/// shape.
bool broadcastsTo(mlir::Value value, mlir::Value target);

/// Replaces the first result of `op`, which has no other in use, and erases it.
llvm::LogicalResult replaceFirst(mlir::Operation *op, mlir::Value value,
                                 mlir::PatternRewriter &rewriter);

/// Replaces `user` by `op`, which has been changed to compute the same. The
/// result gets the type and the name that `user` gave it.
void takeOver(mlir::Operation *op, mlir::Operation *user,
              mlir::PatternRewriter &rewriter);

} // namespace rewright::cleanup

#endif // REWRIGHT_LIB_PASSES_ONNX_CLEANUP_RULES_H
