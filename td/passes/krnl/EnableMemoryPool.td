include "rewright/Pass.td"
include "Krnl.td"

def EnableMemoryPool : CppPass<"enable-memory-pool", "::mlir::func::FuncOp"> {
  let summary = "Make internal buffers views into pools of bytes";
  let description = [{
    Each `memref.alloc` that does not leave its block becomes a `krnl.getref` into
    a pool of its own, which is freed after its last use. The size of a pool is
    negative if an extent is, or if the product overflows.

    A buffer stays as it is if it, or a view of it, is returned, yielded, stored
    or passed to a call. So does one with a layout, a memory space, an alignment
    above 64 or elements that are not integers or floats.
  }];
  let dependentDialects = ["::rewright::krnl::KrnlDialect"];
  let statistics = [Statistic<"numPooled", "pooled", "Buffers put into pools">];
  let examples = [Example<[{
    func.func @copy(%m: memref<4xf32>) -> memref<4xf32> {
      %between = memref.alloc() : memref<4xf32>
      %result = memref.alloc() : memref<4xf32>
      memref.copy %m, %between : memref<4xf32> to memref<4xf32>
      memref.copy %between, %result : memref<4xf32> to memref<4xf32>
      return %result : memref<4xf32>
    }
  }], [{
    // CHECK: %[[POOL:.*]] = memref.alloc() {alignment = 64 : i64} : memref<16xi8>
    // CHECK: krnl.getref %[[POOL]]
    // CHECK: memref.alloc() : memref<4xf32>
    // CHECK: memref.dealloc %[[POOL]]
  }]>];
}
