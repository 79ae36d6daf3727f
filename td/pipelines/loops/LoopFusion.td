include "rewright/Pass.td"

def LoopFusion : Pipeline<"loop-fusion"> {
  let summary = "Fuse affine loop nests that share data";
  let description = [{
    Runs upstream's `--affine-loop-fusion` on the nests that it gets right. A nest
    is left alone if it

    - has `iter_args` or a step other than 1;
    - touches memory other than by `affine.load` and `affine.store`, in an `else`
      branch, or through a memref that has an alias (different arguments of a
      function are taken not to overlap);
    - reads memory that it or a later nest writes, where that nest visits an
      element they share in several iterations; or
    - shares a memref with a later nest under other subscripts or bounds. A
      producer is exempt if it only fills temporaries, and nothing that it touches
      is written later: fusion may repeat or drop its iterations.
  }];
  let steps = [
    Run<"prepare-loops", "before=fusion">,
    Run<"affine-loop-fusion", forward = ["*"]>,
    Run<"remove-loop-fences">
  ];
  let examples = [Example<[{
    func.func @square_twice(%in: memref<10xf32>, %out: memref<10xf32>) {
      %t = memref.alloc() : memref<10xf32>
      affine.for %i = 0 to 10 {
        %x = affine.load %in[%i] : memref<10xf32>
        %y = arith.mulf %x, %x : f32
        affine.store %y, %t[%i] : memref<10xf32>
      }
      affine.for %i = 0 to 10 {
        %x = affine.load %t[%i] : memref<10xf32>
        %y = arith.mulf %x, %x : f32
        affine.store %y, %out[%i] : memref<10xf32>
      }
      return
    }
  }], [{
    // CHECK: memref.alloc() : memref<1xf32>
    // CHECK: affine.for
    // CHECK-NOT: affine.for
  }]>];
}
