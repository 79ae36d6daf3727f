include "mlir/Dialect/Tosa/IR/TosaOps.td"
include "rewright/Pass.td"

let creates = [Tosa_Dialect] in {
  def Conv2DAsMatMul : CppPattern<Tosa_Conv2DOp>;
  def DepthwiseAsMul : CppPattern<Tosa_DepthwiseConv2DOp>;
  def TransposeConvAsConv2D : CppPattern<Tosa_TransposeConv2DOp>;
}

def TosaDecomposeConv2D : PatternSet {
  let summary = "1x1 conv2d to matmul";
  let cppPatterns = [Conv2DAsMatMul];
}

def TosaDecomposeDepthwise : PatternSet {
  let summary = "1x1 depthwise_conv2d to mul and add";
  let cppPatterns = [DepthwiseAsMul];
}

def TosaDecomposeTransposeConv : PatternSet {
  let summary = "transpose_conv2d to conv2d";
  let cppPatterns = [TransposeConvAsConv2D];
}

def TosaOptionalDecompositions
    : CppPass<"tosa-optional-decompositions", "::mlir::func::FuncOp"> {
  let summary = "Express special convolutions by simpler TOSA ops";
  let description = [{
    | op | becomes | in C++ |
    |---|---|---|
    | `conv2d`, 1x1 kernel, stride 1 | `matmul` and `add` | `populateTosaDecomposeConv2D` |
    | `depthwise_conv2d`, 1x1 kernel, stride 1 | `mul` and `add` | `populateTosaDecomposeDepthwise` |
    | `transpose_conv2d` | `conv2d`, with a stride up to four of them, interleaved | `populateTosaDecomposeTransposeConv` |

    Padding, quantized types and constant or run-time zero points are handled.
    Arithmetic stays in the op's `acc_type`. A module that is valid for a
    profile, a set of extensions and a level stays valid for them.

    An op is left as it is if

    - TOSA lacks the ops for its types: any with `i4` weights, and a 1x1 one with
      an `i48` result;
    - it would need a tensor of 2 GiB or more, or a kernel, stride or padding
      beyond level `8k`;
    - its kernel size is dynamic, or a `reshape` would have two dynamic extents.
      A transposed convolution of stride 1 needs no `reshape`, nor does a
      depthwise one with a multiplier of 1;
    - quantized types do not allow it: a `matmul` needs both operands quantized
      per tensor or neither, a `mul` a plain result, and an operand that must
      change its type has to be a constant;
    - it is transposed and has a constant weight that is infinite or NaN.
      Implementations of `conv2d` multiply the padding by such a weight, as they
      will by one that is only known at run time.

    Upstream's pass leaves every `conv2d` and every dynamic extent. It also fills
    strided float kernels with zeros, so that an infinite input turns its
    neighbours into NaN. This pass adds no float product that the op did not
    have, apart from the padding of `conv2d`.
  }];
  let replacesUpstream = true;
  let dependentDialects = ["::mlir::tosa::TosaDialect"];
  let statistics = [
    Statistic<"numConv2D", "conv2d", "Convolutions turned into matmul">,
    Statistic<"numDepthwise", "depthwise", "Depthwise ones turned into mul">,
    Statistic<"numTransposed", "transposed", "Transposed ones turned into conv2d">
  ];
  let examples = [Example<[{
    func.func @pointwise(%x: tensor<1x5x5x8xf32>, %w: tensor<4x1x1x8xf32>,
                         %b: tensor<4xf32>, %zp: tensor<1xf32>) -> tensor<1x5x5x4xf32> {
      %y = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
          : (tensor<1x5x5x8xf32>, tensor<4x1x1x8xf32>, tensor<4xf32>, tensor<1xf32>,
             tensor<1xf32>) -> tensor<1x5x5x4xf32>
      return %y : tensor<1x5x5x4xf32>
    }
  }], [{
    // CHECK: tosa.matmul {{.*}} (tensor<1x25x8xf32>, tensor<1x8x4xf32>,
    // CHECK: tosa.add
    // CHECK: tosa.reshape {{.*}} -> tensor<1x5x5x4xf32>
  }]>];
}
