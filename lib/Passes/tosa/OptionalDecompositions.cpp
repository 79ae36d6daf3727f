#include "rewright/Passes/tosa/OptionalDecompositions.td.h"

#include "OptionalDecompositions/Convolution.h"

using namespace mlir;

namespace rewright {

template <typename Op>
static LogicalResult decomposeOne(Op op, PatternRewriter &rewriter) {
  decompose::Builder builder(rewriter, op->getBlock());
  return decompose::rewrite(op, builder);
}

LogicalResult Conv2DAsMatMul::matchAndRewrite(tosa::Conv2DOp op,
                                              PatternRewriter &rewriter) const {
  return decomposeOne(op, rewriter);
}

LogicalResult DepthwiseAsMul::matchAndRewrite(tosa::DepthwiseConv2DOp op,
                                              PatternRewriter &rewriter) const {
  return decomposeOne(op, rewriter);
}

LogicalResult
TransposeConvAsConv2D::matchAndRewrite(tosa::TransposeConv2DOp op,
                                       PatternRewriter &rewriter) const {
  return decomposeOne(op, rewriter);
}

// Two sweeps reach the fixed point, since only a transposed convolution gives
// new candidates. They need no work list, and share constants in a block.
LogicalResult TosaOptionalDecompositions::run(func::FuncOp op) {
  IRRewriter rewriter(op.getContext());
  op.walk([&](Block *block) {
    decompose::Builder builder(rewriter, block);
    for (auto conv :
         llvm::make_early_inc_range(block->getOps<tosa::TransposeConv2DOp>()))
      numTransposed += succeeded(decompose::rewrite(conv, builder));
    for (Operation &nested : llvm::make_early_inc_range(*block)) {
      if (auto conv = dyn_cast<tosa::Conv2DOp>(nested))
        numConv2D += succeeded(decompose::rewrite(conv, builder));
      else if (auto conv = dyn_cast<tosa::DepthwiseConv2DOp>(nested))
        numDepthwise += succeeded(decompose::rewrite(conv, builder));
    }
  });
  return success();
}

} // namespace rewright
