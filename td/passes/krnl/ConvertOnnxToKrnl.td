include "rewright/Pass.td"
include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.td"
include "mlir/Dialect/Math/IR/MathBase.td"
include "Krnl.td"
include "ONNX.td"

def ConvertOnnxToKrnl : CppPass<"convert-onnx-to-krnl", "::mlir::ModuleOp"> {
  let summary = "Lower an ONNX graph to Krnl loops over buffers";
  let description = [{
    Infers shapes, applies `--decompose-onnx` to each op without a kernel of its
    own, and gives the rest a buffer and a loop nest. Ops that only change the
    shape become views. The main graph gets a `krnl.entry_point`.

    Ranks must be static. Extents may be dynamic, and so may axes, shapes and the
    bounds of a slice. Run-time extents come from the op's shape rule. A
    `cf.assert` that names the node guards what the rule assumes, each index that
    is read from a tensor, each integer divisor and each declared extent.

    Elements are booleans, integers of 8 to 64 bits, or floats of 16 to 64 bits.
    16-bit floats are computed in `f32`, and reductions sum in 64 bits. A cast
    from a float to an integer saturates at 64 bits and then wraps; NaN gives 0.
    Where `Resize` aligns corners and a scale gives a fractional extent, it keeps
    the fraction, as ONNX's node tests do and ONNX Runtime does not.

    What cannot be compiled is reported for all nodes together. A node behind a
    refused one is checked only for its op and its types. Subgraphs and calls of
    local functions are refused; see the [supported ops](../../onnx-ops.md).
  }];
  let creates = [Krnl_Dialect, ONNX_Dialect, ControlFlow_Dialect, Math_Dialect];
  let eliminates = [Dialects<[ONNX_Dialect]>];
  let examples = [
    Example<[{
      func.func @main_graph(%x: tensor<?x4xf32>, %y: tensor<?x1xf32>) -> tensor<*xf32> {
        %sum = onnx.Add %x, %y : (tensor<?x4xf32>, tensor<?x1xf32>) -> tensor<*xf32>
        onnx.yield %sum : tensor<*xf32>
      }
    }], [{
      // CHECK: func.func @main_graph(%arg0: memref<?x4xf32>, %arg1: memref<?x1xf32>)
      // CHECK: cf.assert {{.*}} "Add has extents that do not broadcast"
      // CHECK: memref.alloc
      // CHECK: krnl.iterate
      // CHECK: arith.addf
      // CHECK: krnl.entry_point @main_graph
    }]>,
    Example<[{
      func.func @main_graph(%x: tensor<2x2xf32>) -> tensor<*xi64> {
        %0 = onnx.Det %x : (tensor<2x2xf32>) -> tensor<*xf32>
        %1 = onnx.NonZero %0 : (tensor<*xf32>) -> tensor<*xi64>
        onnx.yield %1 : tensor<*xi64>
      }
    }], [{
      // CHECK: error: cannot compile: Det is not supported
      // CHECK: error: cannot compile: NonZero is not supported
    }], fails = true>,
  ];
}
