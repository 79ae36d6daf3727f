// The arithmetic of extents beyond sums and products.

#ifndef REWRIGHT_DIALECT_ONNX_EXTENTS_H
#define REWRIGHT_DIALECT_ONNX_EXTENTS_H

#include "rewright/Dialect/ONNX/Dim.h"
#include "llvm/ADT/DenseMap.h"

namespace rewright::onnx {

/// Simplifies each operation, and stands a symbol in for what is then still no
/// polynomial. The symbol's name is its formula, or a hash of a long one, so
/// all builders agree on it. Like every symbol, it is at least 0. An unknown
/// operand gives an unknown result.
class ExtentBuilder {
public:
  enum class Kind : uint8_t { FloorDiv, Min, Max, Broadcast, Or, Sum, Product };
  struct Formula {
    Kind kind;
    Dims operands;
  };

  explicit ExtentBuilder(mlir::MLIRContext *context) : context(context) {}

  /// These take any integers, but give unknown for a negative `divisor`.
  Dim floorDiv(const Dim &dividend, const Dim &divisor);
  Dim ceilDiv(const Dim &dividend, const Dim &divisor);
  Dim min(const Dim &lhs, const Dim &rhs);
  Dim max(const Dim &lhs, const Dim &rhs);

  /// These take extents. `broadcast` assumes that its operands fit each other,
  /// and `orElse` is `fallback` where `extent` is 0.
  Dim broadcast(const Dim &lhs, const Dim &rhs);
  Dim orElse(const Dim &extent, const Dim &fallback);
  Dim sum(llvm::ArrayRef<Dim> extents);
  Dim product(llvm::ArrayRef<Dim> extents);

  /// The polynomial that gives `dividend` when multiplied by `divisor`, if any.
  static Dim divideExactly(const Dim &dividend, const Dim &divisor);

  /// False means "not proven".
  bool isNonNegative(const Dim &dim) const;
  bool isPositive(const Dim &dim) const { return isNonNegative(dim - 1); }
  bool isZeroWhenever(const Dim &dim, const Dim &zero) const;

  /// Null unless this builder made `symbol`. Valid until it makes the next.
  const Formula *getFormula(mlir::StringAttr symbol) const;

  /// Symbols can be numbered from 1 in the order in which a run defines them.
  /// `getNewest` is the greatest number on which `dim` depends, or 0.
  void introduce(mlir::StringAttr symbol) { numbers[symbol] = ++lastNumber; }
  bool isIntroduced(mlir::StringAttr symbol) const {
    return numbers.contains(symbol);
  }
  unsigned getLastNumber() const { return lastNumber; }
  unsigned getNewest(const Dim &dim) const;

protected:
  mlir::MLIRContext *context;

private:
  Dim getSymbol(Kind kind, Dims operands);
  Dim divideByConstant(const Dim &dividend, int64_t divisor);
  Dim getExtremum(Kind kind, const Dim &lhs, const Dim &rhs);
  bool absorbs(const Dim &extent, const Dim &other) const;
  bool prove(const Dim &dim, int &steps) const;

  llvm::DenseMap<mlir::StringAttr, unsigned> formulaIndices, numbers;
  std::vector<Formula> formulas;
  unsigned lastNumber = 0;
};

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_EXTENTS_H
