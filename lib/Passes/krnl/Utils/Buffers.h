// How large buffers are, and how long they live.

#ifndef REWRIGHT_LIB_PASSES_KRNL_UTILS_BUFFERS_H
#define REWRIGHT_LIB_PASSES_KRNL_UTILS_BUFFERS_H

#include "rewright/Dialect/Krnl/Builder.h"

namespace rewright::krnl {

constexpr int64_t poolAlignment = 64;
/// Small enough that the sum of all pools cannot overflow.
constexpr int64_t maxPoolBytes = int64_t{1} << 44;

/// The size of a buffer whose dynamic extents are all `dynamicExtent`, if it is
/// below `maxPoolBytes` and the elements are numbers.
std::optional<int64_t> getBytes(mlir::MemRefType type, int64_t dynamicExtent);

/// Whether `alloc` is used through `krnl.getref`, and only so.
bool isPool(mlir::memref::AllocOp alloc);

mlir::Value allocatePool(Builder &builder, mlir::OpFoldResult bytes);

/// In terms of the ops of the allocation's block: a use inside a loop counts as
/// the whole loop. Uses through views count too.
struct Lifetime {
  /// The first op to touch the contents. With no such op, the allocation.
  mlir::Operation *first = nullptr;
  /// The last op to use the buffer, other than to free it.
  mlir::Operation *last = nullptr;
  llvm::SmallVector<mlir::Operation *, 1> deallocs;
};

/// Nothing if the buffer may outlive its block, or be known by another name.
std::optional<Lifetime> getLifetime(mlir::memref::AllocOp alloc);

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_UTILS_BUFFERS_H
