#include "rewright/Passes/krnl/EnableMemoryPool.td.h"

#include "Utils/Buffers.h"

using namespace mlir;
using namespace rewright;

/// `bytes` times each of `extents`. If one is negative or the product
/// overflows, it is negative, which no allocation grants.
static OpFoldResult multiply(krnl::Builder &builder, int64_t bytes,
                             ValueRange extents) {
  if (extents.empty())
    return builder.getIndexAttr(bytes);
  Value product = builder.index(bytes);
  for (Value extent : extents) {
    auto wide = arith::MulUIExtendedOp::create(builder, product, extent);
    Value fits = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                       wide.getHigh(), builder.index(0));
    product = arith::SelectOp::create(builder, fits, wide.getLow(),
                                      builder.index(-1));
  }
  return product;
}

LogicalResult EnableMemoryPool::run(func::FuncOp function) {
  struct Buffer {
    memref::AllocOp alloc;
    int64_t bytes;
    krnl::Lifetime life;
  };
  // All is measured first, as each change makes a block renumber its ops.
  SmallVector<Buffer> buffers;
  function.walk([&](memref::AllocOp alloc) {
    MemRefType type = alloc.getType();
    if (!type.getLayout().isIdentity() || type.getMemorySpace() ||
        alloc.getAlignment().value_or(0) > krnl::poolAlignment ||
        krnl::isPool(alloc))
      return;
    std::optional<int64_t> bytes = krnl::getBytes(type, 1);
    std::optional<krnl::Lifetime> life = krnl::getLifetime(alloc);
    if (bytes && life)
      buffers.push_back({alloc, *bytes, *life});
  });

  for (auto &[alloc, bytes, life] : buffers) {
    krnl::Builder builder(alloc.getLoc(), alloc);
    ValueRange extents = alloc.getDynamicSizes();
    Value pool = krnl::allocatePool(builder, multiply(builder, bytes, extents));
    alloc.replaceAllUsesWith(krnl::GetRefOp::create(builder, alloc.getType(),
                                                    pool, builder.index(0),
                                                    extents)
                                 .getResult());
    builder.setInsertionPointAfter(life.last);
    memref::DeallocOp::create(builder, pool);
    for (Operation *dealloc : life.deallocs)
      dealloc->erase();
    alloc.erase();
    ++numPooled;
  }
  return success();
}
