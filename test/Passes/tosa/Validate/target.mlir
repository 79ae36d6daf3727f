// Options replace their part of the module's target, and only that.

// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=error: --check-prefixes
// RUN: not rewright-opt %s --tosa-validate %{check}=FP,EXT
// RUN: not rewright-opt %s --tosa-validate=level=8k %{check}=FP,EXT,LEVEL
// RUN: not rewright-opt %s --tosa-validate=profile=pro_int,pro_fp %{check}=EXT
// RUN: not rewright-opt %s --tosa-validate="profile=pro_fp extensions=int4" %{check}=INT,INT16
// RUN: not rewright-opt %s --tosa-validate="profile=undefined strict-op-spec-alignment" %{check}=EXT
// RUN: rewright-opt %s --tosa-validate=profile=undefined
// RUN: rewright-opt %s --tosa-validate="profile=pro_int,pro_fp extensions=int16,int4"

// RUN: not rewright-opt %s --tosa-validate=extensions=int64 %{check}=VERSION
// VERSION: error: extension 'int64' is not compatible with the target version 1.0

// RUN: not rewright-opt %s --tosa-validate=profile=bi 2>&1 | FileCheck %s -DNOW=pro_int --check-prefix=OLD
// RUN: not rewright-opt %s --tosa-validate=profile=mi 2>&1 | FileCheck %s -DNOW=pro_fp --check-prefix=OLD
// RUN: not rewright-opt %s --tosa-validate=profile=mt 2>&1 | FileCheck %s -DNOW=pro_fp --check-prefix=OLD
// OLD: '[[NOW]]'

module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0",
    level = none, profiles = [pro_int], extensions = [int16]>} {
  func.func @f(%f: tensor<1xf32>, %i: tensor<1xi16>, %n: tensor<1xi4>, %d: tensor<?xi32>) {
    // FP: [[#@LINE+1]]:10: error: 'tosa.exp' op with types (f32, f32) requires profile pro_fp, which the target lacks
    %0 = tosa.exp %f : (tensor<1xf32>) -> tensor<1xf32>
    // INT16: error: 'tosa.concat' op with types (i16, i16) requires profile pro_int and extension int16,
    %1 = tosa.concat %i {axis = 0 : i32} : (tensor<1xi16>) -> tensor<1xi16>
    // EXT: error: 'tosa.identity' op with types (i4, i4) requires extension int4,
    // INT: error: 'tosa.identity' op with types (i4, i4) requires profile pro_int,
    %2 = tosa.identity %n : (tensor<1xi4>) -> tensor<1xi4>
    // LEVEL: error: 'tosa.identity' op operand #0 has the dynamic shape 'tensor<?xi32>', which level 8k forbids; level none or specification version 1.1.draft allows it
    %3 = tosa.identity %d : (tensor<?xi32>) -> tensor<?xi32>
    return
  }
}
