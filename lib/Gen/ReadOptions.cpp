#include "Records.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rewright::gen {

using Kind = Option::Kind;

Enum readEnum(const Records &records, const Record *record) {
  Enum result;
  result.loc = records.locate(record);
  result.cppType = record->isSubClassOf("ExistingEnum")
                       ? qualify("", getText(record, "cppType"))
                       : record->getName().str();
  if (record->isAnonymous() && !record->isSubClassOf("ExistingEnum"))
    error(result.loc,
          "an enum needs a name: write `def Name : OptionEnum<...>`");
  for (const Record *choice : record->getValueAsListOfDefs("choices"))
    result.choices.push_back({getText(choice, "argument"),
                              getText(choice, "cppName"),
                              getText(choice, "description")});
  for (const Record *old : record->getValueAsListOfDefs("retired"))
    result.retired.emplace_back(getText(old, "argument"),
                                getText(old, "advice"));
  return result;
}

template <typename T>
static void setIntegerRange(Option &option) {
  option.kind = Kind::Int;
  option.minimum = std::numeric_limits<T>::min();
  option.maximum = int64_t(std::min<uint64_t>(
      std::numeric_limits<T>::max(), std::numeric_limits<int64_t>::max()));
}

/// Sets the kind, and the range of an integer, from the C++ type.
static void classify(Option &option) {
  StringRef type = option.cppType;
  type.consume_front("::");
  type.consume_front("std::");
  if (auto setRange =
          StringSwitch<void (*)(Option &)>(type)
              .Case("int8_t", setIntegerRange<int8_t>)
              .Case("uint8_t", setIntegerRange<uint8_t>)
              .Case("int16_t", setIntegerRange<int16_t>)
              .Case("uint16_t", setIntegerRange<uint16_t>)
              .Cases({"int", "int32_t"}, setIntegerRange<int32_t>)
              .Cases({"unsigned", "unsigned int", "uint32_t"},
                     setIntegerRange<uint32_t>)
              .Cases({"int64_t", "long", "long long"}, setIntegerRange<int64_t>)
              .Cases({"uint64_t", "size_t"}, setIntegerRange<uint64_t>)
              .Default(nullptr))
    return setRange(option);
  option.kind = StringSwitch<Kind>(type)
                    .Case("bool", Kind::Bool)
                    .Cases({"float", "double"}, Kind::Float)
                    .Case("string", Kind::String)
                    .Default(Kind::Other);
}

/// The values that an upstream `Option` lists with `clEnumValN`.
static std::vector<Enum::Choice> parseEnumValues(StringRef flags) {
  static const Regex entry(
      "clEnumValN\\([[:space:]]*([A-Za-z0-9_:]+),"
      "[[:space:]]*\"([^\"]*)\",(([[:space:]]*\"[^\"]*\")*)");
  std::vector<Enum::Choice> choices;
  for (SmallVector<StringRef> groups; entry.match(flags, &groups);
       flags = flags.drop_front(groups[0].end() - flags.begin())) {
    std::string description;
    for (auto [index, piece] :
         enumerate(SmallVector<StringRef>(split(groups[3], '"'))))
      if (index % 2)
        description += piece;
    StringRef name = groups[1].substr(groups[1].rfind(':') + 1);
    choices.push_back({groups[2].str(), name.str(), description});
  }
  return choices;
}

/// An upstream `Option`'s default as the command line spells it, if it is a
/// literal of the right kind.
static std::optional<std::string> spellCppDefault(const Option &option) {
  StringRef text = StringRef(option.cppDefault.text).trim();
  int64_t integer = 0;
  double real = 0;
  switch (option.kind) {
  case Kind::Bool:
    if (is_contained({"", "0", "false", "1", "true"}, text))
      return toStringRef(text == "1" || text == "true").str();
    break;
  case Kind::Int:
    if (text.equals_insensitive("-1u") && option.minimum == 0)
      return itostr(option.maximum);
    if (text.empty() || !text.rtrim("uUlL").getAsInteger(0, integer))
      return itostr(integer);
    break;
  case Kind::Float:
    if (text.empty() || to_float(text.rtrim("fF"), real))
      return text.empty() ? "0" : text.rtrim("fF").str();
    break;
  case Kind::String:
    if (text.empty() || (text.consume_front("\"") && text.consume_back("\"")))
      return text.str();
    break;
  case Kind::Enum:
    for (const Enum::Choice &choice : option.enumeration.choices)
      if (text.substr(text.rfind(':') + 1) == choice.cppName)
        return choice.spelling;
    break;
  case Kind::Other:
    break;
  }
  return std::nullopt;
}

Option readOption(const Records &records, const Record *record) {
  Option option;
  option.loc = records.locate(record);
  option.flag = getText(record, "argument");
  option.cppName = getText(record, "cppName");
  option.cppType = getText(record, "type");
  option.description = dedent(getText(record, "description"));
  option.isList = record->isSubClassOf("ListOption");
  option.isTyped = record->isSubClassOf("TypedOption");
  classify(option);

  if (!option.isTyped) {
    option.cppDefault = records.getCode(record, "defaultValue");
    option.cppFlags = records.getCode(record, "additionalOptFlags");
    option.enumeration.choices = parseEnumValues(option.cppFlags.text);
    if (!option.enumeration.choices.empty())
      option.kind = Kind::Enum;
    if (std::optional<std::string> spelt = spellCppDefault(option);
        spelt && !option.isList)
      option.defaults = {*spelt};
    return option;
  }

  option.defaults = getTexts(record, "defaults");
  if (record->isSubClassOf("IntRange")) {
    option.minimum = record->getValueAsInt("minimum");
    option.maximum = record->getValueAsInt("maximum");
  }
  if (record->isSubClassOf("EnumValued")) {
    option.kind = Kind::Enum;
    option.enumeration =
        readEnum(records, record->getValueAsDef("enumeration"));
    option.cppType = option.enumeration.cppType;
  }
  return option;
}

} // namespace rewright::gen
