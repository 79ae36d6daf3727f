//===- Load.h - Adding passes and dialects to a running tool ----*- C++ -*-===//
//
// Both functions register passes globally and add dialects to `registry`. What
// they load stays for the life of the process.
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
};

/// Compiles record files, those that they include and the .cpp of each one's
/// name, or takes the result from the cache. The generator and the compiler
/// report on stderr.
llvm::Error loadRecords(const LoadRequest &request,
                        mlir::DialectRegistry &registry);

/// Loads a shared library with MLIR's pass or dialect plug-in entry points.
llvm::Error loadPlugin(llvm::StringRef path, mlir::DialectRegistry &registry);

} // namespace rewright

#endif // REWRIGHT_DRIVER_LOAD_H
