// Shape inference for pass authors. docs/onnx-shapes.md is the manual.
//
// What these functions say holds in every run that succeeds. A symbol stands
// for a number that is at least 0, and may be 0 or 1; `Dim::isSame` proves that
// two extents are equal, and nothing says that two symbols differ.

#ifndef REWRIGHT_DIALECT_ONNX_SHAPEINFERENCE_H
#define REWRIGHT_DIALECT_ONNX_SHAPEINFERENCE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewright/Dialect/ONNX/Dim.h"

namespace rewright::onnx {

/// Refines the result types of `op`, and all types in its regions, from its
/// operands. If those contradict each other, it fails and reports nothing.
llvm::LogicalResult inferTypes(mlir::Operation *op);

/// Replaces a call by the body of its callee, as `inlineCall` does.
using Inliner = llvm::function_ref<llvm::LogicalResult(mlir::Operation *call,
                                                       mlir::func::FuncOp)>;

/// Infers all types in `function` and refines its result types. Each extent
/// that stays unknown gets a symbol of its own. Reports the first
/// contradiction. With `inliner`, it follows calls of local functions, on
/// copies of them.
llvm::LogicalResult inferFunctionTypes(mlir::func::FuncOp function,
                                       Inliner inliner = nullptr);

/// The extents of a ranked tensor. Unlike `getDims` of its type, this has
/// symbols for the nameless extents of a function's arguments.
std::optional<Dims> getExtents(mlir::Value value);

/// The most elements that `getContents` follows.
constexpr int64_t maxContents = 64;

/// The elements of a small integer or boolean tensor of static shape, in
/// row-major order; any of them may be unknown. Nothing for other values. Each
/// call reads the IR as it is, and looks back over a bounded number of ops.
std::optional<Dims> getContents(mlir::Value value);

/// Whether a symbol of `dim` was made up for an extent without a name. Such
/// symbols hold a `?`, and each `inferFunctionTypes` numbers them anew. A
/// model's placeholders, such as "None", count too.
bool isAnonymous(const Dim &dim);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_SHAPEINFERENCE_H
