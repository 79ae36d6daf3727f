// Values on which upstream's passes crash or do nothing are errors.
// RUN: not rewright-opt %s --loop-unroll=unroll-factor=0 2>&1 | FileCheck %s -DNAME=unroll-factor
// RUN: not rewright-opt %s --loop-unroll=unroll-factor=-2 2>&1 | FileCheck %s -DNAME=unroll-factor
// RUN: not rewright-opt %s --loop-unroll-jam=unroll-jam-factor=0 2>&1 | FileCheck %s -DNAME=unroll-jam-factor
// RUN: not rewright-opt %s --loop-tile=tile-sizes=4,0 2>&1 | FileCheck %s -DNAME=tile-sizes
// RUN: not rewright-opt %s --loop-tile=cache-size=0 2>&1 | FileCheck %s -DNAME=cache-size
// RUN: not rewright-opt %s --vectorize=virtual-vector-size=0 2>&1 | FileCheck %s -DNAME=virtual-vector-size
// RUN: not rewright-opt %s --vectorize=virtual-vector-size=2,2,2,2 2>&1 | FileCheck %s -DNAME=virtual-vector-size
// CHECK: [[NAME]]

// RUN: rewright-opt %s --loop-tile=tile-size=5 | FileCheck %s --check-prefix=STEP -DSTEP=5
// RUN: rewright-opt %s --loop-tile="tile-sizes={} cache-size=1" | FileCheck %s --check-prefix=STEP -DSTEP=4
// RUN: rewright-opt %s --loop-unroll-jam=unroll-jam-factor=2 | FileCheck %s --check-prefix=STEP -DSTEP=2
// STEP: affine.for %{{.*}} = 0 to 1024 step [[STEP]] {
func.func @fill(%m: memref<1024xf32>, %x: f32) {
  affine.for %i = 0 to 1024 {
    affine.store %x, %m[%i] : memref<1024xf32>
  }
  return
}

// RUN: rewright-opt %s --loop-fusion --loop-tile --vectorize --loop-unroll-jam --loop-unroll \
// RUN:   --pipeline-data-transfer --simplify-affine-structures --convert-to-cfg \
// RUN:   | FileCheck %s --check-prefix=UNFOLDED
// UNFOLDED-COUNT-2: tosa.abs
func.func @tosa(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.abs %a : (tensor<2xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}
