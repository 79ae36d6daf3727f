// RUN: rewright-opt %s --tosa-infer-shapes --verify-diagnostics | FileCheck %s
// RUN: rewright-opt %s --pass-pipeline='builtin.module(func.func(tosa-infer-shapes,tosa-infer-shapes,tosa-make-broadcastable))' | FileCheck %s

tosa.variable @state : tensor<5x?xf32>

// CHECK-LABEL: @variables
// CHECK: tosa.variable_read @state : tensor<5x?xf32>
// CHECK: tosa.variable_write @state, %{{.*}} : tensor<5x7xf32>
func.func @variables(%a: tensor<1x7xf32>) {
  %old = tosa.variable_read @state : tensor<*xf32>
  %new = tosa.add %old, %a : (tensor<*xf32>, tensor<1x7xf32>) -> tensor<*xf32>
  tosa.variable_write @state, %new : tensor<*xf32>
  return
}

// CHECK-LABEL: @wrong_shape_for_variable
// CHECK: tosa.variable_write @state, %{{.*}} : tensor<*xf32>
func.func @wrong_shape_for_variable(%a: tensor<4xf32>) {
  %u = tosa.abs %a : (tensor<4xf32>) -> tensor<*xf32>
  tosa.variable_write @state, %u : tensor<*xf32>
  return
}

// CHECK-LABEL: @encodings
// CHECK: tosa.abs {{.*}} -> tensor<2x3xf32, "out">
// CHECK: tosa.exp {{.*}} -> tensor<2x3xf32>
// CHECK: tensor.cast {{.*}} to tensor<*xf32>
func.func @encodings(%a: tensor<2x3xf32, "in">) -> tensor<*xf32> {
  %b = tosa.abs %a : (tensor<2x3xf32, "in">) -> tensor<?x?xf32, "out">
  %c = tosa.exp %b : (tensor<?x?xf32, "out">) -> tensor<*xf32>
  return %c : tensor<*xf32>
}

// CHECK-LABEL: @partly_known_shape
// CHECK: tosa.reshape %arg0, {{.*}} -> tensor<?x5xf32>
// CHECK: tosa.reshape %arg1, {{.*}} -> tensor<4x5xf32>
func.func @partly_known_shape(%a: tensor<?x5x1xf32>, %b: tensor<20xf32>) {
  %u = tosa.abs %a : (tensor<?x5x1xf32>) -> tensor<*xf32>
  %rows = tosa.dim %u {axis = 0 : i32} : (tensor<*xf32>) -> !tosa.shape<1>
  %columns = tosa.dim %u {axis = 1 : i32} : (tensor<*xf32>) -> !tosa.shape<1>
  %s = tosa.concat_shape %rows, %columns : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %0 = tosa.reshape %a, %s : (tensor<?x5x1xf32>, !tosa.shape<2>) -> tensor<*xf32>
  %1 = tosa.reshape %b, %s : (tensor<20xf32>, !tosa.shape<2>) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[R:.*]] = tosa.abs %arg0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: return %[[R]]
func.func @casts(%a: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.cast %a : tensor<2x3xf32> to tensor<?x3xf32>
  %1 = tensor.cast %0 : tensor<?x3xf32> to tensor<*xf32>
  %2 = tosa.abs %1 : (tensor<*xf32>) -> tensor<*xf32>
  %3 = tensor.cast %2 : tensor<*xf32> to tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}

// CHECK-LABEL: @other_users
// CHECK: %[[ABS:.*]] = tosa.abs {{.*}} -> tensor<4xf32>
// CHECK-NEXT: %[[CAST:.*]] = tensor.cast %[[ABS]]
// CHECK-NEXT: tosa.custom %[[ABS]] {{.*}} -> tensor<*xf32>
// CHECK-NEXT: arith.addf %[[CAST]], %[[CAST]]
// CHECK-NEXT: cf.br ^bb1(%[[CAST]]
func.func @other_users(%a: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tosa.abs %a : (tensor<4xf32>) -> tensor<?xf32>
  %1 = tosa.custom %0 {operator_name = "f", domain_name = "", implementation_attrs = ""} : (tensor<?xf32>) -> tensor<*xf32>
  %2 = arith.addf %0, %0 : tensor<?xf32>
  cf.br ^exit(%0 : tensor<?xf32>)
^exit(%3: tensor<?xf32>):
  return %3 : tensor<?xf32>
}

