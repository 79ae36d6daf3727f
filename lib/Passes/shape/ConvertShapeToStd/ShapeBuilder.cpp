#include "ShapeBuilder.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace rewright::shapes {

Scalar::Scalar(Value value) {
  auto op = value.getDefiningOp<arith::ConstantOp>();
  if (op && value.getType().isIndex())
    constant = cast<IntegerAttr>(op.getValue()).getInt();
  else
    this->value = value;
}

Type getStandardType(Type type) {
  if (isa<shape::SizeType>(type))
    return IndexType::get(type.getContext());
  if (isa<shape::ShapeType>(type))
    return shape::getExtentTensorType(type.getContext());
  return type;
}

void ShapeBuilder::moveTo(Operation *op) {
  builder.setInsertionPoint(op);
  loc = op->getLoc();
  block = op->getBlock();
}

//===----------------------------------------------------------------------===//
// From and to values of the IR
//===----------------------------------------------------------------------===//

Value ShapeBuilder::toStandard(Value value) {
  if (retyping || !isa<shape::SizeType, shape::ShapeType>(value.getType()))
    return value;
  Type type = getStandardType(value.getType());
  auto source = value.getDefiningOp<UnrealizedConversionCastOp>();
  if (source && source->getNumOperands() == 1 && source->getNumResults() == 1 &&
      source.getOperand(0).getType() == type)
    return source.getOperand(0);
  return create<UnrealizedConversionCastOp>(type, value).getResult(0);
}

Value ShapeBuilder::fromStandard(Value value, Type type) {
  if (retyping || value.getType() == type)
    return value;
  return create<UnrealizedConversionCastOp>(type, value).getResult(0);
}

void ShapeBuilder::remember(Value value, Shape shape) {
  knownShapeIndex[value] = knownShapes.size();
  knownShapes.push_back(std::move(shape));
}

Shape ShapeBuilder::getShape(Value value) {
  if (auto known = knownShapeIndex.find(value); known != knownShapeIndex.end())
    return knownShapes[known->second];

  Value standard = toStandard(value);
  auto getRank = [](Value tensor) {
    auto type = dyn_cast<RankedTensorType>(tensor.getType());
    return type ? type.getDimSize(0) : ShapedType::kDynamic;
  };
  Value source = standard;
  if (auto cast = source.getDefiningOp<tensor::CastOp>();
      cast && ShapedType::isDynamic(getRank(source)))
    source = cast->getOperand(0);
  int64_t rank = getRank(source);
  if (ShapedType::isDynamic(rank) || !isUnrolled(rank))
    return {standard, {}};

  Shape shape;
  // Patterns pass extents on like this. The pass has `remember`, and may yet
  // replace these operands.
  if (auto list = source.getDefiningOp<tensor::FromElementsOp>();
      list && !retyping) {
    for (Value element : list->getOperands())
      shape.extents.push_back(element);
    return shape;
  }

  // Next to the definition, the extents serve every later user. They get their
  // own constants, because the shared ones may stand behind that point.
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(standard);
  for (int64_t i = 0; i < rank; ++i) {
    Value index = create<arith::ConstantIndexOp>(i);
    shape.extents.push_back(
        create<tensor::ExtractOp>(standard, index).getResult());
  }
  remember(value, shape);
  return shape;
}

Value ShapeBuilder::toIndex(Scalar scalar) {
  if (scalar.value)
    return scalar.value;
  Value &constant = constants[{block, scalar.constant}];
  if (!constant) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(block);
    constant = create<arith::ConstantIndexOp>(scalar.constant);
  }
  return constant;
}

Value ShapeBuilder::toBool(Scalar scalar) {
  if (scalar.value)
    return scalar.value;
  return create<arith::ConstantOp>(builder.getBoolAttr(scalar.constant != 0));
}

Value ShapeBuilder::toValue(Scalar scalar, Type type) {
  return type.isIndex() ? toIndex(scalar) : toBool(scalar);
}

