// RUN: rewright-opt %s --tosa-infer-shapes --verify-diagnostics -o %t
// RUN: FileCheck %s --check-prefixes=CHECK,FIXED < %t
// RUN: rewright-opt %t --tosa-infer-shapes | diff %t -
// RUN: rewright-opt %s --tosa-infer-shapes=refine-signatures | FileCheck %s --check-prefixes=CHECK,REFINED
// RUN: not rewright-opt %s --pass-pipeline='builtin.module(func.func(tosa-infer-shapes{refine-signatures}))' 2>&1 | FileCheck %s --check-prefix=NESTED

// NESTED: error: refine-signatures must update the callers of a function

!any = tensor<*xf32>

// FIXED: @helper(%arg0: tensor<*xf32>) -> tensor<*xf32>
// REFINED: @helper(%arg0: tensor<?x3xf32>) -> tensor<?x3xf32>
// CHECK: tosa.abs {{.*}} -> tensor<?x3xf32>
func.func private @helper(%x: !any) -> !any {
  %y = tosa.abs %x : (!any) -> !any
  return %y : !any
}

// The `add` would contradict the shape of the first call.
// FIXED: @two_calls({{.*}}) -> tensor<*xf32>
// REFINED: @two_calls({{.*}}) -> tensor<4x3xf32>
// CHECK: tosa.add {{.*}} -> tensor<4x3xf32>
func.func @two_calls(%a: tensor<2x3xf32>, %b: tensor<4x3xf32>) -> !any {
  %x = tensor.cast %a : tensor<2x3xf32> to !any
  %y = tensor.cast %b : tensor<4x3xf32> to !any
  %0 = call @helper(%x) : (!any) -> !any
  %1 = call @helper(%y) : (!any) -> !any
  %2 = tosa.add %1, %b : (!any, tensor<4x3xf32>) -> !any
  return %2 : !any
}

// Others may call a public function with other shapes.
// CHECK: @public(%arg0: tensor<*xf32>) -> tensor<*xf32>
// CHECK: tosa.abs {{.*}} -> tensor<*xf32>
func.func @public(%x: !any) -> !any {
  %y = tosa.abs %x : (!any) -> !any
  return %y : !any
}

// CHECK: @escapes(%arg0: tensor<*xf32>, %arg1: tensor<7xf32>) -> tensor<*xf32>
// CHECK: tosa.exp {{.*}} -> tensor<*xf32>
func.func private @escapes(%x: !any, %a: tensor<7xf32>) -> !any {
  %y = tosa.exp %x : (!any) -> !any
  %z = tosa.abs %a : (tensor<7xf32>) -> !any
  return %z : !any
}

// CHECK: @external(tensor<*xf32>) -> tensor<*xf32>
func.func private @external(!any) -> !any

// CHECK: @recursive(
// CHECK: tosa.concat {{.*}} -> tensor<?xf32>
func.func private @recursive(%x: !any, %p: i1) -> !any {
  %r = scf.if %p -> !any {
    %y = tosa.concat %x, %x {axis = 0 : i32} : (!any, !any) -> !any
    %z = func.call @recursive(%y, %p) : (!any, i1) -> !any
    scf.yield %z : !any
  } else {
    scf.yield %x : !any
  }
  return %r : !any
}

// CHECK: @caller(
// CHECK: tosa.exp {{.*}} -> tensor<7xf32>
func.func @caller(%a: tensor<7xf32>, %p: i1) {
  %x = tosa.abs %a : (tensor<7xf32>) -> !any
  %f = constant @escapes : (!any, tensor<7xf32>) -> !any
  %0 = call @public(%x) : (!any) -> !any
  %1 = call @escapes(%x, %a) : (!any, tensor<7xf32>) -> !any
  %2 = call @external(%x) : (!any) -> !any
  %3 = call @recursive(%x, %p) : (!any, i1) -> !any
  %4 = tosa.exp %1 : (!any) -> !any
  return
}

// CHECK: @only_calls_itself(
// CHECK: tosa.abs {{.*}} -> tensor<7xf32>
func.func private @only_calls_itself(%a: tensor<7xf32>) -> !any {
  %x = tosa.abs %a : (tensor<7xf32>) -> !any
  %y = call @only_calls_itself(%a) : (tensor<7xf32>) -> !any
  return %y : !any
}
