//===- Precompiled.h - The headers that most passes need --------*- C++ -*-===//
//
// The build precompiles this file. It names none of our own headers, so that
// editing them rebuilds little.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_SUPPORT_PRECOMPILED_H
#define REWRIGHT_SUPPORT_PRECOMPILED_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#endif // REWRIGHT_SUPPORT_PRECOMPILED_H
