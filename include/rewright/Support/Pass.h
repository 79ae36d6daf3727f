//===- Pass.h - What every generated pass includes --------------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_PASS_H
#define REWRIGHT_SUPPORT_PASS_H

#include "rewright/Support/Contracts.h"
#include "rewright/Support/Counter.h"
#include "rewright/Support/Options.h"
#include "rewright/Support/PatternDriver.h"
#include "rewright/Support/Pipeline.h"
#include "rewright/Support/Registration.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"

#endif // REWRIGHT_SUPPORT_PASS_H
