// Changes to loops that keep their meaning and steer upstream's loop passes.

#ifndef REWRIGHT_LIB_PASSES_LOOPS_UTILS_RESTRUCTURE_H
#define REWRIGHT_LIB_PASSES_LOOPS_UTILS_RESTRUCTURE_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace rewright::loops {

/// Hides `loop` from upstream's passes by putting it, and its body, in marked
/// `scf.execute_region` ops. The loop keeps its identity.
void fence(mlir::affine::AffineForOp loop);

/// Undoes `fence` for all the loops in `root`.
void removeFences(mlir::Operation *root);

/// Whether each bound of `loop` is one expression, not a minimum or maximum.
bool hasSimpleBounds(mlir::affine::AffineForOp loop);

/// Shortens `loop` to a multiple of `factor` iterations. The rest run in a copy
/// of `root`, which is `loop` or a perfect nest around it, placed behind it.
/// Returns the copy, or null if no iteration is left over. Needs simple bounds
/// whose operands are defined outside `root`.
mlir::affine::AffineForOp splitRemainder(mlir::affine::AffineForOp root,
                                         mlir::affine::AffineForOp loop,
                                         int64_t factor);

/// Readies `loop` for upstream's unrolling by `factor`. Its own clean-up loop
/// runs iterations that never existed if the upper bound is below the lower.
void prepareForUnrolling(mlir::affine::AffineForOp loop, int64_t factor);

} // namespace rewright::loops

#endif // REWRIGHT_LIB_PASSES_LOOPS_UTILS_RESTRUCTURE_H
