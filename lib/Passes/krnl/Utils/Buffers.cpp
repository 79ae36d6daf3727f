#include "Buffers.h"

using namespace mlir;
using namespace rewright;

std::optional<int64_t> krnl::getBytes(MemRefType type, int64_t dynamicExtent) {
  Type element = type.getElementType();
  if (!element.isIntOrIndexOrFloat())
    return std::nullopt;
  unsigned bits = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                    : element.getIntOrFloatBitWidth();
  uint64_t bytes = llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8));
  for (int64_t extent : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(
        bytes, ShapedType::isDynamic(extent) ? dynamicExtent : extent);
  if (bytes >= maxPoolBytes)
    return std::nullopt;
  return bytes;
}

bool krnl::isPool(memref::AllocOp alloc) {
  return llvm::any_of(alloc->getUsers(), llvm::IsaPred<GetRefOp>) &&
         llvm::all_of(alloc->getUsers(),
                      llvm::IsaPred<GetRefOp, memref::DeallocOp>);
}

Value krnl::allocatePool(Builder &builder, OpFoldResult bytes) {
  Value pool = builder.alloc(bytes, builder.getI8Type());
  pool.getDefiningOp<memref::AllocOp>().setAlignment(poolAlignment);
  return pool;
}

/// Whether `op` keeps no reference to `buffer`.
static bool onlyAccesses(Operation *op, Value buffer) {
  if (isa<krnl::DimOp, krnl::ShapeOp, memref::DimOp>(op))
    return true;
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  return effects &&
         llvm::none_of(op->getResultTypes(),
                       llvm::IsaPred<BaseMemRefType, TensorType>) &&
         (effects.getEffectOnValue<MemoryEffects::Read>(buffer) ||
          effects.getEffectOnValue<MemoryEffects::Write>(buffer));
}

std::optional<krnl::Lifetime> krnl::getLifetime(memref::AllocOp alloc) {
  Lifetime life{.last = alloc};
  SmallVector<Value> names = {alloc};
  while (!names.empty()) {
    Value name = names.pop_back_val();
    for (Operation *user : name.getUsers()) {
      Operation *place = alloc->getBlock()->findAncestorOpInBlock(*user);
      if (!place)
        return std::nullopt;
      if (isa<memref::DeallocOp>(user)) {
        life.deallocs.push_back(user);
        continue;
      }
      if (auto view = dyn_cast<ViewLikeOpInterface>(user);
          view && view.getViewSource() == name && user->getNumResults() == 1)
        names.push_back(user->getResult(0));
      else if (!onlyAccesses(user, name))
        return std::nullopt;
      else if (!life.first || place->isBeforeInBlock(life.first))
        life.first = place;
      if (life.last->isBeforeInBlock(place))
        life.last = place;
    }
  }
  if (life.last->hasTrait<OpTrait::IsTerminator>())
    return std::nullopt;
  if (!life.first)
    life.first = alloc;
  return life;
}
