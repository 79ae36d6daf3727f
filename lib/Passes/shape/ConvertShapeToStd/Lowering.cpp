#include "Lowering.h"

#include "Broadcast.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace rewright::shapes {

using Predicate = ShapeBuilder::Predicate;

/// Only the dialect's own types have an error value. For `index` and extent
/// tensors the same inputs are undefined, and such ops are often placed ahead
/// of the constraint that guards them, so they must not assert.
static bool canHoldError(Operation *op) {
  return llvm::any_of(op->getResultTypes(),
                      llvm::IsaPred<shape::ShapeType, shape::SizeType>);
}

namespace {
/// Lowers one op. Operands are read by position: their types may have changed.
class Lowering {
public:
  Lowering(ShapeBuilder &b, Operation *op, SmallVectorImpl<Lowered> &results)
      : b(b), op(op), results(results) {}
  void run();

private:
  Scalar size(unsigned i) { return b.getSize(op->getOperand(i)); }
  Shape shape(unsigned i) { return b.getShape(op->getOperand(i)); }
  SmallVector<Shape, 2> shapes() {
    return llvm::map_to_vector<2>(op->getOperands(),
                                  [&](Value v) { return b.getShape(v); });
  }
  void yield(Scalar scalar) {
    results.emplace_back(op->getResult(0).getType().isInteger(1)
                             ? b.toBool(scalar)
                             : b.toIndex(scalar));
  }
  void yield(Shape shape) { results.emplace_back(std::move(shape)); }

  /// Asserts `condition`, with the op's own message if it has one.
  void require(Scalar condition, StringRef problem) {
    if (auto message = op->getAttrOfType<StringAttr>("error"))
      b.require(condition, message.getValue());
    else
      b.require(condition, op->getName().getStringRef() + ": " + problem);
  }
  void requireIndex(Scalar index, ShapeBuilder::ScalarFn rank) {
    if (canHoldError(op))
      require(b.compare(Predicate::ult, index, rank()), "index out of range");
  }

  Scalar rankOf(Value value);
  Scalar dimOf(Value value, Scalar index);
  Shape shapeOf(Value value);
  Shape checkedShapeOf(Value value);
  Scalar areEqual(const Shape &lhs, const Shape &rhs);

  void any();
  void broadcast();
  void concat();
  void debugPrint();
  void elementwise(function_ref<Scalar(Scalar, Scalar)> combine,
                   bool mustBeEqual = false);
  void reduce(shape::ReduceOp reduce);
  void splitAt();
  void valueAsShape();
  void valueOf();

  ShapeBuilder &b;
  Operation *op;
  SmallVectorImpl<Lowered> &results;
};
} // namespace

//===----------------------------------------------------------------------===//
// Shapes of values
//===----------------------------------------------------------------------===//

Scalar Lowering::rankOf(Value value) {
  auto type = cast<ShapedType>(value.getType());
  if (type.hasRank())
    return type.getRank();
  if (isa<TensorType>(type))
    return b.create<tensor::RankOp>(value).getResult();
  return b.create<memref::RankOp>(value).getResult();
}

Scalar Lowering::dimOf(Value value, Scalar index) {
  auto type = cast<ShapedType>(value.getType());
  auto vectorType = dyn_cast<VectorType>(type);
  if (type.hasRank()) {
    if (type.getRank() == 0 ||
        static_cast<uint64_t>(index.constant) >= type.getShape().size())
      return 0;
    if (index.isConstant() && !type.isDynamicDim(index.constant)) {
      Scalar extent = type.getDimSize(index.constant);
      if (vectorType && vectorType.getScalableDims()[index.constant])
        return b.mul(extent, b.create<vector::VectorScaleOp>().getResult());
      return extent;
    }
  }
  if (vectorType)
    return b.extent(shapeOf(value), index);
  if (isa<TensorType>(type))
    return b.create<tensor::DimOp>(value, b.toIndex(index)).getResult();
  return b.create<memref::DimOp>(value, b.toIndex(index)).getResult();
}

