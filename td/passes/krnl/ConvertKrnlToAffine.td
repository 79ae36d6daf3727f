include "rewright/Pass.td"
include "Krnl.td"

def ConvertKrnlToAffine : CppPass<"convert-krnl-to-affine", "::mlir::func::FuncOp"> {
  let summary = "Apply the schedules of Krnl nests, and emit their loops";
  let description = [{
    Each `krnl.iterate` becomes `affine.for` and `affine.parallel` loops, and the
    loads and stores directly in them become affine where their indices are. A
    loop whose bounds the affine dialect does not allow, such as one loaded
    inside another loop, becomes `scf.for` or `scf.parallel`. `krnl.getref`
    becomes `memref.view`.

    In a vector loop, elementwise ops, accesses along the last axis and inner
    nests with the same bounds in all lanes work on vectors. Any other op is
    repeated for each lane.

    A schedule is a promise: the pass does not look for dependences that it
    breaks. It refuses one that contradicts itself, or that gives a nest more
    than 64 loops or 4,096 copies of its body.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
  let eliminates = [
    Ops<[Krnl_DefineLoopsOp, Krnl_IterateOp, Krnl_BlockOp, Krnl_PermuteOp,
         Krnl_UnrollOp, Krnl_ParallelOp, Krnl_VectorOp, Krnl_GetRefOp]>
  ];
  let examples = [Example<[{
    func.func @square(%m: memref<6x64xf32>) {
      %i, %j = krnl.define_loops 2
      %outer, %inner = krnl.block %j 16
      krnl.permute %outer, %i, %inner
      krnl.parallel %outer
      krnl.vector %inner 8
      krnl.iterate (%i -> %row = 0 to 6, %j -> %column = 0 to 64) {
        %x = memref.load %m[%row, %column] : memref<6x64xf32>
        %y = arith.mulf %x, %x : f32
        memref.store %y, %m[%row, %column] : memref<6x64xf32>
      }
      return
    }
  }], [{
    // CHECK: affine.parallel (%{{.*}}) = (0) to (64) step (16)
    // CHECK-NEXT: affine.for %{{.*}} = 0 to 6
    // CHECK-NEXT: affine.for {{.*}} step 8
    // CHECK-NEXT: vector.load
    // CHECK-NEXT: arith.mulf {{.*}} : vector<8xf32>
    // CHECK-NEXT: vector.store
  }]>];
}
