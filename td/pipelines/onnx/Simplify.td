include "rewright/Pass.td"

def SimplifyOnnx : Pipeline<"simplify-onnx", "::mlir::ModuleOp"> {
  let summary = "Simplify an ONNX model, as `rewright simplify` does";
  let description = [{
    Merges repeated nodes, and removes the nodes and local functions that no
    output needs.
  }];
  let steps = [Run<"cse">, Run<"symbol-dce">];
  let examples = [
    Example<[{
      func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
        %a = onnx.Exp %x : (tensor<2xf32>) -> tensor<2xf32>
        %b = onnx.Exp %x : (tensor<2xf32>) -> tensor<2xf32>
        %y = onnx.Add %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
        onnx.yield %y : tensor<2xf32>
      }
    }], [{
      // CHECK: %[[EXP:.*]] = onnx.Exp
      // CHECK-NEXT: onnx.Add %[[EXP]], %[[EXP]]
    }]>
  ];
}