Shape Lowering::shapeOf(Value value) {
  Scalar rank = rankOf(value);
  if (!rank.isConstant())
    return b.generate(rank, [&](Scalar i) { return dimOf(value, i); });
  Shape shape;
  for (int64_t i = 0; i < rank.constant; ++i)
    shape.extents.push_back(dimOf(value, i));
  return shape;
}

/// As `shapeOf`, through `shape.with_shape`, whose claims are asserted.
Shape Lowering::checkedShapeOf(Value value) {
  Shape actual = shapeOf(unwrap(value));
  for (Operation *with : getShapeClaims(value))
    b.require(areEqual(actual, b.getShape(with->getOperand(1))),
              "shape.with_shape: the value has another shape");
  return actual;
}

void Lowering::valueOf() {
  Value value = unwrap(op->getOperand(0));
  Type type = op->getResult(0).getType();
  if (isa<TensorType>(type))
    value = b.castTensor(value, type);
  else if (value.getType() != type)
    value = b.create<memref::CastOp>(type, value);
  results.emplace_back(value);
}

void Lowering::valueAsShape() {
  Value value = unwrap(op->getOperand(0));
  auto type = cast<RankedTensorType>(value.getType());
  Type element = type.getElementType();
  OpBuilder &builder = b.getBuilder();
  Scalar rank = dimOf(value, 0);
  if (!element.isSignlessIntOrIndex())
    value = b.create<tensor::BitcastOp>(
        type.clone(builder.getIntegerType(element.getIntOrFloatBitWidth())),
        value);
  Shape shape = b.generate(rank, [&](Scalar i) -> Value {
    Value extent = b.create<tensor::ExtractOp>(value, b.toIndex(i));
    if (element.isIndex())
      return extent;
    if (element.isUnsignedInteger() || element.isInteger(1))
      return b.create<arith::IndexCastUIOp>(builder.getIndexType(), extent);
    return b.create<arith::IndexCastOp>(builder.getIndexType(), extent);
  });
  if (canHoldError(op))
    require(b.all(rank,
                  [&](Scalar i) {
                    return b.compare(Predicate::sge, b.extent(shape, i), 0);
                  }),
            "negative extent");
  yield(std::move(shape));
}

//===----------------------------------------------------------------------===//
// Other ops on whole shapes
//===----------------------------------------------------------------------===//

Scalar Lowering::areEqual(const Shape &lhs, const Shape &rhs) {
  Scalar lhsRank = b.rank(lhs);
  Scalar rhsRank = b.rank(rhs);
  auto extentsAreEqual = [&] {
    return b.all(lhsRank.isConstant() ? lhsRank : rhsRank, [&](Scalar i) {
      Scalar extent = b.extent(lhs, i);
      return b.equal(extent, b.extent(rhs, i));
    });
  };
  return b.ifElse(b.equal(lhsRank, rhsRank), b.getBuilder().getI1Type(),
                  extentsAreEqual, [] { return 0; });
}

void Lowering::elementwise(function_ref<Scalar(Scalar, Scalar)> combine,
                           bool mustBeEqual) {
  bool givesShape = isShape(op->getResult(0));
  if (isShape(op->getOperand(0)) != givesShape ||
      isShape(op->getOperand(1)) != givesShape) {
    require(0, "one operand is a shape and one is a size");
    return givesShape ? yield(Shape()) : yield(0);
  }
  if (!givesShape) {
    Scalar lhs = size(0);
    Scalar rhs = size(1);
    if (mustBeEqual)
      require(b.equal(lhs, rhs), "the sizes differ");
    return yield(combine(lhs, rhs));
  }
  Shape lhs = shape(0);
  Shape rhs = shape(1);
  if (rhs.hasStaticRank())
    std::swap(lhs, rhs);
  if (mustBeEqual) {
    require(areEqual(lhs, rhs), "the shapes differ");
    return yield(std::move(lhs));
  }
  Scalar rank = b.rank(lhs);
  require(b.equal(rank, b.rank(rhs)), "the ranks differ");
  yield(b.generate(rank, [&](Scalar i) {
    Scalar extent = b.extent(lhs, i);
    return combine(extent, b.extent(rhs, i));
  }));
}

