//===- Programs.h - Finding and running other programs ----------*- C++ -*-===//

#ifndef REWRIGHT_DRIVER_PROGRAMS_H
#define REWRIGHT_DRIVER_PROGRAMS_H

#include "llvm/Support/Error.h"

namespace rewright {

/// The prefix that holds Rewright's bin/, include/, lib/ and share/.
std::string getInstallDir();

/// The path of one of LLVM's programs, and MLIR's include folder.
std::string getLlvmTool(llvm::StringRef name);
std::string getMlirIncludeDir();

/// The file of the loaded shared library that holds `address`.
std::string findLibraryOf(const void *address);

/// Runs a program on our streams. A non-zero status is `AlreadyReported`.
llvm::Error execute(const std::vector<std::string> &command);

/// Runs a compiler with its messages in the file `log`. A non-zero status is a
/// `DiagnosedError` with those messages.
llvm::Error executeQuietly(const std::vector<std::string> &command,
                           llvm::StringRef log);

/// Calls `use` with a new private folder, which is removed afterwards.
llvm::Error
withTemporaryFolder(llvm::function_ref<llvm::Error(const std::string &)> use);

} // namespace rewright

#endif // REWRIGHT_DRIVER_PROGRAMS_H
