//===- Loadable.h - What `--load` precompiles -------------------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_LOADABLE_H
#define REWRIGHT_SUPPORT_LOADABLE_H

#include "rewright/Support/Conversion.h"
#include "rewright/Support/Dialect.h"
#include "rewright/Support/Pass.h"
#include "rewright/Support/Precompiled.h"

namespace rewright::detail {
/// Never called. It puts the templates that generated passes use into the
/// precompiled header, which saves a fifth of each edit's compile time.
inline void instantiateCommonTemplates(mlir::Operation *op,
                                       mlir::PatternRewriter &rewriter,
                                       mlir::DialectRegistry &registry,
                                       mlir::FrozenRewritePatternSet &frozen) {
  using namespace mlir;
  registry.insert<arith::ArithDialect, func::FuncDialect, scf::SCFDialect,
                  tensor::TensorDialect, tosa::TosaDialect>();
  frozen = FrozenRewritePatternSet(RewritePatternSet(op->getContext()));
  std::unique_ptr<Pass> pass(static_cast<Pass *>(nullptr));
  SmallVector<Operation *, 4> ops = {op};
  SmallVector<Value, 4> values{op->getResults()};
  SmallVector<Type, 4> types;
  ops.push_back(op);
  for (Value value : op->getOperands()) {
    values.push_back(value);
    types.push_back(value.getType());
  }
  (void)rewriter.notifyMatchFailure(
      op, [](Diagnostic &diagnostic) { diagnostic << "text"; });
  rewriter.replaceOp(op, values);
}
} // namespace rewright::detail

#endif // REWRIGHT_SUPPORT_LOADABLE_H
