// The parts of --convert-krnl-to-llvm.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOLLVM_LOWERING_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOLLVM_LOWERING_H

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "rewright/Passes/krnl/ConvertKrnlToLLVM.td.h"

namespace rewright::krnl {

/// Replaces the entry point by `rewrightEntry` and the module's signature.
llvm::LogicalResult lowerEntryPoint(EntryPointOp entry,
                                    const mlir::LLVMTypeConverter &converter);

/// The patterns for Krnl's buffers and for the ops that call the runtime.
void populateRuntimePatterns(const mlir::LLVMTypeConverter &converter,
                             mlir::SymbolTable &symbols,
                             mlir::RewritePatternSet &patterns);

/// The descriptor of a row-major buffer at `data`.
mlir::Value describeBuffer(mlir::OpBuilder &builder, mlir::Location loc,
                           const mlir::LLVMTypeConverter &converter,
                           mlir::MemRefType type, mlir::Value data,
                           mlir::ValueRange dynamicExtents);

inline mlir::Value createWord(mlir::OpBuilder &builder, mlir::Location loc,
                              int64_t value) {
  return mlir::LLVM::ConstantOp::create(builder, loc, builder.getI64Type(),
                                        value);
}

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOLLVM_LOWERING_H
