// RUN: rewright-opt %s | rewright-opt | FileCheck %s
// RUN: rewright-opt %s --emit-bytecode | rewright-opt | FileCheck %s
// RUN: rewright-opt %s --mlir-print-op-generic | rewright-opt | FileCheck %s
// RUN: rewright-opt %s --cse | FileCheck %s --check-prefix=CSE

// CHECK-LABEL: @types
// CHECK-SAME: tensor<?x?x8x?x?xf32, #onnx.dims<batch, 2*a*seq - a + 1, ?, -"a + b">>
// CHECK-SAME: !onnx.optional<!onnx.seq<tensor<*x!onnx.string>>>
// CHECK-SAME: !onnx.map<i64, tensor<f32>>, !onnx.sparse<tensor<4xui4>>
// CHECK-SAME: !onnx.opaque<"org", "Handle">, !onnx.unknown
func.func private @types(
    tensor<?x?x8x?x?xf32, #onnx.dims<batch, 1 + seq*a*2 - a, ?, -"a + b">>,
    !onnx.optional<!onnx.seq<tensor<*x!onnx.string>>>,
    !onnx.map<i64, tensor<f32>>, !onnx.sparse<tensor<4xui4>>,
    !onnx.opaque<"org", "Handle">, !onnx.unknown)

// CHECK-LABEL: @shorthand
// CHECK: %[[NONE:.*]] = onnx.None
// CHECK: onnx.Gemm %arg0, %arg0, %[[NONE]] {alpha = 2.000000e+00 : f32, transB = 1}
// CHECK: onnx.Resize %{{.*}}, %[[NONE]], %[[NONE]], %[[NONE]] {axes = [1], static_scales = array<f32: 2.000000e+00>}
func.func @shorthand(%x: tensor<2x2xf32>) -> tensor<?x?xf32> {
  %0 = onnx.Gemm %x, %x {alpha = 2, transB = 1} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<*xf32>
  %1 = onnx.Resize %0 {axes = [1], static_scales = [2.0]} : (tensor<*xf32>) -> tensor<2x4xf32>
  onnx.yield %1 : tensor<2x4xf32>
}

// CHECK-LABEL: @regions
// CHECK: onnx.If %arg0 : (tensor<i1>) -> tensor<f32> then_branch {
// CHECK: } else_branch {
// CHECK: onnx.Custom "org" "Twice"(%arg1) {n = 2 : i64} : (tensor<f32>) -> tensor<f32>
func.func @regions(%c: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %0 = onnx.If %c : (tensor<i1>) -> tensor<f32> then_branch {
    onnx.yield %x : tensor<f32>
  } else_branch {
    %1 = onnx.Custom "org" "Twice"(%x) {n = 2} : (tensor<f32>) -> tensor<f32>
    onnx.yield %1 : tensor<f32>
  }
  onnx.yield %0 : tensor<f32>
}

// CSE-LABEL: @random_ops_are_erased_but_not_merged
// CSE-COUNT-2: onnx.RandomNormalLike
// CSE-NEXT: onnx.Sub
func.func @random_ops_are_erased_but_not_merged(%x: tensor<f32>) -> tensor<f32> {
  %0 = onnx.RandomNormalLike %x : (tensor<f32>) -> tensor<f32>
  %1 = onnx.RandomNormalLike %x : (tensor<f32>) -> tensor<f32>
  %2 = onnx.RandomNormalLike %x : (tensor<f32>) -> tensor<f32>
  %3 = onnx.Sub %0, %1 : (tensor<f32>, tensor<f32>) -> tensor<f32>
  onnx.yield %3 : tensor<f32>
}
