include "rewright/Pass.td"
include "ONNX.td"

def : Include<"rewright/Dialect/ONNX/Builder.h">;
def : Declare<[{
  /// The ReduceSum of `terms` over the axes of the reduction `op`.
  ::mlir::Value buildSumLike(::mlir::OpBuilder &builder, ::mlir::Operation *op,
                             ::mlir::Value terms);
}]>;

def SumLike : NativeCodeCall<
  "::rewright::buildSumLike($_builder, $0.getOwner(), $1)">;
def OneLike : NativeCodeCall<[{
  ::rewright::onnx::Builder($_builder, $_loc)
      .scalar(1, ::rewright::onnx::getElementType($0))
}]>;

// sum(|x|)
def ExpandReduceL1 : Pat<(ONNX_ReduceL1Op:$op $x, $_, $_, $_, $_),
                         (SumLike $op, (ONNX_AbsOp $x, (returnType $x)))>;

// sum(x * x)
def ExpandReduceSumSquare : Pat<(ONNX_ReduceSumSquareOp:$op $x, $_, $_, $_, $_),
                                (SumLike $op, (ONNX_MulOp $x, $x, (returnType $x)))>;

// x / (|x| + 1)
def ExpandSoftsign : Pat<(ONNX_SoftsignOp $x),
  (ONNX_DivOp $x, (ONNX_AddOp (ONNX_AbsOp $x, (returnType $x)), (OneLike $x),
                              (returnType $x)))>;

def DecompositionPatterns : PatternSet {
  let summary = "the decompositions that need no case analysis";
  let patterns = [ExpandReduceL1, ExpandReduceSumSquare, ExpandSoftsign];
}

def Decompose : CppPass<"decompose-onnx", "::mlir::func::FuncOp"> {
  let summary = "Replace composite ONNX ops by simpler ones";
  let description = [{
    Rewrites these ops, and those that this gives, at the model's opset:

    | ops | become |
    |---|---|
    | `ReduceL1`, `ReduceL2`, `ReduceSumSquare`, `ReduceLogSum`, `ReduceLogSumExp`, `Softmax`, `LogSoftmax` | `ReduceSum`, `ReduceMax` and arithmetic |
    | layer, RMS, group, instance, batch, mean-variance and Lp normalisation | `ReduceMean` or `ReduceSum`, and arithmetic |
    | `LRN` | `AveragePool` and arithmetic |
    | `Sum`, `Mean`, and `Max` and `Min` of other than two inputs | ops of two inputs |
    | `Einsum` | `MatMul`, `Mul`, `ReduceSum` and data movement |
    | `Attention`, `RotaryEmbedding`, `CausalConvWithState`, `LinearAttention` | `MatMul`, `Conv`, `Scan` and arithmetic |
    | `Scaler`, activations, `Clip`, losses, and every other op with a function body | what they are defined by |

    Where a function body is not safe, the formula differs. `ReduceLogSumExp`
    and `Softplus` do not overflow, a variance does not cancel, and 16-bit floats
    are widened for sums and exponentials. `Range` needs no `Loop`, and
    `Bernoulli` gives 1 with probability p, as its text says.

    An op stays if the opset lacks an op or a type that its formula needs, such
    as `Where` before opset 9, or if the formula needs a rank or an element type
    that shape inference does not find. Extents may be dynamic. The new ops have
    inferred types.
  }];
  let dependentDialects = ["::rewright::onnx::ONNXDialect"];
  let options = [
    StringListOption<"keep", [], "Ops to keep whole, such as Softmax,Gelu">,
    StringListOption<"only", [], "If given, all other ops are kept">,
    IntOption<"max-ops", 0,
              "Keep an op that would become more ops, constants aside; 0 for no limit",
              /*min=*/0>,
  ];
  let statistics = [Statistic<"numDecomposed", "decomposed", "Ops decomposed">];
  let examples = [
    Example<[{
      func.func @main_graph(%x: tensor<2x8xf32>) -> tensor<2x1xf32> {
        %none = onnx.None
        %r = onnx.Relu %x : (tensor<2x8xf32>) -> tensor<2x8xf32>
        %y = onnx.ReduceL2 %r, %none {static_axes = [1]} : (tensor<2x8xf32>, none) -> tensor<2x1xf32>
        onnx.yield %y : tensor<2x1xf32>
      }
    }], [{
      CHECK: onnx.Relu
      CHECK-NEXT: onnx.Mul
      CHECK-NEXT: onnx.ReduceSum
      CHECK-NEXT: onnx.Sqrt
    }], options = "keep=Relu">,
  ];
}
