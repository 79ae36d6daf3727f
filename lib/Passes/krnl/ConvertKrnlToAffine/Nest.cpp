#include "Nest.h"

#include "Lanes.h"
#include "Schedule.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace rewright;
using krnl::ScheduledLoop;
using Kind = ScheduledLoop::Kind;
using Values = krnl::Builder::Values;

namespace {
/// The greatest or the least of a map's results.
struct Bound {
  AffineMap map;
  Values operands;

  bool isAffine() const {
    return llvm::all_of(operands,
                        [](Value value) { return affine::isValidDim(value); });
  }
};

class Emitter {
public:
  Emitter(krnl::IterateOp nest, krnl::Schedule loops)
      : nest(nest), schedule(std::move(loops)), builder(nest.getLoc(), nest),
        slots(nest.getDynamicBounds()) {
    slots.resize(slots.size() + schedule.loops.size());
  }

  /// Emits the loops from `depth` inwards, and returns what they carry out.
  Values emit(size_t depth, ValueRange carried);

private:
  using Body = function_ref<Values(Value index, ValueRange carried)>;

  Bound getBound(ArrayRef<AffineExpr> results, Value extra = {});
  template <typename Extremum>
  Value evaluate(const Bound &bound);
  Value evaluate(AffineExpr expression, Value extra = {});
  Values emitFor(const Bound &lower, const Bound &upper, int64_t step,
                 ValueRange inits, Body body);
  void emitParallel(size_t depth);
  Values emitRound(size_t depth, Value start, ValueRange carried);
  Values emitRounds(size_t depth, ValueRange inits, Body single);
  IRMapping mapIndices();

  /// Stands for the `extra` value of `getBound`.
  AffineExpr getExtra() { return builder.getAffineDimExpr(slots.size()); }

  krnl::IterateOp nest;
  krnl::Schedule schedule;
  krnl::Builder builder;
  Values slots;
};
} // namespace

Bound Emitter::getBound(ArrayRef<AffineExpr> results, Value extra) {
  auto map = AffineMap::get(slots.size() + 1, 0, results, nest.getContext());
  llvm::SmallBitVector unused = getUnusedDimsBitVector({map});
  Bound bound{compressDims(map, unused), {}};
  for (size_t slot = 0; slot <= slots.size(); ++slot)
    if (!unused[slot])
      bound.operands.push_back(slot < slots.size() ? slots[slot] : extra);
  if (bound.isAffine())
    affine::canonicalizeMapAndOperands(&bound.map, &bound.operands);
  return bound;
}

/// In arith, which has no rules on where operands come from.
template <typename Extremum>
Value Emitter::evaluate(const Bound &bound) {
  Value result;
  ValueRange operands = bound.operands;
  unsigned numDims = bound.map.getNumDims();
  for (AffineExpr expression : bound.map.getResults()) {
    Value next = affine::expandAffineExpr(builder, builder.getLoc(), expression,
                                          operands.take_front(numDims),
                                          operands.drop_front(numDims));
    result = result ? Extremum::create(builder, result, next) : next;
  }
  return result;
}

Value Emitter::evaluate(AffineExpr expression, Value extra) {
  Bound bound = getBound(expression, extra);
  if (!bound.isAffine() || !isa<AffineBinaryOpExpr>(bound.map.getResult(0)))
    return evaluate<arith::MinSIOp>(bound);
  return affine::AffineApplyOp::create(builder, bound.map, bound.operands);
}

Values Emitter::emitFor(const Bound &lower, const Bound &upper, int64_t step,
                        ValueRange inits, Body body) {
  // The loop joins the IR before its body is built, since whether a value is
  // affine depends on the ops around it.
  auto noBody = [](OpBuilder &, Location, Value, ValueRange) {};
  bool isAffine = lower.isAffine() && upper.isAffine();
  Block *block = nullptr;
  if (isAffine) {
    block = affine::AffineForOp::create(builder, lower.operands, lower.map,
                                        upper.operands, upper.map, step, inits,
                                        noBody)
                .getBody();
  } else {
    Value from = evaluate<arith::MaxSIOp>(lower);
    Value to = evaluate<arith::MinSIOp>(upper);
    block = scf::ForOp::create(builder, from, to, builder.index(step), inits,
                               noBody)
                .getBody();
  }
  builder.setInsertionPointToStart(block);
  Values next = body(block->getArgument(0), block->getArguments().drop_front());
  if (isAffine)
    affine::AffineYieldOp::create(builder, next);
  else
    scf::YieldOp::create(builder, next);
  builder.setInsertionPointAfter(block->getParentOp());
  return block->getParentOp()->getResults();
}

