#include "rewright/Passes/krnl/LowerKrnlShapeToStd.td.h"

#include "rewright/Dialect/Krnl/Builder.h"

using namespace mlir;
using namespace rewright;

static Value getExtent(krnl::Builder &builder, Value buffer, int64_t axis) {
  auto type = cast<MemRefType>(buffer.getType());
  while (auto conversion = buffer.getDefiningOp<memref::CastOp>()) {
    auto source = dyn_cast<MemRefType>(conversion.getSource().getType());
    if (!source || !type.isDynamicDim(axis))
      break;
    buffer = conversion.getSource();
    type = source;
  }
  if (!type.isDynamicDim(axis))
    return builder.index(type.getDimSize(axis));

  unsigned position = type.getDynamicDimIndex(axis);
  Operation *source = buffer.getDefiningOp();
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(source))
    return source->getOperand(position);
  if (auto view = dyn_cast_if_present<krnl::GetRefOp>(source))
    return view.getSizes()[position];
  if (auto view = dyn_cast_if_present<memref::ViewOp>(source))
    return view.getSizes()[position];
  if (auto view = dyn_cast_if_present<memref::ReinterpretCastOp>(source))
    return builder.index(view.getMixedSizes()[axis]);
  return memref::DimOp::create(builder, buffer, axis);
}

LogicalResult LowerKrnlShapeToStd::run(func::FuncOp function) {
  function.walk([](krnl::DimOp op) {
    krnl::Builder builder(op.getLoc(), op);
    op.replaceAllUsesWith(
        getExtent(builder, op.getBuffer(), op.getAxisAttr().getInt()));
    op.erase();
  });
  return success();
}
