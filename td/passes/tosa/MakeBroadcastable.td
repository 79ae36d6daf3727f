include "rewright/Pass.td"

def TosaMakeBroadcastable
    : CppPass<"tosa-make-broadcastable", "::mlir::func::FuncOp"> {
  let summary = "Reshape the operands of elementwise TOSA ops to equal ranks";
  let description = [{
    Prepends extents of one to the operands of lower rank, as NumPy does. An
    operand with several dynamic extents is reshaped through `tosa.dim`, which
    needs the shape extension. Unranked operands stay.

    MLIR's verifier refuses unequal ranks, so this pass has work only on IR that
    has not been verified: IR that a front end has just built, or a file read
    with `--mlir-very-unsafe-disable-verifier-on-parsing`. `--tosa-infer-shapes`
    inserts the same reshapes where it uncovers unequal ranks, and front ends can
    call `equalizeRanks` from `rewright/Dialect/Tosa/Broadcast.h` as they build.
  }];
  let replacesUpstream = true;
  let dependentDialects = ["::mlir::tosa::TosaDialect"];
  let statistics = [Statistic<"numReshapes", "reshapes", "Reshapes inserted">];
  let examples = [
    Example<[{
      func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
        %sum = tosa.add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
        return %sum : tensor<2x3xf32>
      }
    }], [{
      // CHECK: %[[ROW:.*]] = tosa.reshape %arg1, {{.*}} -> tensor<1x3xf32>
      // CHECK: tosa.add %arg0, %[[ROW]]
    }], flags = ["--mlir-very-unsafe-disable-verifier-on-parsing"]>
  ];
}
