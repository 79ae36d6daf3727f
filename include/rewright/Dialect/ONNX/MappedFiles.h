// Keeps the mapped files of models from filling the process's memory. Each page
// that is read would otherwise count until the end.

#ifndef REWRIGHT_DIALECT_ONNX_MAPPEDFILES_H
#define REWRIGHT_DIALECT_ONNX_MAPPEDFILES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright::onnx {

/// Lets the functions below hand the pages of `file` back to the system, which
/// maps them again when they are next read. A mapped `file` must be read-only
/// and whole.
void trackMappedFile(const std::shared_ptr<llvm::MemoryBuffer> &file);

/// Call it before reading weights. Every few megabytes it hands pages back.
void noteReading(uint64_t bytes);

/// Gives `read` all of `bytes`, in parts that are noted one by one.
void readInParts(llvm::StringRef bytes,
                 llvm::function_ref<void(llvm::StringRef)> read);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_MAPPEDFILES_H
