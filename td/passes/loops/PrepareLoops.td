include "rewright/Pass.td"

def LoopTransformation : OptionEnum<[
  Choice<"fusion">, Choice<"tile">, Choice<"unroll">, Choice<"vectorize">,
  Choice<"data-transfer">
]>;

def PrepareLoops : CppPass<"prepare-loops"> {
  let summary = "Make affine loops safe for one of upstream's loop passes";
  let description = [{
    The first step of the loop pipelines. Upstream's loop passes take every loop
    that they can find, and miscompile some. This pass hides those in
    `scf.execute_region` ops, which `--remove-loop-fences` takes away again, and
    moves left-over iterations into loops of their own. It does not change what
    the program does. Each pipeline's page says which loops it leaves alone.
  }];
  let dependentDialects = ["::mlir::scf::SCFDialect"];
  let options = [
    EnumOption<"before", LoopTransformation, "tile", "The pass that follows">,
    IntOption<"unroll-factor", 4, "Its unroll factor", -1, 4096>,
    IntOption<"unroll-num-reps", 1, "How often it unrolls", 0>,
    IntListOption<"virtual-vector-size", [8], "Its vector shape", 1, 4096>,
    BoolOption<"vectorize-reductions", false, "Whether it takes reductions">
  ];
  let examples = [Example<[{
    func.func private @log(index, index)
    func.func @ordered() {
      affine.for %i = 0 to 64 {
        affine.for %j = 0 to 64 {
          func.call @log(%i, %j) : (index, index) -> ()
        }
      }
      return
    }
  }], [{
    // CHECK: scf.execute_region
    // CHECK-NEXT: affine.for
    // CHECK: rewright.fence
  }], "before=tile">];
}
