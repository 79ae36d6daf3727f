//===- Dialect.h - What every generated dialect includes --------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_DIALECT_H
#define REWRIGHT_SUPPORT_DIALECT_H

#include "rewright/Support/PatternLog.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace rewright {

/// Whether `op` passes its own verifier, whose errors are dropped.
bool isValidQuietly(mlir::Operation *op);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_DIALECT_H
