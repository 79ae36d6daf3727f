// One view of convolutions and pools.

#ifndef REWRIGHT_PASSES_TOSA_VALIDATE_WINDOW_H
#define REWRIGHT_PASSES_TOSA_VALIDATE_WINDOW_H

#include "Number.h"

namespace rewright::validation {

/// The arrays have one entry for each spatial axis, and `pad` two. Spatial axis
/// `i` is axis `i + 1` of the input and the result.
struct Window {
  /// Nothing if `op` is no convolution or pool.
  static std::optional<Window> of(mlir::Operation *op);

  llvm::SmallVector<Number, 3> kernel;
  llvm::ArrayRef<int64_t> pad, stride;
  llvm::ArrayRef<int64_t> dilation; ///< Empty if the op has none.
  bool transposed = false;
  /// As the weights say. A pool keeps its input's.
  Number inputChannels, outputChannels;
  mlir::Value bias;
};

} // namespace rewright::validation

#endif // REWRIGHT_PASSES_TOSA_VALIDATE_WINDOW_H
