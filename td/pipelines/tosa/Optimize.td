include "rewright/Pass.td"

def TosaOptimize : Pipeline<"tosa-optimize", "::mlir::ModuleOp"> {
  let summary = "Infer shapes, decompose and fold until stable, then validate";
  let description = [{
    The options and their defaults are those of the steps. A module that keeps a
    dynamic extent, such as an open batch size, needs `level=none` here or in its
    `tosa.target_env`.

    What `--tosa-validate` always refuses fails here too: quantized element
    types, and run-time zero points unless the target has the extension `dynamic`.

    Function signatures stay unless `refine-signatures` is set.
  }];
  let steps = [
    UntilStable<[
      Run<"tosa-infer-shapes", forward = ["*"]>,
      Run<"tosa-optional-decompositions">,
      Run<"tosa-layerwise-constant-fold", forward = ["*"]>
    ]>,
    Run<"tosa-validate", forward = ["*"]>
  ];
  let examples = [Example<[{
    func.func @layer(%x: tensor<1x4x4x2xf32>, %b: tensor<2xf32>) -> tensor<*xf32> {
      %w = "tosa.const"() <{values = dense<[[[[1.0, 2.0]]], [[[3.0, 4.0]]]]>
          : tensor<2x1x1x2xf32>}> : () -> tensor<2x1x1x2xf32>
      %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
      %a = tosa.abs %x : (tensor<1x4x4x2xf32>) -> tensor<*xf32>
      %y = tosa.conv2d %a, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
          : (tensor<*xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>,
             tensor<1xf32>) -> tensor<*xf32>
      return %y : tensor<*xf32>
    }
  }], [{
    // CHECK: @layer({{.*}}) -> tensor<1x4x4x2xf32>
    // CHECK: %[[W:.*]] = "tosa.const"() {{.*}} tensor<1x2x2xf32>
    // CHECK: tosa.matmul %{{.*}}, %[[W]],
  }], "refine-signatures">];
}
