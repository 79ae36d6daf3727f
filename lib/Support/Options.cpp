#include "rewright/Support/Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using namespace llvm;
using namespace rewright;

StringRef Choices::spell(int64_t value) const {
  for (const Choice &choice : choices)
    if (choice.value == value)
      return choice.spelling;
  return "";
}

std::optional<int64_t> Choices::parse(cl::Option &option,
                                      StringRef text) const {
  SmallVector<StringRef> spellings;
  for (const Choice &choice : choices) {
    if (choice.spelling == text)
      return choice.value;
    spellings.push_back(choice.spelling);
  }
  const auto old = find_if(
      retired, [&](const Retired &entry) { return entry.spelling == text; });
  if (old != retired.end())
    option.error("'" + text + "' is no longer a value: " + old->advice);
  else
    option.error("unknown value '" + text + "'; the values are " +
                 join(spellings, ", "));
  return std::nullopt;
}

LogicalResult rewright::checkRange(StringRef pass, StringRef option,
                                   ArrayRef<int64_t> values, int64_t minimum,
                                   int64_t maximum, ErrorHandler onError) {
  for (int64_t value : values)
    if (value < minimum || value > maximum)
      return onError(
          formatv("option '{0}' of '{1}' is {2}, but must be {3} {4}", option,
                  pass, value, value < minimum ? "at least" : "at most",
                  value < minimum ? minimum : maximum)
              .str());
  return success();
}

std::string rewright::spellValue(bool value) {
  return toStringRef(value).str();
}

std::string rewright::spellValue(int64_t value) { return itostr(value); }

std::string rewright::spellValue(double value) {
  std::array<char, 32> text;
  return {text.begin(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string rewright::spellValue(const std::string &value) {
  // MLIR's option syntax has no escapes, only three kinds of brackets.
  if (value.find('"') == std::string::npos)
    return '"' + value + '"';
  if (value.find('\'') == std::string::npos)
    return '\'' + value + '\'';
  return '{' + value + '}';
}
