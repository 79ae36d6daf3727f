// The longer preparations of --prepare-loops.

#ifndef REWRIGHT_LIB_PASSES_LOOPS_PREPARELOOPS_PREPARATIONS_H
#define REWRIGHT_LIB_PASSES_LOOPS_PREPARELOOPS_PREPARATIONS_H

#include "../Utils/Dependences.h"

namespace rewright::loops {

/// Leaves open only the innermost bands of `sizes.size()` loops that are safe
/// to vectorize, each shortened to whole vectors.
void prepareForVectorization(mlir::Operation *root,
                             llvm::ArrayRef<int64_t> sizes, bool reductions);

/// Whether the incoming transfers of `loop` may start one iteration early, into
/// two alternating buffers.
bool canPipelineTransfers(AffineForOp loop);

/// The loops of `root` that fusion must leave alone.
llvm::SmallVector<AffineForOp> findUnfusableLoops(mlir::Operation *root);

} // namespace rewright::loops

#endif // REWRIGHT_LIB_PASSES_LOOPS_PREPARELOOPS_PREPARATIONS_H
