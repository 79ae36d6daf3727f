#include "rewright/Passes/tosa/InferShapes.td.h"

#include "InferShapes/Inference.h"

using namespace mlir;

LogicalResult rewright::TosaInferShapes::run(Operation *op) {
  if (refineSignatures && isa<func::FuncOp>(op) &&
      (op->getPrevNode() || op->getNextNode()))
    return emitError(op->getLoc())
           << "refine-signatures must update the callers of a function; run "
              "tosa-infer-shapes on the module, not under func.func";

  inference::Inference state(op, refineSignatures);
  inference::propagate(state);
  inference::Changes changes = inference::legalize(state);
  numCasts += changes.casts;
  numReshapes += changes.reshapes;
  return success();
}
