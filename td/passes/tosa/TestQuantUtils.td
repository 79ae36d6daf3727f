include "mlir/Dialect/Tosa/IR/TosaOps.td"
include "rewright/Pass.td"

let creates = [Tosa_Dialect] in {
  def RescaleAccumulator : CppPattern<Tosa_Conv2DOp>;
  def NegateAsSigned : CppPattern<Tosa_NegateOp>;
}

def TosaTestQuantUtils
    : RewritePass<"tosa-test-quant-utils", "::mlir::func::FuncOp"> {
  let summary = "Exercise the quantization helpers";
  let description = [{
    Two rewrites built on `rewright/Dialect/Tosa/Quantization.h`:

    - A `conv2d` with a uniformly quantized input, weight and result gives its
      accumulator, `i32` or `i48`, to a `rescale`. The weights may have a scale
      for each output channel.
    - A `negate` of quantized `u8` becomes one of `i8` between two `rescale` ops.

    Result types stay as they are. An op is left if TOSA has no such `rescale`.
    Upstream's pass builds invalid IR for `i48` and for `u8`, leaves weights
    quantized per axis, and rounds twice, which needs an extension.
  }];
  let replacesUpstream = true;
  let cppPatterns = [RescaleAccumulator, NegateAsSigned];
  let examples = [Example<[{
    !x = tensor<1x3x3x4x!quant.uniform<i8:f32, 0.5>>
    !w = tensor<2x3x3x4x!quant.uniform<i8:f32:0, {0.25, 0.375}>>
    !y = tensor<1x1x1x2x!quant.uniform<i8:f32, 2.0:-5>>
    func.func @conv(%x: !x, %w: !w, %b: tensor<2xi32>, %zp: tensor<1xi8>) -> !y {
      %y = tosa.conv2d %x, %w, %b, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
          : (!x, !w, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> !y
      return %y : !y
    }
  }], [{
    // CHECK: tosa.conv2d {{.*}} -> tensor<1x1x1x2xi32>
    // CHECK: dense<[1073741824, 1610612736]>
    // CHECK: dense<34>
    // CHECK: dense<-5>
    // CHECK: tosa.rescale {{.*}} per_channel = true
  }]>];
}
