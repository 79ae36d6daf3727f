// The ONNX dialect on the constant engine.

#ifndef REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H
#define REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H

#include "Evaluate.h"

namespace rewright::onnx::constprop {

/// A result above `smallBytes` is at most `maxGrowth` times as large as its
/// operands, and the constants together grow by at most that factor of their
/// size.
class Folder : public ConstantFolder {
public:
  Folder(int64_t maxGrowth, bool dequantizes)
      : ConstantFolder(maxGrowth + 1), maxOpGrowth(maxGrowth),
        dequantizes(dequantizes) {}

  bool hasRule(mlir::Operation *op) const;

  /// An omitted input reads as an empty tensor.
  Tensor read(mlir::Value constant) override;

  /// For an op that `hasRule`; never an empty list unless it is a Split.
  llvm::SmallVector<Tensor, 1> evaluate(const FoldRequest &request) override;

  /// A model file has no splats.
  int64_t getSize(const Tensor &tensor) const override;

private:
  mlir::Value getCastSource(mlir::Value) override { return {}; }
  bool needsSoleUse(mlir::Operation *) override { return false; }
  mlir::Value materialize(mlir::OpBuilder &builder, mlir::OpResult result,
                          const Tensor &tensor) override;

  int64_t maxOpGrowth;
  bool dequantizes;
};

} // namespace rewright::onnx::constprop

#endif // REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_FOLDER_H
