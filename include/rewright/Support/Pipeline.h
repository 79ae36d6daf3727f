//===- Pipeline.h - The driver of a Pipeline record -------------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_PIPELINE_H
#define REWRIGHT_SUPPORT_PIPELINE_H

#include "mlir/Pass/PassManager.h"

namespace rewright {

/// A registered pass with its options or, without a flag, a `body` that is
/// repeated until a round changes nothing.
struct Step {
  llvm::StringRef flag;
  std::string options;
  std::vector<Step> body;
  int64_t maxRounds = 0;
  /// Whether reaching `maxRounds` is a failure.
  bool mustSettle = true;
};

void addDependentDialects(llvm::ArrayRef<Step> steps,
                          mlir::DialectRegistry &registry);

/// Runs each step, through `run`, on the outermost ops that it can run on.
llvm::LogicalResult
runSteps(mlir::Operation *root, llvm::StringRef pipeline,
         llvm::ArrayRef<Step> steps,
         llvm::function_ref<llvm::LogicalResult(mlir::OpPassManager &)> run);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_PIPELINE_H
