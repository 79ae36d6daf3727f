// RUN: rewright-opt %s --tosa-layerwise-constant-fold --mlir-elide-elementsattrs-if-larger=8 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT
// RUN: rewright-opt %s --tosa-layerwise-constant-fold="aggressive-reduce-constant max-growth=4096" \
// RUN:   --mlir-elide-elementsattrs-if-larger=8 | FileCheck %s --check-prefixes=CHECK,LIFTED

// CHECK-LABEL: @growth
// DEFAULT: tosa.tile
// LIFTED-NOT: tosa.tile
func.func @growth() -> tensor<1026xi32> {
  %a = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %m513 = tosa.const_shape {values = dense<[513]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.tile %a, %m513 : (tensor<2xi32>, !tosa.shape<1>) -> tensor<1026xi32>
  return %r : tensor<1026xi32>
}

// The first step is small, and the second is within the factor of its input but
// not of the constant that it all came from.
// CHECK-LABEL: @growth_in_steps
// CHECK-NOT: tosa.tile
// DEFAULT: tosa.tile {{.*}} -> tensor<2048xi32>
func.func @growth_in_steps() -> tensor<2048xi32> {
  %a = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %m512 = tosa.const_shape {values = dense<[512]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %m2 = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %b = tosa.tile %a, %m512 : (tensor<2xi32>, !tosa.shape<1>) -> tensor<1024xi32>
  %r = tosa.tile %b, %m2 : (tensor<1024xi32>, !tosa.shape<1>) -> tensor<2048xi32>
  return %r : tensor<2048xi32>
}

// CHECK-LABEL: @huge_splats
// CHECK: dense<3000000000000> : tensor<1xi64>
// CHECK: tosa.pad
func.func @huge_splats() -> (tensor<1xi64>, tensor<1000000000002xi64>) {
  %a = "tosa.const"() <{values = dense<-3> : tensor<1000000000000xi64>}> : () -> tensor<1000000000000xi64>
  %b = tosa.abs %a : (tensor<1000000000000xi64>) -> tensor<1000000000000xi64>
  %sum = tosa.reduce_sum %b {axis = 0 : i32} : (tensor<1000000000000xi64>) -> tensor<1xi64>
  %padding = tosa.const_shape {values = dense<[1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
  %pad = tosa.pad %a, %padding, %zero : (tensor<1000000000000xi64>, !tosa.shape<2>, tensor<1xi64>) -> tensor<1000000000002xi64>
  return %sum, %pad : tensor<1xi64>, tensor<1000000000002xi64>
}

// CHECK-LABEL: @shared_input
// DEFAULT: tosa.reduce_sum
// LIFTED: dense<3> : tensor<1xi32>
func.func @shared_input() -> (tensor<1xi32>, tensor<2xi32>) {
  %a = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %r = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  return %r, %a : tensor<1xi32>, tensor<2xi32>
}

// CHECK-LABEL: @other_user_folds_later
// CHECK-NEXT: dense<[1, 2]>
// CHECK-NEXT: return
func.func @other_user_folds_later() -> tensor<2xi32> {
  %a = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %sum = tosa.reduce_sum %a {axis = 0 : i32} : (tensor<2xi32>) -> tensor<1xi32>
  %not = tosa.bitwise_not %a : (tensor<2xi32>) -> tensor<2xi32>
  %abs = tosa.abs %not : (tensor<2xi32>) -> tensor<2xi32>
  %r = tosa.bitwise_xor %sum, %abs : (tensor<1xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
