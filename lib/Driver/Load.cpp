#include "rewright/Driver/Load.h"
#include "CompileRecords.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"

#include <dlfcn.h>

using namespace llvm;
using namespace rewright;

/// Makes `path` absolute, and checks that there is such a file or folder.
static Error resolve(std::string &path) {
  SmallString<256> real;
  if (std::error_code code = sys::fs::real_path(path, real))
    return createStringError("cannot load '" + path + "': " + code.message());
  path = real.str();
  return Error::success();
}

/// Opens a library and binds all its symbols, so that none is missed mid-pass.
static Expected<void *> openLibrary(const std::string &path, StringRef name,
                                    StringRef advice) {
  if (void *handle = dlopen(path.c_str(), RTLD_NOW))
    return handle;
  StringRef message = dlerror();
  StringRef symbol = message.split("undefined symbol: ").second;
  if (symbol.empty())
    return createStringError("cannot load '" + name + "': " + message);
  std::string missing = demangle(symbol);
  // A class's table is emitted with its first virtual method.
  if (StringRef owner = missing; owner.consume_front("vtable for "))
    missing = owner.str() + "::matchAndRewrite";
  return createStringError("cannot load '" + name + "': nothing defines " +
                           missing + advice);
}

Expected<LoadedRecords> rewright::loadRecords(const LoadRequest &given) {
  if (given.files.empty())
    return createStringError("no record file given");
  LoadRequest request = given;
  for (std::string &path :
       concat<std::string>(request.files, request.includeDirs))
    if (Error error = resolve(path))
      return error;
  for (const std::string &path : given.files)
    if (!StringRef(path).ends_with(".td"))
      return createStringError("cannot load '" + path +
                               "': it is neither a .td file nor a .so");

  Expected<Cache> cache = Cache::open();
  if (!cache)
    return cache.takeError();
  Expected<std::string> library = compileRecords(request, *cache);
  if (!library)
    return library.takeError();
  Expected<void *> handle =
      openLibrary(*library, join(given.files, "', '"),
                  "; define it in the .cpp that is named like its record file");
  cache->prune();
  if (!handle)
    return handle.takeError();
  return LoadedRecords{
      reinterpret_cast<void (*)(mlir::DialectRegistry &)>(
          dlsym(*handle, "rewrightRegister")),
      static_cast<const char *>(dlsym(*handle, "rewrightPython"))};
}

Error rewright::loadPlugin(StringRef name, mlir::DialectRegistry &registry) {
  std::string path = name.str();
  if (Error error = resolve(path))
    return error;
  Expected<void *> handle = openLibrary(path, name, "");
  if (!handle)
    return handle.takeError();
  bool hasDialects = dlsym(*handle, "mlirGetDialectPluginInfo");
  if (hasDialects) {
    Expected<mlir::DialectPlugin> plugin = mlir::DialectPlugin::load(path);
    if (!plugin)
      return plugin.takeError();
    plugin->registerDialectRegistryCallbacks(registry);
  }
  if (hasDialects && !dlsym(*handle, "mlirGetPassPluginInfo"))
    return Error::success();
  Expected<mlir::PassPlugin> plugin = mlir::PassPlugin::load(path);
  if (!plugin)
    return plugin.takeError();
  plugin->registerPassRegistryCallbacks();
  return Error::success();
}
