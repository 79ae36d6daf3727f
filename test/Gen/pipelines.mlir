// DEFINE: %{opt} = rewright-opt --load %inputs/Pipelines.td %s

// RUN: %{opt} --forward 2>&1 | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: tile=9 eager=1 ratio=0.25 label=<it's {mine}> colour=1 given=0 rounding=downward sizes=2/3

// RUN: %{opt} --forward='edge=5 label={a "b"} colour=red rounding=upward sizes=4 names=p,q weights=0.1' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=GIVEN
// GIVEN: tile=5 {{.*}} label=<a "b"> colour=0 given=1 rounding=upward sizes=4 weights=1 names=p/q

// RUN: %{opt} --outer=palette=4k,red 2>&1 | FileCheck %s --check-prefix=NESTED
// NESTED: tile=3 {{.*}} sizes=6/7 {{.*}} palette=20

// RUN: not %{opt} --forward=edge=99 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: 'forward' cannot run 'show-options' {{.*}} must be at most 64

// RUN: not %{opt} --restless 2>&1 | FileCheck %s --check-prefix=RESTLESS
// RESTLESS: 'restless' still changes the IR after 3 rounds

// RUN: %{opt} --bounded | FileCheck %s --check-prefix=BOUNDED
// BOUNDED-COUNT-2: arith.constant
// BOUNDED-NOT: arith.constant

// `tidy` matches only once `cse` has made the two sums one, and the function is
// deeper than implicit nesting goes.
// RUN: %{opt} --settle=region-simplify=disabled | FileCheck %s
// CHECK: arith.addf
// CHECK-NEXT: math.absf
// CHECK-NEXT: return
module {
  module @inner {
    func.func @f(%x: f32) -> f32 {
      %0 = arith.addf %x, %x : f32
      %1 = arith.addf %x, %x : f32
      %2 = arith.negf %1 : f32
      %3 = arith.maximumf %0, %2 : f32
      return %3 : f32
    }
  }
}
