//===- Guard.h - Surviving a crash inside MLIR ------------------*- C++ -*-===//

#ifndef REWRIGHT_DRIVER_GUARD_H
#define REWRIGHT_DRIVER_GUARD_H

#include "llvm/Support/Error.h"
#include "llvm/Support/ThreadPool.h"

namespace rewright {

/// The process took a fatal signal or LLVM gave up, and the work was abandoned.
/// What it was using may be in any state: leak it.
struct Crash : llvm::ErrorInfo<Crash> {
  static char ID;
  explicit Crash(std::string cause) : cause(std::move(cause)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  std::string cause;
};

/// Runs `work`, and returns a `Crash` if it or a task of the pool that it is
/// given crashes, by stack overflow too. MLIR's parser, verifiers and passes do
/// on some inputs, which a host such as Python must outlive. The first call
/// installs signal handlers; they pass on the signals of other code. The pool's
/// threads end with the call, so the host may fork.
llvm::Error
runGuarded(llvm::function_ref<llvm::Error(llvm::ThreadPoolInterface &)> work);

} // namespace rewright

#endif // REWRIGHT_DRIVER_GUARD_H
