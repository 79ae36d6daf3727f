#include "Cache.h"

#include "rewright/Driver/Files.h"

#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <unistd.h>
#include <utime.h>

using namespace llvm;
using namespace rewright;
namespace fs = llvm::sys::fs;

std::string rewright::digest(ArrayRef<std::string> parts) {
  BLAKE3 hash;
  for (const std::string &part : parts) {
    hash.update(utostr(part.size()) + ":");
    hash.update(part);
  }
  return toHex(hash.final<16>(), /*LowerCase=*/true);
}

std::string rewright::digestFile(const std::string &path) {
  auto buffer = MemoryBuffer::getFile(path);
  return buffer ? digest((*buffer)->getBuffer().str()) : "missing";
}

Expected<Cache> Cache::open() {
  Cache cache;
  if (auto megabytes = sys::Process::GetEnv("REWRIGHT_CACHE_MB")) {
    if (!to_integer(*megabytes, cache.maxBytes) || !cache.maxBytes)
      return createStringError("REWRIGHT_CACHE_MB is '" + *megabytes +
                               "', not a positive number");
    cache.maxBytes <<= 20;
  }
  SmallString<256> folder;
  if (!sys::path::cache_directory(folder))
    return createStringError("no folder for the cache: set XDG_CACHE_HOME");
  sys::path::append(folder, "rewright");
  fs::file_status status;
  std::error_code code;
  if ((code = fs::make_absolute(folder)) ||
      (code = fs::create_directories(folder, true, fs::owner_all)) ||
      (code = fs::status(folder, status)))
    return createStringError("cannot make the cache " + folder + ": " +
                             code.message() + "; set XDG_CACHE_HOME");
  // The tool runs what it finds here.
  if (status.getUser() != geteuid() ||
      (status.permissions() & (fs::group_all | fs::others_all)))
    return createStringError("the cache " + folder +
                             " must be yours alone, with mode 700; remove it, "
                             "or set XDG_CACHE_HOME");
  cache.folder = folder.str();
  return cache;
}

std::string Cache::getPath(const Twine &name) const {
  // `pruneCache` leaves files without this prefix alone.
  return (folder + "/llvmcache-" + name).str();
}

bool Cache::has(const Twine &name) const {
  return utime(getPath(name).c_str(), nullptr) == 0;
}

Error Cache::add(const Twine &name,
                 function_ref<Error(StringRef)> produce) const {
  std::string temporary =
      getPath(name + ".tmp" + Twine(sys::Process::GetRandomNumber()));
  FileRemover remover(temporary);
  if (Error error = produce(temporary))
    return error;
  std::error_code code = fs::rename(temporary, getPath(name));
  return code ? createFileError(getPath(name), code) : Error::success();
}

// A manifest is the result's name, then each input's path and digest, all ended
// by NUL.

std::string Cache::findResult(const std::string &key) const {
  auto manifest = MemoryBuffer::getFile(getPath(key + ".inputs"));
  if (!manifest)
    return "";
  SmallVector<StringRef> fields;
  (*manifest)->getBuffer().split(fields, '\0', -1, /*KeepEmpty=*/false);
  if (fields.size() % 2 == 0)
    return "";
  for (size_t i = 1; i < fields.size(); i += 2)
    if (digestFile(fields[i].str()) != fields[i + 1])
      return "";
  return has(key + ".inputs") && has(fields[0]) ? fields[0].str() : "";
}

Error Cache::addResult(const std::string &key, const std::string &result,
                       const std::set<std::string> &inputs) const {
  return writeAtomically(getPath(key + ".inputs"), [&](raw_ostream &os) {
    os << result << '\0';
    for (const std::string &path : inputs)
      os << path << '\0' << digestFile(path) << '\0';
    return Error::success();
  });
}

void Cache::prune() const {
  CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::hours(30 * 24);
  policy.MaxSizeBytes = maxBytes;
  policy.MaxSizeFiles = 2000;
  pruneCache(folder, policy);
}
