#include "rewright/Dialect/Tosa/Fold.h"

#include "Fold/Evaluate.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"
#include "rewright/Tensor/Attributes.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::tosa_fold;

ElementType tosa_fold::getResultType(const FoldRequest &request) {
  Type type = getStorageElementType(request.op->getResult(0).getType());
  return ElementType::get(
      isMxInt8(type) ? IntegerType::get(type.getContext(), 8) : type);
}

Tensor TosaFolder::read(Value constant) {
  if (auto shape = constant.getDefiningOp<tosa::ConstShapeOp>())
    return engine::fromAttribute(shape.getValues());
  auto op = constant.getDefiningOp<tosa::ConstOp>();
  return op && isMxInt8(op.getType()) ? readMxInt8(op.getValues())
                                      : readConstant(constant);
}

Value TosaFolder::getCastSource(Value value) {
  auto cast = value.getDefiningOp<tensor::CastOp>();
  return cast ? cast.getSource() : Value();
}

bool TosaFolder::needsSoleUse(Operation *op) {
  return !reducesSharedConstants && isTosaReduction(op);
}

bool rewright::isTosaReduction(Operation *op) {
  return isa<tosa::ReduceAllOp, tosa::ReduceAnyOp, tosa::ReduceMaxOp,
             tosa::ReduceMinOp, tosa::ReduceProductOp, tosa::ReduceSumOp>(op);
}

SmallVector<Tensor, 1> TosaFolder::evaluate(const FoldRequest &request) {
  Operation *op = request.op;
  ElementType type = getResultType(request);
  if (!type || !isa_and_present<tosa::TosaDialect>(op->getDialect()))
    return {};
  if (isa<tosa::FFT2dOp, tosa::RFFT2dOp>(op))
    return evaluateFourier(request);

  // The other families would take mxint8 for i8.
  bool hasMxInt8 = llvm::any_of(op->getOperandTypes(), isMxInt8) ||
                   isMxInt8(op->getResult(0).getType());
  std::array families{evaluateMovement,    evaluateBlockScaled,
                      evaluateElementwise, evaluateQuantized,
                      evaluateReduction,   evaluateWindow};
  for (auto family : ArrayRef(families).take_front(hasMxInt8 ? 2 : 6))
    if (Tensor result = family(request))
      return {result.getType() == type ? std::move(result) : Tensor()};
  return {};
}

RankedTensorType TosaFolder::getStaticType(Value result, const Tensor &tensor) {
  return cast<TensorType>(result.getType()).clone(tensor.getShape());
}

Value TosaFolder::castLike(OpBuilder &builder, Value constant, Value result) {
  if (constant.getType() == result.getType())
    return constant;
  return tensor::CastOp::create(builder, result.getLoc(), result.getType(),
                                constant);
}

Value TosaFolder::materialize(OpBuilder &builder, OpResult result,
                              const Tensor &tensor) {
  RankedTensorType type = getStaticType(result, tensor);
  ElementsAttr values = isMxInt8(type)
                            ? writeMxInt8(type, tensor)
                            : engine::toAttribute(tensor, result.getOwner());
  return castLike(builder,
                  tosa::ConstOp::create(builder, result.getLoc(), type, values),
                  result);
}

bool rewright::isTosaShapeOp(Operation *op) {
  return op->getNumResults() == 1 &&
         isa<tosa::shapeType>(op->getResult(0).getType()) &&
         op->hasTrait<OpTrait::tosa::TosaShapeOperator>() &&
         !isa<tosa::ConstShapeOp>(op);
}

int64_t rewright::foldShapeOps(ArrayRef<Operation *> ops,
                               RewriterBase &rewriter) {
  // A folded tensor shows its extents only before the cast to its old type.
  for (Operation *dim : ops) {
    auto cast = isa<tosa::DimOp>(dim)
                    ? dim->getOperand(0).getDefiningOp<tensor::CastOp>()
                    : nullptr;
    if (!cast || !cast.getSource().getDefiningOp<tosa::ConstOp>() ||
        cast.getSource().getType().getRank() <=
            llvm::cast<tosa::DimOp>(dim).getAxis())
      continue;
    rewriter.modifyOpInPlace(dim,
                             [&] { dim->setOperand(0, cast.getSource()); });
    if (cast->use_empty())
      rewriter.eraseOp(cast);
  }

  ShapeEvaluator evaluator;
  SmallVector<std::pair<Operation *, ArrayRef<int64_t>>> known;
  for (Operation *op : ops)
    if (auto extents = evaluator.evaluateFully(op->getResult(0)))
      known.emplace_back(op, *extents);

  OpBuilder::InsertionGuard guard(rewriter);
  llvm::SetVector<Operation *> constants;
  for (auto [op, extents] : llvm::reverse(known)) {
    for (Value operand : op->getOperands())
      if (isa_and_present<tosa::ConstShapeOp, tosa::ConstOp>(
              operand.getDefiningOp()))
        constants.insert(operand.getDefiningOp());
    rewriter.setInsertionPoint(op);
    if (op->use_empty())
      rewriter.eraseOp(op);
    else
      rewriter.replaceOp(op, createConstShape(rewriter, op->getLoc(), extents));
  }
  for (Operation *constant : constants)
    if (constant->use_empty())
      rewriter.eraseOp(constant);
  return std::ssize(known);
}

int64_t TosaFolder::foldAll(Operation *root, RewriterBase &rewriter) {
  int64_t total = 0;
  while (true) {
    SmallVector<Operation *> shapeOps, tensorOps;
    root->walk([&](Operation *op) {
      if (isTosaShapeOp(op))
        shapeOps.push_back(op);
      else if (op->getNumOperands() != 0 &&
               isa_and_present<tosa::TosaDialect>(op->getDialect()))
        tensorOps.push_back(op);
    });
    int64_t shapes = foldShapeOps(shapeOps, rewriter);
    int64_t tensors = fold(tensorOps, rewriter);
    total += shapes + tensors;
    // Only `tosa.dim` of a folded tensor can make more shapes known.
    if (tensors == 0 || shapes == std::ssize(shapeOps))
      return total;
  }
}
