// Reading ONNX models.

#ifndef REWRIGHT_ONNXIO_IMPORT_H
#define REWRIGHT_ONNXIO_IMPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright::onnx {

/// Gives a verified module, or emits an error and gives null. The weights are
/// not copied: the context keeps `model` and the external files alive. These
/// are found beside `path`, and are refused if `path` is empty.
mlir::OwningOpRef<mlir::ModuleOp>
importModel(mlir::MLIRContext *context,
            std::shared_ptr<llvm::MemoryBuffer> model, llvm::StringRef path);

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXIO_IMPORT_H
