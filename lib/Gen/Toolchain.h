//===- Toolchain.h - The installed MLIR and its tools -----------*- C++ -*-===//

#ifndef REWRIGHT_LIB_GEN_TOOLCHAIN_H
#define REWRIGHT_LIB_GEN_TOOLCHAIN_H

#include "Model.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

namespace rewright::gen {

std::string getMlirIncludeDir();
std::string getLlvmBinDir();

/// One of MLIR's programs, running from construction. It shares our stderr.
class Tool {
public:
  Tool(StringRef name, const Strings &arguments);

  /// Its standard output. A failure is reported.
  std::string wait();

private:
  std::string path;
  llvm::SmallString<128> outputPath;
  llvm::FileRemover remover;
  llvm::sys::ProcessInfo process;
};

/// Runs mlir-tblgen's back ends on one record file.
class MlirTblgen {
public:
  MlirTblgen(const File &file, Strings includeDirs)
      : file(file), includeDirs(std::move(includeDirs)) {}

  /// The output for these arguments, with `#line` directives that attribute
  /// the user's C++, and the rest of each member's class, to the record file.
  /// Empty after an earlier error.
  std::string run(Strings arguments, ArrayRef<Member> members = {}) const;

  /// The classes of the given DRR patterns, attributed likewise.
  std::string runRewriters(ArrayRef<const Pattern *> patterns) const;

private:
  std::string runRaw(Strings arguments) const;

  const File &file;
  Strings includeDirs;
};

} // namespace rewright::gen

#endif // REWRIGHT_LIB_GEN_TOOLCHAIN_H
