// MLIR's diagnostics as errors that name a model's file and node.

#ifndef REWRIGHT_ONNXIO_ERRORS_H
#define REWRIGHT_ONNXIO_ERRORS_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/LogicalResult.h"

namespace rewright::onnx {

/// Runs `work`. If it fails, the errors that it emitted become one, with lines
/// like "model.onnx: node 'conv1': ...". Warnings go to `warn`, if given.
llvm::Error collectErrors(mlir::MLIRContext *context, llvm::StringRef file,
                          llvm::function_ref<llvm::LogicalResult()> work,
                          llvm::function_ref<void(llvm::StringRef)> warn = {});

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXIO_ERRORS_H
