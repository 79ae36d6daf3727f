// RUN: rewright-opt %s | rewright-opt --mlir-print-op-generic | rewright-opt --cse | FileCheck %s

// CHECK: krnl.entry_point @f ["m", "n"] -> ["y"]
krnl.entry_point @f ["m", "n"] -> ["y"]

func.func @f(%m: memref<?xi8>, %n: index) -> index {
  // CHECK: krnl.global dense<[1, 255]> : tensor<2xui8> -> memref<2xi8>
  %value = krnl.global dense<[1, 255]> : tensor<2xui8> -> memref<2xi8>
  // CHECK: krnl.global at 64 -> memref<2xi8>
  %packed = krnl.global at 64 -> memref<2xi8>
  // CHECK: krnl.getref %arg0[%arg1] (%arg1) : memref<?xi8> to memref<?x2xi8>
  %view = krnl.getref %m[%n] (%n) : memref<?xi8> to memref<?x2xi8>
  // CHECK-COUNT-2: krnl.memcpy %{{.*}}[%arg1], %{{.*}}[%arg1], %arg1 : memref<?x2xi8>, memref<2xi8>
  krnl.memcpy %view[%n], %value[%n], %n : memref<?x2xi8>, memref<2xi8>
  krnl.memcpy %view[%n], %packed[%n], %n : memref<?x2xi8>, memref<2xi8>

  // Equal definitions stay apart.
  // CHECK-COUNT-2: krnl.define_loops 1
  %i = krnl.define_loops 1
  %j = krnl.define_loops 1
  // CHECK: krnl.unroll %{{.*}} by 2
  krnl.unroll %i by 2
  // CHECK: krnl.iterate (%{{.*}} -> %[[A:.*]] = -1 to %arg1, %{{.*}} -> %{{.*}} = %[[N:.*]] to 4) iter_args(%{{.*}} = %arg1) -> (index) {
  %last = krnl.iterate (%i -> %a = -1 to %n, %j -> %b = %n to 4) iter_args(%x = %n) -> (index) {
    krnl.yield %a : index
  }
  return %last : index
}
