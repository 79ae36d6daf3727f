// TOSA on the constant engine.

#ifndef REWRIGHT_DIALECT_TOSA_FOLD_H
#define REWRIGHT_DIALECT_TOSA_FOLD_H

#include "rewright/Tensor/Folder.h"

namespace rewright {

/// Folds the TOSA ops on tensors. It builds `tosa.const`, and `tensor.cast` for
/// a result type that is not static, so both dialects must be loaded.
class TosaFolder : public ConstantFolder {
public:
  explicit TosaFolder(bool reducesSharedConstants = false,
                      int64_t maxGrowth = defaultMaxGrowth)
      : ConstantFolder(maxGrowth),
        reducesSharedConstants(reducesSharedConstants) {}

  /// Folds the tensor ops and the shape ops nested in `root`, and returns how
  /// many.
  int64_t foldAll(mlir::Operation *root, mlir::RewriterBase &rewriter);

protected:
  Tensor read(mlir::Value constant) override;
  mlir::Value getCastSource(mlir::Value value) override;
  bool needsSoleUse(mlir::Operation *op) override;
  llvm::SmallVector<Tensor, 1> evaluate(const FoldRequest &request) override;
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::OpResult result,
                          const Tensor &tensor) override;

  /// The type of `result` with the shape of `tensor`.
  static mlir::RankedTensorType getStaticType(mlir::Value result,
                                              const Tensor &tensor);

  /// `constant` as a value of the type of `result`.
  static mlir::Value castLike(mlir::OpBuilder &builder, mlir::Value constant,
                              mlir::Value result);

private:
  bool reducesSharedConstants;
};

/// Whether `op` is one of the `tosa.reduce_*` ops.
bool isTosaReduction(mlir::Operation *op);

/// Replaces those of the TOSA shape ops `ops` whose values are known by
/// `tosa.const_shape`, and returns how many. Producers come before their users.
int64_t foldShapeOps(llvm::ArrayRef<mlir::Operation *> ops,
                     mlir::RewriterBase &rewriter);

/// Whether `op` computes a `!tosa.shape` and is no constant.
bool isTosaShapeOp(mlir::Operation *op);

} // namespace rewright

#endif // REWRIGHT_DIALECT_TOSA_FOLD_H
