//===- Explain.h - The report of --explain ----------------------*- C++ -*-===//

#ifndef REWRIGHT_LIB_DRIVER_EXPLAIN_H
#define REWRIGHT_LIB_DRIVER_EXPLAIN_H

#include "rewright/Support/PatternLog.h"

#include "mlir/Pass/PassManager.h"

namespace rewright {

/// What each pass did, summed over its runs, in the order of first runs.
class Explanation {
public:
  /// Without details, it holds only the records' statistics.
  explicit Explanation(bool withDetails) : withDetails(withDetails) {}

  /// Follows the passes that `manager` runs. It must not outlive this object.
  void watch(mlir::PassManager &manager);

  void print(llvm::raw_ostream &os) const;

private:
  struct Watcher;
  struct Entry {
    std::string flag;
    uint64_t runs = 0;
    /// By op name: how many there were before and after.
    std::map<std::string, std::array<int64_t, 2>> ops;
    PatternLog patterns;
  };

  Entry &getEntry(llvm::StringRef flag);

  bool withDetails;
  std::vector<Entry> entries;
};

} // namespace rewright

#endif // REWRIGHT_LIB_DRIVER_EXPLAIN_H
