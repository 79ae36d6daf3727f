include "rewright/Pass.td"

def ConvertToCfg : Pipeline<"convert-to-cfg"> {
  let summary = "Lower affine and scf control flow to branches";
  let description = [{
    Lowers the affine dialect, then replaces loops and conditionals by blocks and
    `cf` branches. Ops of other dialects stay as they are, unfolded.
  }];
  let steps = [Run<"convert-affine-to-scf">, Run<"convert-scf-to-cf">];
  let examples = [Example<[{
    func.func @fill(%m: memref<8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.store %x, %m[%i] : memref<8xf32>
      }
      return
    }
  }], [{
    // CHECK: cf.br ^bb1
    // CHECK: cf.cond_br %{{.*}}, ^bb2, ^bb3
    // CHECK: memref.store
  }]>];
}
