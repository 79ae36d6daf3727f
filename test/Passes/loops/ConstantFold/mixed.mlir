// RUN: rewright-opt %s --constant-fold | FileCheck %s

// The engine and the ops' own folders take turns.
// CHECK-LABEL: @across_dialects
// CHECK-NEXT: arith.constant 17 : i32
// CHECK-NEXT: return
func.func @across_dialects() -> i32 {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %a = "tosa.const"() <{values = dense<[2, -4]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %abs = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
  %four = tensor.extract %abs[%c1] : tensor<2xi32>
  %pair = tensor.from_elements %one, %four : tensor<2xi32>
  %squares = arith.muli %pair, %pair : tensor<2xi32>
  %sum = tosa.reduce_sum %squares {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  %c0 = arith.subi %c1, %c1 : index
  %r = tensor.extract %sum[%c0] : tensor<1xi32>
  return %r : i32
}

// TOSA's own folder multiplies these in 8 bits.
// CHECK-LABEL: @no_tosa_folder
// CHECK-NEXT: dense<2500>
func.func @no_tosa_folder() -> tensor<3xi32> {
  %a = "tosa.const"() <{values = dense<50> : tensor<3xi8>}> : () -> tensor<3xi8>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %a, %a, %s : (tensor<3xi8>, tensor<3xi8>, tensor<1xi8>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// One-bit arithmetic wraps.
// CHECK-LABEL: @one_bit
// CHECK-NEXT: dense<[false, true]>
func.func @one_bit() -> tensor<2xi1> {
  %a = arith.constant dense<[true, false]> : tensor<2xi1>
  %b = arith.constant dense<true> : tensor<2xi1>
  %r = arith.addi %a, %b : tensor<2xi1>
  return %r : tensor<2xi1>
}

// CHECK-LABEL: @in_a_loop
// CHECK: affine.for
// CHECK-NEXT: %[[SIX:.*]] = arith.constant 6.0
// CHECK-NEXT: affine.store %[[SIX]]
func.func @in_a_loop(%m: memref<4xf32>) {
  %three = arith.constant 3.0 : f32
  affine.for %i = 0 to 4 {
    %six = arith.addf %three, %three : f32
    affine.store %six, %m[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @division_by_zero
// CHECK: arith.divsi
func.func @division_by_zero() -> i32 {
  %c0 = arith.constant 0 : i32
  %c7 = arith.constant 7 : i32
  %r = arith.divsi %c7, %c0 : i32
  return %r : i32
}
