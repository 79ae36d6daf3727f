// The elementwise ops of arith and math, on the constant engine.

#ifndef REWRIGHT_LIB_PASSES_LOOPS_CONSTANTFOLD_ARITH_H
#define REWRIGHT_LIB_PASSES_LOOPS_CONSTANTFOLD_ARITH_H

#include "rewright/Tensor/Folder.h"

namespace rewright {

/// Whether `op` works on tensors and `evaluateArith` knows it.
bool hasArithRule(mlir::Operation *op);

Tensor evaluateArith(const FoldRequest &request);

} // namespace rewright

#endif // REWRIGHT_LIB_PASSES_LOOPS_CONSTANTFOLD_ARITH_H
