//===- Command.h - The subcommands of `rewright` ----------------*- C++ -*-===//

#ifndef REWRIGHT_TOOLS_REWRIGHT_COMMAND_H
#define REWRIGHT_TOOLS_REWRIGHT_COMMAND_H

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace rewright {

/// Each file of this folder defines one, with its options, as a static object.
struct Command : llvm::cl::SubCommand {
  Command(llvm::StringRef name, llvm::StringRef description,
          llvm::Error (*run)());

  llvm::Error (*run)();
};

} // namespace rewright

#endif // REWRIGHT_TOOLS_REWRIGHT_COMMAND_H
