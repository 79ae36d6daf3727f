#include "rewright/Passes/tosa/MakeBroadcastable.td.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewright/Dialect/Tosa/Broadcast.h"

using namespace mlir;

LogicalResult rewright::TosaMakeBroadcastable::run(func::FuncOp op) {
  op.walk([&](Operation *nested) { numReshapes += equalizeRanks(nested); });
  return success();
}
