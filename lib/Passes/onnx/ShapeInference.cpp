#include "rewright/Passes/onnx/ShapeInference.td.h"

#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/OnnxIO/Functions.h"

using namespace mlir;

LogicalResult rewright::ShapeInference::run(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  auto inliner = [&](Operation *call, func::FuncOp callee) {
    return onnx::inlineCall(rewriter, call, callee);
  };
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(onnx::inferFunctionTypes(function, inliner)))
      return failure();
  return success();
}
