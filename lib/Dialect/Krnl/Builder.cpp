#include "rewright/Dialect/Krnl/Builder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace rewright;

Value krnl::Builder::index(int64_t number) {
  return arith::ConstantIndexOp::create(*this, number);
}

Value krnl::Builder::index(OpFoldResult extent) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), extent);
}

OpFoldResult krnl::Builder::dim(Value buffer, int64_t axis) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!type.isDynamicDim(axis))
    return getIndexAttr(type.getDimSize(axis));
  return DimOp::create(*this, buffer, axis).getResult();
}

SmallVector<OpFoldResult> krnl::Builder::dims(Value buffer) {
  return llvm::map_to_vector(
      llvm::seq(cast<MemRefType>(buffer.getType()).getRank()),
      [&](int64_t axis) { return dim(buffer, axis); });
}

Value krnl::Builder::alloc(Extents extents, Type element) {
  return memref::AllocOp::create(*this, extents, element);
}

Value krnl::Builder::global(ElementsAttr value) {
  Type element = value.getElementType();
  if (auto integer = dyn_cast<IntegerType>(element))
    element = getIntegerType(integer.getWidth());
  auto type = MemRefType::get(value.getShapedType().getShape(), element);
  return GlobalOp::create(*this, type, value, IntegerAttr());
}

Value krnl::Builder::load(Value buffer, ValueRange indices) {
  return memref::LoadOp::create(*this, buffer, indices);
}

void krnl::Builder::store(Value value, Value buffer, ValueRange indices) {
  memref::StoreOp::create(*this, value, buffer, indices);
}

void krnl::Builder::forEach(Extents extents, Body body) {
  iterate(defineLoops(extents.size()), extents, body);
}

krnl::Builder::Values krnl::Builder::reduce(Extents extents, ValueRange inits,
                                            CarryingBody body) {
  SmallVector<OpFoldResult> zeros(extents.size(), getIndexAttr(0));
  return iterate(defineLoops(extents.size()), zeros, extents, inits, body);
}

krnl::Builder::Values krnl::Builder::defineLoops(size_t count) {
  if (count == 0)
    return {};
  SmallVector<Type> types(count, getType<LoopType>());
  return DefineLoopsOp::create(*this, types).getLoops();
}

void krnl::Builder::iterate(ValueRange loops, Extents extents, Body body) {
  SmallVector<OpFoldResult> zeros(extents.size(), getIndexAttr(0));
  iterate(loops, zeros, extents, {}, [&](ValueRange indices, ValueRange) {
    body(indices);
    return Values();
  });
}

krnl::Builder::Values krnl::Builder::iterate(ValueRange loops, Extents lower,
                                             Extents upper, ValueRange inits,
                                             CarryingBody body) {
  SmallVector<OpFoldResult> bounds;
  for (auto [from, to] : llvm::zip_equal(lower, upper))
    bounds.append({from, to});
  auto nest = IterateOp::create(*this, loops, bounds, inits);
  InsertionGuard guard(*this);
  setInsertionPointToStart(nest.getBody());
  YieldOp::create(*this, body(nest.getIndices(), nest.getCarried()));
  return nest.getResults();
}

std::pair<Value, Value> krnl::Builder::block(Value loop, int64_t size) {
  auto op = BlockOp::create(*this, loop, size);
  return {op.getOuter(), op.getInner()};
}

void krnl::Builder::permute(ValueRange loops) {
  PermuteOp::create(*this, loops);
}

void krnl::Builder::unroll(Value loop, std::optional<int64_t> factor) {
  UnrollOp::create(*this, loop,
                   factor ? getI64IntegerAttr(*factor) : IntegerAttr());
}

void krnl::Builder::parallel(Value loop) { ParallelOp::create(*this, loop); }

void krnl::Builder::vector(Value loop, int64_t width) {
  VectorOp::create(*this, loop, width);
}
