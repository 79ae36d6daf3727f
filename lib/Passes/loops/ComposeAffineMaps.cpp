#include "rewright/Passes/loops/ComposeAffineMaps.td.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;

/// A chain of ops can double an expression with each link.
static constexpr int maxTerms = 2000;

using Update = function_ref<void(AffineMap, ValueRange)>;

/// Calls `update` with `map` composed with the ops that compute `operands`.
static LogicalResult compose(Operation *op, AffineMap map, ValueRange operands,
                             Update update) {
  if (llvm::none_of(operands,
                    [](Value v) { return v.getDefiningOp<AffineApplyOp>(); }))
    return success();
  SmallVector<Value> composed(operands);
  fullyComposeAffineMapAndOperands(&map, &composed);
  map = simplifyAffineMap(map);
  canonicalizeMapAndOperands(&map, &composed);
  int terms = 0;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr) { ++terms; });
  if (terms > maxTerms)
    return op->emitOpError("would get a map of ")
           << terms << " terms; the limit is " << maxTerms;
  update(map, composed);
  return success();
}

/// For an op whose last operands are the inputs of its attribute `map`.
template <typename Op>
static LogicalResult composeTrailing(Op op) {
  unsigned count = op.getMap().getNumInputs();
  unsigned first = op->getNumOperands() - count;
  return compose(op, op.getMap(), op->getOperands().drop_front(first),
                 [&](AffineMap map, ValueRange operands) {
                   op.setMap(map);
                   op->setOperands(first, count, operands);
                 });
}

static LogicalResult composeCondition(AffineIfOp op) {
  IntegerSet set = op.getIntegerSet();
  return compose(op,
                 AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                set.getConstraints(), op.getContext()),
                 op.getOperands(), [&](AffineMap map, ValueRange operands) {
                   op.setConditional(
                       IntegerSet::get(map.getNumDims(), map.getNumSymbols(),
                                       map.getResults(), set.getEqFlags()),
                       operands);
                 });
}

static LogicalResult composeBounds(AffineForOp op) {
  if (failed(compose(op, op.getLowerBoundMap(), op.getLowerBoundOperands(),
                     [&](AffineMap map, ValueRange operands) {
                       op.setLowerBound(operands, map);
                     })))
    return failure();
  return compose(op, op.getUpperBoundMap(), op.getUpperBoundOperands(),
                 [&](AffineMap map, ValueRange operands) {
                   op.setUpperBound(operands, map);
                 });
}

LogicalResult rewright::ComposeAffineMaps::run(func::FuncOp function) {
  // In this order an op's operands are composed already, so one step is enough.
  SmallVector<AffineApplyOp> applies;
  WalkResult walk = function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto apply = dyn_cast<AffineApplyOp>(op))
      applies.push_back(apply);
    return WalkResult(
        TypeSwitch<Operation *, LogicalResult>(op)
            .Case<AffineApplyOp, AffineMinOp, AffineMaxOp, AffineLoadOp,
                  AffineStoreOp, AffineVectorLoadOp, AffineVectorStoreOp,
                  AffinePrefetchOp>([](auto op) { return composeTrailing(op); })
            .Case(composeCondition)
            .Case(composeBounds)
            .Default(success()));
  });
  for (AffineApplyOp apply : llvm::reverse(applies))
    if (apply.use_empty())
      apply.erase();
  return failure(walk.wasInterrupted());
}
