include "rewright/Pass.td"
include "mlir/Dialect/Tensor/IR/TensorBase.td"
include "mlir/Dialect/Tosa/IR/TosaOps.td"

def : Include<"rewright/Dialect/Tosa/Fold.h">;

class FoldConstant<Op op> : CppPattern<op, [{
  return ::mlir::success(::rewright::TosaFolder().fold({op}, rewriter) != 0);
}]> {
  let creates = [Tosa_Dialect, Tensor_Dialect];
}

def FoldConstantReciprocal : FoldConstant<Tosa_ReciprocalOp>;
def FoldConstantTranspose : FoldConstant<Tosa_TransposeOp>;

def TosaFoldConstantReciprocalPatterns : PatternSet {
  let summary = "reciprocal of a constant";
  let cppPatterns = [FoldConstantReciprocal];
}

def TosaFoldConstantTransposePatterns : PatternSet {
  let summary = "transpose of a constant";
  let cppPatterns = [FoldConstantTranspose];
}

def : Declare<[{
  /// Reductions of a constant; of one with other users only if `aggressive`.
  void populateTosaConstantReduction(::mlir::RewritePatternSet &patterns,
                                     bool aggressive);
}]>;

def TosaLayerwiseConstantFold
    : CppPass<"tosa-layerwise-constant-fold", "::mlir::func::FuncOp"> {
  let summary = "Replace TOSA ops whose inputs are constant by their values";
  let description = [{
    Folds elementwise ops, comparisons, `select`, `cast`, `rescale`, `table`,
    `clamp`, reductions, `argmax`, `matmul`, data movement, `gather`, `scatter`,
    convolutions, pooling, `resize`, the Fourier transforms and the shape ops.
    It reads inline, splat and `dense_resource` constants of every element type
    of up to 64 bits, and computes on the stored integers of a quantized type.
    A result whose type is dynamic or unranked becomes a constant and a
    `tensor.cast`. Results from 16 KiB up are `dense_resource` blobs.

    Integer results are exact. Floats are within the specification's precision
    and keep NaN, infinity and the sign of zero; sums and products accumulate in
    `f64`. No result depends on the number of threads.

    An op stays as it is if

    - the specification leaves one of its results undefined: division by zero,
      overflow of an integer sum or of `rescale`, a shift or an index out of
      range, a NaN cast to an integer, `pow` of a negative or infinite base;
    - its result takes over 4 KiB, and over `max-growth` times as much as its
      inputs. A splat counts as one element. The same factor bounds the growth of
      all constants that the pass reads, so chains and many users do not add up;
    - it is a reduction whose input has another user that does not fold, unless
      `aggressive-reduce-constant` is set;
    - it takes over 2^32 multiplications, or a window or splat would have to be
      laid out in over 2^26 elements;
    - it is a convolution with a weight that is not finite, `custom`, a control
      flow op or `cast_to_block_scaled`.

    Unlike upstream's pass, it does not run the dialect's own folders, some of
    which give wrong values. It leaves ops with an input that is not constant
    alone, and neither moves nor merges constants.

    In C++, `TosaFolder` folds any list of ops, and there are patterns:
    `populateTosaFoldConstantReciprocalPatterns`,
    `populateTosaFoldConstantTransposePatterns` and
    `populateTosaConstantReduction`.
  }];
  let replacesUpstream = true;
  let dependentDialects = ["::mlir::tosa::TosaDialect",
                           "::mlir::tensor::TensorDialect"];
  let options = [
    BoolOption<"aggressive-reduce-constant", false,
               "Fold a reduction even if its input stays for another user">,
    IntOption<"max-growth", 4,
              "How many times larger than its inputs a result may be",
              /*min=*/1, /*max=*/65536>,
  ];
  let statistics = [Statistic<"numFolded", "folded", "Ops folded">];
  let body = [{
    ::mlir::IRRewriter rewriter(op.getContext());
    numFolded += ::rewright::TosaFolder(aggressiveReduceConstant, maxGrowth)
                     .foldAll(op, rewriter);
    return ::mlir::success();
  }];
  let examples = [
    Example<[{
      func.func @scale() -> tensor<2xf32> {
        %variance = "tosa.const"() <{values = dense<[3.0, 63.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
        %one = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
        %sum = tosa.add %variance, %one : (tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
        %scale = tosa.rsqrt %sum : (tensor<2xf32>) -> tensor<2xf32>
        return %scale : tensor<2xf32>
      }
    }], [{
      CHECK-LABEL: @scale
      CHECK-NEXT: dense<[5.000000e-01, 1.250000e-01]>
      CHECK-NEXT: return
    }]>,
  ];
}
