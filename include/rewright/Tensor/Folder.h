// Folds a graph of ops on the constant engine. A dialect derives from
// ConstantFolder and says how to read, evaluate and build.

#ifndef REWRIGHT_TENSOR_FOLDER_H
#define REWRIGHT_TENSOR_FOLDER_H

#include "mlir/IR/PatternMatch.h"
#include "rewright/Tensor/Tensor.h"

namespace rewright {

/// One op to evaluate.
struct FoldRequest {
  mlir::Operation *op;

  /// All are constant. Moving one out lets the result take over its memory, and
  /// is allowed only once the evaluation can no longer fail.
  llvm::MutableArrayRef<Tensor> operands;

  /// The most that a result may take as a constant.
  int64_t maxBytes;

  /// Whether such a result is small enough and fits the type of the op's first
  /// result. Ask before computing what may be larger than the operands.
  bool admits(llvm::ArrayRef<int64_t> shape, ElementType type,
              bool isSplat = false) const;

  /// `admits` for an elementwise result of `inputs`.
  bool admitsBroadcast(llvm::ArrayRef<Tensor> inputs, ElementType type) const;
};

/// Only the values that an unfolded op uses become attributes, and the memory
/// of any other is freed or reused after its last use.
///
/// A result above `smallBytes` must not be more than `maxGrowth` times as large
/// as its operands together, nor make all constants that `fold` has read or
/// made that much larger than those it has read.
class ConstantFolder {
public:
  static constexpr int64_t smallBytes = 4096, defaultMaxGrowth = 4;

  /// How many casts in a row to look through. In unreachable code they may form
  /// a cycle.
  static constexpr int maxCasts = 16;

  explicit ConstantFolder(int64_t maxGrowth) : maxGrowth(maxGrowth) {}
  virtual ~ConstantFolder() = default;

  /// Folds what it can of `ops`, where producers come before their users, and
  /// erases the constants left without a use. Returns how many it folded.
  int64_t fold(llvm::ArrayRef<mlir::Operation *> ops,
               mlir::RewriterBase &rewriter);

protected:
  /// The values of the result of a constant-like op, or null.
  virtual Tensor read(mlir::Value constant) = 0;

  /// The operand of the op that defines `value`, if that changes only the type.
  virtual mlir::Value getCastSource(mlir::Value value) = 0;

  /// Whether `op` folds only as the last user of its first operand.
  virtual bool needsSoleUse(mlir::Operation *op) = 0;

  /// The bytes that `tensor`, which may be null, counts for as a constant.
  virtual int64_t getSize(const Tensor &tensor) const {
    return tensor.getStoredBytes();
  }

  /// One tensor per result; anything else leaves the op alone.
  virtual llvm::SmallVector<Tensor, 1> evaluate(const FoldRequest &request) = 0;

  /// Builds a constant of the type of `result`.
  virtual mlir::Value materialize(mlir::OpBuilder &builder,
                                  mlir::OpResult result,
                                  const Tensor &tensor) = 0;

private:
  class Sweep;
  int64_t maxGrowth;
};

} // namespace rewright

#endif // REWRIGHT_TENSOR_FOLDER_H
