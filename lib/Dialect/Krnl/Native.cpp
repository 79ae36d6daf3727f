#include "rewright/Dialect/Krnl/Native.h"

#include "mlir/IR/Builders.h"
#include "rewright/Runtime/Internal.h"
#include "rewright/Tensor/Attributes.h"
#include "rewright/Tensor/Layout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace rewright;

Tensor krnl::readElements(Attribute value, Operation *op) {
  Tensor elements = engine::contiguous(engine::fromAttribute(value));
  if (!elements)
    emitError(op->getLoc(), "cannot compile a constant that was elided, is too "
                            "large, or holds neither integers nor floats");
  return elements;
}

LogicalResult krnl::moveConstantsToFile(ModuleOp module, StringRef path) {
  Attribute value = module->getAttr(constantsAttrName);
  if (!value)
    return success();
  if (path.empty() || path == "-" ||
      (llvm::sys::fs::exists(path) && !llvm::sys::fs::is_regular_file(path)))
    return emitError(module.getLoc(), "the constants need a file, not '")
           << path << "'";
  Tensor elements = readElements(value, module);
  if (!elements)
    return failure();
  StringRef bytes = getBytes(elements);
  llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  runtime::ConstantsHeader header = {.size = bytes.size(),
                                     .identity = {hash.low64, hash.high64}};
  // By renaming, so that a process that has the old file mapped is unharmed.
  if (llvm::Error error = llvm::writeToOutput(path, [&](raw_ostream &os) {
        os << StringRef(reinterpret_cast<char *>(&header), sizeof header)
           << bytes;
        auto &file = static_cast<llvm::raw_fd_ostream &>(os);
        os.flush();
        std::error_code code = file.error();
        file.clear_error();
        return llvm::errorCodeToError(code);
      }))
    return emitError(module.getLoc(), "cannot write the constants: ")
           << toString(std::move(error));

  Builder builder(module);
  module->removeAttr(constantsAttrName);
  module->setAttr(constantsFileAttrName,
                  builder.getArrayAttr(
                      {builder.getStringAttr(llvm::sys::path::filename(path)),
                       builder.getDenseI64ArrayAttr({int64_t(bytes.size()),
                                                     int64_t(hash.low64),
                                                     int64_t(hash.high64)})}));
  return success();
}
