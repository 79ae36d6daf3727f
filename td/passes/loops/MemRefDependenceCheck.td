include "rewright/Pass.td"

def MemRefDependenceCheck
    : CppPass<"memref-dependence-check", "::mlir::func::FuncOp"> {
  let summary = "Report the dependences between affine loads and stores";
  let description = [{
    Gives a remark at each access that depends on another, and a note at the
    other. A dependence is *flow* (write, then read), *anti* (read, then write) or
    *output* (two writes). Loops count from 1, the outermost, and the distance has
    one entry, a number or a range, per loop around both accesses.

    Where the analysis does not reach, the remark says that it cannot rule the
    dependence out: for views of one buffer, vector accesses, `else` branches and
    control flow other than `affine.for` and `affine.if`. Different arguments of a
    function are taken not to overlap. Other ops that touch memory are not
    examined. The IR does not change.
  }];
  let examples = [Example<[{
    func.func @smear(%m: memref<8xf32>) {
      affine.for %i = 2 to 8 {
        %x = affine.load %m[%i - 2] : memref<8xf32>
        affine.store %x, %m[%i] : memref<8xf32>
      }
      return
    }
  }], [{
    // CHECK: remark: flow dependence carried by loop 1, at distance (2)
    // CHECK: note: on this access
  }]>];
}
