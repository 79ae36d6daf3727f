//===- Reach.h - Passes that were asked for and never ran -------*- C++ -*-===//

#ifndef REWRIGHT_LIB_DRIVER_REACH_H
#define REWRIGHT_LIB_DRIVER_REACH_H

#include "mlir/Pass/PassManager.h"

#include <map>

namespace rewright {

/// A pass manager runs a nested pass only on direct children with the right
/// name, and says nothing if there is none.
class Reach {
public:
  /// Follows the passes that `manager` holds. It must not outlive this object.
  void watch(mlir::PassManager &manager);

  /// Warns about each pass that has run on no op of any input.
  void warn(llvm::StringRef tool) const;

private:
  struct Watcher;
  struct Request {
    std::string anchor;
    bool ran = false;
    /// The nesting that leads to an op called `anchor`, outermost first.
    std::vector<std::string> path;
  };

  std::map<std::string, Request, std::less<>> byFlag;
  bool sawOps = false;
};

} // namespace rewright

#endif // REWRIGHT_LIB_DRIVER_REACH_H
