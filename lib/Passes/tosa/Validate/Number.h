// The arithmetic in which the specification's conditions are written.

#ifndef REWRIGHT_PASSES_TOSA_VALIDATE_NUMBER_H
#define REWRIGHT_PASSES_TOSA_VALIDATE_NUMBER_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Value.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/Support/ScopedPrinter.h"

#include <functional>
#include <optional>

namespace rewright::validation {

/// An integer that never overflows, or an unknown one. Every comparison with an
/// unknown is false, so `if (a + b > c)` reports only what is certain.
class Number {
public:
  Number() = default;
  Number(int64_t known) : value(known) {}

  /// Reads `ShapedType::kDynamic` as unknown.
  static Number fromExtent(int64_t extent) {
    return mlir::ShapedType::isDynamic(extent) ? Number() : Number(extent);
  }

  bool isKnown() const { return value.has_value(); }
  Number valueOr(int64_t other) const { return isKnown() ? *this : other; }

  friend Number operator+(const Number &a, const Number &b) {
    return combine(a, b, std::plus());
  }
  friend Number operator-(const Number &a, const Number &b) {
    return combine(a, b, std::minus());
  }
  friend Number operator*(const Number &a, const Number &b) {
    return combine(a, b, std::multiplies());
  }
  /// Unknown unless the divisor is positive.
  friend Number operator/(const Number &a, const Number &b) {
    return b > 0 ? combine(a, b, std::divides()) : Number();
  }
  friend Number operator%(const Number &a, const Number &b) {
    return b > 0 ? combine(a, b, std::modulus()) : Number();
  }

  friend bool operator<(const Number &a, const Number &b) {
    return a.value && b.value && *a.value < *b.value;
  }
  friend bool operator>(const Number &a, const Number &b) { return b < a; }
  friend bool operator!=(const Number &a, const Number &b) {
    return a < b || b < a;
  }
  friend bool operator==(const Number &a, const Number &b) {
    return a.value && b.value && *a.value == *b.value;
  }

  friend mlir::Diagnostic &operator<<(mlir::Diagnostic &diag, const Number &n) {
    return diag << (n.value ? llvm::to_string(*n.value) : "?");
  }

private:
  template <typename Fn>
  static Number combine(const Number &a, const Number &b, Fn fn) {
    Number result;
    if (a.value && b.value)
      result.value = fn(*a.value, *b.value);
    return result;
  }

  std::optional<llvm::DynamicAPInt> value;
};

/// Unknown also if `tensor` is unranked or has no such axis.
inline Number extentOf(mlir::Value tensor, size_t axis) {
  auto type = mlir::dyn_cast<mlir::RankedTensorType>(tensor.getType());
  if (!type || axis >= type.getShape().size())
    return {};
  return Number::fromExtent(type.getShape()[axis]);
}

inline Number rankOf(mlir::Value tensor) {
  auto type = mlir::dyn_cast<mlir::RankedTensorType>(tensor.getType());
  return type ? Number(std::ssize(type.getShape())) : Number();
}

} // namespace rewright::validation

#endif // REWRIGHT_PASSES_TOSA_VALIDATE_NUMBER_H
