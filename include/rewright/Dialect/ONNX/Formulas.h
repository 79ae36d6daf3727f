// Formulas that both a decomposition and a kernel spell out, over either one's
// type of value.

#ifndef REWRIGHT_DIALECT_ONNX_FORMULAS_H
#define REWRIGHT_DIALECT_ONNX_FORMULAS_H

#include "rewright/Dialect/ONNX/Parameters.h"

#include <cmath>
#include <numbers>

namespace rewright::onnx {

/// The result of the Gelu `op` for `x`, given the two functions on a `Value`.
template <typename Value, typename Tanh, typename Erf>
Value computeGelu(mlir::Operation *op, const Value &x, Tanh tanh, Erf erf) {
  using std::numbers::pi, std::numbers::sqrt2;
  Value step = getString(op, "approximate") == "tanh"
                   ? tanh((x * x * x * 0.044715 + x) * std::sqrt(2 / pi))
                   : erf(x / sqrt2);
  return (step + 1) * 0.5 * x;
}

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_FORMULAS_H
