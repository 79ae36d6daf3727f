//===- Cache.h - The user's cache of compiled records -----------*- C++ -*-===//

#ifndef REWRIGHT_LIB_DRIVER_CACHE_H
#define REWRIGHT_LIB_DRIVER_CACHE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <set>

namespace rewright {

/// A digest of some strings, fit for a file name.
std::string digest(llvm::ArrayRef<std::string> parts);

/// A digest of a file's contents, which differs from that of a missing file.
std::string digestFile(const std::string &path);

/// A folder that only this user can enter. Entries appear by renaming and never
/// change, so any number of processes may share it.
class Cache {
public:
  static llvm::Expected<Cache> open();

  /// Where the entry `name` is or would be.
  std::string getPath(const llvm::Twine &name) const;

  /// Whether the entry exists. Asking counts as a use.
  bool has(const llvm::Twine &name) const;

  /// Makes the entry `name` from what `produce` writes to the path it is given.
  llvm::Error
  add(const llvm::Twine &name,
      llvm::function_ref<llvm::Error(llvm::StringRef)> produce) const;

  /// The entry that was made for `key` from files that have not changed since,
  /// or "".
  std::string findResult(const std::string &key) const;

  /// Notes that `result` was made for `key` from `inputs`, of which some may be
  /// missing files.
  llvm::Error addResult(const std::string &key, const std::string &result,
                        const std::set<std::string> &inputs) const;

  /// Removes the entries that were used longest ago, down to the size limit.
  void prune() const;

private:
  std::string folder;
  uint64_t maxBytes = uint64_t(1) << 30;
};

} // namespace rewright

#endif // REWRIGHT_LIB_DRIVER_CACHE_H
