//===- PipelineText.h - Pass pipelines as users write them ------*- C++ -*-===//

#ifndef REWRIGHT_LIB_DRIVER_PIPELINETEXT_H
#define REWRIGHT_LIB_DRIVER_PIPELINETEXT_H

#include "mlir/Pass/PassManager.h"
#include "llvm/Support/Error.h"

namespace rewright {

struct PipelineElement {
  llvm::StringRef flag, options;
  /// The op name that it is nested in.
  llvm::StringRef anchor;
};

/// The passes in `text`, which need not be valid.
std::vector<PipelineElement> splitPipeline(llvm::StringRef text);

/// Whether there is such a pass, and it takes these options.
llvm::Error checkPipelineElement(const PipelineElement &element);

/// Adds a nested pipeline as it is, and passes alone as a `Pipeline`'s steps.
llvm::Error addPipelineText(llvm::StringRef text, mlir::OpPassManager &manager);

/// Prints the nearest name for each unknown pass, option and enum value on a
/// parsed command line.
void suggestSpellings(llvm::ArrayRef<const char *> arguments,
                      llvm::StringRef tool);

} // namespace rewright

#endif // REWRIGHT_LIB_DRIVER_PIPELINETEXT_H
