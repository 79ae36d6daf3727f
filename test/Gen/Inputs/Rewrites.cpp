#include "Rewrites.td.h"

using namespace mlir;

LogicalResult
passes::DoubleByAdding::matchAndRewrite(arith::MulIOp op,
                                        PatternRewriter &rewriter) const {
  APInt value;
  if (!matchPattern(op.getRhs(), m_ConstantInt(&value)) ||
      value.getSExtValue() != options.factor)
    return rewriter.notifyMatchFailure(op, "not the factor");
  rewriter.replaceOpWithNewOp<arith::AddIOp>(op, op.getLhs(), op.getLhs());
  return success();
}
