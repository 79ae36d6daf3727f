include "rewright/Pass.td"

def SimplifyAffine : Pipeline<"simplify-affine-structures"> {
  let summary = "Simplify affine maps and integer sets";
  let description = [{
    Runs upstream's `--affine-simplify-structures`, which touches only affine ops.
  }];
  let steps = [Run<"affine-simplify-structures">];
  let examples = [Example<[{
    func.func @whole(%m: memref<16xf32>, %x: f32) {
      affine.for %i = 0 to 16 {
        affine.store %x, %m[(%i + 3) * 2 - %i - 6] : memref<16xf32>
      }
      return
    }
  }], [{
    // CHECK: affine.for %[[I:.*]] = 0 to 16
    // CHECK-NEXT: affine.store %arg1, %arg0[%[[I]]]
  }]>];
}
