include "rewright/Pass.td"

def AttributePromotion : CppPass<"attribute-promotion", "::mlir::func::FuncOp"> {
  let summary = "Turn constant operands that are parameters into attributes";
  let description = [{
    A parameter describes an operation rather than its data: `Reshape`'s shape,
    `Pad`'s pads, `Tile`'s repeats, `Slice`'s bounds, axes, and every other input
    that once was an attribute. If it is constant, it becomes the attribute
    `static_<name>`, and the operand is omitted. Export writes the form that the
    model's opset wants.

    A value that no attribute holds exactly, such as an `f64` bound of `Clip`,
    stays an operand. So does an initializer that is also an input of the model.
  }];
  let dependentDialects = ["::rewright::onnx::ONNXDialect"];
  let statistics = [Statistic<"numPromoted", "promoted", "Operands promoted">];
  let examples = [
    Example<[{
      func.func @main_graph(%x: tensor<6xf32>) -> tensor<2x3xf32> {
        %shape = onnx.Constant dense<[2, -1]> : tensor<2xi64>
        %y = onnx.Reshape %x, %shape : (tensor<6xf32>, tensor<2xi64>) -> tensor<2x3xf32>
        onnx.yield %y : tensor<2x3xf32>
      }
    }], [{
      CHECK-NOT: onnx.Constant
      CHECK: onnx.Reshape {{.*}} {static_shape = [2, -1]}
    }]>,
  ];
}
