// The ONNX dialect and all that passes use with it. docs/onnx.md is the manual.

#ifndef REWRIGHT_DIALECT_ONNX_ONNX_H
#define REWRIGHT_DIALECT_ONNX_ONNX_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewright/Dialect/ONNX/Builder.h"
#include "rewright/Dialect/ONNX/Constants.h"
#include "rewright/Dialect/ONNX/Model.h"
#include "rewright/Dialect/ONNX/ONNX.td.h"
#include "rewright/Dialect/ONNX/Parameters.h"
#include "rewright/Dialect/ONNX/Schema.h"
#include "rewright/Dialect/ONNX/Types.h"

#endif // REWRIGHT_DIALECT_ONNX_ONNX_H
