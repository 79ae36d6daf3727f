//===- Counter.h - Pass statistics that work on a release MLIR --*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_COUNTER_H
#define REWRIGHT_SUPPORT_COUNTER_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>

namespace rewright {

/// A record's `Statistic`. All instances of a pass count into one total for the
/// process, from any thread.
class Counter {
public:
  Counter(llvm::StringRef pass, llvm::StringRef name,
          llvm::StringRef description);

  Counter &operator+=(uint64_t amount) {
    total->fetch_add(amount, std::memory_order_relaxed);
    return *this;
  }
  Counter &operator++() { return *this += 1; }
  void operator++(int) { *this += 1; }
  Counter &operator=(uint64_t value) {
    *total = value;
    return *this;
  }
  uint64_t getValue() const { return *total; }

private:
  std::atomic<uint64_t> *total;
};

/// Prints a line for each counter of the pass with the flag `pass`.
void printCounters(llvm::StringRef pass, llvm::raw_ostream &os);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_COUNTER_H
