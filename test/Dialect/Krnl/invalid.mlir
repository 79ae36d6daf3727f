// RUN: rewright-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{defines 2 loops, but names 1}}
  %i = krnl.define_loops 2
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  // expected-error @+1 {{whose value is positive}}
  %outer, %inner = krnl.block %i 0
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  %outer, %inner = krnl.block %i 4
  // expected-error @+1 {{needs distinct results}}
  krnl.iterate (%outer -> %a = 0 to 4) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  %i = krnl.define_loops 1
  // expected-error @+1 {{needs distinct results}}
  krnl.iterate (%i -> %a = 0 to 4, %i -> %b = 0 to 4) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{yield and return the same types}}
  %x = krnl.iterate () iter_args(%y = %n) -> (index) {}
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{cannot fill}}
  %x = krnl.global dense<1> : tensor<2xi8> -> memref<3xi8>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{cannot fill}}
  %x = krnl.global dense<1> : tensor<2xi8> -> memref<2xi32>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{needs a static shape}}
  %x = krnl.global at 0 -> memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{needs one size for each}}
  %x = krnl.getref %m[%n] : memref<?xi8> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{asks for axis -1}}
  %x = krnl.dim %m, -1 : memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{must return 1 extents}}
  %x = krnl.shape %m : memref<?xi8> -> tensor<2xindex>
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{finds no body}}
  krnl.entry_point @g [] -> []
  return
}

// -----

func.func @f(%m: memref<?xi8>, %n: index) {
  // expected-error @+1 {{needs a name for each}}
  krnl.entry_point @f ["m"] -> []
  return
}
