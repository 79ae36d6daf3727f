//===- PatternLog.h - Which patterns fired, and why others did not -*- C++ -*-//

#ifndef REWRIGHT_SUPPORT_PATTERNLOG_H
#define REWRIGHT_SUPPORT_PATTERNLOG_H

#include "mlir/IR/PatternMatch.h"

#include <map>

namespace rewright {

/// What the patterns of one pass did.
struct PatternLog {
  struct Misses {
    uint64_t count = 0;
    /// Where the first one happened.
    std::string place;
  };
  struct Entry {
    uint64_t fired = 0;
    std::map<std::string, Misses> missesByReason;
  };

  /// The log that Rewright's drivers write to on this thread, or null.
  static PatternLog *&current();

  std::map<std::string, Entry> byPattern;
  /// How many patterns are being tried and logged right now.
  unsigned openAttempts = 0;
};

/// A pattern's debug name without its namespaces.
std::string getPatternName(const mlir::Pattern &pattern);

/// Writes a driver's notifications to the thread's log, if there is one.
class PatternLogger : public mlir::RewriterBase::Listener {
public:
  /// Lists `pattern` even if it is never tried.
  void declare(const mlir::Pattern &pattern);

  void notifyPatternBegin(const mlir::Pattern &pattern,
                          mlir::Operation *op) override;
  void notifyPatternEnd(const mlir::Pattern &pattern,
                        llvm::LogicalResult status) override;
  void notifyMatchFailure(
      mlir::Location loc,
      llvm::function_ref<void(mlir::Diagnostic &)> describe) override;

  bool isActive() const { return log; }

private:
  struct Attempt {
    mlir::Location loc;
    std::string reason;
  };

  PatternLog *log = PatternLog::current();
  /// A conversion legalizes what a pattern built before that pattern ends.
  llvm::SmallVector<Attempt, 2> attempts;
};

/// Makes the patterns from index `first` on log themselves, for drivers that
/// are not Rewright's, such as the canonicalizer's.
void logPatternsFrom(mlir::RewritePatternSet &patterns, size_t first);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_PATTERNLOG_H
