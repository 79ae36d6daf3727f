// RUN: rewright-opt %s --split-input-file --verify-diagnostics \
// RUN:   --tosa-validate="strict-op-spec-alignment profile=pro_int extensions=variable,controlflow"

func.func @every_violation_of_one_op(%x: tensor<1x1x1x2xf32>, %w: tensor<1x1x1x1xf32>, %s: tensor<1xf32>) {
  // expected-error @+5 {{requires profile pro_fp}}
  // expected-error @+4 {{stride[0] is 9000, above MAX_STRIDE (8192) of level 8k; level none allows it}}
  // expected-error @+3 {{the input's channel count is 2, but the weights' is 1}}
  // expected-error @+2 {{input_zp that is not a constant requires extension dynamic}}
  // expected-error @+1 {{weight_zp that is not a constant requires extension dynamic}}
  %0 = tosa.conv2d %x, %w, %s, %s, %s {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 9000, 1>}
      : (tensor<1x1x1x2xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  return
}

// -----

!q = tensor<1x!quant.uniform<i8:f32, 0.5>>
func.func @types(%b: tensor<1xi8>, %q: !q, %l: tensor<1xi64>) {
  // expected-error @+1 {{types (i8, i8) are in no profile or extension; the closest are (i32, i32)}}
  %0 = tosa.abs %b : (tensor<1xi8>) -> tensor<1xi8>
  // expected-error @+1 {{the closest are (f16, f16), with profile pro_fp}}
  %1 = tosa.exp %b : (tensor<1xi8>) -> tensor<1xi8>
  // expected-error @+1 {{is in no profile or extension; TOSA's integers are signless and carry no scale}}
  %2 = tosa.identity %q : (!q) -> !q
  // expected-error @+1 {{requires extension int64 and specification version 1.1.draft}}
  %3 = tosa.abs %l : (tensor<1xi64>) -> tensor<1xi64>
  // expected-error @+1 {{requires extension shape}}
  %4 = tosa.dim %b {axis = 0 : i32} : (tensor<1xi8>) -> !tosa.shape<1>
  return
}

// -----

func.func @capture(%c: tensor<i1>) {
  // expected-error @+1 {{region 'else' must be isolated from above}}
  %0 = "tosa.cond_if"(%c, %c) ({
  ^bb0(%x: tensor<i1>):
    tosa.yield %x : tensor<i1>
  }, {
  ^bb0(%x: tensor<i1>):
    // expected-note @+1 {{uses a value from outside}}
    tosa.yield %c : tensor<i1>
  }) : (tensor<i1>, tensor<i1>) -> tensor<i1>
  // expected-error @+1 {{region 'cond' must be isolated from above}}
  %1 = "tosa.while_loop"(%c) ({
  ^bb0(%x: tensor<i1>):
    // expected-note @+1 {{uses a value from outside}}
    tosa.yield %c : tensor<i1>
  }, {
  ^bb0(%x: tensor<i1>):
    tosa.yield %x : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// -----

func.func @variables() {
  %0 = tosa.variable_read @below : tensor<2xi8>
  // expected-error @+2 {{has the type 'tensor<?xi8>', but the variable has 'tensor<2xi8>'}}
  // expected-error @+1 {{has the dynamic shape}}
  %1 = tosa.variable_read @below : tensor<?xi8>
  return
}
// expected-note @+1 {{declared here}}
tosa.variable @below : tensor<2xi8>

// expected-error @+1 {{element type '!quant.uniform<i8:f32, 1.000000e+00>' is in no profile}}
tosa.variable @quantized : tensor<2x!quant.uniform<i8:f32, 1.0>>

module {
  // expected-error @+1 {{initial value has the type 'tensor<3xi8>', but the variable has 'tensor<2xi8>'}}
  "tosa.variable"() <{sym_name = "below", var_shape = dense<2> : tensor<1xindex>, type = i8, initial_value = dense<1> : tensor<3xi8>}> : () -> ()
}

// -----

func.func @indices_in_a_resource(%x: tensor<1x4x1xi8>) {
  %i = "tosa.const"() <{values = dense_resource<indices> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  // expected-error @+1 {{an index is 9, above the maximum 3}}
  %0 = tosa.gather %x, %i : (tensor<1x4x1xi8>, tensor<1x2xi32>) -> tensor<1x2x1xi8>
  %e = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %1 = tosa.gather %x, %e : (tensor<1x4x1xi8>, tensor<1x2xi32>) -> tensor<1x2x1xi8>
  return
}
{-# dialect_resources: {builtin: {indices: "0x040000000100000009000000"}} #-}

// -----

func.func @no_tosa(%x: tensor<?xf64>) -> tensor<?xf64> {
  return %x : tensor<?xf64>
}
