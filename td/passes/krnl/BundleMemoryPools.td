include "rewright/Pass.td"
include "Krnl.td"

def BundleMemoryPools : CppPass<"bundle-memory-pools", "::mlir::func::FuncOp"> {
  let summary = "Merge pools into one arena, reusing space by lifetime";
  let description = [{
    The pools of a block become one arena, in which each starts at a multiple of
    64 bytes. Two pools share space if the last use of one comes before the first
    use of the other; a use inside a loop counts as the whole loop.

    Which pool lies above which is settled at compile time. With dynamic sizes
    the offsets are computed at run time, ahead of the arena, and a size that is
    negative or reaches 16 TiB fails a `cf.assert` where its pool was.

    A size that cannot be computed ahead, such as one loaded from a buffer, starts
    a further arena. The body of a loop or a branch has its own too.
  }];
  let dependentDialects = ["::mlir::cf::ControlFlowDialect"];
  let statistics = [Statistic<"numArenas", "arenas", "Arenas made">];
  let examples = [Example<[{
    func.func @twice(%m: memref<16xf32>) {
      %c0 = arith.constant 0 : index
      %p = memref.alloc() : memref<64xi8>
      %a = krnl.getref %p[%c0] : memref<64xi8> to memref<16xf32>
      memref.copy %m, %a : memref<16xf32> to memref<16xf32>
      %q = memref.alloc() : memref<64xi8>
      %b = krnl.getref %q[%c0] : memref<64xi8> to memref<16xf32>
      memref.copy %m, %b : memref<16xf32> to memref<16xf32>
      return
    }
  }], [{
    // CHECK: %[[ARENA:.*]] = memref.alloc() {alignment = 64 : i64} : memref<64xi8>
    // CHECK-COUNT-2: krnl.getref %[[ARENA]][%c0
    // CHECK: memref.dealloc %[[ARENA]]
  }]>];
}
