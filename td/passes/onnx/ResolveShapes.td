include "rewright/Pass.td"

def ResolveShapesOnnx : CppPass<"resolve-shapes-onnx", "::mlir::func::FuncOp"> {
  let summary = "Compute each shape value of an ONNX graph once";
  let description = [{
    Exporters rebuild `[batch, seq, 12, 32]` from Shape, Gather, Unsqueeze and
    Concat wherever they need it. After `--shape-inference`, this pass replaces a
    small integer tensor whose elements are known in symbols by the first of:

    1. a constant, if no symbol is left;
    2. an earlier value with the same elements;
    3. one Gather from an earlier Shape;
    4. one Concat of constants and earlier values.

    It relies on the rule of ONNX that extents with one name are equal. The nodes
    that are no longer used are left to `--clean-up-onnx`.
  }];
  let statistics = [Statistic<"numResolved", "resolved", "Values replaced">];
  let examples = [Example<[{
    !rows = tensor<?x8xf32, #onnx.dims<batch>>
    func.func @shapes(%x: !rows, %y: !rows) -> (tensor<2xi64>, tensor<2xi64>) {
      %0 = onnx.Shape %x : (!rows) -> tensor<2xi64>
      %1 = onnx.Shape %y : (!rows) -> tensor<2xi64>
      onnx.yield %0, %1 : tensor<2xi64>, tensor<2xi64>
    }
  }], [{
    // CHECK: %[[SHAPE:.*]] = onnx.Shape %arg0
    // CHECK-NEXT: onnx.yield %[[SHAPE]], %[[SHAPE]]
  }]>];
}
