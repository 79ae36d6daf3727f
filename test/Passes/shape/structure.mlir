// RUN: rewright-opt --convert-shape-to-std --split-input-file --verify-diagnostics %s | FileCheck %s

// Constraints stay, and see extent tensors.
// CHECK-LABEL: func.func @constraints(%arg0: tensor<?xindex>) -> index
// CHECK: %[[S:.*]] = tensor.cast %{{.*}} : tensor<1xindex> to tensor<?xindex>
// CHECK: %[[W:.*]] = shape.cstr_eq %arg0, %[[S]] : tensor<?xindex>, tensor<?xindex>
// CHECK: shape.assuming %[[W]] -> (index)
// CHECK: shape.assuming_yield %c1 : index
func.func @constraints(%a: !shape.shape) -> !shape.size {
  %s = shape.const_shape [2] : !shape.shape
  %w = shape.cstr_eq %a, %s : !shape.shape, !shape.shape
  %r = shape.assuming %w -> !shape.size {
    %n = shape.rank %s : !shape.shape -> !shape.size
    shape.assuming_yield %n : !shape.size
  }
  return %r : !shape.size
}

// CHECK-LABEL: func.func private @declared(index) -> tensor<?xindex>
func.func private @declared(!shape.size) -> !shape.shape

// CHECK-LABEL: func.func @indirect
// CHECK: constant @declared : (index) -> tensor<?xindex>
func.func @indirect(%n: !shape.size) -> !shape.shape {
  %f = func.constant @declared : (!shape.size) -> !shape.shape
  %s = func.call_indirect %f(%n) : (!shape.size) -> !shape.shape
  return %s : !shape.shape
}

// No other op is folded.
// CHECK-LABEL: func.func @unfolded
// CHECK-COUNT-2: tosa.abs
func.func @unfolded(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}

// CHECK-LABEL: func.func @scalable
// CHECK: %[[SCALE:.*]] = vector.vscale
// CHECK: %[[N:.*]] = arith.muli %c4, %[[SCALE]]
// CHECK: tensor.from_elements %c2, %[[N]]
func.func @scalable(%v: vector<2x[4]xf32>) -> tensor<2xindex> {
  %s = shape.shape_of %v : vector<2x[4]xf32> -> tensor<2xindex>
  return %s : tensor<2xindex>
}

// CHECK-LABEL: func.func @unsigned
// CHECK: arith.index_castui %{{.*}} : i8 to index
func.func @unsigned(%x: tensor<1xui8>) -> tensor<1xindex> {
  %s = shape.value_as_shape %x : tensor<1xui8> -> tensor<1xindex>
  return %s : tensor<1xindex>
}

// CHECK-LABEL: func.func @print
// CHECK: vector.print %c5
// CHECK: vector.print %c7
func.func @print() {
  %s = shape.const_shape [5, 7] : !shape.shape
  %p = "shape.debug_print"(%s) : (!shape.shape) -> !shape.shape
  return
}

// CHECK-LABEL: func.func @huge_rank
// CHECK: scf.for
func.func @huge_rank(%s: tensor<1000000000xindex>) -> index {
  %n = shape.num_elements %s : tensor<1000000000xindex> -> index
  return %n : index
}

// Undefined if it runs, but the IR stays valid.
// CHECK-LABEL: func.func @wrong_rank
// CHECK: to tensor<3xindex>
func.func @wrong_rank(%s: tensor<1xindex>) -> tensor<3xindex> {
  %r = shape.concat %s, %s : tensor<1xindex>, tensor<1xindex> -> tensor<3xindex>
  return %r : tensor<3xindex>
}

// CHECK: shape.function_library
// CHECK: shape_of %arg0 : !shape.value_shape -> !shape.shape
shape.function_library @library {
  func @same(%x: !shape.value_shape) -> !shape.shape {
    %s = shape.shape_of %x : !shape.value_shape -> !shape.shape
    return %s : !shape.shape
  }
} mapping {tosa.abs = @same}

// -----

func.func @opaque_pair(%x: !shape.value_shape) -> !shape.shape {
  // expected-error @below {{does not come from shape.with_shape}}
  %s = shape.shape_of %x : !shape.value_shape -> !shape.shape
  return %s : !shape.shape
}

// -----

func.func @escaping_pair(%x: tensor<2xf32>, %s: !shape.shape) -> !shape.value_shape {
  // expected-error @below {{is used outside the shape dialect}}
  %p = shape.with_shape %x, %s : tensor<2xf32>, !shape.shape
  return %p : !shape.value_shape
}

// -----

// A module's body is a graph, which may have cycles.
// expected-error @below {{it depends on itself}}
%a = shape.add %b, %b : index, index -> index
%b = shape.add %a, %a : index, index -> index

// -----

// expected-error @below {{does not come from shape.with_shape}}
%s = shape.shape_of %p : !shape.value_shape -> !shape.shape
%p = shape.with_shape %p, %c : !shape.value_shape, !shape.shape
%c = shape.const_shape [] : !shape.shape
%w = shape.cstr_eq %s, %s : !shape.shape, !shape.shape
