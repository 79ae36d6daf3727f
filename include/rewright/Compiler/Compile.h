// What `rewright compile` does. Nothing here prints or aborts, and several
// threads may call it at once.

#ifndef REWRIGHT_COMPILER_COMPILE_H
#define REWRIGHT_COMPILER_COMPILE_H

#include "rewright/OnnxDriver/Simplify.h"

namespace rewright {

/// In the order in which a model passes them.
enum class Stage { OnnxIR, Krnl, Affine, LLVM, Object, Library };

struct CompileOptions {
  /// Its `passes` are not used. Past `OnnxIR`, initializers are always frozen.
  onnx::SimplifyOptions model;
  Stage stage = Stage::Library;
  /// "host", or LLVM's name of a CPU of this machine's architecture.
  std::string cpu = "host";
  /// Whether the packed constants go to "<output>.constants".
  bool constantsFile = false;
  /// Whether to drop large values from IR, for reading.
  bool elideConstants = false;
};

/// `input` is a model, or its IR at any stage up to the one asked for.
/// `output` changes only on success.
llvm::Error compileFile(llvm::StringRef input, llvm::StringRef output,
                        const CompileOptions &options = {});

/// `input` is a serialized model without external data.
llvm::Error compileBytes(llvm::StringRef input, llvm::StringRef output,
                         const CompileOptions &options = {});

} // namespace rewright

#endif // REWRIGHT_COMPILER_COMPILE_H
