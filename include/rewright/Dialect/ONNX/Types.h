// The types of ONNX values.

#ifndef REWRIGHT_DIALECT_ONNX_TYPES_H
#define REWRIGHT_DIALECT_ONNX_TYPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"
#include "rewright/Dialect/ONNX/Dim.h"

namespace rewright::onnx {

/// Between element types and the numbers of `TensorProto.DataType`. Signed
/// integers are signless, and bool is `i1`. Null or 0 if there is no match.
mlir::Type fromDataType(mlir::MLIRContext *context, int64_t dataType);
int64_t toDataType(mlir::Type elementType);

/// Whether `value` is an omitted input or output. A null value is one too.
inline bool isNone(mlir::Value value) {
  return !value || llvm::isa<mlir::NoneType>(value.getType());
}

/// Null unless `value` is known to be a tensor.
mlir::Type getElementType(mlir::Value value);

/// `tensor<*xT>` for a tensor of `T`, and likewise inside sequences and
/// optionals.
mlir::Type getUnrankedLike(mlir::Type type);
inline mlir::Type getUnrankedLike(mlir::Value value) {
  return getUnrankedLike(value.getType());
}

/// The extents of a ranked tensor.
std::optional<Dims> getDims(mlir::Type type);

/// The inverse of `getDims`. A negative constant becomes unknown.
mlir::RankedTensorType getTensorType(llvm::ArrayRef<Dim> dims,
                                     mlir::Type elementType);

/// What two types of one value say together, or null if they contradict each
/// other. Of two symbolic extents, that of `preferred` stays.
mlir::Type refineType(mlir::Type preferred, mlir::Type other);

/// Gives each result of type `!onnx.unknown` an unranked tensor type, if the
/// schema, the operands and the attributes settle its element type.
void inferElementTypes(mlir::Operation *op);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_TYPES_H
