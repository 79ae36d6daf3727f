#include "ConvertKrnlToLLVM/Lowering.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "rewright/Runtime/Internal.h"
#include "rewright/Support/PatternDriver.h"

using namespace mlir;
using namespace rewright;

/// Upstream's patterns would take the other buffers to `malloc` and `free`.
static LogicalResult checkBuffers(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (alloc && (!alloc.getType().getLayout().isIdentity() ||
                  alloc.getType().getMemorySpace() ||
                  alloc.getAlignment().value_or(0) > runtime::alignment))
      return op->emitError("a buffer must be row-major, in the default memory "
                           "space, and aligned to at most 64 bytes");
    if (isa<memref::DeallocOp>(op) &&
        !isa<MemRefType>(op->getOperand(0).getType()))
      return op->emitError("cannot free a buffer of unknown rank");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

/// Rewrites the views and vector ops that have no direct conversion.
static LogicalResult expand(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  memref::populateExpandStridedMetadataPatterns(patterns);
  populateVectorToSCFConversionPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  return applyPatterns(module, std::move(patterns));
}

/// In LLVM, an `alloca` in a loop takes more stack in each iteration.
static void hoistAllocas(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](memref::AllocaOp op) {
      if (op->getNumOperands() == 0 && op->getBlock() != &function.front())
        op->moveBefore(&function.front().front());
    });
}

static LogicalResult eliminate(ModuleOp module, StringRef dialect,
                               RewritePatternSet patterns,
                               const ConversionConfig &config) {
  ConversionTarget target(*module.getContext());
  target.addIllegalDialect(dialect);
  // These have no pattern: they go with their loops.
  target.addLegalOp<scf::YieldOp, scf::ReduceOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyFullConversion(module, target, std::move(patterns), config);
}

LogicalResult ConvertKrnlToLLVM::run(ModuleOp module) {
  if (failed(checkBuffers(module)) || failed(expand(module)))
    return failure();
  hoistAllocas(module);
  LLVMTypeConverter converter(module.getContext());
  for (auto entry :
       llvm::make_early_inc_range(module.getOps<krnl::EntryPointOp>()))
    if (failed(krnl::lowerEntryPoint(entry, converter)))
      return failure();

  // One after another: the pattern for `scf.parallel` needs its terminator
  // converted from affine, and an assertion splits its block.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  RewritePatternSet affine(module.getContext()), scf(module.getContext());
  populateAffineToStdConversionPatterns(affine);
  populateAffineToVectorConversionPatterns(affine);
  populateSCFToControlFlowConversionPatterns(scf);
  if (failed(eliminate(module, "affine", std::move(affine), config)) ||
      failed(eliminate(module, "scf", std::move(scf), config)))
    return failure();

  SymbolTable symbols(module);
  RewritePatternSet patterns(module.getContext());
  krnl::populateRuntimePatterns(converter, symbols, patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  // LLVM's dialect spells expm1(x) as exp(x) - 1, which loses small values.
  RewritePatternSet math(module.getContext());
  populateMathToLLVMConversionPatterns(converter, math,
                                       /*approximateLog1p=*/false);
  for (std::unique_ptr<RewritePattern> &pattern : math.getNativePatterns())
    if (pattern->getRootKind()->getStringRef() != "math.expm1")
      patterns.add(std::move(pattern));
  populateMathToLibmConversionPatterns(patterns, /*benefit=*/0);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  ConversionTarget target(*module.getContext());
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addLegalOp<ModuleOp, UnrealizedConversionCastOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}
