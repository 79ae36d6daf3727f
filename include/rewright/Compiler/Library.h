// Loading and running a compiled model, for `rewright run` and for Python.

#ifndef REWRIGHT_COMPILER_LIBRARY_H
#define REWRIGHT_COMPILER_LIBRARY_H

#include "rewright/Runtime/Model.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace rewright {

/// A copy is cheap, and any thread may use it.
class CompiledLibrary {
public:
  /// It keeps the library loaded.
  using Output = std::shared_ptr<const RewrightTensor>;

  /// Opens what is at `path` now, even if an earlier file of that name is still
  /// loaded. Fails unless the library can run here.
  static llvm::Expected<CompiledLibrary> open(llvm::StringRef path);

  llvm::ArrayRef<RewrightPort> getInputs() const {
    return {signature->inputs, size_t(signature->numInputs)};
  }
  llvm::ArrayRef<RewrightPort> getOutputs() const {
    return {signature->outputs, size_t(signature->numOutputs)};
  }

  llvm::Expected<std::vector<Output>>
  run(llvm::ArrayRef<RewrightTensor> inputs) const;

private:
  llvm::Error load(const std::string &path);

  std::shared_ptr<void> handle;
  const RewrightSignature *signature = nullptr;
  decltype(&rewrightRun) runModel = nullptr;
  decltype(&rewrightRelease) release = nullptr;
};

} // namespace rewright

#endif // REWRIGHT_COMPILER_LIBRARY_H
