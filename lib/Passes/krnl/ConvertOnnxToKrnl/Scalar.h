// Numbers of the generated code, so that a kernel reads like its formula.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_SCALAR_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_SCALAR_H

#include "mlir/IR/Builders.h"

#include <concepts>
#include <variant>

namespace rewright::onnx::lowering {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using mlir::Type;

/// A literal, or a value of `index` or of an ONNX element type. A literal takes
/// the type of what it meets. Integer literals fold, so code for dynamic
/// extents leaves no trace where they are static. Operators emit at the
/// builder's insertion point, and need two values to have one type.
class Scalar {
public:
  Scalar(std::integral auto number) : literal(int64_t(number)) {}
  Scalar(double number) : literal(number) {}
  Scalar(mlir::ImplicitLocOpBuilder &builder, mlir::Value value, Type type)
      : builder(&builder), value(value), type(type) {}

  /// The value of an integer literal.
  std::optional<int64_t> getConstant() const;
  bool is(int64_t number) const { return getConstant() == number; }

  /// False means "not known".
  bool isSame(const Scalar &other) const;
  bool isFloat() const { return llvm::isa_and_present<mlir::FloatType>(type); }
  bool isUnsigned() const;

  /// Makes a literal a value of `type`, and leaves a value as it is.
  Scalar materialize(mlir::ImplicitLocOpBuilder &builder, Type type) const;

  /// Converts a value. Integers wrap; a float first saturates at 64 bits, and
  /// NaN gives 0.
  Scalar to(Type type) const;

  /// The op called `name`, such as "math.exp", with a result of this type.
  Scalar call(StringRef name) const;
  Scalar call(StringRef name, const Scalar &other) const;

  /// All null for a literal.
  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value value;
  Type type;

private:
  std::variant<int64_t, double> literal;
};

using Scalars = SmallVector<Scalar, 4>;
using Index = ArrayRef<Scalar>;

Scalar operator+(const Scalar &lhs, const Scalar &rhs);
Scalar operator-(const Scalar &lhs, const Scalar &rhs);
Scalar operator*(const Scalar &lhs, const Scalar &rhs);

/// These round towards zero. The caller rules out an integer divisor of 0, and
/// the least integer over -1.
Scalar operator/(const Scalar &lhs, const Scalar &rhs);
Scalar operator%(const Scalar &lhs, const Scalar &rhs);

Scalar operator&(const Scalar &lhs, const Scalar &rhs);
Scalar operator|(const Scalar &lhs, const Scalar &rhs);
Scalar operator^(const Scalar &lhs, const Scalar &rhs);

/// As in C, only `differs` holds for a NaN.
Scalar equals(const Scalar &lhs, const Scalar &rhs);
Scalar differs(const Scalar &lhs, const Scalar &rhs);
Scalar operator<(const Scalar &lhs, const Scalar &rhs);
Scalar operator<=(const Scalar &lhs, const Scalar &rhs);
inline Scalar operator>(const Scalar &a, const Scalar &b) { return b < a; }
inline Scalar operator>=(const Scalar &a, const Scalar &b) { return b <= a; }
inline Scalar operator!(const Scalar &condition) { return condition ^ 1; }

/// A choice between two literals is an `index`.
Scalar where(const Scalar &condition, const Scalar &yes, const Scalar &no);

/// These keep a NaN.
Scalar least(const Scalar &lhs, const Scalar &rhs);
Scalar greatest(const Scalar &lhs, const Scalar &rhs);
inline Scalar clip(const Scalar &x, const Scalar &low, const Scalar &high) {
  return least(greatest(x, low), high);
}

/// For a dividend of at least 0 and a positive divisor.
inline Scalar divideUp(const Scalar &dividend, const Scalar &divisor) {
  return (dividend + (divisor - 1)) / divisor;
}

/// The remainder in [0, divisor), for a positive divisor.
inline Scalar wrap(const Scalar &dividend, const Scalar &divisor) {
  return (dividend % divisor + divisor) % divisor;
}

Scalar product(Index factors);
Scalars join(std::initializer_list<Index> parts);

/// The sums of the entries on each axis.
Scalars shift(Index index, Index offsets);

/// `index` with another entry at `axis`.
Scalars with(Index index, size_t axis, const Scalar &entry);

/// The literals at the ends of a type's range, infinite for floats.
Scalar getLowest(Type type);
Scalar getHighest(Type type);

/// MLIR's arithmetic has no unsigned types.
Type getSignless(Type type);

/// What elements are computed in: `f32` for narrower floats.
Type getComputeType(Type type);

} // namespace rewright::onnx::lowering

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_SCALAR_H
