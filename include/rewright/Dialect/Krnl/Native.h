// What a module carries from Krnl to the making of a library.

#ifndef REWRIGHT_DIALECT_KRNL_NATIVE_H
#define REWRIGHT_DIALECT_KRNL_NATIVE_H

#include "mlir/IR/BuiltinOps.h"
#include "rewright/Tensor/Tensor.h"

namespace rewright::krnl {

/// Optional on the arguments and results of the entry function: the element
/// type if it is unsigned, and a name or "" for each extent.
constexpr llvm::StringLiteral elementTypeAttrName = "krnl.element_type";
constexpr llvm::StringLiteral symbolsAttrName = "krnl.symbols";

/// On a module in the LLVM dialect: for each input or output of the entry
/// point, `["name", tensor<?x4xui8>, ["batch", ""]]`.
constexpr llvm::StringLiteral inputsAttrName = "krnl.inputs";
constexpr llvm::StringLiteral outputsAttrName = "krnl.outputs";

/// On a module, the packed constants. One attribute is a tensor of bytes; the
/// other is `["file name", array<i64: size, identity, identity>]`.
constexpr llvm::StringLiteral constantsAttrName = "krnl.constants";
constexpr llvm::StringLiteral constantsFileAttrName = "krnl.constants_file";

/// The row-major elements of a constant. Null, with an error on `op`, if they
/// were elided or are of no simple type.
Tensor readElements(mlir::Attribute value, mlir::Operation *op);

/// The bytes of what `readElements` returned.
inline llvm::StringRef getBytes(const Tensor &elements) {
  return {elements.getData(),
          size_t(elements.getNumElements() * elements.getType().getBytes())};
}

/// Writes the packed constants, if the module holds any, to a constants file,
/// and leaves the file's name and identity in their place.
llvm::LogicalResult moveConstantsToFile(mlir::ModuleOp module,
                                        llvm::StringRef path);

} // namespace rewright::krnl

#endif // REWRIGHT_DIALECT_KRNL_NATIVE_H
