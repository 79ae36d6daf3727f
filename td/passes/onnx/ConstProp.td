include "rewright/Pass.td"

def ConstProp : CppPass<"constprop-onnx", "::mlir::func::FuncOp"> {
  let summary = "Replace ONNX ops whose results are known by constants";
  let description = [{
    Folds on the constant engine, by each op's meaning at the model's opset:

    - elementwise ops, comparisons, `Where`, `Clip`, casts and `QuantizeLinear`;
    - data movement, gathers, scatters, `Pad`, `Range`, `OneHot` and `NonZero`;
    - reductions, `CumSum`, `MatMul` and `Gemm`, which accumulate in 64 bits;
    - `Shape` and `Size`, and extents picked from a shape of which only some are
      known. Run `--shape-inference` first;
    - an `If` on a constant, which becomes its branch.

    Constants in a tree of `Add` or of `Mul` are merged: `(x + a) + y + b`
    becomes `x + y + (a + b)`. One must broadcast to the other's shape. Floats
    must have 32 bits or more; terms must not cancel, and factors must lie
    between 2^-24 and 2^24, so that results change by rounding only.

    An op stays as it is if

    - its result takes over 4 KiB, and over `max-growth` times as much as its
      inputs. That keeps large `ConstantOfShape`, `Expand` and `Tile` ops, and
      casts that widen weights. A large input that stays for another user counts
      once less, so tied weights are not copied; one that more than two folding
      ops share is split among them;
    - it is a `DequantizeLinear`, unless `dequantize` is set;
    - it is random, or reads an initializer that is also an input of the model;
    - its result is an error or undefined, such as an index out of range or an
      integer division by zero, or runtimes disagree on it: `QuantizeLinear` in 16
      bits, casts of floats to integers of 2 or 4 bits, casts to E8M0;
    - it is not listed above, works on strings, complex numbers or sequences, or takes over 2^32
      multiplications.

    Ops that nothing uses are erased.
  }];
  let dependentDialects = ["::rewright::onnx::ONNXDialect"];
  let options = [
    IntOption<"max-growth", 1,
              "How many times larger than its inputs a result may be",
              /*min=*/1, /*max=*/65536>,
    BoolOption<"dequantize", false, "Fold DequantizeLinear too">,
  ];
  let statistics = [
    Statistic<"numFolded", "folded", "Ops folded">,
    Statistic<"numInlined", "inlined", "If ops replaced by a branch">,
    Statistic<"numMerged", "merged", "Constants merged in Add and Mul chains">,
  ];
  let examples = [
    Example<[{
      func.func @main_graph(%x: tensor<?x4xi64>) -> tensor<?x4xi64> {
        %one = onnx.Constant dense<1> : tensor<i64>
        %shape = onnx.Shape %x : (tensor<?x4xi64>) -> tensor<2xi64>
        %width = onnx.Gather %shape, %one : (tensor<2xi64>, tensor<i64>) -> tensor<i64>
        %a = onnx.Add %x, %width : (tensor<?x4xi64>, tensor<i64>) -> tensor<?x4xi64>
        %b = onnx.Add %a, %one : (tensor<?x4xi64>, tensor<i64>) -> tensor<?x4xi64>
        onnx.yield %b : tensor<?x4xi64>
      }
    }], [{
      CHECK-LABEL: @main_graph
      CHECK-NEXT: onnx.Constant dense<5>
      CHECK-NEXT: onnx.Add
      CHECK-NEXT: onnx.yield
    }]>,
  ];
}
