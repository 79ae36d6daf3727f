//===- Npy.h - numpy's file format ------------------------------*- C++ -*-===//

#ifndef REWRIGHT_TOOLS_REWRIGHT_NPY_H
#define REWRIGHT_TOOLS_REWRIGHT_NPY_H

#include "rewright/Runtime/Model.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright {

/// A row-major, little-endian array of numbers.
struct NpyFile {
  static llvm::Expected<NpyFile> read(llvm::StringRef path);
  static llvm::Error write(llvm::StringRef path, const RewrightTensor &tensor);

  /// Valid while this object and `name` are.
  RewrightTensor view(const char *name) const {
    return {name, type, int32_t(shape.size()), shape.data(),
            const_cast<char *>(data.data())};
  }

  std::unique_ptr<llvm::MemoryBuffer> file;
  int32_t type = 0;
  std::vector<int64_t> shape;
  llvm::StringRef data;
};

} // namespace rewright

#endif // REWRIGHT_TOOLS_REWRIGHT_NPY_H
