// Reading ONNX constants. Builder.h makes them.

#ifndef REWRIGHT_DIALECT_ONNX_CONSTANTS_H
#define REWRIGHT_DIALECT_ONNX_CONSTANTS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"
#include "rewright/Tensor/Tensor.h"

namespace rewright::onnx {

/// The value of the `onnx.Constant` that defines `value`, or null.
mlir::ElementsAttr getConstantAttr(mlir::Value value);

/// A view of the constant's memory; a copy only if that is not aligned or the
/// elements are narrower than a byte. Null for what is not constant, and for
/// strings, complex numbers and elided values.
Tensor readConstant(mlir::Value value);
Tensor readConstant(mlir::ElementsAttr attribute);

/// The elements of an integer constant of any shape.
std::optional<llvm::SmallVector<int64_t>> getConstantInts(mlir::Value value);

/// The bytes that hold a numeric constant, never copied: one element of a
/// splat, and nothing if it is elided. For hashing and comparing.
llvm::ArrayRef<char> getStoredBytes(mlir::ElementsAttr attribute);

/// Whether `--elide-constants` or MLIR's printer has dropped the value.
bool isElided(mlir::Attribute attribute);

/// ONNX packs elements of 2 and 4 bits into bytes, low bits first, and so do
/// the dialect's resource blobs. This is their width, or 0 for other types.
unsigned getPackedBits(mlir::Type elementType);

/// Unpacks `bytes`, which must hold all elements of `type`.
Tensor unpack(mlir::ShapedType type, llvm::ArrayRef<char> bytes);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_CONSTANTS_H
