// RUN: rewright-opt %s --tosa-layerwise-constant-fold | FileCheck %s

// CHECK-LABEL: @quantized
// CHECK-NEXT: dense<200> : tensor<1xui8>}> : () -> tensor<1x!quant.uniform<u8:f32, 2.500000e-01:7>>
// CHECK-NEXT: return
func.func @quantized() -> tensor<1x!quant.uniform<u8:f32, 0.25:7>> {
  %a = "tosa.const"() <{values = dense<[200, 3]> : tensor<2xui8>}> : () -> tensor<2x!quant.uniform<u8:f32, 0.25:7>>
  %r = tosa.reduce_max %a {axis = 0 : i32} : (tensor<2x!quant.uniform<u8:f32, 0.25:7>>) -> tensor<1x!quant.uniform<u8:f32, 0.25:7>>
  return %r : tensor<1x!quant.uniform<u8:f32, 0.25:7>>
}

// CHECK-LABEL: @mxint8
// CHECK-NEXT: dense<["0xC0", "0x20"]>
// CHECK-NEXT: dense<-4.000000e+00> : tensor<32xf32>
// CHECK-NEXT: return
func.func @mxint8() -> (tensor<2x!tosa.mxint8>, tensor<32xf32>) {
  %a = "tosa.const"() <{values = dense<["0x20", "0xC0"]> : tensor<2x!tosa.mxint8>}> : () -> tensor<2x!tosa.mxint8>
  %r = tosa.reverse %a {axis = 0 : i32} : (tensor<2x!tosa.mxint8>) -> tensor<2x!tosa.mxint8>
  %b = "tosa.const"() <{values = dense<"0xC0"> : tensor<32x!tosa.mxint8>}> : () -> tensor<32x!tosa.mxint8>
  %scale = "tosa.const"() <{values = dense<4.0> : tensor<1xf8E8M0FNU>}> : () -> tensor<1xf8E8M0FNU>
  %f = tosa.cast_from_block_scaled %b, %scale {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<32x!tosa.mxint8>, tensor<1xf8E8M0FNU>) -> tensor<32xf32>
  return %r, %f : tensor<2x!tosa.mxint8>, tensor<32xf32>
}

// CHECK-LABEL: @encoding
// CHECK-NEXT: dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32, "e">
// CHECK-NEXT: tensor.cast
func.func @encoding() -> tensor<?xi32, "e"> {
  %a = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %r = tosa.abs %a : (tensor<2xi32>) -> tensor<?xi32, "e">
  return %r : tensor<?xi32, "e">
}

// CHECK-LABEL: @through_casts
// CHECK-NEXT: dense<[2, 4]>
// CHECK-NEXT: return
func.func @through_casts() -> tensor<2xi32> {
  %a = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %b = tensor.cast %a : tensor<2xi32> to tensor<?xi32>
  %c = tosa.abs %b : (tensor<?xi32>) -> tensor<*xi32>
  %d = tensor.cast %c : tensor<*xi32> to tensor<2xi32>
  %r = tosa.add %d, %c : (tensor<2xi32>, tensor<*xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: @shapes
// CHECK-NEXT: dense<[1, 2, 1, 2, 1, 2]>
// CHECK-NEXT: return
func.func @shapes() -> tensor<6xi32> {
  %a = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %b = tosa.abs %a : (tensor<2xi32>) -> tensor<?xi32>
  %two = tosa.dim %b {axis = 0 : i32} : (tensor<?xi32>) -> !tosa.shape<1>
  %one = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %three = tosa.add_shape %two, %one : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %r = tosa.tile %b, %three : (tensor<?xi32>, !tosa.shape<1>) -> tensor<6xi32>
  return %r : tensor<6xi32>
}

// CHECK-LABEL: @in_a_region
// CHECK-NEXT: scf.execute_region
// CHECK-NEXT: dense<[1, 2]>
// CHECK-NEXT: scf.yield
func.func @in_a_region() -> tensor<2xi32> {
  %a = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %r = scf.execute_region -> tensor<2xi32> {
    %b = tosa.abs %a : (tensor<2xi32>) -> tensor<2xi32>
    scf.yield %b : tensor<2xi32>
  }
  return %r : tensor<2xi32>
}

// x + 0 is not x if x is -0.
// CHECK-LABEL: @no_identities
// CHECK: tosa.add
func.func @no_identities(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %r = tosa.add %x, %zero : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @unreadable
// CHECK-COUNT-3: tosa.exp
func.func @unreadable() -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf80>) {
  %elided = "tosa.const"() <{values = dense_resource<__elided__> : tensor<2xf32>}> : () -> tensor<2xf32>
  %short = "tosa.const"() <{values = dense_resource<short> : tensor<2xf32>}> : () -> tensor<2xf32>
  %wide = "tosa.const"() <{values = dense<1.0> : tensor<2xf80>}> : () -> tensor<2xf80>
  %0 = tosa.exp %elided : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.exp %short : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.exp %wide : (tensor<2xf80>) -> tensor<2xf80>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xf80>
}

// The cast hides from the verifier that these ops are in error.
// CHECK-LABEL: @errors
// CHECK: tosa.transpose
// CHECK: tosa.reverse
// CHECK: tosa.reduce_sum
// CHECK: tosa.slice
// CHECK: tosa.reshape
// CHECK: tosa.add
// CHECK: tosa.exp
// CHECK: tosa.matmul
func.func @errors() {
  %a = "tosa.const"() <{values = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %three = "tosa.const"() <{values = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>}> : () -> tensor<3xf32>
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %s = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %x = tensor.cast %a : tensor<2xf32> to tensor<*xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<*xf32>) -> tensor<*xf32>
  %1 = tosa.reverse %x {axis = 1 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  %2 = tosa.reduce_sum %x {axis = 4 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  %3 = tosa.slice %x, %s, %s : (tensor<*xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<*xf32>
  %4 = tosa.reshape %x, %s : (tensor<*xf32>, !tosa.shape<1>) -> tensor<3xf32>
  %5 = tosa.add %x, %three : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  %6 = tosa.exp %x : (tensor<*xf32>) -> tensor<3xf32>
  %7 = tosa.matmul %x, %x, %zp, %zp : (tensor<*xf32>, tensor<*xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @cycle_of_casts
// CHECK: tosa.exp
func.func @cycle_of_casts() {
  return
^unreachable:
  %0 = tensor.cast %1 : tensor<?xf32> to tensor<2xf32>
  %1 = tensor.cast %0 : tensor<2xf32> to tensor<?xf32>
  %2 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// A tosa.const cannot hold a vector.
// CHECK-LABEL: @vectors
// CHECK: tosa.apply_scale
func.func @vectors() -> vector<2xi32> {
  %x = arith.constant dense<5> : vector<2xi32>
  %shift = arith.constant dense<8> : vector<2xi8>
  %r = tosa.apply_scale %x, %x, %shift {rounding_mode = SINGLE_ROUND} : (vector<2xi32>, vector<2xi32>, vector<2xi8>) -> vector<2xi32>
  return %r : vector<2xi32>
}

{-# dialect_resources: { builtin: { short: "0x0400000000000000" } } #-}
