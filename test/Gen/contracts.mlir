// RUN: rewright-opt --load %inputs/Rewrites.td --strict --split-input-file --verify-diagnostics %s

func.func @keeps(%x: f32, %y: f64) -> (f32, f64) {
  %0 = arith.negf %x : f32
  %1 = arith.negf %0 : f32
  %2 = arith.negf %y : f64
  return %1, %2 : f32, f64
}

// -----

func.func @dynamic(%x: tensor<?xf32>) {
  // expected-error @below {{'arith.addf' op cannot enter 'strict', which needs no ops that have a dynamic shape}}
  %0 = arith.addf %x, %x : tensor<?xf32>
  return
}

// -----

func.func @forbidden(%x: f32) {
  // expected-error @below {{which needs no arith.divf ops}}
  %0 = arith.divf %x, %x : f32
  return
}

// -----

func.func @excepted(%x: f32) {
  // expected-error @below {{which needs only arith ops other than arith.remf; ops that end a block}}
  %0 = arith.remf %x, %x : f32
  return
}

// -----

func.func @left(%x: f32) -> f32 {
  // expected-error @below {{'arith.negf' op is left after 'strict', which eliminates arith.negf ops that give f32}}
  %0 = arith.negf %x : f32
  return %0 : f32
}
