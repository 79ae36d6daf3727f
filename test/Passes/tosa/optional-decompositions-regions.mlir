// RUN: rewright-opt %s --tosa-optional-decompositions | FileCheck %s

// A block shares its constants, and takes none from outside, so that a region
// stays isolated. Constants that lose their last user go.

!x = tensor<1x2x2x3xf32>
!w = tensor<1x1x3x1xf32>
!b = tensor<3xf32>
!z = tensor<1xf32>

// CHECK-LABEL: @isolated
//  CHECK-NEXT:   tosa.cond_if
//  CHECK-NEXT:   ^bb0
//  CHECK-NEXT:     %[[SHAPE:.*]] = tosa.const_shape
//  CHECK-NEXT:     %[[SHIFT:.*]] = "tosa.const"() <{values = dense<0> : tensor<1xi8>}>
//   CHECK-NOT:     tosa.const
//       CHECK:     tosa.mul {{.*}}, %[[SHIFT]] :
//   CHECK-NOT:     tosa.const
//       CHECK:     tosa.mul {{.*}}, %[[SHIFT]] :
//  CHECK-NEXT:     tosa.reshape {{.*}}, %[[SHAPE]] :
func.func @isolated(%p: tensor<i1>, %x: !x, %w: !w, %b: !b) -> !x {
  %r = "tosa.cond_if"(%p, %x, %w, %b) ({
  ^bb0(%x1: !x, %w1: !w, %b1: !b):
    %z = "tosa.const"() <{values = dense<0.0> : !z}> : () -> !z
    %0 = tosa.depthwise_conv2d %x1, %w1, %b1, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>,
        pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !b, !z, !z) -> !x
    %1 = tosa.depthwise_conv2d %0, %w1, %b1, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>,
        pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!x, !w, !b, !z, !z) -> !x
    tosa.yield %1 : !x
  }, {
  ^bb0(%x2: !x, %w2: !w, %b2: !b):
    tosa.yield %x2 : !x
  }) : (tensor<i1>, !x, !w, !b) -> !x
  return %r : !x
}
