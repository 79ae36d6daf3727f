#include "rewright/Support/PatternDriver.h"
#include "rewright/Support/PatternLog.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;
using namespace rewright;

namespace {
/// Remembers the latest rewrites: in a cycle, they are the cycle.
struct RecentRewrites : PatternLogger {
  void notifyPatternBegin(const Pattern &pattern, Operation *op) override {
    tried = op->getLoc();
    current = &pattern;
    PatternLogger::notifyPatternBegin(pattern, op);
  }
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    if (succeeded(status)) {
      latest[count++ % latest.size()] = &pattern;
      rewritten = tried;
    }
    PatternLogger::notifyPatternEnd(pattern, status);
  }

  /// The pattern is about to use a null op, so there is no way back.
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    StringRef dialect = op->getName().getDialectNamespace();
    if (current && !op->getDialect() &&
        !op->getContext()->allowsUnregisteredDialects())
      llvm::reportFatalUsageError(
          "the pattern " + getPatternName(*current) + " builds '" +
          op->getName().getStringRef() + "', but the dialect '" + dialect +
          "' is not loaded; list it in the record's `creates`");
  }

  const Pattern *current = nullptr;
  std::array<const Pattern *, 64> latest = {};
  int64_t count = 0;
  LocationAttr tried, rewritten;
};

struct Fold : RewritePattern {
  Fold(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1000, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    // Several of TOSA's folders compute wrong values in MLIR 22.
    if (op->getName().getDialectNamespace() == "tosa")
      return rewriter.notifyMatchFailure(op, "TOSA's folders never run");
    SmallVector<Value> results;
    if (failed(rewriter.tryFold(op, results)))
      return rewriter.notifyMatchFailure(op, "the op does not fold");
    if (results.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, results);
    return success();
  }
};
} // namespace

void rewright::populateFoldingPattern(RewritePatternSet &patterns) {
  patterns.add<Fold>(patterns.getContext());
}

void rewright::adoptPattern(RewritePatternSet &patterns,
                            RewritePattern *pattern, StringLiteral name) {
  pattern->setDebugName(name);
  patterns.add(std::unique_ptr<RewritePattern>(pattern));
}

LogicalResult rewright::applyPatterns(Operation *root,
                                      const FrozenRewritePatternSet &patterns,
                                      int64_t maxRewrites) {
  RecentRewrites rewrites;
  if (rewrites.isActive()) {
    for (const auto &[name, list] : patterns.getOpSpecificNativePatterns())
      for (const RewritePattern *pattern : list)
        rewrites.declare(*pattern);
  }
  if (maxRewrites <= 0) {
    maxRewrites = 100'000;
    root->walk([&](Operation *) { maxRewrites += 50; });
  }

  GreedyRewriteConfig config;
  config.enableFolding(false)
      .enableConstantCSE(false)
      .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled)
      .setUseTopDownTraversal()
      .setMaxIterations(1)
      .setListener(&rewrites);
  // A pattern that claims success and changes nothing fires once a sweep.
  constexpr int kMaxSweeps = 200;
  for (int sweep = 0; sweep < kMaxSweeps && rewrites.count <= maxRewrites;
       ++sweep) {
    config.setMaxNumRewrites(maxRewrites - rewrites.count + 1);
    if (succeeded(applyPatternsGreedily(root, patterns, config)))
      return success();
  }

  std::set<std::string> names;
  for (const Pattern *pattern : rewrites.latest)
    if (pattern)
      names.insert(getPatternName(*pattern));
  return emitError(rewrites.rewritten ? Location(rewrites.rewritten)
                                      : root->getLoc())
         << "rewriting does not converge; after " << rewrites.count
         << " rewrites these patterns still fire: " << llvm::join(names, ", ");
}
