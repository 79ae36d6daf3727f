//===- Load.h - Adding passes and dialects to a running tool ----*- C++ -*-===//
//
// What these functions load stays for the life of the process.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_DRIVER_LOAD_H
#define REWRIGHT_DRIVER_LOAD_H

#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/Error.h"

namespace rewright {

struct LoadRequest {
  std::vector<std::string> files;
  std::vector<std::string> includeDirs;
  /// Whether the generator's and the compiler's messages become a
  /// `DiagnosedError` rather than go to stderr.
  bool capturesErrors = false;
};

struct LoadedRecords {
  /// Adds the dialects, and registers the passes in place of any with their
  /// flags.
  void (*registerAll)(mlir::DialectRegistry &registry);
  /// A Python module with the passes' classes.
  const char *pythonSource;
};

/// Compiles record files, those that they include and the .cpp of each one's
/// name, or takes the result from the cache.
llvm::Expected<LoadedRecords> loadRecords(const LoadRequest &request);

/// Loads a shared library with MLIR's pass or dialect plug-in entry points.
/// It registers the passes, and adds the dialects to `registry`.
llvm::Error loadPlugin(llvm::StringRef path, mlir::DialectRegistry &registry);

} // namespace rewright

#endif // REWRIGHT_DRIVER_LOAD_H
