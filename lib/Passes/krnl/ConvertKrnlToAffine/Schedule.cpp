#include "Schedule.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::krnl;
using Kind = ScheduledLoop::Kind;

constexpr size_t maxLoops = 64;
constexpr int64_t maxStep = int64_t{1} << 30;
constexpr int64_t maxCopies = 4096;

bool krnl::isScheduleOp(Operation *op) {
  return isa<DefineLoopsOp, BlockOp, PermuteOp, UnrollOp, ParallelOp, VectorOp>(
      op);
}

/// The one op that blocks or marks the loop `name`, or null.
static FailureOr<Operation *> findDirective(Value name) {
  Operation *found = nullptr;
  for (Operation *user : name.getUsers()) {
    if (isa<IterateOp>(user))
      continue;
    if (!isScheduleOp(user) || user->getBlock() != name.getParentBlock())
      return user->emitOpError("uses a loop, but is no schedule op in the "
                               "block that defines the loop");
    if (isa<PermuteOp>(user))
      continue;
    if (found) {
      InFlightDiagnostic error =
          found->emitOpError("schedules a loop that has a schedule already");
      error.attachNote(user->getLoc()) << "block it, and schedule the parts";
      return error;
    }
    found = user;
  }
  return found;
}

static LogicalResult mark(ScheduledLoop &loop, Operation *directive) {
  if (isa<ParallelOp>(directive)) {
    loop.kind = Kind::Parallel;
  } else if (auto vector = dyn_cast<VectorOp>(directive)) {
    loop.kind = Kind::Vector;
    loop.factor = vector.getWidthAttr().getInt();
  } else {
    IntegerAttr factor = cast<UnrollOp>(directive).getFactorAttr();
    if (!factor && !loop.maxTrips)
      return directive->emitOpError(
          "needs a factor, as the number of iterations has no known limit");
    loop.kind = Kind::Unrolled;
    loop.factor = factor ? factor.getInt()
                         : std::max<int64_t>(loop.maxTrips.value_or(1), 1);
  }
  return success();
}

/// Appends the loops that `loop` is split into. The last holds its index.
static LogicalResult split(ScheduledLoop loop, unsigned firstSlot, size_t depth,
                           SmallVectorImpl<ScheduledLoop> &loops) {
  if (loops.size() + depth >= maxLoops)
    return emitError(loop.name.getLoc())
           << "a nest may have at most " << maxLoops << " loops";
  FailureOr<Operation *> found = findDirective(loop.name);
  if (failed(found))
    return failure();
  Operation *directive = found.value_or(nullptr);
  auto block = dyn_cast_if_present<BlockOp>(directive);
  if (!block) {
    loop.slot = firstSlot + loops.size();
    loops.push_back(loop);
    return directive ? mark(loops.back(), directive) : success();
  }

  int64_t size = block.getSizeAttr().getInt();
  ScheduledLoop outer = loop;
  outer.name = block.getOuter();
  outer.step *= size;
  if (outer.step > maxStep)
    return block.emitOpError("makes a step of more than ") << maxStep;
  if (loop.maxTrips)
    outer.maxTrips = llvm::divideCeilSigned(*loop.maxTrips, size);
  if (failed(split(outer, firstSlot, depth + 1, loops)))
    return failure();

  ScheduledLoop inner = loop;
  inner.name = block.getInner();
  inner.lower = getAffineDimExpr(loops.back().slot, block.getContext());
  inner.exact = loop.exact && loop.maxTrips.value_or(0) % size == 0;
  inner.maxTrips = size;
  if (inner.exact)
    inner.uppers.clear();
  inner.uppers.push_back(inner.lower + outer.step);
  return split(inner, firstSlot, depth, loops);
}

static LogicalResult permute(IterateOp nest, Schedule &schedule) {
  llvm::SmallSetVector<Operation *, 2> permutations;
  for (const ScheduledLoop &loop : schedule.loops)
    for (Operation *user : loop.name.getUsers())
      if (isa<PermuteOp>(user))
        permutations.insert(user);
  if (permutations.empty())
    return success();
  if (permutations.size() > 1)
    return nest.emitOpError("has more than one 'krnl.permute'");

  Operation *op = permutations.front();
  auto names = llvm::map_to_vector(
      schedule.loops, [](const ScheduledLoop &loop) { return loop.name; });
  auto order = llvm::to_vector(op->getOperands());
  if (!std::is_permutation(names.begin(), names.end(), order.begin(),
                           order.end()))
    return op->emitOpError("must list once each of the ")
           << names.size() << " loops that its nest has after blocking";

  SmallVector<ScheduledLoop> loops;
  llvm::SmallDenseSet<unsigned> placed;
  for (Value name : order) {
    size_t position = llvm::find(names, name) - names.begin();
    const ScheduledLoop &loop = schedule.loops[position];
    bool startsAxis =
        position == 0 || llvm::is_contained(schedule.indexSlots, loop.slot - 1);
    if (!startsAxis && !placed.contains(loop.slot - 1))
      return op->emitOpError(
          "puts the loop within a block outside the loop over the blocks");
    placed.insert(loop.slot);
    loops.push_back(loop);
  }
  schedule.loops = std::move(loops);
  return success();
}

static LogicalResult check(IterateOp nest, const Schedule &schedule) {
  int64_t copies = 1;
  for (const ScheduledLoop &loop : schedule.loops) {
    if ((loop.kind == Kind::Parallel || loop.kind == Kind::Vector) &&
        !nest.getInits().empty())
      return nest.emitOpError(
          "has iter_args, so it can have no parallel or vector loop");
    if (loop.kind == Kind::Vector && &loop != &schedule.loops.back())
      return nest.emitOpError("has a vector loop that is not the innermost");
    bool hasRest = loop.factor > 1 &&
                   (!loop.exact || loop.maxTrips.value_or(0) % loop.factor);
    if (loop.factor <= maxCopies)
      copies *= loop.factor + (hasRest ? 1 : 0);
    if (loop.factor > maxCopies || copies > maxCopies)
      return nest.emitOpError("would have more than ")
             << maxCopies << " copies of its body";
  }
  return success();
}

FailureOr<Schedule> krnl::readSchedule(IterateOp nest) {
  MLIRContext *context = nest.getContext();
  SmallVector<AffineExpr> bounds;
  unsigned numSlots = 0;
  for (OpFoldResult bound : nest.getBounds()) {
    std::optional<int64_t> number = getConstantIntValue(bound);
    bounds.push_back(number ? getAffineConstantExpr(*number, context)
                            : getAffineDimExpr(numSlots, context));
    numSlots += isa<Value>(bound) ? 1 : 0;
  }

  Schedule schedule;
  for (auto [axis, name] : llvm::enumerate(nest.getLoops())) {
    ScheduledLoop loop{.name = name,
                       .lower = bounds[2 * axis],
                       .uppers = {bounds[2 * axis + 1]}};
    auto lower = dyn_cast<AffineConstantExpr>(loop.lower);
    auto upper = dyn_cast<AffineConstantExpr>(loop.uppers.front());
    if (lower && upper)
      loop.maxTrips = llvm::checkedSub(
          std::max(lower.getValue(), upper.getValue()), lower.getValue());
    loop.exact = loop.maxTrips.has_value();
    if (failed(split(loop, numSlots, 0, schedule.loops)))
      return failure();
    schedule.indexSlots.push_back(schedule.loops.back().slot);
  }
  if (failed(permute(nest, schedule)) || failed(check(nest, schedule)))
    return failure();
  return schedule;
}
