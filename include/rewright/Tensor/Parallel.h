// Spreads a loop over the context's threads.

#ifndef REWRIGHT_TENSOR_PARALLEL_H
#define REWRIGHT_TENSOR_PARALLEL_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace rewright::engine {

/// Calls `body(begin, end)` on ranges that partition [0, count), and tells
/// whether all gave true; after a false it may stop early. `cost` is about the
/// number of elements that one index touches. The ranges do not depend on the
/// number of threads.
bool parallelFor(mlir::MLIRContext *context, int64_t count, int64_t cost,
                 llvm::function_ref<bool(int64_t, int64_t)> body);

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_PARALLEL_H
