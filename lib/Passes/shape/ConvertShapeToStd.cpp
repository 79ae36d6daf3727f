// The pass does without the dialect conversion driver. Both type rules are one
// to one, so values change type in place, inside any op; and a shape of static
// rank passes from op to op as a list of extents, with no tensor in between.

#include "rewright/Passes/shape/ConvertShapeToStd.td.h"

#include "ConvertShapeToStd/Lowering.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace rewright::shapes;

namespace {
class Converter {
public:
  explicit Converter(MLIRContext *context)
      : builder(context), b(builder, /*retyping=*/true) {
    types.addReplacement([](Type type) { return getStandardType(type); });
  }

  LogicalResult convert(Operation *root);

private:
  /// An op is `Waiting` while the ops that define its operands are lowered.
  enum class State : uint8_t { New, Waiting, Done };

  void schedule(iterator_range<Block::iterator> ops);
  bool scheduleOperands(Operation *op);
  void replace(Operation *op);
  LogicalResult finish();

  OpBuilder builder;
  ShapeBuilder b;
  AttrTypeReplacer types;

  std::vector<Operation *> stack;
  DenseMap<Operation *, State> states;
  std::vector<Operation *> replaced;
  std::vector<Operation *> withShapeOps;

  /// Results of static rank, which get a tensor only if they are still in use
  /// once all the shape ops are gone.
  std::vector<Value> deferred;
};
} // namespace

/// Puts the computations in `ops` on the stack, the first on top, and gives
/// everything else its standard types.
void Converter::schedule(iterator_range<Block::iterator> ops) {
  auto retype = [&](ValueRange values) {
    for (Value value : values)
      value.setType(types.replace(value.getType()));
  };
  size_t start = stack.size();
  for (Operation &top : ops)
    top.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<shape::FunctionLibraryOp>(op))
        return WalkResult::skip();
      if (isComputation(op)) {
        stack.push_back(op);
        return WalkResult::skip();
      }
      if (isa<shape::WithOp>(op))
        withShapeOps.push_back(op);
      retype(op->getResults());
      if (op->getNumRegions() == 0)
        return WalkResult::advance();
      for (Region &region : op->getRegions())
        for (Block &block : region)
          retype(block.getArguments());
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        function.setFunctionTypeAttr(
            TypeAttr::get(types.replace(function.getFunctionType())));
      return WalkResult::advance();
    });

  // An error value that nothing reads must not stop the program. Going
  // backwards removes whole chains.
  MutableArrayRef<Operation *> added = MutableArrayRef(stack).drop_front(start);
  for (Operation *&op : llvm::reverse(added))
    if (op->use_empty() && isMemoryEffectFree(op))
      std::exchange(op, nullptr)->erase();
  std::reverse(added.begin(), added.end());
}

/// Blocks need not be in order of dominance, so a user may come up before the
/// op that defines its operand. Returns whether `op` has to wait for one.
bool Converter::scheduleOperands(Operation *op) {
  size_t start = stack.size();
  auto visit = [&](Value operand) {
    Operation *source = operand.getDefiningOp();
    if (source && isComputation(source) && states.lookup(source) != State::Done)
      stack.push_back(source);
  };
  for (Value operand : op->getOperands()) {
    visit(operand);
    // The lowering looks through these.
    if (isa<shape::ValueShapeType>(operand.getType()))
      for (Operation *with : getShapeClaims(operand))
        llvm::for_each(with->getOperands(), visit);
  }
  return stack.size() != start;
}

void Converter::replace(Operation *op) {
  Operation *previous = op->getPrevNode();
  SmallVector<Lowered, 2> results;
  lower(b, op, results);
  for (auto [result, lowered] : llvm::zip_equal(op->getResults(), results)) {
    auto *shape = std::get_if<Shape>(&lowered);
    if (shape && shape->hasStaticRank()) {
      b.remember(result, std::move(*shape));
      deferred.push_back(result);
    } else {
      result.replaceAllUsesWith(materialize(b, lowered, result.getType()));
    }
  }
  op->dropAllReferences();
  replaced.push_back(op);
  if (isa<shape::ReduceOp>(op))
    schedule({previous ? std::next(previous->getIterator())
                       : op->getBlock()->begin(),
              op->getIterator()});
}

LogicalResult Converter::finish() {
  for (Operation *op : withShapeOps)
    if (!llvm::all_of(op->getUsers(), llvm::IsaPred<shape::WithOp>))
      return op->emitOpError("cannot be lowered: its !shape.value_shape is "
                             "used outside the shape dialect");
  for (Operation *op : withShapeOps)
    op->dropAllReferences();
  for (Value result : deferred) {
    if (result.use_empty())
      continue;
    b.moveTo(result.getDefiningOp());
    result.replaceAllUsesWith(
        materialize(b, b.getShape(result), result.getType()));
  }
  for (Operation *op : llvm::concat<Operation *>(withShapeOps, replaced))
    op->erase();
  return success();
}

LogicalResult Converter::convert(Operation *root) {
  for (Block &block : root->getRegion(0))
    schedule(block.getOperations());
  states.reserve(stack.size());
  while (!stack.empty()) {
    Operation *op = stack.back();
    if (!op || states.lookup(op) == State::Done) {
      stack.pop_back();
      continue;
    }
    if (scheduleOperands(op)) {
      if (std::exchange(states[op], State::Waiting) == State::Waiting)
        return op->emitOpError("cannot be lowered: it depends on itself");
      continue;
    }
    if (StringRef obstacle = getObstacle(op); !obstacle.empty())
      return op->emitOpError("cannot be lowered: ") << obstacle;
    states[op] = State::Done;
    stack.pop_back();
    replace(op);
  }
  return finish();
}

LogicalResult rewright::ConvertShapeToStd::run(ModuleOp op) {
  return Converter(op.getContext()).convert(op);
}

namespace {
struct LowerComputation : RewritePattern {
  explicit LowerComputation(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {
    // The body of a reduction may hold another.
    setHasBoundedRewriteRecursion();
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!isComputation(op))
      return failure();
    if (StringRef obstacle = getObstacle(op); !obstacle.empty())
      return rewriter.notifyMatchFailure(op, obstacle);
    ShapeBuilder b(rewriter, /*retyping=*/false);
    SmallVector<Lowered, 2> results;
    lower(b, op, results);
    SmallVector<Value, 2> values;
    for (auto [type, lowered] : llvm::zip_equal(op->getResultTypes(), results))
      values.push_back(b.fromStandard(materialize(b, lowered, type), type));
    rewriter.replaceOp(op, values);
    return success();
  }
};
} // namespace

void rewright::addShapeLowering(RewritePatternSet &patterns) {
  patterns.add<LowerComputation>(patterns.getContext());
}
