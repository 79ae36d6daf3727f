include "rewright/Pass.td"

def ComposeAffineMaps : CppPass<"compose-affine-maps", "::mlir::func::FuncOp"> {
  let summary = "Fold affine.apply ops into the maps that use them";
  let description = [{
    Composes chains of `affine.apply` into subscripts, the bounds of `affine.for`,
    the conditions of `affine.if`, and `affine.min`, `max` and `apply` ops. Then
    erases the unused ones. An expression of more than 2,000 terms is an error.
  }];
  let examples = [Example<[{
    func.func @odd(%m: memref<16xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        %twice = affine.apply affine_map<(d) -> (2 * d)>(%i)
        %next = affine.apply affine_map<(d) -> (d + 1)>(%twice)
        affine.store %x, %m[%next] : memref<16xf32>
      }
      return
    }
  }], [{
    // CHECK: affine.for %[[I:.*]] = 0 to 8
    // CHECK-NEXT: affine.store %arg1, %arg0[%[[I]] * 2 + 1]
  }]>];
}
