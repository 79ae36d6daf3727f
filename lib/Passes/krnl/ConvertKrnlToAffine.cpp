#include "rewright/Passes/krnl/ConvertKrnlToAffine.td.h"

#include "ConvertKrnlToAffine/Nest.h"
#include "ConvertKrnlToAffine/Schedule.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace rewright;

static void collectOutermost(Operation *root,
                             SmallVectorImpl<krnl::IterateOp> &nests) {
  root->walk<WalkOrder::PreOrder>([&](krnl::IterateOp nest) {
    nests.push_back(nest);
    return WalkResult::skip();
  });
}

static LogicalResult lowerNests(func::FuncOp function) {
  SmallVector<krnl::IterateOp> nests;
  collectOutermost(function, nests);
  for (size_t i = 0; i < nests.size(); ++i) {
    Block *block = nests[i]->getBlock();
    Operation *before = nests[i]->getPrevNode();
    Operation *after = nests[i]->getNextNode();
    if (failed(krnl::lowerNest(nests[i])))
      return failure();
    auto begin = before ? std::next(before->getIterator()) : block->begin();
    auto end = after ? after->getIterator() : block->end();
    for (Operation &op : llvm::make_range(begin, end))
      collectOutermost(&op, nests);
  }
  return success();
}

static LogicalResult eraseSchedules(func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (!krnl::isScheduleOp(op))
      return;
    ops.push_back(op);
    op->dropAllReferences();
  });
  for (Operation *op : ops) {
    if (!op->use_empty())
      return op->user_begin()->emitOpError("cannot take a loop as an operand");
    op->erase();
  }
  return success();
}

/// Makes a load or a store affine, if its indices allow it, so that the loop
/// passes can analyse it.
template <typename Affine, typename Access, typename... Stored>
static void makeAffine(IRRewriter &rewriter, Access op, Stored... stored) {
  SmallVector<Value> indices = op.getIndices();
  if (!isa<affine::AffineForOp, affine::AffineParallelOp>(op->getParentOp()) ||
      op.getNontemporal() || op.getAlignment() ||
      !llvm::all_of(indices, [](Value i) { return affine::isValidDim(i); }))
    return;
  rewriter.setInsertionPoint(op);
  rewriter.replaceOpWithNewOp<Affine>(op, stored..., op.getMemRef(), indices);
}

LogicalResult ConvertKrnlToAffine::run(func::FuncOp function) {
  IRRewriter rewriter(function);
  function.walk([&](krnl::GetRefOp op) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<memref::ViewOp>(op, op.getType(), op.getPool(),
                                                op.getOffset(), op.getSizes());
  });
  if (failed(lowerNests(function)) || failed(eraseSchedules(function)))
    return failure();
  function.walk([&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      makeAffine<affine::AffineLoadOp>(rewriter, load);
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      makeAffine<affine::AffineStoreOp>(rewriter, store, store.getValue());
  });
  return success();
}
