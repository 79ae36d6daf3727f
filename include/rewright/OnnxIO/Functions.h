// Replacing an op by the function that defines it.

#ifndef REWRIGHT_ONNXIO_FUNCTIONS_H
#define REWRIGHT_ONNXIO_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"

namespace rewright::onnx {

/// Whether the schema of `op`, at its opset, has a function body. Those that
/// ONNX computes from a node's types and attributes are not available.
bool hasFunctionBody(mlir::Operation *op);

/// Replaces `op` by that body. Fails, and leaves `op` alone, if there is none
/// or it needs what the model's opset lacks.
llvm::LogicalResult expandFunctionBody(mlir::RewriterBase &rewriter,
                                       mlir::Operation *op);

/// The same for an `onnx.Custom` and the local function that is its `callee`.
/// It reads `function`, so call it from a pass on the module. Import refuses
/// recursive functions.
llvm::LogicalResult inlineCall(mlir::RewriterBase &rewriter,
                               mlir::Operation *call,
                               mlir::func::FuncOp function);

} // namespace rewright::onnx

#endif // REWRIGHT_ONNXIO_FUNCTIONS_H
