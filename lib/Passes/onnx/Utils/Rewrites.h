// What folding and decomposition have in common.

#ifndef REWRIGHT_LIB_PASSES_ONNX_UTILS_REWRITES_H
#define REWRIGHT_LIB_PASSES_ONNX_UTILS_REWRITES_H

#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Tensor/Elementwise.h"

#include <cmath>

namespace rewright::onnx {

/// Counts a negative axis from the end. Nothing if it is out of range.
inline std::optional<int64_t> normalizeAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

/// Nothing if an axis is out of range or repeated.
inline std::optional<Extents> normalizeAxes(llvm::ArrayRef<int64_t> axes,
                                            int64_t rank) {
  Extents result;
  for (int64_t given : axes) {
    std::optional<int64_t> axis = normalizeAxis(given, rank);
    if (!axis || llvm::is_contained(result, *axis))
      return std::nullopt;
    result.push_back(*axis);
  }
  return result;
}

/// The largest finite value of a float type, times `sign`. Clip takes it for a
/// missing bound.
inline Tensor getFiniteLimit(ElementType type, double sign) {
  return engine::convert(Tensor::ofFloats(type, {}, sign * INFINITY), type,
                         engine::Overflow::Saturate);
}

/// The Cast that does what `op` does; null if the target type is unknown.
inline mlir::Value buildCast(Builder builder, CastLikeOp op) {
  mlir::Type type = getElementType(op.getTargetType());
  if (!type)
    return {};
  return builder.create<CastOp>(op.getInput(),
                                {{"to", toDataType(type)},
                                 {"saturate", op.getSaturateAttr()},
                                 {"round_mode", op.getRoundModeAttr()}},
                                op.getType());
}

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_PASSES_ONNX_UTILS_REWRITES_H
