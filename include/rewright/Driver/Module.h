//===- Module.h - Running passes from a host program ------------*- C++ -*-===//
//
// For hosts that hold IR between calls, such as the Python package. Nothing
// here prints or aborts, and any thread may call it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_DRIVER_MODULE_H
#define REWRIGHT_DRIVER_MODULE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace rewright {

struct Diagnostic {
  /// "error", "warning", "remark" or "note".
  std::string severity;
  std::string message;
  /// Empty, with line 0, if the location names no file.
  std::string file;
  unsigned line = 0, column = 0;
};

/// A failure with what was reported on the way to it.
struct DiagnosedError : llvm::ErrorInfo<DiagnosedError> {
  static char ID;
  explicit DiagnosedError(std::vector<Diagnostic> diagnostics)
      : diagnostics(std::move(diagnostics)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  std::vector<Diagnostic> diagnostics;
};

/// Calls `add`, which may register passes too, while no `Module` is at work.
/// Later modules know the dialects that it adds, in place of earlier ones of
/// the same names. MLIR's own dialects and passes are always there.
void extendModules(llvm::function_ref<void(mlir::DialectRegistry &)> add);

/// Checks a registered pass's flag and options.
llvm::Error checkPass(llvm::StringRef flag, llvm::StringRef options);

/// IR that does not change. It has a context of its own, as MLIR frees
/// attributes only with their context.
class Module {
public:
  /// Reads text or bytecode, and runs `passes` on it. Each is a pipeline as
  /// `--pass-pipeline` takes it, or passes alone, such as "cse,inline{...}",
  /// which then run on the outermost ops that they can.
  static llvm::Expected<Module> optimize(std::unique_ptr<llvm::MemoryBuffer> ir,
                                         llvm::ArrayRef<std::string> passes,
                                         bool allowUnregistered = false);

  /// Likewise for a copy of this module.
  llvm::Expected<Module> optimize(llvm::ArrayRef<std::string> passes) const;

  llvm::Error write(llvm::raw_ostream &os, bool asBytecode) const;

  /// By op name, without the top-level module.
  std::map<std::string, int64_t> countOps() const;

  /// The warnings and remarks of the call that made it.
  llvm::ArrayRef<Diagnostic> getDiagnostics() const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace rewright

#endif // REWRIGHT_DRIVER_MODULE_H
