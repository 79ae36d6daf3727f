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
  if (log)
    attempts.push_back({op->getLoc(), "no reason given"});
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
