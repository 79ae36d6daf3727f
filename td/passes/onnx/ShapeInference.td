include "rewright/Pass.td"
include "ONNX.td"

def ShapeInference : CppPass<"shape-inference", "::mlir::ModuleOp"> {
  let summary = "Infer the types and the symbolic shapes of ONNX values";
  let description = [{
    Gives each value its element type, its rank and its extents, for all ops of
    `ai.onnx` and `ai.onnx.ml`, and refines the graph's outputs. An extent is a
    number or a polynomial in symbols, such as `batch*past + batch*seq`.

    - Extents travel as values through Shape, Gather, Slice, Concat, Cast,
      arithmetic, comparisons, Where and the like, in tensors of up to 64
      elements, and come back as shapes in Reshape, Expand, Range and the rest.
    - What is no polynomial becomes a symbol named by its formula, such as
      `"floor((h + 1)/2)"`. What depends on the data gets a symbol like `"?3"`.
    - If keeps what holds in both branches, or in the one that is known to be
      taken. Loop, Scan and SequenceMap keep what holds in every round.
    - Each call of a local function is followed with its own shapes, constants
      and attributes.

    A contradiction is an error at its node that shows the shapes, unless it is
    in a subgraph that is known not to run, or in a branch inside a loop. Only
    numbers contradict each other: two names may be equal, and a name may be 0
    or 1.

    The types that a model declares fill in what cannot be inferred, such as the
    results of unknown ops. [ONNX shapes](../../onnx-shapes.md) has the details,
    the limits and the C++ interface.
  }];
  let examples = [
    Example<[{
      func.func @main_graph(%x: tensor<?x?x64xf32, #onnx.dims<batch, seq>>) -> tensor<*xf32> {
        %batch = onnx.Shape %x {end = 1} : (tensor<?x?x64xf32, #onnx.dims<batch, seq>>) -> tensor<*xi64>
        %rest = onnx.Constant dense<[-1, 16]> : tensor<2xi64>
        %shape = onnx.Concat %batch, %rest {axis = 0} : (tensor<*xi64>, tensor<2xi64>) -> tensor<*xi64>
        %y = onnx.Reshape %x, %shape : (tensor<?x?x64xf32, #onnx.dims<batch, seq>>, tensor<*xi64>) -> tensor<*xf32>
        onnx.yield %y : tensor<*xf32>
      }
    }], [{
      // CHECK: onnx.Reshape {{.*}} -> tensor<?x?x16xf32, #onnx.dims<batch, 4*seq>>
    }]>,
    Example<[{
      func.func @main_graph(%a: tensor<2x3xf32>, %b: tensor<4x5xf32>) -> tensor<*xf32> {
        %y = onnx.MatMul %a, %b : (tensor<2x3xf32>, tensor<4x5xf32>) -> tensor<*xf32>
        onnx.yield %y : tensor<*xf32>
      }
    }], [{
      // CHECK: needs equal extents, but has 3 and 4; it reads f32[2, 3], f32[4, 5]
    }], fails = true>
  ];
}
