include "rewright/Pass.td"

def LowerToLLVM : Pipeline<"lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "The last stage of `rewright compile`: from affine loops to the LLVM dialect";
  let description = [{
    Packs the constants and converts everything else. `rewright compile` makes a
    library of the result.
  }];
  let steps = [Run<"pack-krnl-constants", forward = ["*"]>, Run<"convert-krnl-to-llvm">];
  let examples = [Example<[{
    func.func @ones() -> memref<64xf32> {
      %ones = krnl.global dense<1.0> : tensor<64xf32> -> memref<64xf32>
      return %ones : memref<64xf32>
    }
    krnl.entry_point @ones [] -> ["y"]
  }], [{
    // CHECK: krnl.constants = {{.*}} : tensor<256xui8>
    // CHECK: llvm.call @rewrightGetConstants
  }]>];
}
