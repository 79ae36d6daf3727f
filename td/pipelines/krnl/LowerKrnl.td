include "rewright/Pass.td"

def LowerKrnl : Pipeline<"lower-krnl", "::mlir::ModuleOp"> {
  let summary = "The second stage of `rewright compile`: from Krnl to affine loops";
  let description = [{
    Resolves shapes, places the internal buffers in one arena, and applies the
    schedules of the loops. Running it on its own result is harmless.
  }];
  let steps = [
    Run<"lower-krnl-shape">,
    Run<"convert-shape-to-std">,
    Run<"lower-krnl-shape-to-std">,
    Run<"enable-memory-pool">,
    Run<"bundle-memory-pools">,
    Run<"convert-krnl-to-affine">
  ];
  let examples = [Example<[{
    func.func @fill(%m: memref<?xf32>, %x: f32) {
      %n = krnl.dim %m, 0 : memref<?xf32>
      %loop = krnl.define_loops 1
      krnl.iterate (%loop -> %i = 0 to %n) {
        memref.store %x, %m[%i] : memref<?xf32>
      }
      return
    }
  }], [{
    // CHECK: memref.dim
    // CHECK: affine.for
  }]>];
}
