#include "rewright/Passes/loops/RemoveLoopFences.td.h"

#include "Utils/Restructure.h"

using namespace mlir;

LogicalResult rewright::RemoveLoopFences::run(Operation *op) {
  loops::removeFences(op);
  return success();
}
