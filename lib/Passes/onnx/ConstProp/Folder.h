// The ONNX dialect on the constant engine.

#ifndef REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H
#define REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H

#include "Evaluate.h"

namespace rewright::onnx::constprop {

/// Ops wait in a batch, so that their intermediate values never become
/// attributes.
///
/// A result above `smallBytes` is at most `maxGrowth` times as large as its
/// share of the operands. The shares follow from the graph alone, so that
/// repeated runs do not add up.
class Folder : public ConstantFolder {
public:
  Folder(int64_t maxGrowth, bool dequantizes)
      : ConstantFolder(maxGrowth + 1), maxOpGrowth(maxGrowth),
        dequantizes(dequantizes) {}

  bool hasRule(mlir::Operation *op) const;

  /// `op` has a rule, and comes after the ops that are waiting.
  void add(mlir::Operation *op) { batch.insert(op); }
  bool isWaiting(mlir::Operation *op) const { return batch.contains(op); }

  /// Folds what it can of the batch, and returns how many ops.
  int64_t flush(mlir::RewriterBase &rewriter);

  /// An omitted input reads as an empty tensor.
  Tensor read(mlir::Value constant) override;

  /// For an op that `hasRule`; one null tensor if it does not fold.
  llvm::SmallVector<Tensor, 1> evaluate(const FoldRequest &request) override;

  /// A model file has no splats.
  int64_t getSize(const Tensor &tensor) const override;

private:
  mlir::Value getCastSource(mlir::Value) override { return {}; }
  bool needsSoleUse(mlir::Operation *) override { return false; }
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::OpResult result,
                          const Tensor &tensor) override;

  int64_t getShare(mlir::Value operand, int64_t bytes);

  int64_t maxOpGrowth;
  bool dequantizes;
  llvm::SetVector<mlir::Operation *> batch;
  llvm::DenseMap<mlir::Value, int64_t> shares;
};

} // namespace rewright::onnx::constprop

#endif // REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H