void Emitter::emitParallel(size_t depth) {
  const ScheduledLoop &loop = schedule.loops[depth];
  Bound lower = getBound(loop.lower), upper = getBound(loop.uppers);
  Block *body = nullptr;
  if (lower.isAffine() && upper.isAffine()) {
    body = affine::AffineParallelOp::create(
               builder, TypeRange(), ArrayRef<arith::AtomicRMWKind>(),
               ArrayRef(lower.map), lower.operands, ArrayRef(upper.map),
               upper.operands, ArrayRef(loop.step))
               .getBody();
  } else {
    Value from = evaluate<arith::MaxSIOp>(lower);
    Value to = evaluate<arith::MinSIOp>(upper);
    body = scf::ParallelOp::create(builder, from, to, builder.index(loop.step))
               .getBody();
  }
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(body);
  slots[loop.slot] = body->getArgument(0);
  emit(depth + 1, {});
}

IRMapping Emitter::mapIndices() {
  IRMapping mapping;
  for (auto [index, slot] : llvm::zip(nest.getIndices(), schedule.indexSlots))
    mapping.map(index, slots[slot]);
  return mapping;
}

Values Emitter::emitRound(size_t depth, Value start, ValueRange carried) {
  const ScheduledLoop &loop = schedule.loops[depth];
  if (loop.kind == Kind::Vector) {
    // The innermost loop is the last part of its axis, so its step is one.
    slots[loop.slot] = start;
    size_t axis = llvm::find(schedule.indexSlots, loop.slot) -
                  schedule.indexSlots.begin();
    IRMapping mapping = mapIndices();
    emitLanes(builder, *nest.getBody(), nest.getIndices()[axis], mapping,
              loop.factor);
    return {};
  }
  Values values = carried;
  for (int64_t copy = 0; copy < loop.factor; ++copy) {
    slots[loop.slot] = evaluate(getExtra() + copy * loop.step, start);
    values = emit(depth + 1, values);
  }
  return values;
}

/// Whole rounds end at lower + floor(trips / factor) * factor * step. That is
/// monotonic in the upper bound, and lies below `lower` if that does.
Values Emitter::emitRounds(size_t depth, ValueRange inits, Body single) {
  const ScheduledLoop &loop = schedule.loops[depth];
  int64_t stride = loop.step * loop.factor;
  auto round = [&](Value start, ValueRange carried) {
    return emitRound(depth, start, carried);
  };
  Values values = inits;
  if (loop.exact) {
    int64_t trips = loop.maxTrips.value_or(0), rounds = trips / loop.factor;
    AffineExpr end = loop.lower + rounds * stride;
    if (rounds == 1)
      values = round(evaluate(loop.lower), values);
    else if (rounds > 1)
      values =
          emitFor(getBound(loop.lower), getBound(end), stride, values, round);
    if (trips % loop.factor == 0)
      return values;
    return emitFor(getBound(end), getBound(loop.uppers), loop.step, values,
                   single);
  }

  auto ends = llvm::map_to_vector(loop.uppers, [&](AffineExpr upper) {
    AffineExpr trips = simplifyAffineExpr(upper - loop.lower, slots.size(), 0)
                           .ceilDiv(loop.step);
    return loop.lower + trips.floorDiv(loop.factor) * stride;
  });
  Bound end = getBound(ends);
  values = emitFor(getBound(loop.lower), end, stride, values, round);
  // An affine lower bound cannot be a minimum.
  Bound rest = ends.size() == 1 ? getBound({loop.lower, ends.front()})
                                : getBound({loop.lower, getExtra()},
                                           evaluate<arith::MinSIOp>(end));
  return emitFor(rest, getBound(loop.uppers), loop.step, values, single);
}

Values Emitter::emit(size_t depth, ValueRange carried) {
  if (depth == schedule.loops.size()) {
    IRMapping mapping = mapIndices();
    mapping.map(nest.getCarried(), carried);
    for (Operation &op : nest.getBody()->without_terminator())
      builder.clone(op, mapping);
    Values next;
    for (Value value : nest.getBody()->back().getOperands())
      next.push_back(mapping.lookupOrDefault(value));
    return next;
  }

  const ScheduledLoop &loop = schedule.loops[depth];
  auto single = [&](Value index, ValueRange values) {
    slots[loop.slot] = index;
    return emit(depth + 1, values);
  };
  if (loop.kind == Kind::Parallel) {
    emitParallel(depth);
    return {};
  }
  if (loop.factor > 1)
    return emitRounds(depth, carried, single);
  return emitFor(getBound(loop.lower), getBound(loop.uppers), loop.step,
                 carried, single);
}

LogicalResult krnl::lowerNest(IterateOp nest) {
  std::optional<Schedule> schedule = readSchedule(nest);
  if (!schedule)
    return failure();
  nest.replaceAllUsesWith(
      Emitter(nest, std::move(*schedule)).emit(0, nest.getInits()));
  nest.erase();
  return success();
}
