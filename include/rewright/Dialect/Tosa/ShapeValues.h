// Compile-time evaluation of `!tosa.shape` values.

#ifndef REWRIGHT_DIALECT_TOSA_SHAPEVALUES_H
#define REWRIGHT_DIALECT_TOSA_SHAPEVALUES_H

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "mlir/IR/Value.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MathExtras.h"

#include <optional>

namespace rewright {

/// Evaluates the TOSA shape ops. Each op is evaluated once, however many
/// expressions share it and however deep they are.
///
/// Results are cached, so they miss later refinements of a `tosa.dim` operand
/// until `refresh`, and erasing an evaluated op calls for `clear()`.
class ShapeEvaluator {
public:
  /// Longer shapes are not evaluated: thirty `concat_shape` ops can describe a
  /// billion entries.
  static constexpr int maxLength = 4096;

  /// Returns as many entries as the type of `shape` says, or nothing if that is
  /// no `!tosa.shape` of at most `maxLength` entries. An entry is
  /// `ShapedType::kDynamic` if it depends on run-time values, overflows, or is
  /// undefined by the specification, as a division by zero is. The entries live
  /// until `clear()`.
  std::optional<llvm::ArrayRef<int64_t>> evaluate(mlir::Value shape);

  /// As `evaluate`, but returns nothing unless every entry is known.
  std::optional<llvm::ArrayRef<int64_t>> evaluateFully(mlir::Value shape);

  /// Evaluates the op that defines `shape` anew after its operands changed, and
  /// returns whether that changed the cached entries.
  bool refresh(mlir::Value shape);

  void clear();

private:
  llvm::ArrayRef<int64_t> compute(mlir::Value shape);

  llvm::DenseMap<mlir::Value, llvm::ArrayRef<int64_t>> cache;
  llvm::BumpPtrAllocator storage;
};

/// The entries of `shape`, if all are known. For many values, share a
/// `ShapeEvaluator`.
std::optional<llvm::SmallVector<int64_t>> evaluateShape(mlir::Value shape);

/// Arithmetic in which `ShapedType::kDynamic` means unknown. The result is
/// unknown if it overflows or depends on an unknown operand.
inline int64_t addExtents(int64_t lhs, int64_t rhs) {
  int64_t sum = 0;
  if (mlir::ShapedType::isDynamic(lhs) || mlir::ShapedType::isDynamic(rhs) ||
      llvm::AddOverflow(lhs, rhs, sum))
    return mlir::ShapedType::kDynamic;
  return sum;
}

inline int64_t subtractExtents(int64_t lhs, int64_t rhs) {
  return mlir::ShapedType::isDynamic(rhs) ? rhs : addExtents(lhs, -rhs);
}

inline int64_t multiplyExtents(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  if (lhs != 0 && rhs != 0 &&
      (mlir::ShapedType::isDynamic(lhs) || mlir::ShapedType::isDynamic(rhs) ||
       llvm::MulOverflow(lhs, rhs, product)))
    return mlir::ShapedType::kDynamic;
  return product;
}

} // namespace rewright

#endif // REWRIGHT_DIALECT_TOSA_SHAPEVALUES_H
