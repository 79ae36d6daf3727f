// From the LLVM dialect to machine code.

#ifndef REWRIGHT_LIB_COMPILER_BACKEND_H
#define REWRIGHT_LIB_COMPILER_BACKEND_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Target/TargetMachine.h"

namespace rewright {

struct Target {
  /// `cpu` is as in `CompileOptions`.
  static llvm::Expected<Target> get(llvm::StringRef cpu);

  /// For the architecture's baseline and `features`, and no more.
  std::unique_ptr<llvm::TargetMachine> machine;
  /// As in `runtime::Model`.
  uint64_t features = 0;
  /// The CPU to tune for.
  std::string cpu;
};

/// Defines `rewrightModel` in `code`, from the attributes of `module`. Packed
/// constants are written to `scratch`, which must last until code is emitted.
llvm::Error describeModel(mlir::ModuleOp module, const Target &target,
                          const std::string &scratch, llvm::Module &code);

/// Optimizes `code`, and writes it as an object file.
llvm::Error emitObject(llvm::Module &code, const Target &target,
                       llvm::StringRef path);

/// Joins `object` and the runtime in a shared library, or in another object.
llvm::Error link(const std::string &object, const std::string &output,
                 bool isShared);

} // namespace rewright

#endif // REWRIGHT_LIB_COMPILER_BACKEND_H
