include "rewright/Pass.td"
include "mlir/Dialect/Affine/IR/AffineOps.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/MemRef/IR/MemRefBase.td"
include "mlir/Dialect/SCF/IR/SCFOps.td"
include "mlir/Dialect/Vector/IR/Vector.td"

def : Include<"mlir/Conversion/AffineToStandard/AffineToStandard.h">;
def : Include<"mlir/Dialect/Affine/Transforms/Transforms.h">;

def ConvertAffineToScf : ConversionPass<"convert-affine-to-scf"> {
  let summary = "Lower the affine dialect to scf, arith, memref and vector";
  let description = [{
    Applies the patterns of upstream's `--lower-affine`. That pass also runs the
    folders of all other ops, TOSA's among them; this one changes nothing else.
  }];
  let illegal = [Dialects<[Affine_Dialect]>];
  let legal = [
    Dialects<[Arith_Dialect, MemRef_Dialect, SCF_Dialect, Vector_Dialect]>
  ];
  let cppPatterns = [Populate<[{
    ::mlir::populateAffineToStdConversionPatterns(patterns);
    ::mlir::populateAffineToVectorConversionPatterns(patterns);
    ::mlir::affine::populateAffineExpandIndexOpsPatterns(patterns);
  }]>];
  let examples = [Example<[{
    func.func @clear(%m: memref<8xf32>, %x: f32) {
      affine.for %i = 0 to 8 {
        affine.store %x, %m[%i] : memref<8xf32>
      }
      return
    }
  }], [{
    // CHECK: scf.for
    // CHECK-NEXT: memref.store
  }]>];
}
