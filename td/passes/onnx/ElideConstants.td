include "rewright/Pass.td"

def ElideConstants : CppPass<"elide-constants", "::mlir::ModuleOp"> {
  let summary = "Drop the values of large constants, so that IR can be read";
  let description = [{
    Replaces each value of more than `max-elements` elements by
    `dense_resource<__elided__>`: constants, the initializers of inputs and
    tensors in attributes. A value that repeats one element is short already,
    and stays.

    The result can be parsed and transformed, but `rewright` refuses to export
    or compile it.
  }];
  let options = [
    IntOption<"max-elements", 16, "The largest value to keep", 0>
  ];
  let statistics = [Statistic<"numElided", "elided", "Distinct values dropped">];
  let examples = [
    Example<[{
      func.func @f() -> (tensor<2xi64>, tensor<5xf32>) {
        %shape = onnx.Constant dense<[1, -1]> : tensor<2xi64>
        %weights = onnx.Constant dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : tensor<5xf32>
        onnx.yield %shape, %weights : tensor<2xi64>, tensor<5xf32>
      }
    }], [{
      // CHECK: onnx.Constant dense<[1, -1]>
      // CHECK: onnx.Constant dense_resource<__elided__> : tensor<5xf32>
    }], "max-elements=4">
  ];
}
