// DEFINE: %{opt} = rewright-opt --load %inputs/Rewrites.td %s
// RUN: %{opt} --tidy | FileCheck %s --check-prefix=TIDY
// RUN: %{opt} --tidy=factor=3 | FileCheck %s --check-prefix=OPTION
// RUN: %{opt} --fold-only | FileCheck %s --check-prefix=FOLD
// RUN: %{opt} --tidy --explain -o /dev/null 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// RUN: not %{opt} --cycle 2>&1 | FileCheck %s --check-prefix=CYCLE
// RUN: not %{opt} --idle 2>&1 | FileCheck %s --check-prefix=IDLE

// TIDY-LABEL: @floats
// TIDY-NEXT: %[[ABS:.*]] = math.absf %arg0
// TIDY-NEXT: arith.addf %[[ABS]], %arg0
// CYCLE: error: rewriting does not converge; after {{[0-9]+}} rewrites these patterns still fire: AddToSub, SubToAdd{{$}}
// IDLE: error: rewriting does not converge; {{.*}}: Pretend{{$}}
func.func @floats(%x: f32) -> f32 {
  %0 = arith.negf %x : f32
  %1 = arith.negf %0 : f32
  %2 = arith.maximumf %x, %0 : f32
  %3 = arith.addf %2, %1 : f32
  return %3 : f32
}

// TIDY-LABEL: @integers
// TIDY: %[[TWICE:.*]] = arith.addi %arg0, %arg0
// TIDY: arith.muli %[[TWICE]], %c3_i32
// OPTION: %[[TWICE:.*]] = arith.muli %arg0, %c2_i32
// OPTION: arith.addi %[[TWICE]], %[[TWICE]]
func.func @integers(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %0 = arith.muli %x, %two : i32
  %1 = arith.muli %0, %three : i32
  return %1 : i32
}

// Folding is off unless asked for, and TOSA's folder, which gives 16, never runs.
// TIDY-LABEL: @constants
// TIDY: arith.addi
// FOLD-LABEL: @constants
// FOLD: arith.constant 14 : i32
// FOLD: tosa.mul
func.func @constants() -> (i32, tensor<2xi32>) {
  %seven = arith.constant 7 : i32
  %0 = arith.addi %seven, %seven : i32
  %a = "tosa.const"() <{values = dense<100> : tensor<2xi8>}> : () -> tensor<2xi8>
  %s = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.mul %a, %a, %s : (tensor<2xi8>, tensor<2xi8>, tensor<1xi8>) -> tensor<2xi32>
  return %0, %1 : i32, tensor<2xi32>
}

// EXPLAIN: tidy: ran 3 times
// EXPLAIN-NEXT: pattern DoubleByAdding: fired once
// EXPLAIN-NEXT: no match {{.*}}: not the factor ({{.*}}rewrites.mlir:31:8)
// EXPLAIN-NEXT: pattern NegOfNeg: fired once
// EXPLAIN-NEXT: no match {{.*}}: operand 0 is a block argument, not the result of an op
// EXPLAIN-NEXT: pattern Rewrites.td:16: fired once
// EXPLAIN-NEXT: op arith.addi: +1
// EXPLAIN: op arith.negf: -2
// EXPLAIN-NEXT: op math.absf: +1
