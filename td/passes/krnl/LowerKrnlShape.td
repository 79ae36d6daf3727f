include "rewright/Pass.td"
include "Krnl.td"

def ShapeFromDims : CppPattern<Krnl_ShapeOp>;

def LowerKrnlShape : RewritePass<"lower-krnl-shape", "::mlir::func::FuncOp"> {
  let summary = "Lower `krnl.shape` to `krnl.dim` and the shape dialect";
  let description = [{
    Gathers one `krnl.dim` for each axis with `shape.from_extents`, which
    `--convert-shape-to-std` lowers.
  }];
  let cppPatterns = [ShapeFromDims];
  let dependentDialects = ["::mlir::shape::ShapeDialect"];
  let eliminates = [Ops<[Krnl_ShapeOp]>];
  let examples = [Example<[{
    func.func @shape(%m: memref<2x?xf32>) -> tensor<2xindex> {
      %shape = krnl.shape %m : memref<2x?xf32> -> tensor<2xindex>
      return %shape : tensor<2xindex>
    }
  }], [{
    // CHECK: %[[ROWS:.*]] = krnl.dim %arg0, 0
    // CHECK: %[[COLUMNS:.*]] = krnl.dim %arg0, 1
    // CHECK: shape.from_extents %[[ROWS]], %[[COLUMNS]]
  }]>];
}
