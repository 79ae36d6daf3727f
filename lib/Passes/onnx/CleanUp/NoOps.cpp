// Nodes that give back an input.

#include "Rules.h"

#include "rewright/Tensor/Layout.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::cleanup;

bool cleanup::haveSameExtents(Value lhs, Value rhs) {
  if (getRank(lhs) < 0 || getRank(lhs) != getRank(rhs))
    return false;
  return llvm::equal(*getExtents(lhs), *getExtents(rhs),
                     std::mem_fn(&Dim::isSame));
}

/// Whether broadcasting `operands` is known to give the shape of `result`,
/// given that each of them broadcasts to it.
static bool spanShape(ArrayRef<Value> operands, Value result) {
  std::optional<Dims> wanted = getExtents(result);
  if (!wanted)
    return false;
  SmallVector<bool> spanned(wanted->size());
  for (Value operand : operands) {
    Dims dims = getExtents(operand).value_or(Dims());
    for (auto [have, want, done] :
         llvm::zip(llvm::reverse(dims), llvm::reverse(*wanted),
                   llvm::reverse(spanned)))
      done |= have.isSame(want);
  }
  return !llvm::is_contained(spanned, false);
}

bool cleanup::broadcastsTo(Value value, Value target) {
  std::optional<Dims> from = getExtents(value);
  Dims to = getExtents(target).value_or(Dims());
  if (!from || from->size() > to.size())
    return false;
  for (auto [have, want] : llvm::zip(llvm::reverse(*from), llvm::reverse(to)))
    if (have.getConstant() != 1 && !have.isSame(want))
      return false;
  return true;
}

