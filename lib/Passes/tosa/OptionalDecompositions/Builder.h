// Builds the TOSA ops of a decomposition, working out their result types.

#ifndef REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_BUILDER_H
#define REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_BUILDER_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/Support/Allocator.h"

namespace rewright::decompose {

using Ints = llvm::ArrayRef<int64_t>;

/// The extents of a ranked tensor.
inline Ints getShape(mlir::Value value) {
  return llvm::cast<mlir::RankedTensorType>(value.getType()).getShape();
}

/// Serves one block, at whose start it keeps one copy of each small constant.
/// They stay inside the block because TOSA wants its regions isolated.
///
/// Operands must be ranked unless a method says otherwise. A method that would
/// change nothing returns its operand.
class Builder {
public:
  Builder(mlir::RewriterBase &rewriter, mlir::Block *block)
      : rewriter(rewriter), block(block) {}

  /// Builds before `op` from now on, and with its location.
  void startReplacing(mlir::Operation *op);

  /// Replaces that op by the newly built `value`, which takes over its type,
  /// and erases the constants that only it used.
  void finish(mlir::Value value);

  template <typename Op, typename... Args>
  mlir::Value create(Ints shape, mlir::Type element, Args &&...args) {
    return Op::create(rewriter, replaced->getLoc(),
                      mlir::RankedTensorType::get(shape, element),
                      std::forward<Args>(args)...);
  }

  /// An elementwise op on operands of equal rank, and then `more` operands.
  template <typename Op, typename... Values>
  mlir::Value binary(mlir::Value lhs, mlir::Value rhs, Values... more) {
    return create<Op>(getBroadcastShape(lhs, rhs), getElementType(lhs), lhs,
                      rhs, more...);
  }

  /// A shared constant with one element. It must keep a user: `finish` may not
  /// take away the last.
  mlir::Value scalar(int64_t value, mlir::Type element, int64_t rank = 1);

  /// The stored values of `constant`, as a constant of type `element`.
  mlir::Value retype(mlir::Value constant, mlir::Type element);

  /// At most one extent may be dynamic. `value` may be unranked.
  mlir::Value reshape(mlir::Value value, Ints shape);

  /// `value` may be unranked.
  mlir::Value cast(mlir::Value value, mlir::Type element);

  mlir::Value transpose(mlir::Value value, llvm::ArrayRef<int32_t> order);
  mlir::Value reverse(mlir::Value value, int32_t axis);
  mlir::Value concat(llvm::ArrayRef<mlir::Value> values, int32_t axis);

  /// Repeats a vector.
  mlir::Value tile(mlir::Value value, int64_t times);

  /// `amounts` holds a pair for each axis. `filler` is a zero point, which
  /// is retyped to suit `value`; without one, pads with zeros.
  mlir::Value pad(mlir::Value value, Ints amounts, mlir::Value filler = {});

  /// The inverse of `pad`.
  mlir::Value crop(mlir::Value value, Ints amounts);

  /// Adds a vector along the last axis.
  mlir::Value addBias(mlir::Value value, mlir::Value bias);

private:
  static mlir::Type getElementType(mlir::Value value);
  static llvm::SmallVector<int64_t> getBroadcastShape(mlir::Value lhs,
                                                      mlir::Value rhs);
  mlir::Value constShape(Ints extents);
  mlir::Value hoist(llvm::function_ref<mlir::Value()> build);

  mlir::RewriterBase &rewriter;
  mlir::Block *block;
  mlir::Operation *replaced = nullptr;
  mlir::Operation *lastConstant = nullptr;
  llvm::BumpPtrAllocator keys;
  llvm::DenseMap<Ints, mlir::Value> shapes;
  llvm::DenseMap<std::tuple<int64_t, mlir::Type, int64_t>, mlir::Value> scalars;
};

} // namespace rewright::decompose

#endif // REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_BUILDER_H
