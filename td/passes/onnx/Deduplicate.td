include "rewright/Pass.td"

def DeduplicateOnnx : CppPass<"deduplicate-onnx", "::mlir::func::FuncOp"> {
  let summary = "Merge repeated ONNX nodes and weights";
  let description = [{
    Of nodes with the same inputs and attributes the first stays, and so does the
    first of constants with the same type and bits. A subgraph shares what the
    graphs around it have computed before it.

    Unlike `--cse`, it compares the bytes of large weights, knows that `a + b` is
    `b + a`, and merges nodes whose result types say different things. Random ops,
    Dropout, unknown ops and nodes with subgraphs are never merged.
  }];
  let statistics = [
    Statistic<"numNodes", "nodes", "Nodes merged">,
    Statistic<"numConstants", "constants", "Constants merged">
  ];
  let examples = [Example<[{
    func.func @twice(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
      %0 = onnx.Add %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      %1 = onnx.Add %y, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<*xf32>
      %2 = onnx.Mul %0, %1 : (tensor<2xf32>, tensor<*xf32>) -> tensor<2xf32>
      onnx.yield %2 : tensor<2xf32>
    }
  }], [{
    // CHECK: %[[SUM:.*]] = onnx.Add
    // CHECK-NEXT: onnx.Mul %[[SUM]], %[[SUM]]
  }]>];
}
