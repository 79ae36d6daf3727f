#include "rewright/Driver/Files.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

char rewright::AlreadyReported::ID;

int rewright::reportOutcome(Error error, StringRef tool) {
  if (!error)
    return 0;
  handleAllErrors(
      std::move(error), [](const AlreadyReported &) {},
      [&](const ErrorInfoBase &info) {
        WithColor::error(errs(), tool) << info.message() << "\n";
      });
  return 1;
}

static constexpr Align kBlobAlignment = Align::Constant<64>();
static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

static bool isUTF16(StringRef text) {
  return hasUTF16ByteOrderMark({text.data(), text.size()});
}

Expected<std::unique_ptr<MemoryBuffer>> rewright::copyIR(StringRef ir,
                                                         StringRef name) {
  if (isUTF16(ir))
    return createStringError("'" + name + "' is UTF-16; save it as UTF-8");
  ir.consume_front(kByteOrderMark);
  auto copy = WritableMemoryBuffer::getNewUninitMemBuffer(ir.size(), name,
                                                          kBlobAlignment);
  if (!copy)
    return createStringError("'" + name + "' does not fit into memory");
  llvm::copy(ir, copy->getBufferStart());
  return copy;
}

Expected<std::unique_ptr<MemoryBuffer>> rewright::readIR(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(
      path, /*IsText=*/false, /*RequiresNullTerminator=*/true, kBlobAlignment);
  if (!buffer)
    return createStringError("cannot open input file '" + path +
                             "': " + buffer.getError().message());
  StringRef ir = (*buffer)->getBuffer();
  if (isUTF16(ir) || ir.starts_with(kByteOrderMark) ||
      !isAddrAligned(kBlobAlignment, ir.data()))
    return copyIR(ir, (*buffer)->getBufferIdentifier());
  return std::move(*buffer);
}

/// Runs `write`, and turns a stream's error into a result.
static Error writeTo(raw_fd_ostream &os, StringRef path,
                     function_ref<Error(raw_ostream &)> write) {
  Error error = write(os);
  os.flush();
  if (std::error_code code = os.error()) {
    os.clear_error();
    return joinErrors(std::move(error), createFileError(path, code));
  }
  return error;
}

Error rewright::writeAtomically(StringRef path,
                                function_ref<Error(raw_ostream &)> write) {
  if (path == "-")
    return writeTo(outs(), "standard output", write);

  fs::file_status status;
  bool exists = !fs::status(path, status);
  if (exists && (!fs::is_regular_file(status) || path == "/dev/stdout")) {
    std::error_code code;
    raw_fd_ostream os(path, code);
    return code ? createFileError(path, code) : writeTo(os, path, write);
  }

  SmallString<256> target(path);
  if (exists)
    if (std::error_code code = fs::real_path(path, target))
      return createFileError(path, code);
  // Not `fs::TempFile`, which takes each '%' of a path for a placeholder.
  std::string temporary =
      (target + ".tmp" + Twine(sys::Process::GetRandomNumber())).str();
  std::error_code code;
  raw_fd_ostream os(temporary, code, fs::CD_CreateNew);
  if (code)
    return createFileError(path, code);
  FileRemover remover(temporary);
  sys::RemoveFileOnSignal(temporary);
  if (exists && (code = fs::setPermissions(temporary, status.permissions())))
    return createFileError(path, code);
  if (Error error = writeTo(os, path, write))
    return error;
  code = fs::rename(temporary, target);
  return code ? createFileError(path, code) : Error::success();
}
