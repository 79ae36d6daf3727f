#include "rewright/Passes/loops/ConstantFold.td.h"

#include "ConstantFold/Arith.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "rewright/Dialect/Tosa/Fold.h"
#include "rewright/Tensor/Attributes.h"

using namespace mlir;
using namespace rewright;

static bool isTosa(Operation *op) {
  return op->getName().getDialectNamespace() == "tosa";
}

namespace {

/// Ops for the engine wait in a batch, so that their intermediate values stay
/// out of the context, until an op with its own folder needs one of them.
class Sweep : TosaFolder, RewriterBase::Listener {
public:
  explicit Sweep(MLIRContext *context)
      : TosaFolder(/*reducesSharedConstants=*/true), rewriter(context, this) {}

  int64_t run(Operation *root);

private:
  SmallVector<Tensor, 1> evaluate(const FoldRequest &request) override {
    if (isTosa(request.op))
      return TosaFolder::evaluate(request);
    return {evaluateArith(request)};
  }

  Value materialize(OpBuilder &builder, OpResult result,
                    const Tensor &tensor) override;

  void notifyOperationErased(Operation *op) override { erased.insert(op); }

  bool needsBatch(Operation *op);
  void flush();
  void foldByItself(Operation *op);

  IRRewriter rewriter;
  llvm::SetVector<Operation *> batch;
  DenseSet<Operation *> erased;
  int64_t folded = 0;
};

} // namespace

Value Sweep::materialize(OpBuilder &builder, OpResult result,
                         const Tensor &tensor) {
  if (isTosa(result.getOwner()))
    return TosaFolder::materialize(builder, result, tensor);
  ElementsAttr values = engine::toAttribute(tensor, result.getOwner());
  return castLike(builder,
                  arith::ConstantOp::create(builder, result.getLoc(), values),
                  result);
}

bool Sweep::needsBatch(Operation *op) {
  return op->getNumRegions() != 0 ||
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return batch.contains(operand.getDefiningOp());
         });
}

void Sweep::flush() {
  if (!batch.empty())
    folded += fold(batch.takeVector(), rewriter);
}

void Sweep::foldByItself(Operation *op) {
  llvm::SmallSetVector<Operation *, 4> constants;
  for (Value operand : op->getOperands())
    if (Operation *source = operand.getDefiningOp();
        source && source->hasTrait<OpTrait::ConstantLike>())
      constants.insert(source);

  SmallVector<Value> results;
  rewriter.setInsertionPoint(op);
  if (failed(rewriter.tryFold(op, results)))
    return;
  ++folded;
  // Without results, the op was updated in place.
  if (!results.empty())
    rewriter.replaceOp(op, results);
  for (Operation *constant : constants)
    if (constant->use_empty())
      rewriter.eraseOp(constant);
}

int64_t Sweep::run(Operation *root) {
  SmallVector<Operation *> ops, shapeOps;
  root->walk([&](Operation *op) {
    if (op != root && !op->hasTrait<OpTrait::ConstantLike>())
      (isTosaShapeOp(op) ? shapeOps : ops).push_back(op);
  });
  folded += foldShapeOps(shapeOps, rewriter);
  bool shapesRemain = folded < std::ssize(shapeOps);

  for (Operation *op : ops) {
    if (erased.contains(op))
      continue;
    if (isTosa(op) || hasArithRule(op)) {
      batch.insert(op);
      continue;
    }
    if (needsBatch(op))
      flush();
    if (!erased.contains(op))
      foldByItself(op);
  }
  flush();
  // The extents of a tensor that has just folded may be what a shape lacked.
  return folded + (shapesRemain ? foldAll(root, rewriter) : 0);
}

LogicalResult ConstantFold::run(Operation *op) {
  numFolded += Sweep(op->getContext()).run(op);
  return success();
}
