// The "supported data types" tables of the specification, as MLIR installs
// them.

#ifndef REWRIGHT_PASSES_TOSA_VALIDATE_TYPETABLE_H
#define REWRIGHT_PASSES_TOSA_VALIDATE_TYPETABLE_H

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

#include <vector>

namespace rewright::validation {

/// An element type's class and width. Signedness plays no part.
using TypeKey = std::pair<mlir::TypeID, unsigned>;

/// What a target must have: one of the profiles, all of the extensions with a
/// profile that each extends, and the version.
struct Requirement {
  llvm::SmallVector<mlir::tosa::Profile, 2> profiles;
  llvm::SmallVector<mlir::tosa::Extension, 2> extensions;
  mlir::tosa::SpecificationVersion version =
      mlir::tosa::SpecificationVersion::V_1_0;
};

struct TypeRow {
  llvm::SmallVector<TypeKey, 7> types;
  Requirement requirement;
};

using TypeTable = std::vector<TypeRow>;

/// Empty if the op takes any type.
TypeTable readTypeTable(llvm::StringRef opName);

} // namespace rewright::validation

#endif // REWRIGHT_PASSES_TOSA_VALIDATE_TYPETABLE_H
