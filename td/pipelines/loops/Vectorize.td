include "rewright/Pass.td"

def Vectorize : Pipeline<"vectorize"> {
  let summary = "Vectorize affine loops";
  let description = [{
    Runs upstream's `--affine-super-vectorize` on the innermost loops whose
    iterations are independent; with two or three sizes, on as many perfectly
    nested loops. Iterations that do not fill a vector run in a scalar loop, so
    nothing past the loop's bound is touched, as it is by that pass alone.

    A loop is left alone unless its step is 1, it moves each access by one element
    or not at all, and it holds only loops, elementwise ops and affine accesses to
    memrefs of whole bytes that do not overlap. Different arguments of a function
    are taken not to. `vectorize-reductions` changes the order of floating-point
    sums, so it is off by default.
  }];
  let options = [
    IntListOption<"virtual-vector-size", [8], "The shape of a vector", 1, 4096>
  ];
  let steps = [
    Run<"compose-affine-maps">,
    Run<"prepare-loops", "before=vectorize",
        ["virtual-vector-size", "vectorize-reductions"]>,
    Run<"affine-super-vectorize",
        forward = ["virtual-vector-size", "vectorize-reductions"]>,
    Run<"remove-loop-fences">
  ];
  let examples = [Example<[{
    func.func @square(%m: memref<100xf32>) {
      affine.for %i = 0 to 20 {
        %x = affine.load %m[%i] : memref<100xf32>
        %y = arith.mulf %x, %x : f32
        affine.store %y, %m[%i] : memref<100xf32>
      }
      return
    }
  }], [{
    // CHECK: affine.for %{{.*}} = 0 to 16 step 8
    // CHECK: arith.mulf %{{.*}} : vector<8xf32>
    // CHECK: affine.for %{{.*}} = 16 to 20
    // CHECK: arith.mulf %{{.*}} : f32
  }]>];
}
