//===- PatternDriver.h - Greedy rewriting without TOSA's folders -*- C++ -*-==//

#ifndef REWRIGHT_SUPPORT_PATTERNDRIVER_H
#define REWRIGHT_SUPPORT_PATTERNDRIVER_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace rewright {

/// Applies `patterns` to the ops nested in `root` until none matches, and
/// erases dead ops. No folder runs and no constant moves. After `maxRewrites`
/// (0: 100,000 plus 50 for each op) it fails with an error that names the
/// patterns that still fire.
llvm::LogicalResult applyPatterns(mlir::Operation *root,
                                  const mlir::FrozenRewritePatternSet &patterns,
                                  int64_t maxRewrites = 0);

/// Adds a pattern that runs the folder of any op outside the TOSA dialect.
void populateFoldingPattern(mlir::RewritePatternSet &patterns);

/// Takes over `pattern`, which `--explain` and errors call `name`. Not a
/// template, so that each generated pass has less to compile.
void adoptPattern(mlir::RewritePatternSet &patterns,
                  mlir::RewritePattern *pattern, llvm::StringLiteral name);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_PATTERNDRIVER_H
