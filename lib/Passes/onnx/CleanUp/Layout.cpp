// Chains of nodes that only move elements.

#include "Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "rewright/Tensor/Layout.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::cleanup;

using Ints = SmallVector<int64_t>;

std::optional<Ints> cleanup::getPermutation(Operation *op) {
  if (!isa_and_present<TransposeOp>(op))
    return std::nullopt;
  int64_t rank = getRank(op->getOperand(0));
  std::optional<Ints> order = getInts(op, "perm");
  if (!order && rank >= 0)
    return llvm::to_vector(llvm::reverse(llvm::seq(rank)));
  bool fits = order && (rank < 0 || rank == std::ssize(*order));
  return fits && isPermutationVector(*order) ? order : std::nullopt;
}

/// Whether `op` keeps the elements of its first operand in their order.
static bool isView(Operation *op) {
  if (isa_and_present<FlattenOp, ReshapeOp, SqueezeOp, UnsqueezeOp>(op))
    return true;
  std::optional<Ints> order = getPermutation(op);
  if (!order || getRank(op->getOperand(0)) < 0)
    return false;
  auto input = cast<ShapedType>(op->getOperand(0).getType());
  llvm::erase_if(*order,
                 [&](int64_t axis) { return input.getDimSize(axis) == 1; });
  return llvm::is_sorted(*order);
}

/// The axes of `longer` to remove, all of extent 1, so that `shorter` is left.
static std::optional<Ints> findExtraAxes(ArrayRef<Dim> longer,
                                         ArrayRef<Dim> shorter) {
  Ints axes;
  for (auto [axis, dim] : llvm::enumerate(longer)) {
    if (!shorter.empty() && dim.isSame(shorter.front()))
      shorter.consume_front();
    else if (dim.getConstant() == 1)
      axes.push_back(int64_t(axis));
    else
      return std::nullopt;
  }
  return shorter.empty() ? std::optional(axes) : std::nullopt;
}

/// A constant target that reshapes `source` to the extents of `result`. A -1
/// has no meaning once another extent is 0, so it stands beside a copied extent
/// only at `inferredAxis`, where the model had it already.
static std::optional<Ints> findTarget(Value source, Value result,
                                      int64_t inferredAxis = -1) {
  Dims from = getExtents(source).value_or(Dims());
  std::optional<Dims> to = getExtents(result);
  if (!to)
    return std::nullopt;
  Ints target;
  for (auto [axis, dim] : llvm::enumerate(*to)) {
    bool isCopy = axis < from.size() && dim.isSame(from[axis]);
    target.push_back(dim.getConstant() > 0 ? *dim.getConstant()
                     : isCopy              ? 0
                                           : -1);
  }
  int64_t open = llvm::count(target, -1);
  bool wasOpen = inferredAxis >= 0 && inferredAxis < std::ssize(target) &&
                 target[inferredAxis] == -1;
  if (open > 1 || (open == 1 && llvm::is_contained(target, 0) && !wasOpen))
    return std::nullopt;
  return target;
}

template <typename Op>
static LogicalResult replaceByView(Operation *op, Value source, StringRef name,
                                   const std::optional<Ints> &parameter,
                                   PatternRewriter &rewriter) {
  onnx::Builder builder(rewriter, op);
  if (!parameter || !builder.has<Op>(getElementType(source)))
    return failure();
  return replaceFirst(op,
                      builder.create<Op>(source,
                                         Setting(name, ArrayRef(*parameter)),
                                         op->getResult(0).getType()),
                      rewriter);
}

bool cleanup::hasOwnExtents(Operation *op) {
  if (!isa<ReshapeOp>(op))
    return false;
  std::optional<Ints> target = getInts(op, "shape");
  return getInt(op, "allowzero") == 1 ||
         (target && !llvm::is_contained(*target, 0));
}

