#include "rewright/Passes/krnl/LowerKrnlShape.td.h"

#include "mlir/Dialect/Shape/IR/Shape.h"

using namespace mlir;

LogicalResult
rewright::ShapeFromDims::matchAndRewrite(krnl::ShapeOp op,
                                         PatternRewriter &rewriter) const {
  SmallVector<Value> extents;
  for (int64_t axis : llvm::seq(op.getBuffer().getType().getRank()))
    extents.push_back(
        krnl::DimOp::create(rewriter, op.getLoc(), op.getBuffer(), axis));
  Value shape = shape::FromExtentsOp::create(
      rewriter, op.getLoc(), rewriter.getType<shape::ShapeType>(), extents);
  rewriter.replaceOpWithNewOp<shape::ToExtentTensorOp>(op, op.getType(), shape);
  return success();
}
