#include "rewright/Passes/tosa/LayerwiseConstantFold.td.h"

using namespace mlir;

namespace {
struct FoldConstantReduction : RewritePattern {
  FoldConstantReduction(MLIRContext *context, bool aggressive)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context),
        aggressive(aggressive) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    return success(rewright::isTosaReduction(op) &&
                   rewright::TosaFolder(aggressive).fold(op, rewriter) != 0);
  }

  bool aggressive;
};
} // namespace

void rewright::populateTosaConstantReduction(RewritePatternSet &patterns,
                                             bool aggressive) {
  patterns.add<FoldConstantReduction>(patterns.getContext(), aggressive);
}
