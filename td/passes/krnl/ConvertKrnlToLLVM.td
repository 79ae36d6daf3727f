include "rewright/Pass.td"
include "Krnl.td"

def ConvertKrnlToLLVM : CppPass<"convert-krnl-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower loops and buffers to the LLVM dialect, on Rewright's runtime";
  let description = [{
    Converts `krnl.global`, `krnl.getref`, `krnl.memcpy` and `krnl.entry_point`,
    together with the `affine`, `scf`, `cf`, `arith`, `math`, `memref`, `vector`,
    `ub` and `func` ops around them. Any other op is an error.

    - The entry point becomes the function `rewrightEntry`, and its signature the
      module's attributes `krnl.inputs` and `krnl.outputs`. On an argument or result,
      `krnl.element_type = ui8` says that it is unsigned, and
      `krnl.symbols = ["batch", ""]` names its extents.
    - A `cf.assert` that fails ends the run with its message. So does a `memref.alloc`
      whose size is negative, overflows or cannot be had.
    - Buffers are aligned to 64 bytes, and those that are left are freed when the run
      ends. A result is handed to the caller if the run allocated it, and else copied.
    - A `memref.alloca` of static shape moves out of loops.

    Parallel loops run on one thread.
  }];
  let needs = [No<[Ops<[Krnl_IterateOp, Krnl_DimOp, Krnl_ShapeOp]>]>];
  let eliminates = [Dialects<[Krnl_Dialect]>];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
  let examples = [Example<[{
    func.func @copy(%x: memref<4xf32>) -> memref<4xf32> {
      %zero = arith.constant 0 : index
      %four = arith.constant 4 : index
      %y = memref.alloc() : memref<4xf32>
      krnl.memcpy %y[%zero], %x[%zero], %four : memref<4xf32>, memref<4xf32>
      return %y : memref<4xf32>
    }
    krnl.entry_point @copy ["x"] -> ["y"]
  }], [{
    // CHECK: krnl.inputs = {{.*}}"x", tensor<4xf32>
    // CHECK: llvm.call @rewrightAllocate
    // CHECK: llvm.intr.memcpy
    // CHECK: llvm.func @rewrightEntry
  }]>];
}
