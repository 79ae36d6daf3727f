#include "Lanes.h"

#include "Schedule.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace rewright;

namespace {
/// A value of the body is the same in all lanes, counts up from lane to lane,
/// is a vector, or is a list of one value for each lane. An op with no vector
/// form is repeated for each lane, so every body can be emitted.
class Lanes {
public:
  Lanes(krnl::Builder &builder, IRMapping &first, Value index, int64_t width)
      : builder(builder), first(first), width(width), counting({index}) {}

  void emit(Block &body);

private:
  bool isUniform(Value value) const {
    return !counting.contains(value) && !vectors.contains(value) &&
           !lists.contains(value);
  }
  bool areUniform(ValueRange values) const {
    return llvm::all_of(values, [&](Value value) { return isUniform(value); });
  }
  VectorType widen(Type type) const { return VectorType::get(width, type); }
  SmallVector<Value> getFirst(ValueRange values) const {
    return llvm::map_to_vector(
        values, [&](Value value) { return first.lookupOrDefault(value); });
  }
  Value getVector(Value value);
  SmallVector<Value> getVectors(ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return getVector(value); });
  }
  Value getLane(Value value, int64_t lane);

  bool isContiguous(Value buffer, ValueRange indices) const;
  bool keepsCounting(Operation *op) const;
  bool emitVectorForm(Operation *op);
  void emitNest(krnl::IterateOp nest);
  void emitEachLane(Operation *op, ArrayRef<Value> inputs);

  krnl::Builder &builder;
  /// The first lane of the uniform and the counting values.
  IRMapping &first;
  int64_t width;
  DenseSet<Value> counting;
  DenseMap<Value, Value> vectors;
  DenseMap<Value, SmallVector<Value>> lists;
};
} // namespace

static bool areScalars(TypeRange types) {
  return llvm::all_of(types,
                      [](Type type) { return type.isIntOrIndexOrFloat(); });
}

static bool onlyReads(Operation *op) {
  auto effects = getEffectsRecursively(op);
  return effects && llvm::all_of(*effects, [](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect());
         });
}

Value Lanes::getVector(Value value) {
  if (Value vector = vectors.lookup(value))
    return vector;
  VectorType type = widen(value.getType());
  if (lists.contains(value))
    return vector::FromElementsOp::create(builder, type, lists[value]);
  Value same =
      vector::BroadcastOp::create(builder, type, first.lookupOrDefault(value));
  if (!counting.contains(value))
    return same;
  return arith::AddIOp::create(builder, same,
                               vector::StepOp::create(builder, type));
}

Value Lanes::getLane(Value value, int64_t lane) {
  if (Value vector = vectors.lookup(value))
    return vector::ExtractOp::create(builder, vector, lane);
  if (lists.contains(value))
    return lists[value][lane];
  Value start = first.lookupOrDefault(value);
  if (!counting.contains(value))
    return start;
  return arith::AddIOp::create(builder, start, builder.index(lane));
}

bool Lanes::isContiguous(Value buffer, ValueRange indices) const {
  auto type = cast<MemRefType>(buffer.getType());
  // A vector packs its bits, whereas a buffer pads each element.
  Type element = type.getElementType();
  bool unpadded = element.isIndex() ||
                  (element.isIntOrFloat() &&
                   llvm::is_contained({8U, 16U, 32U, 64U},
                                      element.getIntOrFloatBitWidth()));
  return unpadded && isUniform(buffer) && !indices.empty() &&
         counting.contains(indices.back()) && areUniform(indices.drop_back()) &&
         type.isLastDimUnitStride();
}

bool Lanes::keepsCounting(Operation *op) const {
  auto shifts = [&](unsigned moving) {
    return counting.contains(op->getOperand(moving)) &&
           isUniform(op->getOperand(1 - moving));
  };
  return (isa<arith::AddIOp, arith::SubIOp>(op) && shifts(0)) ||
         (isa<arith::AddIOp>(op) && shifts(1));
}

void Lanes::emitNest(krnl::IterateOp nest) {
  SmallVector<OpFoldResult> bounds = nest.getBounds();
  for (OpFoldResult &bound : bounds)
    if (auto value = dyn_cast<Value>(bound))
      bound = first.lookupOrDefault(value);
  auto wide = krnl::IterateOp::create(builder, getFirst(nest.getLoops()),
                                      bounds, getVectors(nest.getInits()));
  first.map(nest.getIndices(), wide.getIndices());
  for (auto [from, to] : llvm::zip(nest.getCarried(), wide.getCarried()))
    vectors[from] = to;
  for (auto [from, to] : llvm::zip(nest.getResults(), wide.getResults()))
    vectors[from] = to;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(wide.getBody());
  emit(*nest.getBody());
  krnl::YieldOp::create(builder,
                        getVectors(nest.getBody()->back().getOperands()));
}

bool Lanes::emitVectorForm(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op);
      load && isContiguous(load.getMemRef(), load.getIndices())) {
    vectors[load] = vector::LoadOp::create(
        builder, widen(load.getType()), first.lookupOrDefault(load.getMemRef()),
        getFirst(load.getIndices()));
    return true;
  }
  if (auto store = dyn_cast<memref::StoreOp>(op);
      store && isContiguous(store.getMemRef(), store.getIndices())) {
    vector::StoreOp::create(builder, getVector(store.getValue()),
                            first.lookupOrDefault(store.getMemRef()),
                            getFirst(store.getIndices()));
    return true;
  }
  if (!areScalars(op->getResultTypes()))
    return false;
  if (auto nest = dyn_cast<krnl::IterateOp>(op);
      nest && areUniform(nest.getDynamicBounds()) &&
      areUniform(nest.getLoops())) {
    emitNest(nest);
    return true;
  }
  if (!OpTrait::hasElementwiseMappableTraits(op) ||
      !areScalars(op->getOperandTypes()))
    return false;
  SmallVector<Value> operands = getVectors(op->getOperands());
  Operation *wide = builder.clone(*op);
  wide->setOperands(operands);
  for (auto [from, to] : llvm::zip(op->getResults(), wide->getResults())) {
    to.setType(widen(from.getType()));
    vectors[from] = to;
  }
  return true;
}

void Lanes::emitEachLane(Operation *op, ArrayRef<Value> inputs) {
  for (int64_t lane = 0; lane < width; ++lane) {
    IRMapping mapping;
    for (Value input : inputs)
      mapping.map(input, getLane(input, lane));
    Operation *copy = builder.clone(*op, mapping);
    for (auto [from, to] : llvm::zip(op->getResults(), copy->getResults()))
      lists[from].push_back(to);
  }
}

void Lanes::emit(Block &body) {
  for (Operation &op : body.without_terminator()) {
    builder.setLoc(op.getLoc());
    SetVector<Value> inputs(op.operand_begin(), op.operand_end());
    getUsedValuesDefinedAbove(op.getRegions(), inputs);
    if (krnl::isScheduleOp(&op) ||
        (areUniform(inputs.getArrayRef()) && onlyReads(&op))) {
      builder.clone(op, first);
    } else if (keepsCounting(&op)) {
      builder.clone(op, first);
      counting.insert(op.getResult(0));
    } else if (!emitVectorForm(&op)) {
      emitEachLane(&op, inputs.getArrayRef());
    }
  }
}

void krnl::emitLanes(Builder &builder, Block &body, Value index,
                     IRMapping &first, int64_t width) {
  Location location = builder.getLoc();
  Lanes(builder, first, index, width).emit(body);
  builder.setLoc(location);
}
