#include "Plan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace rewright::krnl;

namespace {
using Buffers = SmallVector<size_t>;
using Offsets = SmallVector<int64_t>;

struct Planner {
  explicit Planner(ArrayRef<Demand> demands);

  template <typename Key>
  Buffers sortBy(Key key) const {
    Buffers order = to_vector(seq(demands.size()));
    sort(order, [&](size_t a, size_t b) {
      return std::pair(key(a), a) < std::pair(key(b), b);
    });
    return order;
  }
  Offsets fit(const Buffers &order) const;
  Offsets search() const;

  ArrayRef<Demand> demands;
  /// For each buffer, those that are live with it.
  SmallVector<Buffers> rivals;
  size_t numRivalries = 0;
  /// The most bytes live at once, which no arena can beat.
  int64_t peak = 0;
};
} // namespace

Planner::Planner(ArrayRef<Demand> demands)
    : demands(demands), rivals(demands.size()) {
  Buffers live;
  for (size_t next : sortBy([&](size_t i) { return demands[i].first; })) {
    erase_if(live,
             [&](size_t i) { return demands[i].last < demands[next].first; });
    int64_t bytes = demands[next].bytes;
    for (size_t other : live) {
      rivals[other].push_back(next);
      bytes += demands[other].bytes;
    }
    rivals[next] = live;
    numRivalries += live.size();
    live.push_back(next);
    peak = std::max(peak, bytes);
  }
}

/// Puts each buffer in turn into the lowest gap between its rivals.
Offsets Planner::fit(const Buffers &order) const {
  Offsets offsets(demands.size(), -1);
  SmallVector<std::pair<int64_t, int64_t>> taken;
  for (size_t buffer : order) {
    taken.clear();
    for (size_t rival : rivals[buffer])
      if (offsets[rival] >= 0)
        taken.emplace_back(offsets[rival],
                           offsets[rival] + demands[rival].bytes);
    sort(taken);
    int64_t offset = 0;
    for (auto [begin, end] : taken) {
      if (offset + demands[buffer].bytes <= begin)
        break;
      offset = std::max(offset, end);
    }
    offsets[buffer] = offset;
  }
  return offsets;
}

/// The best order is NP-hard to find. This starts with the largest buffers, and
/// in each round gives those that ended above the peak an earlier turn. The
/// gains vary, or the same few orders would come round again.
Offsets Planner::search() const {
  constexpr size_t maxRounds = 2048, maxWork = 4'000'000;
  size_t rounds = std::clamp<size_t>(
      maxWork / (demands.size() + numRivalries + 1), 1, maxRounds);
  SmallVector<double> urgency;
  for (const Demand &demand : demands)
    urgency.push_back(static_cast<double>(demand.bytes));

  size_t gains = 0;
  Offsets best;
  int64_t bestHeight = std::numeric_limits<int64_t>::max();
  for (size_t round = 0; round < rounds && bestHeight > peak; ++round) {
    Offsets offsets = fit(sortBy([&](size_t i) { return -urgency[i]; }));
    int64_t height = 0;
    for (auto [offset, demand, turn] : zip(offsets, demands, urgency)) {
      height = std::max(height, offset + demand.bytes);
      if (offset + demand.bytes > peak)
        turn *= 1 + static_cast<double>(++gains * 7 % 11) / 30;
    }
    if (height < bestHeight) {
      bestHeight = height;
      best = std::move(offsets);
    }
  }
  return best;
}

SmallVector<Placement> rewright::krnl::planArena(ArrayRef<Demand> demands) {
  Planner planner(demands);
  Offsets offsets = planner.search();
  SmallVector<Placement> plan;
  for (size_t buffer : planner.sortBy([&](size_t i) { return offsets[i]; })) {
    Buffers below = planner.rivals[buffer];
    erase_if(below, [&](size_t i) { return offsets[i] > offsets[buffer]; });
    sort(below, [&](size_t a, size_t b) {
      return std::pair(offsets[a], a) > std::pair(offsets[b], b);
    });
    Placement placement{buffer, {}};
    // A rival of a higher support lies below that already.
    for (size_t rival : below)
      if (none_of(placement.restsOn, [&](size_t support) {
            return demands[support].first <= demands[rival].last &&
                   demands[rival].first <= demands[support].last;
          }))
        placement.restsOn.push_back(rival);
    plan.push_back(std::move(placement));
  }
  return plan;
}
