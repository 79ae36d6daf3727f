// RUN: rewright-opt --memref-dependence-check --verify-diagnostics %s -o /dev/null

func.func @none(%a: memref<20xf32>, %b: memref<20xf32>) {
  affine.for %i = 0 to 10 {
    %x = affine.load %a[2 * %i] : memref<20xf32>
    affine.store %x, %a[2 * %i + 1] : memref<20xf32>
    affine.store %x, %b[%i] : memref<20xf32>
  }
  return
}

func.func @skewed(%m: memref<9x9xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      // expected-remark @below {{flow dependence carried by loop 1, at distance (1, -1)}}
      %x = affine.load %m[%i - 1, %j + 1] : memref<9x9xf32>
      // expected-note @below {{on this access}}
      affine.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  }
  return
}

func.func @in_place(%m: memref<9xf32>) {
  affine.for %i = 0 to 9 {
    // expected-note @below {{on this access}}
    %x = affine.load %m[%i] : memref<9xf32>
    // expected-remark @below {{anti dependence, not carried by a loop}}
    affine.store %x, %m[%i] : memref<9xf32>
  }
  return
}

func.func @overwrite(%m: memref<f32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n {
    // expected-remark @below {{output dependence carried by loop 1, at distance ([1, inf])}}
    // expected-note @below {{on this access}}
    affine.store %x, %m[] : memref<f32>
  }
  return
}

func.func @view(%m: memref<9xf32>) {
  %v = memref.cast %m : memref<9xf32> to memref<?xf32>
  // expected-note @below {{on this access}}
  %x = affine.load %v[0] : memref<?xf32>
  // expected-remark @below {{cannot rule out anti dependence}}
  affine.store %x, %m[0] : memref<9xf32>
  return
}
