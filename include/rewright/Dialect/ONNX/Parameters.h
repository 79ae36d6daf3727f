// One way to read an op's attributes and parameters, at any opset.
//
// `name` is as in the specification. The value comes from the attribute, from
// the parameter's `static_` attribute or constant operand, or from the default
// at the op's opset. An attribute that this opset lacks reads as the default
// of the last opset that has it; an omitted input has no default.

#ifndef REWRIGHT_DIALECT_ONNX_PARAMETERS_H
#define REWRIGHT_DIALECT_ONNX_PARAMETERS_H

#include "rewright/Dialect/ONNX/Schema.h"
#include "rewright/Tensor/Tensor.h"

namespace rewright::onnx {

/// Whether the op has the attribute, or the parameter in either form. A getter
/// that gives nothing for what is given has met a value known only at run time.
bool isGiven(mlir::Operation *op, llvm::StringRef name);

std::optional<int64_t> getInt(mlir::Operation *op, llvm::StringRef name);
std::optional<double> getFloat(mlir::Operation *op, llvm::StringRef name);
std::optional<llvm::SmallVector<int64_t>> getInts(mlir::Operation *op,
                                                  llvm::StringRef name);
std::optional<llvm::SmallVector<double>> getFloats(mlir::Operation *op,
                                                   llvm::StringRef name);

/// Empty if there is no value.
llvm::StringRef getString(mlir::Operation *op, llvm::StringRef name);

/// The attribute or its default; null for a parameter given as an operand.
mlir::Attribute getAttribute(mlir::Operation *op, llvm::StringRef name);

/// Any numeric value; null if there is none. A parameter has the element type
/// and the rank that it has as an operand.
Tensor getTensor(mlir::Operation *op, llvm::StringRef name);

/// The `static_` attribute that means the same as the parameter's operand. Null
/// if that is not constant or no attribute holds it exactly.
mlir::Attribute getStaticForm(mlir::Operation *op, const Parameter &parameter);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_PARAMETERS_H
