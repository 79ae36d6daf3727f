// DEFINE: %{opt} = rewright-opt --load %inputs/LowerMoney.td
// RUN: split-file %s %t
// RUN: %{opt} %t/valid.mlir --emit-bytecode | %{opt} | FileCheck %s --check-prefix=READ
// RUN: %{opt} %t/valid.mlir --canonicalize --explain 2>%t/log | FileCheck %s --check-prefix=FOLD
// RUN: FileCheck %s --check-prefix=EXPLAIN < %t/log
// RUN: %{opt} %t/invalid.mlir --lower-money --split-input-file --verify-diagnostics
// RUN: %{opt} %t/program.mlir --lower-money --convert-scf-to-cf --convert-to-llvm \
// RUN:   | mlir-runner --entry-point-result=i64 | FileCheck %s --check-prefix=VALUE
// RUN: %{opt} %t/kept.mlir --lower-money | FileCheck %s --check-prefix=KEPT

//--- valid.mlir
// READ: audit.note "paid" {currency = #money<currency jpy>}
// READ: money.cents 40 : <eur>
// FOLD: %[[SUM:.*]] = money.cents 42 : <eur>
// FOLD: return %[[SUM]], %arg0
// EXPLAIN: pattern OweTwice: fired once
func.func @f(%x: !money.amount<jpy>) -> (!money.amount<eur>, !money.amount<jpy>) {
  audit.note "paid" {currency = #money<currency jpy>}
  %0 = money.cents 40 : <eur>
  %1 = money.cents 2 : <eur>
  %2 = money.add %0, %1 : <eur>
  %3 = money.owe %x : <jpy>
  %4 = money.owe %3 : <jpy>
  return %2, %4 : !money.amount<eur>, !money.amount<jpy>
}

//--- invalid.mlir
// expected-error @below {{'audit.note' op says nothing}}
audit.note "" {currency = #money<currency eur>}

// -----

// expected-error @below {{the dialect 'audit' has no type with a mnemonic}}
func.func private @f(!audit.book)

// -----

func.func @f(%x: !money.amount<eur>) {
  // expected-error @below {{failed to legalize operation 'money.owe'}}
  %0 = money.owe %x : <eur>
  return
}

//--- program.mlir
// 5 doubled three times, through a call and a loop.
// VALUE: 40
func.func @twice(%x: !money.amount<eur>) -> !money.amount<eur> {
  %0 = money.add %x, %x : <eur>
  return %0 : !money.amount<eur>
}
func.func @main() -> !money.amount<eur> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = money.cents 5 : <eur>
  %0 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %start) -> !money.amount<eur> {
    %1 = func.call @twice(%x) : (!money.amount<eur>) -> !money.amount<eur>
    scf.yield %1 : !money.amount<eur>
  }
  return %0 : !money.amount<eur>
}

//--- kept.mlir
// KEPT: builtin.unrealized_conversion_cast %arg0 : i64 to !money.amount<eur>
// KEPT-NEXT: money.owe
func.func @f(%x: !money.amount<eur>) -> !money.amount<eur> {
  %0 = money.owe %x {keep} : <eur>
  return %0 : !money.amount<eur>
}
