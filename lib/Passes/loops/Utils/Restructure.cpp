#include "Restructure.h"

#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::affine;

namespace rewright::loops {

static constexpr StringLiteral fenceMark = "rewright.fence";

/// Moves the ops from `begin` up to `end` into a fence that yields `values`.
static scf::ExecuteRegionOp enclose(Block::iterator begin, Operation *end,
                                    ValueRange values) {
  OpBuilder builder(end->getBlock(), begin);
  auto region =
      scf::ExecuteRegionOp::create(builder, end->getLoc(), values.getTypes());
  region->setDiscardableAttr(fenceMark, builder.getUnitAttr());
  Block *body = builder.createBlock(&region.getRegion());
  body->getOperations().splice(body->end(), end->getBlock()->getOperations(),
                               begin, end->getIterator());
  scf::YieldOp::create(builder, end->getLoc(), values);
  return region;
}

void fence(AffineForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  yield->setOperands(
      enclose(loop.getBody()->begin(), yield, yield->getOperands())
          .getResults());

  scf::ExecuteRegionOp outer =
      enclose(loop->getIterator(), loop->getNextNode(), loop.getResults());
  for (auto [result, fenced] : llvm::zip(loop.getResults(), outer.getResults()))
    result.replaceAllUsesExcept(fenced, loop->getNextNode());
}

void removeFences(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](scf::ExecuteRegionOp region) {
    if (!region->hasAttr(fenceMark) || !region.getRegion().hasOneBlock())
      return;
    Block *body = &region.getRegion().front();
    auto yield = dyn_cast<scf::YieldOp>(body->back());
    if (!yield)
      return;
    rewriter.inlineBlockBefore(body, region);
    rewriter.replaceOp(region, yield.getOperands());
    rewriter.eraseOp(yield);
  });
}

bool hasSimpleBounds(AffineForOp loop) {
  return loop.getLowerBoundMap().getNumResults() == 1 &&
         loop.getUpperBoundMap().getNumResults() == 1;
}

AffineForOp splitRemainder(AffineForOp root, AffineForOp loop, int64_t factor) {
  if (getLargestDivisorOfTripCount(loop) % factor == 0)
    return nullptr;

  // Both bounds as expressions over one list of operands.
  AffineMap lower = loop.getLowerBoundMap();
  AffineMap upper = loop.getUpperBoundMap();
  ValueRange lowerOperands = loop.getLowerBoundOperands();
  ValueRange upperOperands = loop.getUpperBoundOperands();
  unsigned numDims = lower.getNumDims() + upper.getNumDims();
  SmallVector<Value> operands(lowerOperands.take_front(lower.getNumDims()));
  llvm::append_range(operands, upperOperands.take_front(upper.getNumDims()));
  llvm::append_range(operands, lowerOperands.drop_front(lower.getNumDims()));
  llvm::append_range(operands, upperOperands.drop_front(upper.getNumDims()));
  AffineExpr begin = lower.getResult(0);
  AffineExpr end = upper.shiftDims(lower.getNumDims())
                       .shiftSymbols(lower.getNumSymbols())
                       .getResult(0);
  int64_t step = loop.getStepAsInt();
  AffineExpr split =
      begin + (end - begin).ceilDiv(step).floorDiv(factor) * factor * step;

  OpBuilder builder(root->getBlock(), std::next(root->getIterator()));
  IRMapping mapping;
  auto rest = cast<AffineForOp>(builder.clone(*root, mapping));
  root->replaceAllUsesWith(rest);
  rest.getInitsMutable().assign(root.getResults());

  auto setBound = [&](AffineForOp op, auto setter, ArrayRef<AffineExpr> exprs) {
    AffineMap map = AffineMap::get(numDims, operands.size() - numDims, exprs,
                                   op.getContext());
    SmallVector<Value> used = operands;
    canonicalizeMapAndOperands(&map, &used);
    (op.*setter)(used, map);
  };
  // If `end` is below `begin`, so is `split`: the rest starts at the larger.
  SmallVector<AffineExpr, 2> start{split};
  if (!getConstantTripCount(loop))
    start.push_back(begin);
  setBound(getForInductionVarOwner(mapping.lookup(loop.getInductionVar())),
           &AffineForOp::setLowerBound, start);
  setBound(loop, &AffineForOp::setUpperBound, split);
  return rest;
}

void prepareForUnrolling(AffineForOp loop, int64_t factor) {
  // Upstream then needs no clean-up loop for the first part, and declines the
  // second, whose lower bound is a maximum.
  if (factor > 1 && hasSimpleBounds(loop) && !getConstantTripCount(loop))
    splitRemainder(loop, loop, factor);
}

} // namespace rewright::loops
