// RUN: rewright-opt %s --convert-krnl-to-affine --split-input-file --verify-diagnostics

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  // expected-error @+1 {{needs a factor}}
  krnl.unroll %i
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  // expected-note @+1 {{block it}}
  krnl.unroll %i by 2
  // expected-error @+1 {{has a schedule already}}
  krnl.parallel %i
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  %outer, %inner = krnl.block %i 4
  // expected-error @+1 {{must list once each of the 2 loops}}
  krnl.permute %outer, %i
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  %outer, %inner = krnl.block %i 4
  // expected-error @+1 {{outside the loop over the blocks}}
  krnl.permute %inner, %outer
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  krnl.permute %i
  krnl.permute %i
  // expected-error @+1 {{more than one}}
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  %outer, %inner = krnl.block %i 4
  krnl.vector %outer 4
  // expected-error @+1 {{not the innermost}}
  krnl.iterate (%i -> %a = 0 to %n) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  krnl.unroll %i
  // expected-error @+1 {{more than 4096 copies}}
  krnl.iterate (%i -> %a = 0 to 1000000000000) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  krnl.parallel %i
  // expected-error @+1 {{has iter_args}}
  %x = krnl.iterate (%i -> %a = 0 to 4) iter_args(%y = %n) -> (index) {
    krnl.yield %a : index
  }
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  krnl.iterate (%i -> %a = 0 to 4) {
  // expected-error @+1 {{in the block that defines the loop}}
    krnl.parallel %i
  }
  return
}