Value ShapeBuilder::toTensor(const Shape &shape) {
  if (shape.tensor)
    return shape.tensor;
  SmallVector<Value> elements = llvm::map_to_vector(
      shape.extents, [&](Scalar extent) { return toIndex(extent); });
  return create<tensor::FromElementsOp>(
      shape::getExtentTensorType(builder.getContext(), rank(shape).constant),
      elements);
}

Value ShapeBuilder::castTensor(Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  // The shape ops' verifiers accept result types that cannot be right. Such an
  // op is undefined if it runs, but the IR has to stay valid.
  if (!tensor::CastOp::areCastCompatible(tensor.getType(), type))
    tensor = create<tensor::CastOp>(
        UnrankedTensorType::get(getElementTypeOrSelf(type)), tensor);
  return create<tensor::CastOp>(type, tensor);
}

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

template <typename Op>
Scalar ShapeBuilder::binary(Scalar a, Scalar b) {
  Value lhs = toIndex(a);
  return create<Op>(builder.getIndexType(), lhs, toIndex(b)).getResult();
}

Scalar ShapeBuilder::add(Scalar a, Scalar b) {
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  if (a.isConstant() && b.isConstant())
    if (std::optional<int64_t> sum = llvm::checkedAdd(a.constant, b.constant))
      return *sum;
  return binary<arith::AddIOp>(a, b);
}

Scalar ShapeBuilder::sub(Scalar a, Scalar b) {
  if (b.is(0) || a == b)
    return b.is(0) ? a : Scalar(0);
  if (a.isConstant() && b.isConstant())
    if (std::optional<int64_t> rest = llvm::checkedSub(a.constant, b.constant))
      return *rest;
  return binary<arith::SubIOp>(a, b);
}

Scalar ShapeBuilder::mul(Scalar a, Scalar b) {
  if (a.is(1) || b.is(1))
    return a.is(1) ? b : a;
  if (a.isConstant() && b.isConstant())
    if (std::optional<int64_t> product =
            llvm::checkedMul(a.constant, b.constant))
      return *product;
  return binary<arith::MulIOp>(a, b);
}

Scalar ShapeBuilder::floorDiv(Scalar a, Scalar b) {
  if (a.isConstant() && b.isConstant() && b.constant > 0)
    return llvm::divideFloorSigned(a.constant, b.constant);
  return binary<arith::FloorDivSIOp>(a, b);
}

Scalar ShapeBuilder::min(Scalar a, Scalar b) {
  if (a.isConstant() && b.isConstant())
    return std::min(a.constant, b.constant);
  return a == b ? a : binary<arith::MinSIOp>(a, b);
}

Scalar ShapeBuilder::max(Scalar a, Scalar b) {
  if (a.isConstant() && b.isConstant())
    return std::max(a.constant, b.constant);
  return a == b ? a : binary<arith::MaxSIOp>(a, b);
}

Scalar ShapeBuilder::compare(Predicate predicate, Scalar a, Scalar b) {
  if (a == b || (a.isConstant() && b.isConstant()))
    return arith::applyCmpPredicate(predicate, APInt(64, a.constant, true),
                                    APInt(64, b.constant, true));
  Value lhs = toIndex(a);
  return create<arith::CmpIOp>(builder.getI1Type(), predicate, lhs, toIndex(b))
      .getResult();
}

Scalar ShapeBuilder::both(Scalar a, Scalar b) {
  if (a.isConstant() || b.isConstant())
    return a.is(0) || b.is(1) ? a : b;
  return create<arith::AndIOp>(a.value, b.value).getResult();
}

Scalar ShapeBuilder::either(Scalar a, Scalar b) {
  if (a.isConstant() || b.isConstant())
    return a.is(1) || b.is(0) ? a : b;
  return create<arith::OrIOp>(a.value, b.value).getResult();
}

Scalar ShapeBuilder::select(Scalar condition, Scalar a, Scalar b) {
  if (condition.isConstant() || a == b)
    return condition.is(0) ? b : a;
  Value lhs = toIndex(a);
  return create<arith::SelectOp>(builder.getIndexType(), condition.value, lhs,
                                 toIndex(b))
      .getResult();
}

