// Writing ONNX models.

#ifndef REWRIGHT_ONNXIO_EXPORT_H
#define REWRIGHT_ONNXIO_EXPORT_H

#include "mlir/IR/BuiltinOps.h"
#include "rewright/OnnxIO/Bytes.h"
#include "llvm/Support/Allocator.h"

namespace rewright::onnx {

/// A model's files. They view the weights in the module's context.
struct ExportedModel {
  Bytes model;
  /// Empty unless the model has external data.
  Bytes data;
  /// The Identity nodes that it needed beyond the ops of the IR.
  int64_t addedIdentities = 0;
  llvm::BumpPtrAllocator storage;
};

/// Encodes a verified module, or emits an error. If the model had external data
/// or exceeds protobuf's 2 GB, its weights go to a file that it calls
/// `dataFile`. Without that name, they stay inside as long as they fit.
llvm::FailureOr<ExportedModel> exportModel(mlir::ModuleOp module,
                                           llvm::StringRef dataFile = "");

/// The first op that holds a `dense_resource` that `isWanted`, or null.
mlir::Operation *
findResource(mlir::ModuleOp module,
             llvm::function_ref<bool(mlir::Attribute)> isWanted);

/// Emits an error at the first value that was elided.
llvm::LogicalResult checkNotElided(mlir::ModuleOp module);

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXIO_EXPORT_H
