//===- Spelling.h - Flags and options as users type them --------*- C++ -*-===//
//
// Header-only, so that the generator can use it without linking MLIR.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_SUPPORT_SPELLING_H
#define REWRIGHT_SUPPORT_SPELLING_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace rewright {

/// The candidate that `typed` is most likely a misspelling of, or "".
template <typename Range>
std::string findNearest(llvm::StringRef typed, const Range &candidates) {
  std::string best;
  size_t bestDistance = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const auto &element : candidates) {
    llvm::StringRef candidate = element;
    size_t distance = typed.edit_distance_insensitive(candidate);
    // Replacing every letter is not a misspelling.
    if (distance < bestDistance &&
        distance < std::max(typed.size(), candidate.size())) {
      best = candidate;
      bestDistance = distance;
    }
  }
  if (best.empty() && typed.size() > 2)
    for (const auto &element : candidates)
      if (llvm::StringRef(element).contains_insensitive(typed))
        return std::string(element);
  return best;
}

/// "; did you mean 'name'?", or "" if no candidate is near.
template <typename Range>
std::string didYouMean(llvm::StringRef typed, const Range &candidates) {
  std::string nearest = findNearest(typed, candidates);
  return nearest.empty() ? "" : "; did you mean '" + nearest + "'?";
}

/// Splits at each of `separators` outside braces and quotes, as MLIR splits
/// options and lists. Empty pieces are dropped.
inline llvm::SmallVector<llvm::StringRef>
splitOutsideBraces(llvm::StringRef text, llvm::StringRef separators) {
  llvm::SmallVector<llvm::StringRef> pieces;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() ||
        (!quote && !depth && separators.contains(text[i]))) {
      if (llvm::StringRef piece = text.slice(start, i).trim(); !piece.empty())
        pieces.push_back(piece);
      start = i + 1;
    } else if (quote) {
      quote = text[i] == quote ? 0 : quote;
    } else if (text[i] == '"' || text[i] == '\'') {
      quote = text[i];
    } else {
      depth += (text[i] == '{') - (depth && text[i] == '}');
    }
  }
  return pieces;
}

/// `value` without the braces or quotes around it.
inline llvm::StringRef unwrapValue(llvm::StringRef value) {
  for (llvm::StringRef pair : {"{}", "\"\"", "''"})
    if (value.size() > 1 && value.front() == pair[0] && value.back() == pair[1])
      return value.drop_front().drop_back();
  return value;
}

/// A pass or pipeline as `--help` lists it. MLIR has no other way to ask a
/// registered pipeline for its options, or an option for its values.
struct HelpEntry {
  struct Option {
    std::string flag;
    std::vector<std::string> values;
  };
  std::string flag;
  std::string summary;
  std::vector<Option> options;
};

/// The column at which `--help` prints a pass's flag.
constexpr size_t kHelpIndent = 6;

inline std::vector<HelpEntry> parseHelp(llvm::StringRef text) {
  std::vector<HelpEntry> entries;
  bool inEntry = false;
  while (!text.empty()) {
    llvm::StringRef line;
    std::tie(line, text) = text.split('\n');
    llvm::StringRef rest = line.ltrim(' ');
    size_t indent = line.size() - rest.size();
    auto takeName = [&] { return rest.substr(0, rest.find_first_of("= ")); };
    if (rest.consume_front("--")) {
      inEntry = indent >= kHelpIndent;
      if (indent == kHelpIndent)
        entries.push_back(
            {takeName().str(), rest.split(" - ").second.trim().str(), {}});
      else if (indent == kHelpIndent + 2 && !entries.empty())
        entries.back().options.push_back({takeName().str(), {}});
    } else if (inEntry && rest.consume_front("=") && !entries.empty() &&
               !entries.back().options.empty()) {
      entries.back().options.back().values.push_back(takeName().str());
    }
  }
  return entries;
}

} // namespace rewright

#endif // REWRIGHT_SUPPORT_SPELLING_H
