#include "rewright/Dialect/Tosa/ShapeValues.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright;

static constexpr int64_t unknown = ShapedType::kDynamic;
static_assert(unknown < 0, "the range checks below also reject unknowns");

/// One entry of an elementwise shape op. Unary ops ignore `b`.
static int64_t computeEntry(Operation *op, int64_t a, int64_t b) {
  bool divides = a >= 0 && b >= 1;
  return llvm::TypeSwitch<Operation *, int64_t>(op)
      .Case([&](tosa::AddShapeOp) { return addExtents(a, b); })
      .Case([&](tosa::SubShapeOp) { return subtractExtents(a, b); })
      .Case([&](tosa::MulShapeOp) { return multiplyExtents(a, b); })
      .Case([&](tosa::DivFloorShapeOp) { return divides ? a / b : unknown; })
      .Case([&](tosa::DivCeilShapeOp) {
        return divides ? a / b + (a % b != 0) : unknown;
      })
      .Case([&](tosa::ModShapeOp) { return divides ? a % b : unknown; })
      .Case([&](tosa::MaxShapeOp) {
        return a == unknown || b == unknown ? unknown : std::max(a, b);
      })
      .Case([&](tosa::MinShapeOp) {
        return a == unknown || b == unknown ? unknown : std::min(a, b);
      })
      .Case([&](tosa::Exp2ShapeOp) {
        return a >= 0 && a < 63 ? int64_t{1} << a : unknown;
      })
      .Case([&](tosa::Log2CeilShapeOp) {
        return a >= 1 ? int64_t{llvm::Log2_64_Ceil(a)} : unknown;
      })
      .Case([&](tosa::Log2FloorShapeOp) {
        return a >= 1 ? int64_t{llvm::Log2_64(a)} : unknown;
      })
      .Default(unknown);
}

static bool isEvaluable(Value value) {
  auto type = dyn_cast<tosa::shapeType>(value.getType());
  return type && type.getRank() <= ShapeEvaluator::maxLength;
}

/// Evaluates one op, whose evaluable operands are in the cache.
ArrayRef<int64_t> ShapeEvaluator::compute(Value shape) {
  int64_t length = cast<tosa::shapeType>(shape.getType()).getRank();
  MutableArrayRef<int64_t> result(storage.Allocate<int64_t>(length), length);
  llvm::fill(result, unknown);
  Operation *op = shape.getDefiningOp();
  if (!op || length == 0)
    return result;

  if (auto constant = dyn_cast<tosa::ConstShapeOp>(op)) {
    for (auto [entry, value] :
         llvm::zip(result, constant.getValues().getValues<int64_t>()))
      entry = value;
  } else if (auto dim = dyn_cast<tosa::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(dim.getInput1().getType());
    if (type && dim.getAxis() < type.getRank())
      result[0] = type.getDimSize(dim.getAxis());
  } else if (isa<tosa::ConcatShapeOp>(op)) {
    MutableArrayRef<int64_t> rest = result;
    for (Value operand : op->getOperands()) {
      ArrayRef<int64_t> part = cache.lookup(operand).take_front(rest.size());
      llvm::copy(part, rest.begin());
      rest = rest.drop_front(part.size());
    }
  } else if (auto slice = dyn_cast<tosa::SliceShapeOp>(op)) {
    // The result type gives the size, even if that operand is not constant.
    ArrayRef<int64_t> input = cache.lookup(slice.getInput());
    int64_t start = getConstantInt(slice.getStart()).value_or(unknown);
    int64_t size = getConstantInt(slice.getSize()).value_or(unknown);
    if (start >= 0 && start + length <= std::ssize(input) &&
        (size == unknown || size == length))
      llvm::copy(input.slice(start, length), result.begin());
  } else if (op->hasTrait<OpTrait::tosa::TosaShapeOperatorWithSameRanks>()) {
    for (auto [entry, a, b] :
         llvm::zip(result, cache.lookup(op->getOperands().front()),
                   cache.lookup(op->getOperands().back())))
      entry = computeEntry(op, a, b);
  }
  return result;
}

std::optional<ArrayRef<int64_t>> ShapeEvaluator::evaluate(Value shape) {
  if (!isEvaluable(shape))
    return std::nullopt;
  if (auto cached = cache.find(shape); cached != cache.end())
    return cached->second;

  // A value enters the cache, empty, when it is first seen, which also ends the
  // cycles that graph regions allow. It is computed when it is seen again.
  SmallVector<std::pair<Value, bool>> stack = {{shape, false}};
  while (!stack.empty()) {
    auto [value, operandsDone] = stack.pop_back_val();
    if (operandsDone) {
      ArrayRef<int64_t> entries = compute(value);
      cache[value] = entries;
      continue;
    }
    if (!cache.try_emplace(value).second)
      continue;
    stack.emplace_back(value, true);
    if (Operation *op = value.getDefiningOp())
      for (Value operand :
           llvm::make_filter_range(op->getOperands(), isEvaluable))
        stack.emplace_back(operand, false);
  }
  return cache.lookup(shape);
}

std::optional<ArrayRef<int64_t>> ShapeEvaluator::evaluateFully(Value shape) {
  std::optional<ArrayRef<int64_t>> entries = evaluate(shape);
  if (entries && llvm::is_contained(*entries, unknown))
    return std::nullopt;
  return entries;
}

bool ShapeEvaluator::refresh(Value shape) {
  auto cached = cache.find(shape);
  if (cached == cache.end())
    return false;
  ArrayRef<int64_t> before = std::exchange(cached->second, compute(shape));
  return before != cached->second;
}

void ShapeEvaluator::clear() {
  cache.clear();
  storage.Reset();
}

std::optional<SmallVector<int64_t>> rewright::evaluateShape(Value shape) {
  ShapeEvaluator evaluator;
  if (std::optional<ArrayRef<int64_t>> entries = evaluator.evaluateFully(shape))
    return llvm::to_vector(*entries);
  return std::nullopt;
}
