#include "rewright/Compiler/Library.h"

#include "rewright/Driver/Programs.h"
#include "rewright/Runtime/Internal.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>

using namespace llvm;
using namespace rewright;
namespace fs = llvm::sys::fs;

Error CompiledLibrary::load(const std::string &path) {
  void *opened = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!opened) {
    StringRef reason = dlerror();
    reason.consume_front(path + ": ");
    return createStringError(reason);
  }
  handle.reset(opened, dlclose);
#define FIND(name) reinterpret_cast<decltype(&name)>(dlsym(opened, #name))
  auto getVersion = FIND(rewrightGetAbiVersion);
  auto getSignature = FIND(rewrightGetSignature);
  auto check = FIND(rewrightCheck);
  runModel = FIND(rewrightRun);
  release = FIND(rewrightRelease);
#undef FIND
  if (getVersion && getVersion() != REWRIGHT_ABI_VERSION)
    return createStringError("the library has version %u of the C API, and "
                             "this release of Rewright opens version %u",
                             getVersion(), REWRIGHT_ABI_VERSION);
  if (!getVersion || !getSignature || !check || !runModel || !release)
    return createStringError("not a library made by 'rewright compile'");
  if (RewrightError error; check(&error) != 0)
    return createStringError(StringRef(error.message));
  signature = getSignature();
  for (const RewrightPort &port :
       concat<const RewrightPort>(getInputs(), getOutputs()))
    if (!runtime::findDataType(port.type))
      return createStringError("'%s' has a type that this release lacks",
                               port.name);
  return Error::success();
}

Expected<CompiledLibrary> CompiledLibrary::open(StringRef path) {
  SmallString<256> file;
  if (std::error_code code = fs::real_path(path, file))
    return createFileError(path, code);
  // dlopen dies of SIGBUS on a truncated file. This reads the table at its end.
  if (Error error = object::ObjectFile::createObjectFile(file).takeError())
    return createStringError(
        path + ": not a whole library: " + toString(std::move(error)));
  CompiledLibrary library;
  // dlopen answers a name that it has loaded with the old file: use a new name.
  if (Error error = withTemporaryFolder([&](const std::string &folder) {
        std::string link = folder + "/model.so";
        std::error_code code = fs::create_link(file, link);
        return code ? errorCodeToError(code) : library.load(link);
      }))
    return createStringError(path + ": " + toString(std::move(error)));
  return library;
}

Expected<std::vector<CompiledLibrary::Output>>
CompiledLibrary::run(ArrayRef<RewrightTensor> inputs) const {
  std::vector<RewrightTensor> results(signature->numOutputs);
  if (RewrightError error;
      runModel(inputs.data(), int64_t(inputs.size()), results.data(), &error))
    return createStringError(StringRef(error.message));
  std::vector<Output> outputs;
  for (const RewrightTensor &result : results)
    outputs.emplace_back(new RewrightTensor(result),
                         [library = *this](RewrightTensor *output) {
                           library.release(output);
                           delete output;
                         });
  return outputs;
}
