// What `rewright simplify` does, for files and for bytes in memory. Nothing
// here prints or aborts, and several threads may call it at once.

#ifndef REWRIGHT_ONNXDRIVER_SIMPLIFY_H
#define REWRIGHT_ONNXDRIVER_SIMPLIFY_H

#include "llvm/Support/Error.h"

#include <functional>
#include <map>

namespace rewright::onnx {

struct SimplifyOptions {
  /// Each is "NAME:1,3,224,224". An extent may be a symbol, or `?` to keep the
  /// model's; a model with one input needs no name.
  std::vector<std::string> inputShapes;

  /// Whether initializers that are also inputs become constants.
  bool freezeInitializers = false;

  /// Flags with their options: "shape-inference,decompose-onnx{keep=Gelu}".
  std::string passes = "simplify-onnx";

  /// Told each step as it starts, and each warning; never from two threads at
  /// once.
  std::function<void(llvm::StringRef)> onStep, onWarning;
};

struct ModelSummary {
  /// Nodes by op type, in subgraphs and functions too, without constants.
  std::map<std::string, int64_t> nodes;
  int64_t constants = 0;
  /// Initializers that are also inputs.
  int64_t overridable = 0;
  /// With external data.
  uint64_t bytes = 0;
};

struct SimplifyReport {
  ModelSummary before, after;

  /// Prints the two side by side.
  void print(llvm::raw_ostream &os) const;
};

/// `output` changes only on success, and may be `input`.
llvm::Expected<SimplifyReport>
simplifyFile(llvm::StringRef input, llvm::StringRef output,
             const SimplifyOptions &options = {});

/// The model must have no external data, and the result must be under 2 GB.
llvm::Expected<SimplifyReport>
simplifyBytes(llvm::StringRef input, llvm::raw_ostream &output,
              const SimplifyOptions &options = {});

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXDRIVER_SIMPLIFY_H