/// At run time every extent is known, so any operand is the answer.
void Lowering::any() {
  SmallVector<Shape, 2> inputs = shapes();
  auto *best = llvm::find_if(inputs, std::mem_fn(&Shape::hasStaticRank));
  if (best != inputs.end())
    return yield(*best);
  yield(inputs.empty() ? Shape() : inputs.front());
}

void Lowering::broadcast() {
  Broadcast broadcast(b, shapes());
  if (canHoldError(op))
    require(broadcast.isValid(), "the shapes cannot be broadcast");
  yield(broadcast.getShape());
}

void Lowering::concat() {
  Shape lhs = shape(0);
  Shape rhs = shape(1);
  Scalar lhsRank = b.rank(lhs);
  yield(b.generate(b.add(lhsRank, b.rank(rhs)), [&](Scalar i) {
    return b.ifElse(
        b.compare(Predicate::slt, i, lhsRank), b.getBuilder().getIndexType(),
        [&] { return b.extent(lhs, i); },
        [&] { return b.extent(rhs, b.sub(i, lhsRank)); });
  }));
}

void Lowering::splitAt() {
  Shape input = shape(0);
  Scalar rank = b.rank(input);
  Scalar index = size(1);
  Scalar at = index;
  if (!at.isConstant() || at.constant < 0) {
    Scalar fromEnd = b.add(at, rank);
    at = b.select(b.compare(Predicate::slt, at, 0), fromEnd, at);
  }
  if (canHoldError(op))
    require(b.compare(Predicate::ule, at, rank), "index out of range");
  yield(b.slice(input, 0, at));
  yield(b.slice(input, at,
                index.isConstant() && index.constant < 0 ? b.sub(0, index)
                                                         : b.sub(rank, at)));
}

void Lowering::reduce(shape::ReduceOp reduce) {
  Shape input = shape(0);
  Block &body = reduce.getRegion().front();
  auto step = [&](Value index, ValueRange state) {
    SmallVector<Value> arguments{index, b.toIndex(b.extent(input, index))};
    llvm::append_range(arguments, state);
    IRMapping mapping;
    for (auto [argument, value] : llvm::zip(body.getArguments(), arguments))
      mapping.map(argument, b.fromStandard(value, argument.getType()));
    for (Operation &nested : body.without_terminator())
      b.getBuilder().clone(nested, mapping);
    return llvm::map_to_vector(
        body.getTerminator()->getOperands(),
        [&](Value v) { return b.toStandard(mapping.lookupOrDefault(v)); });
  };

  // Unrolling multiplies the code by the rank for each level of nesting.
  constexpr int maxUnrolledReductions = 3;
  int reductions = 0;
  op->walk([&](shape::ReduceOp) { ++reductions; });

  SmallVector<Value> state = llvm::map_to_vector(
      op->getOperands().drop_front(), [&](Value v) { return b.toStandard(v); });
  Scalar rank = b.rank(input);
  if (ShapeBuilder::isUnrolled(rank) && reductions <= maxUnrolledReductions)
    for (int64_t i = 0; i < rank.constant; ++i)
      state = step(b.toIndex(i), state);
  else
    state = b.loop(rank, state, step);
  results.append(state.begin(), state.end());
}

void Lowering::debugPrint() {
  auto print = [&](Scalar extent) {
    b.create<vector::PrintOp>(b.toIndex(extent));
    return Scalar(1);
  };
  if (isShape(op->getOperand(0))) {
    Shape input = shape(0);
    b.all(b.rank(input), [&](Scalar i) { return print(b.extent(input, i)); });
    return yield(std::move(input));
  }
  print(size(0));
  yield(size(0));
}

//===----------------------------------------------------------------------===//
// Dispatch
//===----------------------------------------------------------------------===//

