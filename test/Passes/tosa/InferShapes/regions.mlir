// RUN: rewright-opt %s --tosa-infer-shapes=refine-signatures --verify-diagnostics | FileCheck %s
// RUN: rewright-opt %s --tosa-infer-shapes -o %t
// RUN: rewright-opt %t --tosa-infer-shapes | diff %t -

!any = tensor<*xf32>

// CHECK-LABEL: @branch_with_arguments
// CHECK-SAME: -> (tensor<2x3xf32>, tensor<?x?xf32>)
// CHECK: tosa.cond_if {{.*}} : tensor<i1> (tensor<2x3xf32>)
func.func @branch_with_arguments(%a: tensor<2x3xf32>, %p: tensor<i1>) -> (!any, !any) {
  %u = tosa.abs %a : (tensor<2x3xf32>) -> !any
  %q = tosa.logical_not %p : (tensor<i1>) -> tensor<*xi1>
  %r:2 = "tosa.cond_if"(%q, %u) ({
  ^bb0(%x: !any):
    %t = tosa.transpose %x {perms = array<i32: 1, 0>} : (!any) -> !any
    tosa.yield %x, %t : !any, !any
  }, {
  ^bb0(%x: !any):
    tosa.yield %x, %x : !any, !any
  }) : (tensor<*xi1>, !any) -> (!any, !any)
  return %r#0, %r#1 : !any, !any
}

// CHECK-LABEL: @loop_changes_rank
// CHECK-SAME: -> tensor<*xf32>
// CHECK: tosa.argmax {{.*}} : (tensor<*xf32>) -> tensor<*xi32>
func.func @loop_changes_rank(%a: tensor<2x3xf32>, %p: tensor<i1>) -> !any {
  %u = tosa.abs %a : (tensor<2x3xf32>) -> !any
  %r = tosa.while_loop (%x = %u) : (!any) -> !any {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%x: !any):
    %i = tosa.argmax %x {axis = 0 : i32} : (!any) -> tensor<*xi32>
    %y = tosa.cast %i : (tensor<*xi32>) -> !any
    tosa.yield %y : !any
  }
  return %r : !any
}

// The `dim` holds for the first trip only.
// CHECK-LABEL: @loop_with_shape_expression
// CHECK-SAME: -> (tensor<?xf32>, tensor<?xf32>)
func.func @loop_with_shape_expression(%a: tensor<1xf32>, %p: tensor<i1>) -> (!any, !any) {
  %u = tosa.abs %a : (tensor<1xf32>) -> !any
  %r:2 = tosa.while_loop (%x = %u, %y = %u) : (!any, !any) -> (!any, !any) {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%x: !any, %y: !any):
    %d = tosa.dim %x {axis = 0 : i32} : (!any) -> !tosa.shape<1>
    %n = tosa.mul_shape %d, %d : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
    %t = tosa.tile %a, %n : (tensor<1xf32>, !tosa.shape<1>) -> !any
    %c = tosa.concat %x, %x {axis = 0 : i32} : (!any, !any) -> !any
    tosa.yield %c, %t : !any, !any
  }
  return %r#0, %r#1 : !any, !any
}

// CHECK-LABEL: @conditions_of_several_elements
// CHECK: tosa.cond_if %{{.*}} : tensor<*xi1>
// CHECK: tosa.yield %{{.*}} : tensor<*xi1>
func.func @conditions_of_several_elements(%p: tensor<2xi1>) {
  %q = tosa.logical_not %p : (tensor<2xi1>) -> tensor<*xi1>
  %0 = tosa.cond_if %q : tensor<*xi1> -> tensor<2xi1> {
    tosa.yield %p : tensor<2xi1>
  } else {
    tosa.yield %p : tensor<2xi1>
  }
  %1 = tosa.while_loop (%x = %p) : (tensor<2xi1>) -> tensor<2xi1> {
    tosa.yield %q : tensor<*xi1>
  } do {
  ^bb0(%x: tensor<2xi1>):
    tosa.yield %x : tensor<2xi1>
  }
  return
}

// CHECK-LABEL: @result_contradicts_loop
// CHECK: tosa.while_loop {{.*}} : (tensor<?xf32>) -> tensor<4xf32>
func.func @result_contradicts_loop(%a: tensor<3xf32>, %p: tensor<i1>) {
  %u = tosa.abs %a : (tensor<3xf32>) -> tensor<?xf32>
  %r = tosa.while_loop (%x = %u) : (tensor<?xf32>) -> tensor<4xf32> {
    tosa.yield %p : tensor<i1>
  } do {
  ^bb0(%x: tensor<?xf32>):
    tosa.yield %x : tensor<?xf32>
  }
  return
}

// CHECK-LABEL: @scf_branches
// CHECK-SAME: -> (tensor<2x?xf32>, tensor<2x3xf32>, tensor<2x5xf32>)
func.func @scf_branches(%a: tensor<2x3xf32>, %b: tensor<2x5xf32>, %p: i1, %i: index) -> (!any, !any, !any) {
  %x = tosa.abs %a : (tensor<2x3xf32>) -> !any
  %y = tosa.abs %b : (tensor<2x5xf32>) -> !any
  %0 = scf.if %p -> !any { scf.yield %x : !any } else { scf.yield %y : !any }
  %1 = scf.index_switch %i -> !any
  case 1 { scf.yield %x : !any }
  default { scf.yield %x : !any }
  %2 = scf.execute_region -> !any { scf.yield %y : !any }
  return %0, %1, %2 : !any, !any, !any
}

// CHECK-LABEL: @scf_loops
// CHECK-SAME: -> tensor<?x1xf32>
// CHECK: scf.while {{.*}} : (tensor<?x3xf32>) -> tensor<?x1xf32>
// CHECK: scf.for {{.*}} -> (tensor<?x3xf32>)
func.func @scf_loops(%a: tensor<2x3xf32>, %p: i1, %n: index) -> !any {
  %u = tosa.abs %a : (tensor<2x3xf32>) -> !any
  %r = scf.while (%x = %u) : (!any) -> !any {
    %sum = tosa.reduce_sum %x {axis = 1 : i32} : (!any) -> !any
    scf.condition(%p) %sum : !any
  } do {
  ^bb0(%x: !any):
    %grown = scf.for %i = %n to %n step %n iter_args(%y = %u) -> !any {
      %z = tosa.concat %y, %u {axis = 0 : i32} : (!any, !any) -> !any
      scf.yield %z : !any
    }
    scf.yield %grown : !any
  }
  return %r : !any
}
