// Writing a decomposition as a formula.

#ifndef REWRIGHT_LIB_PASSES_ONNX_DECOMPOSE_EXPANSION_H
#define REWRIGHT_LIB_PASSES_ONNX_DECOMPOSE_EXPANSION_H

#include "../Utils/Rewrites.h"

namespace rewright::onnx::decompose {

class Expansion;
struct Size;

/// A value under construction, or null for an omitted input. Operators and
/// methods build ops. C++ leaves the order of operands open, so the order of
/// independent ops may depend on the compiler.
struct Expr {
  Expansion *owner = nullptr;
  mlir::Value value;

  explicit operator bool() const { return bool(value); }
  mlir::Type getType() const { return getElementType(value); }
  std::optional<int64_t> getRank() const;

  /// The op `name` with this as its only input.
  Expr apply(llvm::StringRef name, llvm::ArrayRef<Setting> settings = {}) const;

  /// A scalar of this element type.
  Expr like(double number) const;

  /// Builds nothing if the type is right already, or if this is null.
  Expr cast(mlir::Type type) const;

  /// As a float of at least 32 bits: `f32`, or `f64` for that and integers.
  Expr widen() const;

  Expr atLeast(double bound) const;
  Expr atMost(double bound) const;

  /// A negative `axis` needs opset 11 or a known rank.
  Size getExtent(int64_t axis) const;
  Expr reshape(llvm::ArrayRef<Size> shape) const;
  Expr reshapeLike(Expr model) const;
  Expr transpose(llvm::ArrayRef<int64_t> order) const;
  Expr unsqueeze(llvm::ArrayRef<int64_t> axes) const;
  Expr slice(int64_t axis, Size start, Size end, Size step) const;

  /// Over `axes`, which stay with extent 1. With none it builds nothing.
  Expr reduce(llvm::StringRef name, llvm::ArrayRef<int64_t> axes) const;
};

/// An extent: a number, or else a tensor of one `i64`.
struct Size {
  Size(int64_t number) : number(number) {}
  Size(Expr tensor) : tensor(tensor) {}

  bool is(int64_t other) const { return !tensor && number == other; }

  int64_t number = 0;
  Expr tensor;
};

Size operator+(Size lhs, Size rhs);
Size operator-(Size lhs, Size rhs);
Size operator*(Size lhs, Size rhs);
Size operator/(Size lhs, Size rhs);

/// An operand of arithmetic; a number takes the type of the other operand.
struct Term {
  Term(Expr expr) : expr(expr) {}
  Term(double number) : number(number) {}

  Expr expr;
  double number = 0;
};

Expr combine(llvm::StringRef name, Term lhs, Term rhs);
Expr where(Expr condition, Term onTrue, Term onFalse);

template <typename L, typename R>
concept Arithmetic =
    (std::same_as<L, Expr> || std::same_as<R, Expr>) &&
    std::convertible_to<L, Term> && std::convertible_to<R, Term>;

template <typename L, Arithmetic<L> R>
Expr operator+(L lhs, R rhs) {
  return combine("Add", lhs, rhs);
}
template <typename L, Arithmetic<L> R>
Expr operator-(L lhs, R rhs) {
  return combine("Sub", lhs, rhs);
}
template <typename L, Arithmetic<L> R>
Expr operator*(L lhs, R rhs) {
  return combine("Mul", lhs, rhs);
}
template <typename L, Arithmetic<L> R>
Expr operator/(L lhs, R rhs) {
  return combine("Div", lhs, rhs);
}
template <typename L, Arithmetic<L> R>
Expr operator<(L lhs, R rhs) {
  return combine("Less", lhs, rhs);
}
template <typename L, Arithmetic<L> R>
Expr operator>(L lhs, R rhs) {
  return combine("Greater", lhs, rhs);
}

/// The decomposition of one op, whose tensor operands have known element types.
/// The pass drops what is built unless all of it is valid at the model's opset.
class Expansion : public Builder {
public:
  Expansion(mlir::OpBuilder &builder, mlir::Operation *op)
      : Builder(builder, op), op(op) {}

  Expr wrap(mlir::Value value) {
    return {this, isNone(value) ? mlir::Value() : value};
  }
  Expr operator[](unsigned operand) { return wrap(op->getOperand(operand)); }

  /// The operand of that name, or a constant for its attribute; else null.
  Expr getParameter(llvm::StringRef name);
  int64_t getInt(llvm::StringRef name, int64_t fallback = 0) const {
    return onnx::getInt(op, name).value_or(fallback);
  }
  double getFloat(llvm::StringRef name) const {
    return onnx::getFloat(op, name).value_or(0);
  }

  /// The type that the attribute `name` numbers, or else `fallback`.
  mlir::Type getDataType(llvm::StringRef name, mlir::Type fallback) const;

  Expr make(llvm::StringRef name, llvm::ArrayRef<Expr> inputs,
            llvm::ArrayRef<Setting> settings = {}, mlir::Type type = {});

  /// A tensor of rank 1.
  Expr list(llvm::ArrayRef<Size> sizes);

  /// 0, 1, ... `count` - 1.
  Expr iota(Size count);

  /// Fills the region of a Loop or Scan with what `body` builds and returns.
  void buildBody(
      mlir::Operation *parent, llvm::ArrayRef<mlir::Type> argumentTypes,
      llvm::function_ref<llvm::SmallVector<Expr>(llvm::ArrayRef<Expr>)> body);

  mlir::Operation *op;

  /// Whether `make` has built an op that is not valid.
  bool hasFailed = false;
};

/// One for each result of the op, and any more; none to keep the op.
using Results = llvm::SmallVector<Expr, 1>;
using Rule = Results (*)(Expansion &);
using Rules = llvm::StringMap<Rule>;

void addElementwiseRules(Rules &rules);
void addReduceRules(Rules &rules);
void addNormalizationRules(Rules &rules);
void addAttentionRules(Rules &rules);
void addShapeRules(Rules &rules);
Results expandEinsum(Expansion &e);

/// The axes of `x` from `first` on. Nothing if that needs a rank that is not
/// known, or is out of range.
std::optional<Extents> getAxesFrom(Expr x, int64_t first);

} // namespace rewright::onnx::decompose

#endif // REWRIGHT_LIB_PASSES_ONNX_DECOMPOSE_EXPANSION_H
