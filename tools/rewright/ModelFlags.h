//===- ModelFlags.h - The flags of commands that read a model ---*- C++ -*-===//

#ifndef REWRIGHT_TOOLS_REWRIGHT_MODELFLAGS_H
#define REWRIGHT_TOOLS_REWRIGHT_MODELFLAGS_H

#include "Command.h"

#include "rewright/OnnxDriver/Simplify.h"

#include "llvm/Support/WithColor.h"

namespace rewright {

struct ModelFlags {
  explicit ModelFlags(Command &command)
      : input(llvm::cl::Positional, llvm::cl::Required, llvm::cl::sub(command),
              llvm::cl::desc("<model.onnx, or its IR as .mlir or .mlirbc>")),
        shapes(
            "input-shape", llvm::cl::sub(command),
            llvm::cl::value_desc("name:1,3,224,224"),
            llvm::cl::desc("Fix the dynamic extents of an input; repeatable")),
        freeze("freeze-initializers", llvm::cl::sub(command),
               llvm::cl::desc("Make constants of the initializers that are "
                              "also inputs")) {}

  onnx::SimplifyOptions getOptions(std::string passes) const {
    return {.inputShapes = {shapes.begin(), shapes.end()},
            .freezeInitializers = freeze,
            .passes = std::move(passes),
            .onWarning = [](llvm::StringRef warning) {
              llvm::WithColor::warning(llvm::errs(), "rewright")
                  << warning << "\n";
            }};
  }

  llvm::cl::opt<std::string> input;
  llvm::cl::list<std::string> shapes;
  llvm::cl::opt<bool> freeze;
};

} // namespace rewright

#endif // REWRIGHT_TOOLS_REWRIGHT_MODELFLAGS_H
