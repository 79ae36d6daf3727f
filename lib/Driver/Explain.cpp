#include "Explain.h"

#include "rewright/Support/Counter.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include <list>

using namespace mlir;
using namespace rewright;

/// The pass manager calls one instrumentation at a time, on the pass's thread.
struct Explanation::Watcher : PassInstrumentation {
  explicit Watcher(Explanation &explanation) : explanation(explanation) {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (pass->getArgument().empty())
      return;
    Entry &entry = explanation.getEntry(pass->getArgument());
    ++entry.runs;
    if (!explanation.withDetails)
      return;
    countOps(op, entry, 0);
    PatternLog::current() = &getOpenLogs().emplace_back();
  }

  void runAfterPass(Pass *pass, Operation *op) override {
    if (pass->getArgument().empty() || !explanation.withDetails)
      return;
    Entry &entry = explanation.getEntry(pass->getArgument());
    countOps(op, entry, 1);
    std::list<PatternLog> &logs = getOpenLogs();
    for (const auto &[name, part] : logs.back().byPattern) {
      PatternLog::Entry &sum = entry.patterns.byPattern[name];
      sum.fired += part.fired;
      for (const auto &[reason, misses] : part.missesByReason) {
        PatternLog::Misses &all = sum.missesByReason[reason];
        // Threads finish in any order, and the report should not show it.
        if (!all.count ||
            StringRef(misses.place).compare_numeric(all.place) < 0)
          all.place = misses.place;
        all.count += misses.count;
      }
    }
    logs.pop_back();
    PatternLog::current() = logs.empty() ? nullptr : &logs.back();
  }

  void runAfterPassFailed(Pass *pass, Operation *op) override {
    runAfterPass(pass, op);
  }

  /// One for each pass that is running on this thread, innermost last.
  static std::list<PatternLog> &getOpenLogs() {
    thread_local std::list<PatternLog> logs;
    return logs;
  }

  static void countOps(Operation *root, Entry &entry, size_t column) {
    DenseMap<OperationName, int64_t> counts;
    root->walk([&](Operation *op) { ++counts[op->getName()]; });
    for (auto [name, count] : counts)
      entry.ops[name.getStringRef().str()][column] += count;
  }

  Explanation &explanation;
};

Explanation::Entry &Explanation::getEntry(StringRef flag) {
  auto found = llvm::find_if(
      entries, [&](const Entry &entry) { return entry.flag == flag; });
  return found != entries.end() ? *found
                                : entries.emplace_back(Entry{flag.str()});
}

void Explanation::watch(PassManager &manager) {
  manager.addInstrumentation(std::make_unique<Watcher>(*this));
}

static std::string times(uint64_t count) {
  return count == 1 ? "once" : llvm::utostr(count) + " times";
}

void Explanation::print(raw_ostream &os) const {
  for (const Entry &entry : entries) {
    std::string lines;
    llvm::raw_string_ostream body(lines);
    for (const auto &[name, pattern] : entry.patterns.byPattern) {
      body << "  pattern " << name << ": "
           << (pattern.fired ? "fired " + times(pattern.fired)
               : pattern.missesByReason.empty()
                   ? "never tried; no op of its kind"
                   : "never fired")
           << "\n";
      for (const auto &[reason, misses] : pattern.missesByReason)
        body << "    no match " << times(misses.count) << ": " << reason
             << (misses.place.empty() ? "" : " (" + misses.place + ")") << "\n";
    }
    for (const auto &[name, counts] : entry.ops)
      if (counts[0] != counts[1])
        body << "  op " << name << ": " << (counts[1] > counts[0] ? "+" : "")
             << counts[1] - counts[0] << "\n";
    printCounters(entry.flag, body);
    if (withDetails || !lines.empty())
      os << entry.flag << ": ran " << times(entry.runs) << "\n" << lines;
  }
}
