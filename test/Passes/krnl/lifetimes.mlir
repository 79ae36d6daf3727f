// RUN: rewright-opt %s --enable-memory-pool --bundle-memory-pools | FileCheck %s

func.func private @keep(memref<4xf32>)

// CHECK-LABEL: @escapes
// CHECK-NOT: krnl.getref
// CHECK-NOT: memref.dealloc
func.func @escapes(%slot: memref<memref<4xf32>>, %c: i1, %m: memref<4xf32>) -> memref<?xf32> {
  %called = memref.alloc() : memref<4xf32>
  call @keep(%called) : (memref<4xf32>) -> ()
  %stored = memref.alloc() : memref<4xf32>
  memref.store %stored, %slot[] : memref<memref<4xf32>>
  %chosen = memref.alloc() : memref<4xf32>
  %either = arith.select %c, %chosen, %m : memref<4xf32>
  %branch = scf.if %c -> memref<4xf32> {
    %yielded = memref.alloc() : memref<4xf32>
    scf.yield %yielded : memref<4xf32>
  } else {
    scf.yield %m : memref<4xf32>
  }
  %returned = memref.alloc() : memref<4xf32>
  %view = memref.cast %returned : memref<4xf32> to memref<?xf32>
  return %view : memref<?xf32>
}

// %a is last used, through a view, before %b is first used, but in one loop.
// CHECK-LABEL: @in_a_loop
// CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<128xi8>
// CHECK: krnl.iterate
// CHECK: }
// CHECK-NEXT: memref.dealloc %[[ARENA]]
// CHECK-NEXT: return
func.func @in_a_loop(%m: memref<4xf32>) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %m, %a : memref<4xf32> to memref<4xf32>
  %view = memref.cast %a : memref<4xf32> to memref<?xf32>
  %i = krnl.define_loops 1
  krnl.iterate (%i -> %k = 0 to 2) {
    memref.copy %view, %m : memref<?xf32> to memref<4xf32>
    memref.copy %m, %b : memref<4xf32> to memref<4xf32>
  }
  memref.dealloc %a : memref<4xf32>
  return
}
