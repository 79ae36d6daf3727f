include "rewright/Pass.td"
include "ONNX.td"

def DropIdentity : Pat<(ONNX_IdentityOp $x), (replaceWithValue $x)>;

// where(!c, a, b) -> where(c, b, a)
def WhereOfNot : Pat<(ONNX_WhereOp (ONNX_NotOp $c), $a, $b), (ONNX_WhereOp $c, $b, $a)>;

defset list<Pattern> Repeats = {
  // f(f(x)) -> x
  foreach f = [ONNX_BitwiseNotOp, ONNX_NegOp, ONNX_NotOp] in
    def Cancel # f.opName : Pat<(f (f $x)), (replaceWithValue $x)>;

  // f(f(x)) -> f(x)
  foreach f = [ONNX_AbsOp, ONNX_CeilOp, ONNX_FloorOp, ONNX_ReluOp, ONNX_RoundOp,
               ONNX_SignOp] in
    def Repeated # f.opName : Pat<(f (f:$once $x)), (replaceWithValue $once)>;
}

def : Declare<[{
  namespace cleanup {
  using Rule = ::llvm::LogicalResult(::mlir::Operation *, ::mlir::PatternRewriter &);
  Rule dropIfSameExtents, dropIfSingle, dropNeutralOperand, dropPointWindow,
      mergeViews, toggleKeepDims, absorbChannelAffine, absorbPad, absorbTranspose;
  }
}]>;

// Tries one of those functions on each of `ops`.
multiclass Rule<string function, list<Op> ops> {
  foreach root = ops in
    def NAME # root.opName
        : CppPattern<root, "return cleanup::" # function # "(op, rewriter);">;
}

defset list<CppPatternSource> Rules = {
  defm Idle : Rule<"dropIfSameExtents", [ONNX_ExpandOp, ONNX_TileOp]>;
  defm Lone : Rule<"dropIfSingle", [ONNX_MaxOp, ONNX_MeanOp, ONNX_MinOp, ONNX_SumOp]>;
  defm Neutral : Rule<"dropNeutralOperand", [ONNX_AddOp, ONNX_AndOp, ONNX_DivOp,
      ONNX_MulOp, ONNX_OrOp, ONNX_PowOp, ONNX_SubOp, ONNX_XorOp]>;
  defm Point : Rule<"dropPointWindow", [ONNX_AveragePoolOp, ONNX_MaxPoolOp]>;
  def InferenceDropout : CppPattern<ONNX_DropoutOp>;
  def IdlePad : CppPattern<ONNX_PadOp>;
  def IdleSlice : CppPattern<ONNX_SliceOp>;
  def IdleSplit : CppPattern<ONNX_SplitOp>;
  def DecidedWhere : CppPattern<ONNX_WhereOp>;
  def ShortenCast : CppPattern<ONNX_CastOp>;
  def CastLikeAsCast : CppPattern<ONNX_CastLikeOp>;
  def ExpandIntoBroadcast : CppPattern<ONNX_ExpandOp>;

  defm MergeViewsInto : Rule<"mergeViews", [ONNX_FlattenOp, ONNX_ReshapeOp,
      ONNX_SqueezeOp, ONNX_TransposeOp, ONNX_UnsqueezeOp]>;
  defm KeepDimsFor : Rule<"toggleKeepDims", [ONNX_SqueezeOp, ONNX_UnsqueezeOp]>;
  def ConstantReshapeTarget : CppPattern<ONNX_ReshapeOp>;
  def UnsqueezeIntoGather : CppPattern<ONNX_UnsqueezeOp>;
  def MergeTransposes : CppPattern<ONNX_TransposeOp>;
  def MergeSlices : CppPattern<ONNX_SliceOp>;
  def MergeConcats : CppPattern<ONNX_ConcatOp>;

  defm AffineInto : Rule<"absorbChannelAffine", [ONNX_BatchNormalizationOp,
      ONNX_ConvOp, ONNX_ConvTransposeOp, ONNX_GemmOp, ONNX_MatMulOp]>;
  defm PadInto : Rule<"absorbPad", [ONNX_AveragePoolOp, ONNX_ConvOp, ONNX_MaxPoolOp]>;
  defm TransposeInto : Rule<"absorbTranspose", [ONNX_GemmOp, ONNX_MatMulOp]>;
  def AddIntoGemm : CppPattern<ONNX_AddOp>;
  def FlattenForGemm : CppPattern<ONNX_MatMulOp>;
}

def CleanUpOnnx : RewritePass<"clean-up-onnx", "::mlir::func::FuncOp"> {
  let summary = "Remove ONNX nodes that do nothing, and merge neighbours";
  let description = [{
    Builds only standard ops of the model's opset. Most rules read extents, so run
    `--shape-inference` first.

    | goes | when |
    |---|---|
    | Any node | Nothing uses its outputs |
    | Identity, Cast, Pad, Slice, Split, Concat, Expand, Tile, Where, a pool, `x * 1`, `x - 0`... | It gives back its input |
    | Dropout | It is not training, and its mask is unused |
    | A Cast before a Cast | It loses nothing |
    | Expand | Its users broadcast to the same shape without it |
    | A chain of Transpose, of Slice on different axes, of Concat on one axis, or of Reshape, Flatten, Squeeze and Unsqueeze | One node can say the same |
    | Squeeze or Unsqueeze after a reduction or a Gather | That node can drop or keep the axes |
    | The computation of a Reshape's target | Constants, `0` and `-1` can express it |
    | BatchNormalization, and Add, Sub, Mul or Div by a constant per channel | They follow Conv, ConvTranspose, Gemm, MatMul or BatchNormalization, whose weights take them in |
    | Transpose before a product of matrices, and Add after it | Gemm takes them in; a batch of rows is flattened for it only if that adds no node |
    | Pad before Conv, AveragePool or MaxPool | The window's own padding gives the same values |

    Scaling weights and forming a Gemm change how floats round. The other rules are
    exact, so some tempting ones are missing:

    - A zero Pad stays before MaxPool, which ignores its own padding, unless it
      pads a Relu.
    - No `-1` is put beside an extent that may be 0, as an empty batch would leave
      it undefined.
    - `x + 0.0` turns -0 into +0. It stays unless its users, such as Softmax or
      Conv, cannot tell.

    Weights are not scaled if a result would overflow, or if they take more than
    4 KiB and have more than four users, each of which would need a copy.
  }];
  let patterns = [DropIdentity, WhereOfNot] # Repeats;
  let cppPatterns = Rules;
  let examples = [Example<[{
    func.func @layer(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
      %w = onnx.Constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
      %s = onnx.Constant dense<[10.0, 100.0]> : tensor<2xf32>
      %0 = onnx.Identity %x : (tensor<3x2xf32>) -> tensor<3x2xf32>
      %1 = onnx.MatMul %0, %w : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
      %2 = onnx.Mul %1, %s : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
      onnx.yield %2 : tensor<3x2xf32>
    }
  }], [{
    // CHECK: %[[W:.*]] = onnx.Constant {{.*}}1.000000e+01, 2.000000e+02
    // CHECK-NEXT: onnx.MatMul %arg0, %[[W]]
    // CHECK-NEXT: onnx.yield
  }]>];
}
