include "rewright/Pass.td"

def SimplifyOnnx : Pipeline<"simplify-onnx", "::mlir::ModuleOp"> {
  let summary = "Simplify an ONNX model, as `rewright simplify` does";
  let description = [{
    Infers shapes, folds what is constant, merges what is repeated and removes what
    does nothing, until the graph stops changing. Local functions that are no
    longer called go too.

    The model keeps its opset, its inputs and its outputs, and gains only standard
    ops. An op is decomposed only if one simpler op can replace it. Results differ
    only in how floats round, where constants were folded or weights scaled.

    Most models take two to four rounds. One that computes extents in floats may
    take a round for each such layer, and is left as it is after 1,024.
  }];
  let steps = [
    UntilStable<[
      Run<"shape-inference">,
      Run<"decompose-onnx", "only=Einsum,Sum,Mean,Max,Min,Scaler max-ops=1">,
      Run<"resolve-shapes-onnx">,
      Run<"constprop-onnx", forward = ["*"]>,
      Run<"attribute-promotion">,
      Run<"deduplicate-onnx">,
      Run<"clean-up-onnx">
    ], limit = 1024, fails = false>,
    Run<"symbol-dce">
  ];
  let examples = [Example<[{
    !rows = tensor<?x6xf32, #onnx.dims<batch>>
    func.func @heads(%x: !rows) -> tensor<*xf32> {
      %heads = onnx.Constant dense<[2, 3]> : tensor<2xi64>
      %same = onnx.Identity %x : (!rows) -> tensor<*xf32>
      %batch = onnx.Shape %same {end = 1} : (tensor<*xf32>) -> tensor<*xi64>
      %target = onnx.Concat %batch, %heads {axis = 0}
          : (tensor<*xi64>, tensor<2xi64>) -> tensor<*xi64>
      %y = onnx.Reshape %same, %target : (tensor<*xf32>, tensor<*xi64>) -> tensor<*xf32>
      onnx.yield %y : tensor<*xf32>
    }
  }], [{
    // CHECK-NOT: onnx.Shape
    // CHECK: onnx.Reshape %arg0{{.*}} {static_shape = [0, 2, 3]}
    // CHECK-NEXT: onnx.yield
  }]>];
}
