// Upstream's rules are not called: they index operands of the wrong rank, read
// only constant shape operands and give up at the first dynamic extent.

#include "Rule.h"

#include "rewright/Dialect/Tosa/Broadcast.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::inference;

/// Shapes align at their last axis. An unranked operand may have any rank.
void Rule::broadcast(ArrayRef<OpOperand> operands) {
  Extents shape;
  for (const OpOperand &operand : operands) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    allRanked &= static_cast<bool>(type);
    if (!type)
      continue;
    ArrayRef<int64_t> others = type.getShape();
    if (&operand == operands.begin()) {
      shape.assign(others);
      continue;
    }
    complete &= others.size() == shape.size();
    if (others.size() > shape.size())
      shape.insert(shape.begin(), others.size() - shape.size(), 1);
    for (auto [extent, other] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(others)))
      extent = extent == 1 ? other : sameOrOne(extent, other);
  }
  if (!allRanked) {
    if (!results[0] || !require(shape.size() <= results[0]->size()))
      return;
    llvm::replace(shape, int64_t{1}, unknown);
    shape.insert(shape.begin(), results[0]->size() - shape.size(), unknown);
  }
  setResult(shape);
}

void Rule::infer(tosa::ArgMaxOp op) {
  Shape shape = shapeOf(op.getInput(), 1);
  if (!shape || !require(op.getAxis() < shape->size()))
    return;
  shape->erase(shape->begin() + op.getAxis());
  setResult(*shape);
}

/// [N, H, C] x [N, C, W] -> [N, H, W]
void Rule::infer(tosa::MatMulOp op) {
  Extents a = extents(op.getA(), 3), b = extents(op.getB(), 3);
  scalars(op->getOperands().take_back(2));
  same(a[2], b[1]);
  setResult({same(a[0], b[0]), a[1], b[2]});
}

/// [N, H, C] x [N or 1, W, C] -> [N, H, W]
void Rule::infer(tosa::MatmulTBlockScaledOp op) {
  Extents a = extents(op.getAData(), 3), aScale = extents(op.getAScale(), 3);
  Extents b = extents(op.getBData(), 3), bScale = extents(op.getBScale(), 3);
  setResult({sameOrOne(same(a[0], aScale[0]), same(b[0], bScale[0])),
             same(a[1], aScale[1]), same(b[1], bScale[1])});
}

void Rule::infer(tosa::FFT2dOp op) {
  for (size_t index : {0, 1})
    for (Value input : op->getOperands())
      setResult(extents(input, 3), index);
}

void Rule::infer(tosa::RFFT2dOp op) {
  Extents shape = extents(op.getInputReal(), 3);
  if (shape[2] != unknown)
    shape[2] = shape[2] / 2 + 1;
  setResult(shape, 0);
  setResult(shape, 1);
}

void Rule::infer(tosa::RescaleOp op) {
  if (!op.getPerChannel())
    return setResultLike(op.getInput());
  int64_t channels =
      same(extents(op.getMultiplier(), 1)[0], extents(op.getShift(), 1)[0]);
  setResultAlong(op.getInput(), -1,
                 [&](int64_t extent) { return same(extent, channels); });
}

void Rule::infer(tosa::CastFromBlockScaledOp op) {
  int64_t block = tosa::BlockSizeAttr::getBlockSizeValue(op.getBlockSize());
  setResultLike(op.getInputData());
  setResultAlong(op.getInputScale(), -1,
                 [&](int64_t blocks) { return multiply(blocks, block); });
}

void Rule::infer(tosa::CastToBlockScaledOp op) {
  int64_t block = tosa::BlockSizeAttr::getBlockSizeValue(op.getBlockSize());
  setResultLike(op.getInputData());
  setResultAlong(
      op.getInputData(), -1,
      [&](int64_t extent) { return divideExactly(extent, block); }, 1);
}

void Rule::infer(tosa::VariableReadOp op) {
  if (auto variable = context.symbols.lookupNearestSymbolFrom<tosa::VariableOp>(
          op, op.getNameAttr()))
    setResult(*getKnowledge(tosa::getVariableType(variable)));
}

Verdict Rule::run(Operation *op) {
  using namespace tosa;
  auto inferPartly = [&](auto typed) {
    complete = false;
    infer(typed);
  };
  auto elementwise = [&] {
    ArrayRef<OpOperand> operands = getBroadcastOperands(op);
    if (operands.empty())
      setResultLike(op->getOperand(0));
    else
      broadcast(operands);
    scalars(op->getOperands().drop_front(std::max<size_t>(operands.size(), 1)));
  };
  if (op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() ||
      isa<MulOp, CastOp, IdentityOp>(op))
    elementwise();
  else
    llvm::TypeSwitch<Operation *>(op)
        .Case<AvgPool2dOp, MaxPool2dOp, Conv2DOp, Conv3DOp, DepthwiseConv2DOp,
              MatMulOp, ConcatOp, ReshapeOp, SliceOp, TransposeOp>(
            [&](auto typed) { infer(typed); })
        .Case<TransposeConv2DOp, ResizeOp, ArgMaxOp, MatmulTBlockScaledOp,
              FFT2dOp, RFFT2dOp, PadOp, TileOp, GatherOp, ScatterOp, RescaleOp,
              CastFromBlockScaledOp, CastToBlockScaledOp, VariableReadOp>(
            inferPartly)
        .Case<ReduceAllOp, ReduceAnyOp, ReduceMaxOp, ReduceMinOp,
              ReduceProductOp, ReduceSumOp>([&](auto reduce) {
          setResultAlong(reduce.getInput(), reduce.getAxis(),
                         [](int64_t) { return 1; });
        })
        .Default([&](Operation *) {
          complete = false;
          if (isa<ApplyScaleOp>(op))
            for (Value operand : op->getOperands())
              setResultLike(operand);
          else if (isa<ReverseOp, TableOp, tensor::CastOp>(op))
            setResultLike(op->getOperand(0));
        });
  if (!consistent)
    return Verdict::Contradiction;
  return complete && allRanked ? Verdict::Valid : Verdict::Plausible;
}

bool inference::hasRule(Operation *op) {
  if (isa_and_present<tosa::TosaDialect>(op->getDialect()))
    return op->getNumRegions() == 0 && !isa<tosa::YieldOp>(op);
  return isa<tensor::CastOp>(op);
}

Verdict inference::applyRule(Operation *op, RuleContext &context,
                             MutableArrayRef<Shape> results) {
  return Rule(context, results).run(op);
}
