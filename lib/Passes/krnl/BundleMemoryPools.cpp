#include "rewright/Passes/krnl/BundleMemoryPools.td.h"

#include "BundleMemoryPools/Plan.h"
#include "Utils/Buffers.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace rewright;

namespace {
struct Pool {
  memref::AllocOp alloc;
  krnl::Lifetime life;
  krnl::Demand demand;
};
using Positions = DenseMap<Operation *, int64_t>;
} // namespace

/// Exact for a static pool. Otherwise a guess, which affects only how tightly
/// the arena is packed.
static int64_t estimateBytes(memref::AllocOp pool) {
  constexpr int64_t usualExtent = 64;
  int64_t bytes = std::max<int64_t>(pool.getType().getDimSize(0), 1);
  if (!pool.getType().hasStaticShape())
    for (Operation *user : pool->getUsers())
      if (auto view = dyn_cast<krnl::GetRefOp>(user))
        bytes = std::max(bytes, krnl::getBytes(view.getType(), usualExtent)
                                    .value_or(krnl::maxPoolBytes));
  return llvm::alignToPowerOf2(bytes, krnl::poolAlignment);
}

/// Moves the computation of `pool`'s size before `start`, if it has no effects.
static bool hoistSize(memref::AllocOp pool, Operation *start,
                      Positions &positions) {
  int64_t limit = positions.lookup(start);
  SetVector<Operation *> needed;
  needed.insert(pool);
  for (size_t i = 0; i < needed.size(); ++i) {
    for (Value operand : needed[i]->getOperands()) {
      Operation *op = operand.getDefiningOp();
      if (!op || positions.lookup_or(op, -1) < limit)
        continue;
      // Lifetimes are measured already, so no use of a pool may move.
      if (!isPure(op) || op->getNumRegions() > 0 ||
          llvm::any_of(op->getOperands(), [](Value input) {
            return isa<BaseMemRefType>(input.getType()) &&
                   !isa<BlockArgument>(input);
          }))
        return false;
      needed.insert(op);
    }
  }
  auto ops = llvm::to_vector(llvm::drop_begin(needed));
  llvm::sort(ops, [&](Operation *a, Operation *b) {
    return positions.lookup(a) < positions.lookup(b);
  });
  for (Operation *op : ops) {
    op->moveBefore(start);
    positions.erase(op);
  }
  return true;
}

/// `Op` on two sizes, computed now if both are numbers.
template <typename Op, typename Fold>
static OpFoldResult combine(krnl::Builder &builder, OpFoldResult a,
                            OpFoldResult b, Fold fold) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x && y)
    return builder.getIndexAttr(fold(*x, *y));
  if (x == 0 || y == 0)
    return x == 0 ? b : a;
  Value left = builder.index(a);
  return Op::create(builder, left, builder.index(b)).getResult();
}

static OpFoldResult add(krnl::Builder &builder, OpFoldResult a,
                        OpFoldResult b) {
  return combine<arith::AddIOp>(builder, a, b, std::plus<>());
}

static OpFoldResult higher(krnl::Builder &builder, OpFoldResult a,
                           OpFoldResult b) {
  return combine<arith::MaxUIOp>(builder, a, b, std::ranges::max);
}

/// The space that `pool` takes in the arena. An absurd size takes none, and
/// fails only where the pool was, behind any check that explains it better.
static OpFoldResult emitSpace(krnl::Builder &builder, memref::AllocOp pool) {
  if (pool.getType().hasStaticShape())
    return builder.getIndexAttr(estimateBytes(pool));
  Value bytes = pool.getDynamicSizes().front();
  Value sane = arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, bytes,
                                     builder.index(krnl::maxPoolBytes));
  krnl::Builder inPlace(pool.getLoc(), pool);
  bytes = arith::AddIOp::create(builder, bytes,
                                builder.index(krnl::poolAlignment - 1));
  bytes = arith::AndIOp::create(builder, bytes,
                                builder.index(-krnl::poolAlignment));
  cf::AssertOp::create(inPlace, sane,
                       "a buffer has a negative size, or is too large");
  return arith::SelectOp::create(builder, sane, bytes, builder.index(0))
      .getResult();
}

static void emitArena(MutableArrayRef<Pool> pools) {
  krnl::Builder builder(pools.front().alloc.getLoc(), pools.front().alloc);
  OpFoldResult zero = builder.getIndexAttr(0), height = zero;
  SmallVector<OpFoldResult> starts(pools.size(), zero), ends(starts);
  auto demands =
      llvm::map_to_vector(pools, [](const Pool &pool) { return pool.demand; });
  for (const auto &[i, supports] : krnl::planArena(demands)) {
    for (size_t support : supports)
      starts[i] = higher(builder, starts[i], ends[support]);
    ends[i] = add(builder, starts[i], emitSpace(builder, pools[i].alloc));
    height = higher(builder, height, ends[i]);
  }
  Value arena = krnl::allocatePool(builder, height);

  Pool *last = llvm::max_element(pools, [](const Pool &a, const Pool &b) {
    return a.demand.last < b.demand.last;
  });
  builder.setInsertionPointAfter(last->life.last);
  memref::DeallocOp::create(builder, arena);

  for (auto [pool, start] : llvm::zip(pools, starts)) {
    for (Operation *dealloc : pool.life.deallocs)
      dealloc->erase();
    for (Operation *user : llvm::to_vector(pool.alloc->getUsers())) {
      auto view = cast<krnl::GetRefOp>(user);
      builder.setInsertionPoint(view);
      view->setOperands(
          0, 2, {arena, builder.index(add(builder, start, view.getOffset()))});
    }
    pool.alloc.erase();
  }
}

/// Returns the number of arenas.
static size_t bundle(Block &block) {
  SmallVector<Pool> pools;
  for (memref::AllocOp alloc : block.getOps<memref::AllocOp>())
    if (krnl::isPool(alloc) && !alloc.getType().getMemorySpace() &&
        alloc.getAlignment().value_or(0) <= krnl::poolAlignment &&
        alloc.getType().getDimSize(0) < krnl::maxPoolBytes)
      if (std::optional<krnl::Lifetime> life = krnl::getLifetime(alloc))
        pools.push_back({alloc, *life, {}});
  if (pools.empty())
    return 0;

  Positions positions;
  for (auto [position, op] : llvm::enumerate(block))
    positions[&op] = static_cast<int64_t>(position);
  for (Pool &pool : pools)
    pool.demand = {estimateBytes(pool.alloc), positions.lookup(pool.life.first),
                   positions.lookup(pool.life.last)};

  SmallVector<SmallVector<Pool>> arenas;
  for (Pool &pool : pools) {
    if (arenas.empty() ||
        !hoistSize(pool.alloc, arenas.back().front().alloc, positions))
      arenas.emplace_back();
    arenas.back().push_back(pool);
  }
  for (SmallVector<Pool> &arena : arenas)
    emitArena(arena);
  return arenas.size();
}

LogicalResult BundleMemoryPools::run(func::FuncOp function) {
  function.walk([&](Block *block) { numArenas += bundle(*block); });
  return success();
}
