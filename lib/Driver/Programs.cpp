#include "rewright/Driver/Programs.h"
#include "Config.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Module.h"
#include "rewright/Support/Registration.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <dlfcn.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

std::string rewright::findLibraryOf(const void *address) {
  Dl_info info = {};
  dladdr(address, &info);
  SmallString<256> path;
  return fs::real_path(info.dli_fname, path) ? "" : std::string(path);
}

std::string rewright::getInstallDir() {
  // A user's own tool lives anywhere, but this library is in <prefix>/lib.
  std::string library =
      findLibraryOf(reinterpret_cast<const void *>(&registerUpstreamPasses));
  return sys::path::parent_path(sys::path::parent_path(library)).str();
}

std::string rewright::getLlvmTool(StringRef name) {
  return REWRIGHT_LLVM_BIN_DIR "/" + name.str();
}

std::string rewright::getMlirIncludeDir() { return REWRIGHT_MLIR_INCLUDE_DIR; }

static Error run(const std::vector<std::string> &command,
                 ArrayRef<std::optional<StringRef>> redirects) {
  std::string message;
  bool didNotStart = false;
  int status = sys::ExecuteAndWait(
      command[0], SmallVector<StringRef>(command.begin(), command.end()),
      std::nullopt, redirects, /*SecondsToWait=*/0, /*MemoryLimit=*/0, &message,
      &didNotStart);
  if (didNotStart)
    return createStringError("cannot run " + command[0] + ": " + message +
                             "; on Debian, install clang-22 lld-22 "
                             "llvm-22-tools mlir-22-tools");
  if (status < 0)
    return createStringError(command[0] + " failed: " + message);
  return status ? make_error<rewright::AlreadyReported>() : Error::success();
}

Error rewright::execute(const std::vector<std::string> &command) {
  return run(command, {});
}

Error rewright::executeQuietly(const std::vector<std::string> &command,
                               StringRef log) {
  return handleErrors(
      run(command, {std::nullopt, log, log}), [&](const AlreadyReported &) {
        static const Regex located(
            "^(.*):([0-9]+):([0-9]+): (fatal )?(error|warning|note): (.*)$");
        auto buffer = MemoryBuffer::getFile(log);
        StringRef text = buffer ? (*buffer)->getBuffer() : "";
        std::vector<Diagnostic> diagnostics;
        for (StringRef line : split(text, '\n')) {
          SmallVector<StringRef> parts;
          if (!located.match(line, &parts))
            continue;
          diagnostics.push_back(
              {parts[5].str(), parts[6].str(), parts[1].str()});
          to_integer(parts[2], diagnostics.back().line);
          to_integer(parts[3], diagnostics.back().column);
        }
        if (diagnostics.empty())
          diagnostics.push_back({"error", text.trim().str()});
        return make_error<DiagnosedError>(std::move(diagnostics));
      });
}

Error rewright::withTemporaryFolder(
    function_ref<Error(const std::string &)> use) {
  SmallString<256> folder;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  sys::path::append(folder, "rewright-XXXXXX");
  std::string model(folder);
  // Unlike LLVM's, this folder is private from the start.
  if (!mkdtemp(model.data()) || fs::real_path(model, folder))
    return createFileError(model, errnoAsErrorCode());
  Error error = use(std::string(folder));
  std::ignore = fs::remove_directories(folder);
  return error;
}
