// The options that change a model's inputs.

#ifndef REWRIGHT_LIB_ONNXDRIVER_INPUTS_H
#define REWRIGHT_LIB_ONNXDRIVER_INPUTS_H

#include "mlir/IR/BuiltinOps.h"
#include "rewright/OnnxDriver/Simplify.h"

namespace rewright::onnx {

/// Applies `inputShapes` and `freezeInitializers`, or emits an error.
llvm::LogicalResult adjustInputs(mlir::ModuleOp module,
                                 const SimplifyOptions &options);

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_ONNXDRIVER_INPUTS_H