Scalar ShapeBuilder::ifElse(Scalar condition, Type type, ScalarFn body,
                            ScalarFn otherwise) {
  if (condition.isConstant())
    return condition.is(0) ? otherwise() : body();
  auto op = create<scf::IfOp>(type, condition.value, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(op.thenBlock());
  create<scf::YieldOp>(toValue(body(), type));
  builder.setInsertionPointToEnd(op.elseBlock());
  create<scf::YieldOp>(toValue(otherwise(), type));
  return Value(op.getResult(0));
}

void ShapeBuilder::require(Scalar condition, const Twine &message) {
  if (!condition.is(1))
    create<cf::AssertOp>(toBool(condition), builder.getStringAttr(message));
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

Scalar ShapeBuilder::rank(const Shape &shape) {
  if (shape.hasStaticRank())
    return static_cast<int64_t>(shape.extents.size());
  if (auto known = knownRanks.find(shape.tensor); known != knownRanks.end())
    return known->second;
  return create<tensor::DimOp>(shape.tensor, toIndex(0)).getResult();
}

Scalar ShapeBuilder::extent(const Shape &shape, Scalar index) {
  if (shape.hasStaticRank() && (index.isConstant() || shape.extents.empty()))
    return static_cast<uint64_t>(index.constant) < shape.extents.size()
               ? shape.extents[index.constant]
               : Scalar(0);
  Value tensor = toTensor(shape);
  return create<tensor::ExtractOp>(builder.getIndexType(), tensor,
                                   toIndex(index))
      .getResult();
}

Shape ShapeBuilder::generate(Scalar rank, IndexedFn element) {
  Shape shape;
  if (isUnrolled(rank)) {
    for (int64_t i = 0; i < rank.constant; ++i)
      shape.extents.push_back(element(i));
    return shape;
  }
  auto op = create<tensor::GenerateOp>(
      shape::getExtentTensorType(builder.getContext()), toIndex(rank));
  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(&op.getBody(), {}, builder.getIndexType(), loc);
  create<tensor::YieldOp>(toIndex(element(Value(body->getArgument(0)))));
  shape.tensor = op;
  knownRanks[shape.tensor] = rank;
  return shape;
}

Shape ShapeBuilder::slice(const Shape &shape, Scalar start, Scalar size) {
  if (isUnrolled(size))
    return generate(size,
                    [&](Scalar i) { return extent(shape, add(start, i)); });
  Value tensor = toTensor(shape);
  OpFoldResult offset = toIndex(start);
  OpFoldResult length = toIndex(size);
  OpFoldResult stride = builder.getIndexAttr(1);
  return {create<tensor::ExtractSliceOp>(tensor, ArrayRef(offset),
                                         ArrayRef(length), ArrayRef(stride)),
          {}};
}

ValueRange
ShapeBuilder::loop(Scalar count, ValueRange state,
                   function_ref<SmallVector<Value>(Value, ValueRange)> step) {
  Value zero = toIndex(0);
  Value one = toIndex(1);
  return create<scf::ForOp>(
             zero, toIndex(count), one, state,
             [&](OpBuilder &, Location, Value index, ValueRange carried) {
               create<scf::YieldOp>(step(index, carried));
             })
      .getResults();
}

Scalar ShapeBuilder::accumulate(Scalar count, Type type, Scalar state,
                                function_ref<Scalar(Scalar, Scalar)> step) {
  if (!isUnrolled(count))
    return loop(count, toValue(state, type), [&](Value i, ValueRange carried) {
      return SmallVector<Value>{toValue(step(i, carried[0]), type)};
    })[0];
  for (int64_t i = 0; i < count.constant; ++i)
    state = step(i, state);
  return state;
}

Scalar ShapeBuilder::all(Scalar count, IndexedFn holds) {
  return accumulate(count, builder.getI1Type(), 1, [&](Scalar i, Scalar soFar) {
    return both(soFar, holds(i));
  });
}

} // namespace rewright::shapes
