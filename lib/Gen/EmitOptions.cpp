#include "Library.h"

#include "llvm/Support/Format.h"

#include <cmath>

using namespace llvm;

namespace rewright::gen {

using Kind = Option::Kind;

static std::string emitInteger(int64_t value) {
  return value == std::numeric_limits<int64_t>::min() ? "INT64_MIN"
                                                      : itostr(value);
}

/// The C++ for a value that is spelt as on the command line.
static std::string emitValue(const Option &option, StringRef value) {
  if (option.kind == Kind::String)
    return quote(value);
  if (option.kind == Kind::Bool)
    return toStringRef(value != "false" && value != "0").str();
  if (int64_t number = 0;
      option.kind == Kind::Int && !value.getAsInteger(0, number))
    return emitInteger(number);
  if (double number = 0; option.kind == Kind::Float && to_float(value, number))
    return std::isinf(number) ? (number < 0 ? "-HUGE_VAL" : "HUGE_VAL")
                              : value.str();
  for (const Enum::Choice &choice : option.enumeration.choices)
    if (choice.spelling == value)
      return option.cppType + "::" + choice.cppName;
  return value.str();
}

/// The default value, or a list's default values; "" if there is none.
static std::string emitDefault(const Option &option) {
  if (!option.isTyped)
    return option.cppDefault.empty() ? "" : atLine(option.cppDefault);
  return joinMapped(option.defaults, ", ", [&](const std::string &value) {
    return emitValue(option, value);
  });
}

static std::string getTableName(const Pass &pass, const Option &option) {
  return "get" + pass.name + pascalCase(option.flag) + "Choices";
}

std::string emitEnum(const Enum &enumeration) {
  return "enum class " + enumeration.cppType + " { " +
         joinMapped(enumeration.choices, ", ",
                    std::mem_fn(&Enum::Choice::cppName)) +
         " };\n";
}

/// `hasValue()` tells a generated pass that an option was given, so its struct
/// notes which setters were called, even with the default value.
static bool tracksSetter(const Pass &pass, const Option &option) {
  return pass.isGenerated() && option.isTyped;
}

static std::string emitSetterFlag(const Pass &pass, const Option &option) {
  return "setterCalled[" + itostr(&option - pass.options.data()) + "]";
}

static std::string emitSetters(const Pass &pass, const Option &option) {
  std::string word = option.cppName;
  word[0] = toUpper(word[0]);
  auto emitSetter = [&](const std::string &name, const std::string &parameter,
                        StringRef statement) -> std::string {
    // An option called `enableFoo` leaves no room for the setter of `foo`.
    if (any_of(pass.options,
               [&](const Option &other) { return other.cppName == name; }))
      return "";
    return expand(
        R"(
  @Pass@Options &@setter@(@parameter@) {
    this->@name@@statement@;
@note@    return *this;
  }
)",
        {{"Pass", pass.name},
         {"setter", name},
         {"parameter", parameter},
         {"name", option.cppName},
         {"statement", statement},
         {"note", tracksSetter(pass, option)
                      ? "    " + emitSetterFlag(pass, option) + " = true;\n"
                      : ""}});
  };
  if (option.isList)
    return emitSetter("set" + word,
                      "::llvm::ArrayRef<" + option.cppType + "> values",
                      ".assign(values.begin(), values.end())");
  std::string text = emitSetter("set" + word, option.cppType + " value",
                                " = std::move(value)");
  if (option.kind == Kind::Bool)
    text += emitSetter("enable" + word, "bool value = true", " = value");
  return text;
}

std::string emitOptionsStruct(const Pass &pass) {
  std::string fields, setters;
  for (const Option &option : pass.options) {
    std::string value = emitDefault(option);
    fields += atLine(option.loc, option.isList ? "  ::llvm::SmallVector<" +
                                                     option.cppType + ">"
                                               : "  " + option.cppType);
    fields += "  " + option.cppName + " = " +
              (option.isList || value.empty() ? "{" + value + "}" : value) +
              ";\n";
    setters += emitSetters(pass, option);
  }
  if (pass.isGenerated())
    fields +=
        "  bool setterCalled[" + utostr(pass.options.size()) + "] = {};\n";
  return "struct " + pass.name + "Options {\n" + fields + "\n" + setters +
         "};\n";
}

