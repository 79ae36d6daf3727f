include "rewright/Pass.td"

def MemRefBoundCheck : CppPass<"memref-bound-check", "::mlir::func::FuncOp"> {
  let summary = "Report affine loads and stores that leave their memref";
  let description = [{
    Searches the iterations of each affine access for a subscript outside the
    memref, and reports one that it finds. This is an error if the access is sure
    to happen. It is a warning if it depends on a run-time value or on control
    flow outside the affine dialect.

    A dynamic extent has no upper bound to check. An access in an `else` branch,
    in `affine.parallel` or with a semi-affine subscript gets a warning that it
    cannot be checked. The IR does not change.
  }];
  let examples = [Example<[{
    func.func @shift(%m: memref<8xf32>) {
      affine.for %i = 0 to 8 {
        %x = affine.load %m[%i + 1] : memref<8xf32>
        affine.store %x, %m[%i] : memref<8xf32>
      }
      return
    }
  }], [{
    // CHECK: error: 'affine.load' is out of bounds: index 8 in dimension 0 of 'memref<8xf32>'
  }], fails = true>];
}