void Lowering::run() {
  using namespace mlir::shape;
  auto onSizes = [&](Scalar (ShapeBuilder::*combine)(Scalar, Scalar)) {
    return [this, combine](auto) {
      elementwise([&](Scalar x, Scalar y) { return (b.*combine)(x, y); });
    };
  };
  TypeSwitch<Operation *>(op)
      .Case<AddOp>(onSizes(&ShapeBuilder::add))
      .Case<MulOp>(onSizes(&ShapeBuilder::mul))
      .Case<MinOp>(onSizes(&ShapeBuilder::min))
      .Case<MaxOp>(onSizes(&ShapeBuilder::max))
      .Case([&](DivOp) {
        elementwise([&](Scalar x, Scalar y) {
          if (canHoldError(op))
            require(b.compare(Predicate::ne, y, 0), "division by zero");
          return b.floorDiv(x, y);
        });
      })
      .Case([&](MeetOp) {
        elementwise([](Scalar x, Scalar) { return x; }, /*mustBeEqual=*/true);
      })
      .Case([&](ConstSizeOp c) { yield(c.getValue().getSExtValue()); })
      .Case([&](ConstShapeOp c) {
        Shape constant;
        llvm::append_range(constant.extents, c.getShape().getValues<int64_t>());
        yield(std::move(constant));
      })
      .Case<IndexToSizeOp, SizeToIndexOp>([&](auto) { yield(size(0)); })
      .Case<FromExtentTensorOp, ToExtentTensorOp>(
          [&](auto) { yield(shape(0)); })
      .Case([&](FromExtentsOp) {
        Shape list;
        for (Value extent : op->getOperands())
          list.extents.push_back(b.getSize(extent));
        yield(std::move(list));
      })
      .Case([&](ShapeOfOp) { yield(checkedShapeOf(op->getOperand(0))); })
      .Case([&](DimOp) {
        Scalar index = size(1);
        requireIndex(index, [&] { return rankOf(op->getOperand(0)); });
        yield(dimOf(op->getOperand(0), index));
      })
      .Case([&](GetExtentOp) {
        Shape input = shape(0);
        Scalar index = size(1);
        requireIndex(index, [&] { return b.rank(input); });
        yield(b.extent(input, index));
      })
      .Case([&](RankOp) { yield(b.rank(shape(0))); })
      .Case([&](NumElementsOp) {
        Shape input = shape(0);
        yield(b.accumulate(b.rank(input), b.getBuilder().getIndexType(), 1,
                           [&](Scalar i, Scalar product) {
                             return b.mul(product, b.extent(input, i));
                           }));
      })
      .Case([&](ShapeEqOp) {
        SmallVector<Shape, 2> inputs = shapes();
        Scalar equal = 1;
        for (size_t i = 1; i < inputs.size(); ++i)
          equal = b.both(equal, areEqual(inputs[0], inputs[i]));
        yield(equal);
      })
      .Case([&](IsBroadcastableOp) { yield(Broadcast(b, shapes()).isValid()); })
      .Case([&](BroadcastOp) { broadcast(); })
      .Case([&](AnyOp) { any(); })
      .Case([&](ConcatOp) { concat(); })
      .Case([&](SplitAtOp) { splitAt(); })
      .Case([&](ReduceOp reduction) { reduce(reduction); })
      .Case([&](ValueAsShapeOp) { valueAsShape(); })
      .Case([&](ValueOfOp) { valueOf(); })
      .Case([&](DebugPrintOp) { debugPrint(); });
}

void lower(ShapeBuilder &b, Operation *op, SmallVectorImpl<Lowered> &results) {
  b.moveTo(op);
  Lowering(b, op, results).run();
}

Value materialize(ShapeBuilder &b, const Lowered &lowered, Type type) {
  if (const auto *shape = std::get_if<Shape>(&lowered))
    return b.castTensor(b.toTensor(*shape), getStandardType(type));
  return std::get<Value>(lowered);
}

} // namespace rewright::shapes
