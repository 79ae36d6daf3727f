include "rewright/Pass.td"

def AffineLoopUnrollJam
    : CppPass<"affine-loop-unroll-jam", "::mlir::func::FuncOp"> {
  let summary = "Unroll outer loops and merge the copies of their inner loops";
  let description = [{
    In each nest, unrolls and jams the outermost loop for which that keeps every
    dependence. Upstream's pass looks only at the first op of a function, and
    checks no dependence. It also adds the initial value of a reduction once per
    copy; here a loop with `iter_args` may be jammed into, but is not unrolled.
  }];
  let replacesUpstream = true;
  let options = [
    IntOption<"unroll-jam-factor", 4, "Copies of the body", 1, 4096>
  ];
  let statistics = [Statistic<"numJammed", "jammed", "Loops unrolled">];
  let examples = [Example<[{
    // Row i needs the element to the right in row i - 1, so only j is unrolled.
    func.func @skewed(%m: memref<9x9xf32>) {
      affine.for %i = 1 to 9 {
        affine.for %j = 0 to 8 {
          %x = affine.load %m[%i - 1, %j + 1] : memref<9x9xf32>
          affine.store %x, %m[%i, %j] : memref<9x9xf32>
        }
      }
      return
    }
  }], [{
    // CHECK: affine.for %{{.*}} = 1 to 9 {
    // CHECK-NEXT: affine.for %{{.*}} = 0 to 8 step 2 {
  }], "unroll-jam-factor=2">];
}