// view(view(x)) -> view(x), or x
LogicalResult cleanup::mergeViews(Operation *op, PatternRewriter &rewriter) {
  if (!isView(op))
    return failure();
  if (succeeded(dropIfSameExtents(op, rewriter)))
    return success();
  Operation *inner = op->getOperand(0).getDefiningOp();
  if (!isView(inner))
    return failure();

  Value source = inner->getOperand(0), result = op->getResult(0);
  if (haveSameExtents(source, result))
    return replaceFirst(op, source, rewriter);
  if (hasOwnExtents(op)) {
    rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, source); });
    return success();
  }
  std::optional<Dims> from = getExtents(source), to = getExtents(result);
  if (from && to &&
      (succeeded(replaceByView<UnsqueezeOp>(
           op, source, "axes", findExtraAxes(*to, *from), rewriter)) ||
       succeeded(replaceByView<SqueezeOp>(
           op, source, "axes", findExtraAxes(*from, *to), rewriter))))
    return success();
  return replaceByView<ReshapeOp>(op, source, "shape",
                                  findTarget(source, result), rewriter);
}

// reshape(x, [dim(x, 0), 12, 32]) -> reshape(x, [0, 12, 32])
LogicalResult
ConstantReshapeTarget::matchAndRewrite(ReshapeOp op,
                                       PatternRewriter &rewriter) const {
  if (getInts(op, "shape"))
    return failure();
  Dims entries = getContents(op.getShape()).value_or(Dims());
  const Dim *inferred = llvm::find(entries, Dim(-1));
  return replaceByView<ReshapeOp>(
      op, op.getData(), "shape",
      findTarget(op.getData(), op.getResult(),
                 inferred == entries.end() ? -1 : inferred - entries.begin()),
      rewriter);
}

/// The axes of `op`, sorted and counted from the front.
static std::optional<Ints> getSortedAxes(Operation *op, int64_t rank) {
  std::optional<Ints> axes =
      getInts(op, isa<ArgMaxOp, ArgMinOp, GatherOp>(op) ? "axis" : "axes");
  if (!axes || axes->empty())
    return std::nullopt;
  for (int64_t &axis : *axes)
    axis = resolveAxis(axis, rank);
  llvm::sort(*axes);
  return axes->front() < 0 ? std::nullopt : axes;
}

/// Whether a Squeeze or Unsqueeze is the sole user of `producer`, and names the
/// same axes.
static bool hasAxesOf(Operation *op, Operation *producer) {
  int64_t rank = getRank(producer->getOperand(0));
  std::optional<Ints> axes = getSortedAxes(op, rank);
  return getSoleUser(producer->getResult(0)) == op && axes &&
         axes == getSortedAxes(producer, rank);
}

// unsqueeze(reduce(x, axes), axes) -> reduce(x, axes, keepdims), and back
LogicalResult cleanup::toggleKeepDims(Operation *op,
                                      PatternRewriter &rewriter) {
  Operation *reduction = op->getOperand(0).getDefiningOp();
  bool keeps = isa<UnsqueezeOp>(op);
  if (!reduction || !getSchema(reduction) ||
      isa<SplitToSequenceOp>(reduction) ||
      getInt(reduction, "keepdims") != int64_t(!keeps) ||
      !hasAxesOf(op, reduction))
    return failure();
  reduction->setAttr("keepdims", rewriter.getI64IntegerAttr(keeps));
  takeOver(reduction, op, rewriter);
  return success();
}

// unsqueeze(gather(x, i, axis), axis) -> gather(x, [i], axis)
LogicalResult
UnsqueezeIntoGather::matchAndRewrite(UnsqueezeOp op,
                                     PatternRewriter &rewriter) const {
  auto gather = op.getData().getDefiningOp<GatherOp>();
  if (!gather || getRank(gather.getIndices()) != 0 || !hasAxesOf(op, gather))
    return failure();
  Tensor index = engine::reshape(readConstant(gather.getIndices()), 1);
  if (!index)
    return failure();
  gather->setOperand(1, onnx::Builder(rewriter, gather).constant(index));
  takeOver(gather, op, rewriter);
  return success();
}