// CHECK-LABEL: @use_before_definition
// CHECK: tosa.add {{.*}} : (tensor<?xf32>, tensor<3xf32>)
func.func @use_before_definition(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  cf.br ^first
^second:
  // expected-warning @+1 {{'tosa.add' cannot run}}
  %1 = tosa.add %0, %b : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return
^first:
  %0 = tosa.abs %a : (tensor<2xf32>) -> tensor<?xf32>
  cf.br ^second
}

// CHECK-LABEL: @uncovered_ranks
// CHECK: tosa.reshape {{.*}} -> tensor<1x1x1xi1>
// CHECK: tosa.dim {{.*}}axis = 0
// CHECK: tosa.dim {{.*}}axis = 1
// CHECK: tosa.reshape {{.*}} -> tensor<1x?x?xf32>
// CHECK: tosa.select {{.*}} -> tensor<2x3x?xf32>
func.func @uncovered_ranks(%p: tensor<i1>, %a: tensor<?x?xf32>, %b: tensor<2x3x1xf32>) {
  %0 = tosa.logical_not %p : (tensor<i1>) -> tensor<*xi1>
  %1 = tosa.abs %a : (tensor<?x?xf32>) -> tensor<*xf32>
  %2 = tosa.select %0, %1, %b : (tensor<*xi1>, tensor<*xf32>, tensor<2x3x1xf32>) -> tensor<*xf32>
  return
}

// CHECK-LABEL: @contradiction
// CHECK: tosa.abs {{.*}} -> tensor<2xf32>
// CHECK: tosa.add {{.*}} : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
func.func @contradiction(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  %0 = tosa.abs %a : (tensor<2xf32>) -> tensor<?xf32>
  // expected-warning @+1 {{'tosa.add' cannot run on the inferred types ('tensor<2xf32>', 'tensor<3xf32>') -> ('tensor<?xf32>'), so it keeps the declared ones}}
  %1 = tosa.add %0, %b : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @overflow
// CHECK: tosa.concat {{.*}} : (tensor<?xf32>, tensor<?xf32>) -> tensor<9xf32>
func.func @overflow(%a: tensor<9223372036854775807xf32>) {
  %0 = tosa.abs %a : (tensor<9223372036854775807xf32>) -> tensor<?xf32>
  // expected-warning @+1 {{'tosa.concat' cannot run}}
  %1 = tosa.concat %0, %0 {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<9xf32>
  return
}

// Upstream's verifier would divide by the zero.
// CHECK-LABEL: @reshape_to_zero
// CHECK: tosa.reshape {{.*}} : (tensor<?xf32>, !tosa.shape<2>) -> tensor<*xf32>
func.func @reshape_to_zero(%a: tensor<2xf32>) {
  %0 = tosa.abs %a : (tensor<2xf32>) -> tensor<?xf32>
  %s = tosa.const_shape {values = dense<[0, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-warning @+1 {{'tosa.reshape' cannot run}}
  %1 = tosa.reshape %0, %s : (tensor<?xf32>, !tosa.shape<2>) -> tensor<*xf32>
  return
}

// The verifier would refuse this zero point if it could see it.
// CHECK-LABEL: @constant_behind_cast
// CHECK: tosa.negate {{.*}} : (tensor<2xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
// CHECK: tosa.exp {{.*}} -> tensor<2xf32>
func.func @constant_behind_cast(%a: tensor<2xf32>) {
  %one = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %z = tensor.cast %one : tensor<1xf32> to tensor<*xf32>
  %0 = tosa.negate %a, %z, %z : (tensor<2xf32>, tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %1 = tosa.exp %0 : (tensor<*xf32>) -> tensor<*xf32>
  return
}

// TOSA's types cannot hold an extent of zero.
// CHECK-LABEL: @empty
// CHECK: tosa.abs {{.*}} : (tensor<?x3xf32>) -> tensor<?x3xf32>
func.func @empty(%a: tensor<0x3xf32>) {
  %0 = tensor.cast %a : tensor<0x3xf32> to tensor<*xf32>
  %1 = tosa.abs %0 : (tensor<*xf32>) -> tensor<*xf32>
  return
}
