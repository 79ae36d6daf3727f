// Reads and builds TOSA constants. Values of a quantized type are its stored
// integers.

#ifndef REWRIGHT_DIALECT_TOSA_CONSTANTS_H
#define REWRIGHT_DIALECT_TOSA_CONSTANTS_H

#include "mlir/IR/Builders.h"
#include "rewright/Tensor/Tensor.h"

#include <optional>

namespace rewright {

/// The element type of `type`, or `type` itself if it is not shaped. For a
/// quantized type, the integer that stores it: `i8`, or `ui8` if unsigned.
mlir::Type getStorageElementType(mlir::Type type);

/// The values of an inline, splat or `dense_resource` constant of any dialect,
/// also behind `tensor.cast`. Null if `value` is none, or its data is elided.
Tensor readConstant(mlir::Value value);

/// The value of an integer constant whose elements are all the same, such as a
/// zero point or a shift. Signless integers are sign-extended, except `i1`.
std::optional<int64_t> getConstantInt(mlir::Value value);

/// Whether `value` is a constant of integer or float zeros, of either sign.
bool isConstantZero(mlir::Value value);

/// A `tosa.const` with the shape and values of `tensor`. `elementType` may be
/// quantized, and is the tensor's own if null.
mlir::Value createConstant(mlir::OpBuilder &builder, mlir::Location loc,
                           const Tensor &tensor, mlir::Type elementType = {});

/// A `tosa.const` of any number type with `values` in row-major order, or with
/// one value for all elements.
mlir::Value createConstant(mlir::OpBuilder &builder, mlir::Location loc,
                           llvm::ArrayRef<int64_t> shape,
                           mlir::Type elementType,
                           llvm::ArrayRef<int64_t> values);

/// A `tosa.const_shape`.
mlir::Value createConstShape(mlir::OpBuilder &builder, mlir::Location loc,
                             llvm::ArrayRef<int64_t> extents);

} // namespace rewright

#endif // REWRIGHT_DIALECT_TOSA_CONSTANTS_H
