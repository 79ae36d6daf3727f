#include "rewright/Passes/onnx/ConstProp.td.h"

#include "ConstProp/Folder.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

namespace {
/// One walk over the ops in order.
class Propagation {
public:
  Propagation(MLIRContext *context, const ConstPropOptions &options)
      : rewriter(context), folder(options.maxGrowth, options.dequantize) {}

  void run(Region &body);

  int64_t numFolded = 0, numInlined = 0;

private:
  bool mayBeConstant(Value value) const {
    return isNone(value) || getConstantAttr(value) ||
           folder.isWaiting(value.getDefiningOp());
  }
  void flush() { numFolded += folder.flush(rewriter); }
  void settle(Operation *op);
  Operation *visit(Operation *op);
  Block *findTakenBranch(IfOp op);
  Tensor getExtents(Operation *op);

  IRRewriter rewriter;
  Folder folder;

  /// Lists of extents, with `kDynamic` for those known only at run time.
  DenseMap<Value, Tensor> extents;
};
} // namespace

/// Makes those operands of `op` constants that can be.
void Propagation::settle(Operation *op) {
  if (llvm::any_of(op->getOperands(), [&](Value operand) {
        return folder.isWaiting(operand.getDefiningOp());
      }))
    flush();
}

Block *Propagation::findTakenBranch(IfOp op) {
  settle(op);
  Tensor condition = readConstant(op.getCond());
  if (!condition || condition.getNumElements() != 1)
    return nullptr;
  return &op->getRegion(engine::allTrue(condition) ? 0 : 1).front();
}

/// What `op` gives, if it reads a shape or moves the extents of one.
Tensor Propagation::getExtents(Operation *op) {
  if (isa<ShapeOp, SizeOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
    if (!type || isa<ShapeOp>(op))
      return type ? sliceShape(op, type.getShape()) : Tensor();
    int64_t size = countElements(type.getShape());
    return type.hasStaticShape() && size != INT64_MAX
               ? Tensor::ofInts(ElementType::get(rewriter.getI64Type()), {},
                                size)
               : Tensor();
  }

  if (!isa<GatherOp, SliceOp, ConcatOp, UnsqueezeOp, SqueezeOp, ReshapeOp,
           IdentityOp>(op))
    return {};
  // An unknown extent may be moved, but cannot say how to move.
  OperandRange data = op->getOperands().take_front(
      isa<ConcatOp>(op) ? op->getNumOperands() : 1);
  auto isExtents = [&](Value value) { return extents.contains(value); };
  if (llvm::none_of(data, isExtents) ||
      llvm::any_of(op->getOperands().drop_front(data.size()), isExtents))
    return {};
  settle(op);
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(isExtents(operand) ? extents[operand]
                                                  : folder.read(operand)))
      return {};
  Tensor result =
      folder.evaluate({op, operands, ConstantFolder::smallBytes}).front();
  return folder.getSize(result) <= ConstantFolder::smallBytes ? result
                                                              : Tensor();
}

/// Returns the op to go on with.
Operation *Propagation::visit(Operation *op) {
  Operation *next = op->getNextNode();
  if (auto branch = dyn_cast<IfOp>(op)) {
    if (Block *taken = findTakenBranch(branch)) {
      Operation *yield = taken->getTerminator(), *first = &taken->front();
      rewriter.inlineBlockBefore(taken, op);
      rewriter.replaceOp(op, yield->getOperands());
      rewriter.eraseOp(yield);
      ++numInlined;
      return first == yield ? next : first;
    }
  }

  if (auto like = dyn_cast<CastLikeOp>(op);
      like && mayBeConstant(like.getInput()))
    if (Value cast = buildCast({rewriter, op}, like))
      rewriter.replaceOp(std::exchange(op, cast.getDefiningOp()), cast);

  // Reading a weight may copy it, which Identity, Shape and Size do not need.
  Value input = op->getNumOperands() ? op->getOperand(0) : nullptr;
  if (isa<IdentityOp>(op) && mayBeConstant(input)) {
    rewriter.replaceOp(op, input);
    ++numFolded;
  } else if (folder.hasRule(op) &&
             !(isa<ShapeOp, SizeOp>(op) && getConstantAttr(input)) &&
             llvm::all_of(op->getOperands(),
                          [&](Value each) { return mayBeConstant(each); })) {
    folder.add(op);
  } else if (Tensor known = getExtents(op)) {
    if (llvm::is_contained(known.getInts(), ShapedType::kDynamic)) {
      extents[op->getResult(0)] = known;
    } else {
      rewriter.replaceOp(op, onnx::Builder(rewriter, op).constant(known));
      ++numFolded;
    }
  }
  return next;
}

void Propagation::run(Region &body) {
  // The next op of each open block. A flush erases only ops before these.
  SmallVector<Operation *> stack;
  auto enter = [&](Region &region) {
    for (Block &block : llvm::reverse(region))
      if (!block.empty())
        stack.push_back(&block.front());
  };
  enter(body);
  while (!stack.empty()) {
    Operation *op = stack.pop_back_val();
    auto branch = dyn_cast<IfOp>(op);
    bool descends =
        op->getNumRegions() != 0 && !(branch && findTakenBranch(branch));
    if (Operation *next = visit(op))
      stack.push_back(next);
    if (descends)
      llvm::for_each(op->getRegions(), enter);
  }
  flush();
}

LogicalResult ConstProp::run(func::FuncOp function) {
  Propagation propagation(function.getContext(), getOptions());
  propagation.run(function.getBody());
  numFolded += propagation.numFolded;
  numInlined += propagation.numInlined;

  // What only folded ops and dropped branches used. Users go first.
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  numMerged += mergeChainConstants(function);
  return success();
}
