//===- Files.h - A tool's input, output and exit status ---------*- C++ -*-===//

#ifndef REWRIGHT_DRIVER_FILES_H
#define REWRIGHT_DRIVER_FILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright {

/// A failure whose diagnostics the user has already seen.
struct AlreadyReported : llvm::ErrorInfo<AlreadyReported> {
  static char ID;
  void log(llvm::raw_ostream &os) const override { os << "see above"; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};

/// Prints `error` as the tool's, and returns the exit status.
int reportOutcome(llvm::Error error, llvm::StringRef tool);

/// Reads text or bytecode from a file or, for "-", from standard input. The
/// buffer has no byte-order mark, and is aligned for resource blobs.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readIR(llvm::StringRef path);

/// Likewise for IR in memory, which diagnostics will call `name`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
copyIR(llvm::StringRef ir, llvm::StringRef name);

/// Gives `path` what `write` writes or, on any failure, leaves it as it was. A
/// file keeps its permissions and a link stays a link. "-" is standard output;
/// that, devices and pipes are written directly.
llvm::Error
writeAtomically(llvm::StringRef path,
                llvm::function_ref<llvm::Error(llvm::raw_ostream &)> write);

} // namespace rewright

#endif // REWRIGHT_DRIVER_FILES_H
