#include "rewright/Support/PatternLog.h"

#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace rewright;

PatternLog *&PatternLog::current() {
  thread_local PatternLog *log = nullptr;
  return log;
}

std::string rewright::getPatternName(const Pattern &pattern) {
  StringRef name = pattern.getDebugName();
  if (name.empty())
    return "unnamed pattern";
  size_t scope = name.take_until([](char c) { return c == '<'; }).rfind("::");
  return name.drop_front(scope == StringRef::npos ? 0 : scope + 2).str();
}

void PatternLogger::declare(const Pattern &pattern) {
  if (log)
    log->byPattern[getPatternName(pattern)];
}

void PatternLogger::notifyPatternBegin(const Pattern &, Operation *op) {
  if (!log)
    return;
  attempts.push_back({op->getLoc(), "no reason given"});
  ++log->openAttempts;
}

/// Puts the variables that DRR's messages name into words.
static std::string reword(const std::string &reason) {
  static const std::pair<llvm::Regex, StringRef> rules[] = {
      {llvm::Regex("^There's no operation that defines operand ([0-9]+) of .*"),
       "operand \\1 is a block argument, not the result of an op"},
      {llvm::Regex("^castedOp[0-9]+ is not (::)?(mlir::)?(.*) type$"),
       "an operand is not the result of \\3"}};
  for (const auto &[regex, replacement] : rules)
    if (regex.match(reason))
      return regex.sub(replacement, reason);
  return reason;
}

void PatternLogger::notifyMatchFailure(
    Location loc, function_ref<void(Diagnostic &)> describe) {
  if (attempts.empty())
    return;
  Diagnostic diagnostic(loc, DiagnosticSeverity::Remark);
  describe(diagnostic);
  attempts.back().reason = reword(diagnostic.str());
}

void PatternLogger::notifyPatternEnd(const Pattern &pattern,
                                     LogicalResult status) {
  if (attempts.empty())
    return;
  Attempt attempt = attempts.pop_back_val();
  --log->openAttempts;
  PatternLog::Entry &entry = log->byPattern[getPatternName(pattern)];
  if (succeeded(status)) {
    ++entry.fired;
    return;
  }
  PatternLog::Misses &misses = entry.missesByReason[attempt.reason];
  if (misses.count++ > 0)
    return;
  if (auto place = attempt.loc->findInstanceOf<FileLineColLoc>())
    misses.place = (place.getFilename().getValue() + ":" +
                    Twine(place.getLine()) + ":" + Twine(place.getColumn()))
                       .str();
}

namespace {
/// Hands everything on to the driver's listener, and reasons to `logger` too.
struct Eavesdropper : RewriterBase::ForwardingListener {
  using ForwardingListener::ForwardingListener;

  void notifyMatchFailure(Location loc,
                          function_ref<void(Diagnostic &)> describe) override {
    logger.notifyMatchFailure(loc, describe);
    ForwardingListener::notifyMatchFailure(loc, describe);
  }

  PatternLogger logger;
};

struct LoggedPattern : RewritePattern {
  explicit LoggedPattern(std::unique_ptr<RewritePattern> pattern)
      : RewritePattern(pattern->getRootKind()->getStringRef(),
                       pattern->getBenefit(), pattern->getContext()),
        inner(std::move(pattern)) {
    setDebugName(inner->getDebugName());
  }

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    const PatternLog *log = PatternLog::current();
    if (!log || log->openAttempts > 0)
      return inner->matchAndRewrite(op, rewriter);
    OpBuilder::Listener *listener = rewriter.getListener();
    Eavesdropper eavesdropper(listener);
    rewriter.setListener(&eavesdropper);
    eavesdropper.logger.notifyPatternBegin(*this, op);
    LogicalResult result = inner->matchAndRewrite(op, rewriter);
    eavesdropper.logger.notifyPatternEnd(*this, result);
    rewriter.setListener(listener);
    return result;
  }

  std::unique_ptr<RewritePattern> inner;
};
} // namespace

void rewright::logPatternsFrom(RewritePatternSet &patterns, size_t first) {
  for (auto &pattern : llvm::drop_begin(patterns.getNativePatterns(), first))
    pattern = std::make_unique<LoggedPattern>(std::move(pattern));
}
