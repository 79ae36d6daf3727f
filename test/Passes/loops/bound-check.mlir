// RUN: rewright-opt --memref-bound-check --verify-diagnostics %s -o /dev/null

func.func @inside(%m: memref<10xf32>, %scalar: memref<f32>, %open: memref<?xf32>) {
  %ten = arith.constant 10 : index
  affine.for %i = 0 to %ten {
    %x = affine.load %scalar[] : memref<f32>
    affine.store %x, %m[9 - %i] : memref<10xf32>
    affine.store %x, %m[(%i * 7) mod 10] : memref<10xf32>
    affine.store %x, %open[%i + 100] : memref<?xf32>
    affine.if affine_set<(d) : (d - 1 >= 0)>(%i) {
      affine.store %x, %m[%i - 1] : memref<10xf32>
    }
  }
  // The last iteration is 9, not 11.
  affine.for %i = 0 to 12 step 3 {
    %x = affine.load %m[%i] : memref<10xf32>
  }
  affine.for %i = 20 to 20 {
    %x = affine.load %m[%i] : memref<10xf32>
  }
  return
}

func.func @outside(%m: memref<4x10xf32>, %empty: memref<0xf32>) {
  %eleven = arith.constant 11 : index
  affine.for %i = 0 to %eleven {
    // expected-error @below {{is out of bounds: index 10 in dimension 1 of 'memref<4x10xf32>'}}
    %x = affine.load %m[0, %i] : memref<4x10xf32>
    // expected-error @below {{index -1 in dimension 0}}
    affine.store %x, %m[%i mod 4 - 1, 0] : memref<4x10xf32>
  }
  // expected-error @below {{index 0 in dimension 0 of 'memref<0xf32>'}}
  %x = affine.load %empty[0] : memref<0xf32>
  // expected-error @below {{index 10 in dimension 1}}
  %v = affine.vector_load %m[3, 7] : memref<4x10xf32>, vector<4xf32>
  return
}

func.func @undecided(%m: memref<10xf32>, %n: index, %c: i1) {
  affine.for %i = 0 to %n {
    // expected-warning @below {{may be out of bounds}}
    %x = affine.load %m[%i] : memref<10xf32>
    // expected-warning @below {{cannot check}}
    %y = affine.load %m[%i * symbol(%n)] : memref<10xf32>
    affine.if affine_set<(d) : (d - 10 >= 0)>(%i) {
    } else {
      // expected-warning @below {{cannot check}}
      %z = affine.load %m[%i] : memref<10xf32>
    }
  }
  scf.if %c {
    // expected-warning @below {{may be out of bounds: index 10}}
    %x = affine.load %m[10] : memref<10xf32>
  }
  return
}
