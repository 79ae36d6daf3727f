include "rewright/Pass.td"

def LoopUnrollJam : Pipeline<"loop-unroll-jam"> {
  let summary = "Unroll and jam affine loop nests";
  let description = [{
    Runs `--affine-loop-unroll-jam`, and folds the index arithmetic of the copies
    into their subscripts.
  }];
  let steps = [
    Run<"affine-loop-unroll-jam", forward = ["*"]>,
    Run<"compose-affine-maps">
  ];
  let examples = [Example<[{
    func.func @fill(%m: memref<8x5xf32>) {
      %zero = arith.constant 0.0 : f32
      affine.for %i = 0 to 8 {
        affine.for %j = 0 to 5 {
          affine.store %zero, %m[%i, %j] : memref<8x5xf32>
        }
      }
      return
    }
  }], [{
    // CHECK: affine.for %[[I:.*]] = 0 to 8 step 4
    // CHECK-NEXT: affine.for %[[J:.*]] = 0 to 5
    // CHECK-COUNT-3: affine.store
    // CHECK-NEXT: affine.store %{{.*}}[%[[I]] + 3, %[[J]]]
  }]>];
}
