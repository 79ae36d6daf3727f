#include "rewright/Support/Counter.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>
#include <mutex>

using namespace llvm;
using namespace rewright;

namespace {
struct Total {
  std::atomic<uint64_t> value;
  std::string description;
};

struct Totals {
  std::mutex mutex;
  std::map<std::string, std::map<std::string, Total>> byPass;
};
} // namespace

static Totals &getTotals() {
  static Totals totals;
  return totals;
}

Counter::Counter(StringRef pass, StringRef name, StringRef description) {
  std::scoped_lock lock(getTotals().mutex);
  Total &entry = getTotals().byPass[pass.str()][name.str()];
  entry.description = description;
  total = &entry.value;
}

void rewright::printCounters(StringRef pass, raw_ostream &os) {
  std::scoped_lock lock(getTotals().mutex);
  for (const auto &[name, total] : getTotals().byPass[pass.str()])
    os << formatv("  statistic {0}: {1} ({2})\n", name, total.value.load(),
                  total.description);
}