LogicalResult cleanup::replaceFirst(Operation *op, Value value,
                                    PatternRewriter &rewriter) {
  rewriter.replaceAllUsesWith(op->getResult(0), value);
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult dropIf(bool isIdle, Operation *op,
                            PatternRewriter &rewriter) {
  return isIdle ? replaceFirst(op, op->getOperand(0), rewriter) : failure();
}

/// The one value of all elements of a constant.
static std::optional<double> getSplat(Value value) {
  ElementsAttr constant = getConstantAttr(value);
  if (!constant || !constant.isSplat())
    return std::nullopt;
  Tensor first = engine::front(readConstant(constant));
  return first ? std::optional(first.getFloats()[0]) : std::nullopt;
}

LogicalResult cleanup::dropIfSameExtents(Operation *op,
                                         PatternRewriter &rewriter) {
  return dropIf(haveSameExtents(op->getOperand(0), op->getResult(0)), op,
                rewriter);
}

LogicalResult cleanup::dropIfSingle(Operation *op, PatternRewriter &rewriter) {
  return dropIf(op->getNumOperands() == 1, op, rewriter);
}

/// The sign of a sum of products that are all zero is the runtime's choice.
static bool ignoresSignOfZero(Operation *user) {
  return isa<ConvOp, ConvTransposeOp, ExpOp, GemmOp, LogSoftmaxOp, MatMulOp,
             SigmoidOp, SoftmaxOp>(user);
}

static bool isNeutral(Operation *op, double value) {
  if (isa<AndOp, DivOp, MulOp, PowOp>(op))
    return value == 1;
  if (value != 0)
    return false;
  // Only x + -0.0 and x - 0.0 are x for x = -0.0.
  return isa_and_present<IntegerType>(getElementType(op->getResult(0))) ||
         std::signbit(value) == isa<AddOp>(op) ||
         llvm::all_of(op->getUsers(), ignoresSignOfZero);
}

LogicalResult cleanup::dropNeutralOperand(Operation *op,
                                          PatternRewriter &rewriter) {
  for (unsigned side : {1, 0}) {
    if (side == 0 && isa<DivOp, PowOp, SubOp>(op))
      break;
    Value constant = op->getOperand(side), other = op->getOperand(1 - side);
    std::optional<double> value = getSplat(constant);
    if (value && isNeutral(op, *value) && broadcastsTo(constant, other))
      return replaceFirst(op, other, rewriter);
  }
  return failure();
}

LogicalResult cleanup::dropPointWindow(Operation *op,
                                       PatternRewriter &rewriter) {
  return dropIf(isAll(op, "kernel_shape", 1) && isAll(op, "strides", 1) &&
                    isAll(op, "pads", 0) && !hasOptionalResults(op),
                op, rewriter);
}

LogicalResult
InferenceDropout::matchAndRewrite(DropoutOp op,
                                  PatternRewriter &rewriter) const {
  Value training = op.getTrainingMode();
  return dropIf((isNone(training) || getSplat(training) == 0) &&
                    op->getResults().drop_front().use_empty(),
                op, rewriter);
}

LogicalResult IdlePad::matchAndRewrite(PadOp op,
                                       PatternRewriter &rewriter) const {
  return dropIf(isAll(op, "pads", 0), op, rewriter);
}

LogicalResult IdleSlice::matchAndRewrite(SliceOp op,
                                         PatternRewriter &rewriter) const {
  return dropIf(isAll(op, "steps", 1) &&
                    (haveSameExtents(op.getData(), op.getOutput()) ||
                     (isAll(op, "starts", 0) && isAll(op, "ends", INT64_MAX))),
                op, rewriter);
}

LogicalResult IdleSplit::matchAndRewrite(SplitOp op,
                                         PatternRewriter &rewriter) const {
  return dropIf(op->getNumResults() == 1, op, rewriter);
}

LogicalResult DecidedWhere::matchAndRewrite(WhereOp op,
                                            PatternRewriter &rewriter) const {
  std::optional<double> condition = getSplat(op.getCondition());
  if (!condition && op.getX() != op.getY())
    return failure();
  Value chosen = condition == 0 ? op.getY() : op.getX();
  if (!haveSameExtents(chosen, op.getOutput()))
    return failure();
  return replaceFirst(op, chosen, rewriter);
}

/// Bool, or a type of at least a byte that converts as in C.
static bool isPlain(Type type) {
  return type && type.isIntOrFloat() &&
         (type.isInteger(1) ||
          type.getIntOrFloatBitWidth() >= (type.isInteger() ? 8 : 16));
}

static bool holdsAllValues(ElementType wide, ElementType narrow) {
  if (narrow.isFloat())
    return wide.isFloat() && APFloat::isRepresentableBy(narrow.getSemantics(),
                                                        wide.getSemantics());
  if (wide.isFloat())
    return narrow.getBits() <= APFloat::semanticsPrecision(wide.getSemantics());
  return wide.getMin() <= narrow.getMin() && wide.getMax() >= narrow.getMax();
}

// cast(x) -> x for the same type; cast(widen(x)) -> cast(x)
LogicalResult ShortenCast::matchAndRewrite(CastOp op,
                                           PatternRewriter &rewriter) const {
  Type from = getElementType(op.getInput());
  Type to = fromDataType(getContext(), op.getTo());
  // A saturating cast makes an infinity of 8 bits finite.
  if (from && from == to)
    return dropIf(!isa<Float8E5M2Type>(to), op, rewriter);
  auto inner = op.getInput().getDefiningOp<CastOp>();
  Type source = inner ? getElementType(inner.getInput()) : nullptr;
  if (!isPlain(source) || !isPlain(from) || !isPlain(to) ||
      !holdsAllValues(ElementType::get(from), ElementType::get(source)))
    return failure();
  rewriter.modifyOpInPlace(op, [&] { op->setOperand(0, inner.getInput()); });
  return success();
}

LogicalResult CastLikeAsCast::matchAndRewrite(CastLikeOp op,
                                              PatternRewriter &rewriter) const {
  Value cast = buildCast(onnx::Builder(rewriter, op), op);
  return cast ? replaceFirst(op, cast, rewriter) : failure();
}

// expand(x) + y -> x + y
LogicalResult
ExpandIntoBroadcast::matchAndRewrite(ExpandOp op,
                                     PatternRewriter &rewriter) const {
  for (Operation *user : op->getUsers()) {
    if (!isa<AddOp, AndOp, DivOp, EqualOp, GreaterOp, GreaterOrEqualOp, LessOp,
             LessOrEqualOp, MulOp, OrOp, SubOp, WhereOp, XorOp>(user))
      return failure();
    SmallVector<Value> operands(user->getOperands());
    llvm::replace(operands, Value(op.getOutput()), Value(op.getInput()));
    if (getRank(op.getInput()) < 0 || !spanShape(operands, user->getResult(0)))
      return failure();
  }
  return replaceFirst(op, op.getInput(), rewriter);
}
