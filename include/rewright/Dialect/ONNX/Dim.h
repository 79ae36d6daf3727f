// Symbolic extents.

#ifndef REWRIGHT_DIALECT_ONNX_DIM_H
#define REWRIGHT_DIALECT_ONNX_DIM_H

#include "mlir/IR/BuiltinAttributes.h"

namespace rewright::onnx {

/// A polynomial in named symbols with integer coefficients, or unknown. Equal
/// polynomials have equal terms. Arithmetic gives unknown for an unknown
/// operand, on overflow and beyond `maxTerms` or `maxDegree`.
class Dim {
public:
  static constexpr size_t maxTerms = 16, maxDegree = 8;

  struct Term {
    int64_t coefficient;
    /// The factors, sorted by name.
    llvm::SmallVector<mlir::StringAttr, 2> symbols;

    bool operator==(const Term &) const = default;
  };

  /// Unknown.
  Dim() = default;
  Dim(int64_t value);
  explicit Dim(mlir::StringAttr symbol);

  /// The sum of terms in any order.
  static Dim sum(llvm::SmallVector<Term, 1> terms);

  bool isKnown() const { return known; }
  std::optional<int64_t> getConstant() const;

  /// The symbol that this is, or null.
  mlir::StringAttr getSymbol() const;

  /// Those of higher degree come first; zero has none.
  llvm::ArrayRef<Term> getTerms() const { return terms; }

  /// The same form: two unknowns are equal. `isSame` proves equal values.
  bool operator==(const Dim &) const = default;
  bool isSame(const Dim &other) const { return known && *this == other; }

  /// "2*seq + 1", or "?". A symbol that is no identifier stands in quotes.
  std::string str() const;

private:
  llvm::SmallVector<Term, 1> terms;
  bool known = false;
};

using Dims = llvm::SmallVector<Dim, 4>;

Dim operator+(const Dim &lhs, const Dim &rhs);
Dim operator-(const Dim &lhs, const Dim &rhs);
Dim operator*(const Dim &lhs, const Dim &rhs);
llvm::hash_code hash_value(const Dim &dim);
llvm::hash_code hash_value(const Dims &dims);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_DIM_H
