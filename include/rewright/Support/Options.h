//===- Options.h - What typed options need at run time ----------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_OPTIONS_H
#define REWRIGHT_SUPPORT_OPTIONS_H

#include "mlir/Pass/Pass.h"

namespace rewright {

using ErrorHandler =
    llvm::function_ref<llvm::LogicalResult(const llvm::Twine &)>;

/// The spellings of an enum.
struct Choices {
  struct Choice {
    int64_t value;
    llvm::StringLiteral spelling;
    llvm::StringLiteral description;
  };
  struct Retired {
    llvm::StringLiteral spelling;
    llvm::StringLiteral advice;
  };

  /// The spelling of `value`, or "" if the enum has no such value.
  llvm::StringRef spell(int64_t value) const;

  /// The value spelt `text`. An unknown spelling is reported on `option`.
  std::optional<int64_t> parse(llvm::cl::Option &option,
                               llvm::StringRef text) const;

  std::vector<Choice> choices;
  std::vector<Retired> retired;
};

/// Takes its values from the type, since `ListOption` parses its elements with
/// a second parser that `llvm::cl::values` does not reach.
template <typename Enum, const Choices &(*getChoices)()>
struct ChoiceParser : llvm::cl::parser<Enum> {
  using llvm::cl::parser<Enum>::parser;

  void initialize() {
    for (const Choices::Choice &choice : getChoices().choices)
      this->addLiteralOption(choice.spelling, static_cast<Enum>(choice.value),
                             choice.description);
  }

  bool parse(llvm::cl::Option &option, llvm::StringRef, llvm::StringRef text,
             Enum &result) {
    std::optional<int64_t> value = getChoices().parse(option, text);
    if (value)
      result = static_cast<Enum>(*value);
    return !value;
  }

  static void print(llvm::raw_ostream &os, Enum value) {
    os << getChoices().spell(static_cast<int64_t>(value));
  }
};

/// Reports the first of `values` outside [minimum, maximum].
llvm::LogicalResult checkRange(llvm::StringRef pass, llvm::StringRef option,
                               llvm::ArrayRef<int64_t> values, int64_t minimum,
                               int64_t maximum, ErrorHandler onError);

/// The values of a list option, whose own `operator*() const` does not compile.
template <typename T, typename Parser>
llvm::SmallVector<T> getValues(const mlir::Pass::ListOption<T, Parser> &list) {
  return {list.begin(), list.end()};
}

/// A value as the command line spells it.
std::string spellValue(bool value);
std::string spellValue(int64_t value);
std::string spellValue(double value);
std::string spellValue(const std::string &value);

template <typename T, typename Parser>
std::string spellValueWith(const T &value) {
  if constexpr (std::is_enum_v<T>) {
    std::string text;
    llvm::raw_string_ostream os(text);
    Parser::print(os, value);
    return text;
  } else {
    return spellValue(value);
  }
}

/// " flag=value", for passing `option` on to another pass.
template <typename T, typename Parser>
std::string spellOption(llvm::StringRef flag,
                        const mlir::Pass::Option<T, Parser> &option) {
  return " " + flag.str() + "=" + spellValueWith<T, Parser>(option.getValue());
}

template <typename T, typename Parser>
std::string spellOption(llvm::StringRef flag,
                        const mlir::Pass::ListOption<T, Parser> &option) {
  std::string text;
  for (const T &value : option)
    text += (text.empty() ? "" : ",") + spellValueWith<T, Parser>(value);
  return " " + flag.str() + "={" + text + "}";
}

} // namespace rewright

#endif // REWRIGHT_SUPPORT_OPTIONS_H