std::string emitOptionTables(const Pass &pass) {
  std::string text;
  for (const Option &option : pass.options) {
    if (!option.isTyped || option.kind != Kind::Enum)
      continue;
    std::string choices, retired;
    for (const Enum::Choice &choice : option.enumeration.choices)
      choices += "    {int64_t(" + emitValue(option, choice.spelling) + "), " +
                 quote(choice.spelling) + ", " + quote(choice.description) +
                 "},\n";
    for (const auto &[spelling, advice] : option.enumeration.retired)
      retired += "    {" + quote(spelling) + ", " + quote(advice) + "},\n";
    text += expand(R"(
inline const ::rewright::Choices &@table@() {
  static const ::rewright::Choices choices = {{
@choices@  }, {
@retired@  }};
  return choices;
}
)",
                   {{"table", getTableName(pass, option)},
                    {"choices", choices},
                    {"retired", retired}});
  }
  return text;
}

static std::string emitMember(const Pass &pass, const Option &option) {
  std::string type = option.cppType;
  if (option.isTyped && option.kind == Kind::Enum)
    type += ", ::rewright::ChoiceParser<" + option.cppType + ", " +
            getTableName(pass, option) + ">";

  std::string help = option.description + " (" + describeType(option);
  if (std::string value = describeDefault(option); !value.empty())
    help += "; default: " + value;
  std::string arguments =
      quote(option.flag) + ", ::llvm::cl::desc(" + quote(help + ")") + ")";
  if (std::string value = emitDefault(option); !value.empty()) {
    if (option.isList)
      arguments +=
          ", ::llvm::cl::list_init<" + option.cppType + ">({" + value + "})";
    else if (option.isTyped)
      arguments += ", ::llvm::cl::init<" + option.cppType + ">(" + value + ")";
    else
      arguments += ", ::llvm::cl::init(" + value + ")";
  }
  if (option.isTyped && option.kind != Kind::Bool && option.kind != Kind::Enum)
    arguments += ", ::llvm::cl::value_desc(" +
                 quote(describeType({.kind = option.kind})) + ")";
  if (!option.cppFlags.empty())
    arguments += "," + atLine(option.cppFlags);
  return atLine(option.loc,
                "  ::mlir::Pass::" + std::string(option.isList ? "List" : "") +
                    "Option<" + type + "> " + option.cppName) +
         "      {*this, " + arguments + "};\n";
}

std::string emitOptionMembers(const Pass &pass) {
  return joinMapped(pass.options, "", [&](const Option &option) {
    return emitMember(pass, option);
  });
}

std::string emitOptionMethods(const Pass &pass) {
  if (pass.options.empty())
    return "";
  std::string assignments, copies, checks;
  for (const Option &option : pass.options) {
    std::string called = emitSetterFlag(pass, option);
    Substitutions values = {
        {"Pass", pass.name}, {"name", option.cppName}, {"called", called}};
    if (tracksSetter(pass, option))
      assignments += expand("    if (given.@called@ || given.@name@ != "
                            "@Pass@Options().@name@)\n  ",
                            values);
    assignments +=
        expand("    this->@name@ = std::move(given.@name@);\n", values);
    copies += expand(
        option.isList
            ? "    current.@name@ = ::rewright::getValues(this->@name@);\n"
            : "    current.@name@ = this->@name@.getValue();\n",
        values);
    if (option.isTyped && (option.hasMinimum() || option.hasMaximum()) &&
        (option.isList || !option.defaults.empty()))
      checks += expand(
          "    if (::mlir::failed(::rewright::checkRange(@pass@, @flag@, "
          "@values@, @minimum@, @maximum@, onError)))\n"
          "      return ::mlir::failure();\n",
          {{"pass", quote(pass.flag)},
           {"flag", quote(option.flag)},
           {"values",
            option.isList
                ? "::rewright::getValues(this->" + option.cppName + ")"
                : "this->" + option.cppName + ".getValue()"},
           {"minimum", emitInteger(option.minimum)},
           {"maximum", emitInteger(option.maximum)}});
  }
  std::string text =
      expand(R"(
  @Pass@Base(@Pass@Options given) : @Pass@Base() {
@assignments@  }
)",
             {{"Pass", pass.name}, {"assignments", assignments}});
  if (!pass.isGenerated() && checks.empty())
    return text;
  return text +
         expand(R"(

  @Pass@Options getOptions() const {
    @Pass@Options current;
@copies@    return current;
  }

  ::llvm::LogicalResult checkOptions([[maybe_unused]] ::rewright::ErrorHandler onError) const {
@checks@    return ::mlir::success();
  }

  ::llvm::LogicalResult initializeOptions(::llvm::StringRef text,
                                          ::rewright::ErrorHandler onError) override {
    if (::mlir::failed(::mlir::Pass::initializeOptions(text, onError)))
      return ::mlir::failure();
    return checkOptions(onError);
  }
)",
                {{"Pass", pass.name}, {"copies", copies}, {"checks", checks}});
}

} // namespace rewright::gen
