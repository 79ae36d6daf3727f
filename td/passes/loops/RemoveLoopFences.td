include "rewright/Pass.td"

def RemoveLoopFences : CppPass<"remove-loop-fences"> {
  let summary = "Uncover the loops that --prepare-loops hid";
  let description = [{
    The last step of the loop pipelines. Inlines each `scf.execute_region` that
    is marked `rewright.fence`.
  }];
  let examples = [Example<[{
    func.func @fenced() {
      scf.execute_region {
        affine.for %i = 0 to 4 {}
        scf.yield
      } {rewright.fence}
      return
    }
  }], [{
    // CHECK: func.func @fenced
    // CHECK-NEXT: affine.for
  }]>];
}
