include "rewright/Pass.td"
include "Krnl.td"

def LowerKrnlShapeToStd : CppPass<"lower-krnl-shape-to-std", "::mlir::func::FuncOp"> {
  let summary = "Lower `krnl.dim` to a constant, a size operand or `memref.dim`";
  let description = [{
    A static extent becomes a constant. A dynamic one becomes the operand that
    gave it to an allocation, a `krnl.getref`, a `memref.view` or a
    `memref.reinterpret_cast`, seen through casts, and otherwise `memref.dim`.
    Asking for an extent then no longer keeps a buffer alive, and
    `--bundle-memory-pools` can compute sizes ahead of the buffers.
  }];
  let needs = [No<[Ops<[Krnl_ShapeOp]>]>];
  let eliminates = [Ops<[Krnl_DimOp]>];
  let examples = [Example<[{
    func.func @extents(%m: memref<?xf32>, %n: index) -> (index, index, index) {
      %buffer = memref.alloc(%n) : memref<2x?xf32>
      %a = krnl.dim %buffer, 0 : memref<2x?xf32>
      %b = krnl.dim %buffer, 1 : memref<2x?xf32>
      %c = krnl.dim %m, 0 : memref<?xf32>
      return %a, %b, %c : index, index, index
    }
  }], [{
    // CHECK: %[[C:.*]] = memref.dim %arg0
    // CHECK: return %c2, %arg1, %[[C]]
  }]>];
}
