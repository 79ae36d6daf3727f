// The TOSA ops, by family. Each function gives null for an op of another
// family, and where the specification calls the operands an error or the result
// unpredictable. The verifier cannot check operands of dynamic shape, so
// nothing here relies on it.

#ifndef REWRIGHT_LIB_DIALECT_TOSA_FOLD_EVALUATE_H
#define REWRIGHT_LIB_DIALECT_TOSA_FOLD_EVALUATE_H

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "rewright/Tensor/Folder.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Reduce.h"
#include "llvm/ADT/TypeSwitch.h"

namespace rewright::tosa_fold {

Tensor evaluateMovement(const FoldRequest &request);
Tensor evaluateElementwise(const FoldRequest &request);
Tensor evaluateQuantized(const FoldRequest &request);
Tensor evaluateReduction(const FoldRequest &request);
Tensor evaluateWindow(const FoldRequest &request);
Tensor evaluateBlockScaled(const FoldRequest &request);
llvm::SmallVector<Tensor, 1> evaluateFourier(const FoldRequest &request);

/// The type in which the first result is stored.
ElementType getResultType(const FoldRequest &request);

/// A few lines of IR can describe a huge splat or window. These limits keep
/// them from taking more than about a gigabyte, or a second.
constexpr int64_t maxScratchElements = 1 << 26;
constexpr int64_t maxMultiplyAdds = int64_t(1) << 32;

inline bool fitsScratch(llvm::ArrayRef<int64_t> shape) {
  return countElements(shape) <= maxScratchElements;
}

/// Whether `tensor` may be laid out in full.
inline bool canExpand(const Tensor &tensor) {
  return tensor && (!tensor.isSplat() || fitsScratch(tensor.getShape()));
}

/// `engine::matmul` within the limits.
Tensor multiplyMatrices(const Tensor &lhs, const Tensor &rhs);

/// `input` - `zeroPoint` in the widest type. Null for integers so wide that
/// sums of their products might wrap.
Tensor center(const Tensor &input, const Tensor &zeroPoint);

/// The maximum or minimum that `op` means by its `nan_mode`.
template <typename Op>
engine::BinaryOp getExtremum(Op op, bool isMax) {
  using enum engine::BinaryOp;
  if (op.getNanMode() == mlir::tosa::NanPropagationMode::IGNORE)
    return isMax ? MaximumNumber : MinimumNumber;
  return isMax ? Maximum : Minimum;
}

/// Each of `sums` divided by its count, as integer average pooling does it.
Tensor divideByCounts(Tensor sums, Tensor counts, const Tensor &zeroPoint);

/// The engine holds `!tosa.mxint8` as `i8`; MLIR holds it as strings.
bool isMxInt8(mlir::Type type);
Tensor readMxInt8(mlir::ElementsAttr values);
mlir::ElementsAttr writeMxInt8(mlir::ShapedType type, const Tensor &tensor);

} // namespace rewright::tosa_fold

#endif // REWRIGHT_LIB_DIALECT_TOSA_FOLD_EVALUATE_H