// transpose(transpose(x, p), q) -> transpose(x, p[q]), or x
LogicalResult
MergeTransposes::matchAndRewrite(TransposeOp op,
                                 PatternRewriter &rewriter) const {
  std::optional<Ints> outer = getPermutation(op);
  if (!outer)
    return failure();
  if (llvm::is_sorted(*outer))
    return replaceFirst(op, op.getData(), rewriter);
  Operation *producer = op.getData().getDefiningOp();
  std::optional<Ints> inner = getPermutation(producer);
  if (!inner || inner->size() != outer->size())
    return failure();
  return replaceByView<TransposeOp>(op, producer->getOperand(0), "perm",
                                    applyPermutation(*inner, *outer), rewriter);
}

namespace {
struct SliceBounds {
  /// Fails for bounds known only at run time, and for an axis named twice.
  LogicalResult append(SliceOp op, int64_t rank) {
    std::optional<Ints> first = getInts(op, "starts");
    if (!first)
      return failure();
    int64_t count = std::ssize(*first);
    starts.append(*first);
    ends.append(getInts(op, "ends").value_or(Ints()));
    steps.append(isGiven(op, "steps") ? getInts(op, "steps").value_or(Ints())
                                      : Ints(count, 1));
    for (int64_t axis : isGiven(op, "axes")
                            ? getInts(op, "axes").value_or(Ints())
                            : llvm::to_vector(llvm::seq(count))) {
      axis = resolveAxis(axis, rank);
      if (axis < 0 || llvm::is_contained(axes, axis))
        return failure();
      axes.push_back(axis);
    }
    return success(llvm::all_equal(
        {starts.size(), ends.size(), steps.size(), axes.size()}));
  }

  Ints starts, ends, steps, axes;
};
} // namespace

// x[a:b][:, c:d] -> x[a:b, c:d]
LogicalResult MergeSlices::matchAndRewrite(SliceOp op,
                                           PatternRewriter &rewriter) const {
  auto inner = op.getData().getDefiningOp<SliceOp>();
  int64_t rank = getRank(op.getData());
  SliceBounds bounds;
  if (!inner || failed(bounds.append(inner, rank)) ||
      failed(bounds.append(op, rank)))
    return failure();
  SmallVector<Setting, 4> settings{{"starts", ArrayRef(bounds.starts)},
                                   {"ends", ArrayRef(bounds.ends)},
                                   {"axes", ArrayRef(bounds.axes)}};
  // Opsets before 10 have no steps.
  if (!isAll(inner, "steps", 1) || !isAll(op, "steps", 1))
    settings.emplace_back("steps", ArrayRef(bounds.steps));
  return replaceFirst(
      op,
      onnx::Builder(rewriter, op)
          .create<SliceOp>(inner.getData(), settings, op.getType()),
      rewriter);
}

static int64_t getAxis(ConcatOp op) {
  int64_t axis = op.getAxis(), rank = getRank(op.getResult());
  return resolveAxis(axis, rank);
}

static bool isPartOfUser(ConcatOp op) {
  auto user = dyn_cast_if_present<ConcatOp>(getSoleUser(op.getResult()));
  return user && getAxis(user) == getAxis(op);
}

// concat(concat(a, b), [], c) -> concat(a, b, c); concat(a) -> a
LogicalResult MergeConcats::matchAndRewrite(ConcatOp op,
                                            PatternRewriter &rewriter) const {
  // Starting at the last of a chain copies each operand once.
  if (isPartOfUser(op))
    return failure();
  int64_t axis = getAxis(op);
  SmallVector<Value> parts, pending(llvm::reverse(op->getOperands()));
  while (!pending.empty()) {
    Value part = pending.pop_back_val();
    if (auto inner = part.getDefiningOp<ConcatOp>();
        inner && isPartOfUser(inner))
      llvm::append_range(pending, llvm::reverse(inner->getOperands()));
    else if (axis < 0 || axis >= getRank(part) ||
             cast<ShapedType>(part.getType()).getDimSize(axis) != 0)
      parts.push_back(part);
  }
  if (parts.size() == 1)
    return replaceFirst(op, parts[0], rewriter);
  if (parts.empty() || llvm::equal(parts, op->getOperands()))
    return failure();
  Value merged =
      onnx::Builder(rewriter, op)
          .create<ConcatOp>(parts, Setting("axis", op.getAxis()), op.getType());
  return replaceFirst(op, merged, rewriter);
}
