// The types that refined values had at first.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_DECLAREDTYPES_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_DECLAREDTYPES_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"

#include <vector>

namespace rewright::inference {

/// Hashing every value would cost more than inferring its type, and code
/// without control flow asks only about what it returns. So this is a plain log
/// until it has been searched a few times.
class DeclaredTypes {
public:
  DeclaredTypes() { log.reserve(4096); }

  bool empty() const { return log.empty() && index.empty(); }

  /// Notes the present type of `value`, which must not have been noted before.
  void add(mlir::Value value) { log.emplace_back(value, value.getType()); }

  /// The noted type of `value`, or null.
  mlir::Type find(mlir::Value value) {
    if (++searches <= maxLinearSearches) {
      for (auto [logged, type] : llvm::reverse(log))
        if (logged == value)
          return type;
      return {};
    }
    index.insert_range(log);
    log.clear();
    return index.lookup(value);
  }

  /// The type that `value` had at first, whether it was refined or not.
  mlir::Type get(mlir::Value value) {
    mlir::Type type = find(value);
    return type ? type : value.getType();
  }

private:
  static constexpr size_t maxLinearSearches = 32;

  size_t searches = 0;
  std::vector<std::pair<mlir::Value, mlir::Type>> log;
  llvm::DenseMap<mlir::Value, mlir::Type> index;
};

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_DECLAREDTYPES_H
