include "rewright/Pass.td"

def LowerOnnx : Pipeline<"lower-onnx", "::mlir::ModuleOp"> {
  let summary = "Simplify an ONNX model and lower it to Krnl";
  let description = [{
    The first stage of `rewright compile`. What is constant is computed now, and
    not in every run.
  }];
  let steps = [Run<"simplify-onnx">, Run<"convert-onnx-to-krnl">];
  let examples = [Example<[{
    func.func @main_graph(%x: tensor<4xf32>) -> tensor<*xf32> {
      %four = onnx.Constant dense<4.0> : tensor<f32>
      %two = onnx.Sqrt %four : (tensor<f32>) -> tensor<*xf32>
      %y = onnx.Mul %x, %two : (tensor<4xf32>, tensor<*xf32>) -> tensor<*xf32>
      onnx.yield %y : tensor<*xf32>
    }
  }], [{
    // CHECK: krnl.global dense<2.0
    // CHECK-NOT: math.sqrt
    // CHECK: arith.mulf
  }]>];
}
