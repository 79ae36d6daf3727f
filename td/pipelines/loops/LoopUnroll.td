include "rewright/Pass.td"

def LoopUnroll : Pipeline<"loop-unroll"> {
  let summary = "Unroll innermost affine loops";
  let description = [{
    Runs upstream's `--affine-loop-unroll`. Unlike that pass alone, it refuses a
    factor of 0, and runs no iteration of a loop whose upper bound turns out to be
    below its lower bound.
  }];
  let options = [
    IntOption<"unroll-factor", 4, "Copies of the body; -1 to unroll fully", -1,
              4096>,
    IntOption<"unroll-num-reps", 1, "Unroll this many times over", 1, 8>
  ];
  let steps = [
    Run<"prepare-loops", "before=unroll", ["unroll-factor", "unroll-num-reps"]>,
    Run<"affine-loop-unroll", forward = ["*"]>
  ];
  let examples = [Example<[{
    func.func @fill(%m: memref<10xf32>, %x: f32) {
      affine.for %i = 0 to 10 {
        affine.store %x, %m[%i] : memref<10xf32>
      }
      return
    }
  }], [{
    // CHECK: affine.for %{{.*}} = 0 to 8 step 4
    // CHECK-COUNT-4: affine.store
    // CHECK: affine.for %{{.*}} = 8 to 10
  }]>];
}
