// What is known of a tensor's shape.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_SHAPE_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_SHAPE_H

#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace rewright::inference {

inline constexpr int64_t unknown = mlir::ShapedType::kDynamic;

using Extents = llvm::SmallVector<int64_t, 6>;

/// Nothing if even the rank is unknown.
using Shape = std::optional<Extents>;

/// The shape that `type` states.
inline Shape getShape(mlir::Type type) {
  if (auto ranked = mlir::dyn_cast<mlir::RankedTensorType>(type))
    return Shape(std::in_place, ranked.getShape());
  return std::nullopt;
}

/// What other values may learn from `type`. That excludes extents of zero,
/// which the types of TOSA ops cannot hold.
inline Shape getKnowledge(mlir::Type type) {
  Shape shape = getShape(type);
  if (shape)
    llvm::replace(*shape, int64_t{0}, unknown);
  return shape;
}

/// Keeps in `shape` what also holds for `other`.
inline void widen(Shape &shape, const Shape &other) {
  if (!shape || !other || shape->size() != other->size()) {
    shape.reset();
    return;
  }
  for (auto [extent, otherExtent] : llvm::zip_equal(*shape, *other))
    if (extent != otherExtent)
      extent = unknown;
}

/// Adds `extents` to `shape`, and returns false if they contradict it.
inline bool narrow(Shape &shape, llvm::ArrayRef<int64_t> extents) {
  if (!shape) {
    shape.emplace(extents);
    return true;
  }
  if (shape->size() != extents.size())
    return false;
  for (auto [extent, other] : llvm::zip_equal(*shape, extents)) {
    if (extent == unknown)
      extent = other;
    else if (other != unknown && other != extent)
      return false;
  }
  return true;
}

/// `declared` with all that `shape` adds, or null if they contradict each
/// other.
inline mlir::Type refine(mlir::Type declared, const Shape &shape) {
  Shape refined = getShape(declared);
  if (!shape)
    return declared;
  if (!narrow(refined, *shape))
    return {};
  return mlir::cast<mlir::TensorType>(declared).clone(*refined);
}

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_SHAPE_H
