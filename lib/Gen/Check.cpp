#include "Library.h"

#include "rewright/Support/Spelling.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace llvm;

namespace rewright::gen {

using Kind = Option::Kind;

namespace {
/// Names that must differ.
class Names {
public:
  explicit Names(StringRef what) : what(what) {}

  void add(const std::string &name, const Location &loc) {
    auto [first, isNew] = seen.emplace(name, loc);
    if (isNew)
      return;
    error(loc, "the " + what + " '" + name + "' is used twice");
    note(first->second, "the first use is here");
  }

private:
  StringRef what;
  std::map<std::string, Location> seen;
};
} // namespace

static bool checkFlag(StringRef flag, StringRef what, const Location &loc) {
  auto isAllowed = [](char c) {
    return isAlnum(c) || StringRef("-_.").contains(c);
  };
  if (!flag.empty() && isAlnum(flag.front()) && all_of(flag, isAllowed))
    return true;
  std::string mended;
  for (char c : flag)
    mended += isAllowed(c) ? c : '-';
  StringRef problem = flag.empty()         ? "is empty"
                      : flag.contains(' ') ? "contains a space"
                      : flag.starts_with("-")
                          ? "starts with a dash"
                          : "may hold only letters, digits, '-', '_' and '.'";
  std::string hint = StringRef(mended).trim("-_.").str();
  error(loc, "the " + what + " '" + flag + "' " + problem +
                 (hint.empty() ? "" : "; did you mean '" + hint + "'?"));
  return false;
}

std::string diagnoseValue(const Option &option, StringRef value) {
  std::string quoted = "'" + value.str() + "'";
  switch (option.kind) {
  case Kind::Bool:
    return is_contained({"", "0", "1", "false", "true"}, value)
               ? ""
               : quoted + " is neither true nor false";
  case Kind::Int: {
    int64_t number = 0;
    if (value.getAsInteger(0, number))
      return quoted + " is not an integer";
    if (number < option.minimum)
      return value.str() + " is below the minimum " + itostr(option.minimum);
    if (number > option.maximum)
      return value.str() + " is above the maximum " + itostr(option.maximum);
    return "";
  }
  case Kind::Float: {
    double number = 0;
    return !value.empty() && to_float(value, number) && !std::isnan(number)
               ? ""
               : quoted + " is not a number";
  }
  case Kind::Enum: {
    Strings spellings;
    for (const Enum::Choice &choice : option.enumeration.choices)
      spellings.push_back(choice.spelling);
    if (is_contained(spellings, value))
      return "";
    return quoted + " is not one of " + join(spellings, ", ") +
           didYouMean(value, spellings);
  }
  case Kind::String:
  case Kind::Other:
    return "";
  }
  llvm_unreachable("unknown kind of option");
}

/// An upstream `Option`'s default is any C++, so only literals and plain words
/// can be judged.
static std::string diagnoseCppDefault(const Option &option) {
  StringRef text = StringRef(option.cppDefault.text).trim();
  if (option.kind == Kind::Other || text.empty())
    return "";
  if (!option.defaults.empty())
    return diagnoseValue(option, option.defaults.front());
  static const Regex literal(
      "^(\".*\"|[-+]?[.0-9][-+.0-9a-zA-Z]*|[a-z][a-z -]*)$");
  if (option.kind == Kind::Int && all_of(text, isDigit) &&
      option.minimum == 0 && !option.hasMaximum())
    return "";
  if (!literal.match(text))
    return "";
  if (option.kind == Kind::String)
    return "'" + text.str() + "' is not a C++ string; write \"\\\"" +
           text.str() + "\\\"\", or use StringOption";
  return "'" + text.str() + "' is not a value of type " + option.cppType;
}

static void checkEnum(const Enum &enumeration) {
  if (enumeration.choices.empty())
    error(enumeration.loc, "the enum has no values");
  Names spellings("value"), names("C++ name");
  for (const Enum::Choice &choice : enumeration.choices) {
    if (!checkFlag(choice.spelling, "value", enumeration.loc))
      continue;
    spellings.add(choice.spelling, enumeration.loc);
    names.add(choice.cppName, enumeration.loc);
    if (!isIdentifier(choice.cppName))
      error(enumeration.loc,
            "'" + choice.cppName +
                "' is not a C++ name; give one with Choice<\"" +
                choice.spelling + "\", \"...\", name = \"...\">");
  }
}

static void checkOptions(const Pass &pass) {
  Names flags("option flag"), names("C++ name");
  std::set<std::string> seen;
  for (const Option &option : pass.options) {
    if (!checkFlag(option.flag, "option flag", option.loc))
      continue;
    flags.add(option.flag, option.loc);
    if (seen.insert(option.flag).second)
      names.add(option.cppName, option.loc);
    constexpr StringLiteral members =
        " getArgument getContext getDescription getName getOperation getOptions"
        " initialize op run runOnOperation ";
    if (!isIdentifier(option.cppName) ||
        (pass.isGenerated() && hasWord(members, option.cppName)))
      error(option.loc, "'" + option.cppName +
                            "' cannot be a C++ name here; choose "
                            "another flag, or set `cppName`");
    if (option.minimum > option.maximum)
      error(option.loc, "the range of '" + option.flag + "' is empty");

    Strings problems;
    if (!option.isTyped)
      problems.push_back(diagnoseCppDefault(option));
    else if (!option.isAdopted)
      for (const std::string &value : option.defaults)
        problems.push_back(diagnoseValue(option, value));
    for (const std::string &problem : problems)
      if (!problem.empty())
        error(option.loc, "bad default for '" + option.flag + "': " + problem);
  }
  for (const Statistic &statistic : pass.statistics)
    names.add(statistic.cppName, pass.loc);
}

/// Whether `known` is this very record, in MLIR's or Rewright's own sources.
static bool isSameRecord(const Pass &pass, const Pass &known) {
  return pass.name == known.name &&
         (known.header.empty() ? pass.summary == known.summary
                               : sys::path::filename(pass.header) ==
                                     sys::path::filename(known.header));
}

static void checkOwnership(const Pass &pass, const Catalog &catalog) {
  const Pass *owner = nullptr;
  for (const Pass &known : catalog.passes) {
    if (known.flag == pass.flag && isSameRecord(pass, known))
      return;
    if (known.flag == pass.flag)
      owner = &known;
    else if (known.name == pass.name && known.cppNamespace == pass.cppNamespace)
      error(pass.loc, "'" + pass.cppNamespace + "::" + pass.name +
                          "' is already the pass '" + known.flag + "'");
  }

  if (hasWord(catalog.toolFlags, pass.flag) ||
      is_contained({"explain", "load", "lsp"}, pass.flag)) {
    error(pass.loc, "'--" + pass.flag +
                        "' is an option of the opt tool itself; choose another "
                        "flag");
  } else if (owner && owner->name.empty()) {
    error(pass.loc, "the flag '" + pass.flag +
                        "' belongs to one of MLIR's pipelines; choose another");
  } else if (owner && !pass.replacesUpstream) {
    error(pass.loc,
          "the flag '" + pass.flag + "' belongs to " +
              (owner->header.empty()
                   ? "MLIR's pass " + owner->name
                   : owner->cppNamespace + "::" + owner->name) +
              "; choose another, or say `let replacesUpstream = true;`" +
              (pass.isGenerated() ? "" : " and derive from PassExtras"));
  } else if (!owner && pass.replacesUpstream &&
             !hasWord(catalog.testFlags, pass.flag)) {
    Strings flags;
    for (const Pass &known : catalog.passes)
      flags.push_back(known.flag);
    error(pass.loc, "there is no pass '" + pass.flag + "' to replace" +
                        didYouMean(pass.flag, flags));
  }
}

static void checkExample(const Example &example) {
  static const Regex directive("CHECK(-[A-Z]+(-[0-9]+)?)?(\\{LITERAL\\})?:");
  static const Regex idle("^[[:space:]/]*CHECK");
  if (!directive.match(example.checks.text))
    error(example.loc, "the example has no CHECK: line");
  for (auto [index, line] : enumerate(splitLines(example.checks.text)))
    if (idle.match(line) && !directive.match(line))
      error({example.checks.loc.file, example.checks.loc.line + unsigned(index),
             unsigned(line.find("CHECK") + 1), line.str()},
            "this line checks nothing: a directive ends with a colon");
}

static void checkAnchor(const Pass &pass, const Catalog &catalog) {
  StringRef anchor = StringRef(pass.anchor).ltrim(':');
  bool isUnknown =
      anchor.rsplit("::").first == "mlir" && catalog.findHeader(anchor).empty();
  if (!anchor.contains('.') && !isUnknown)
    return;
  std::string hint = catalog.suggestOpClass(anchor);
  error(pass.loc, "the anchor '" + pass.anchor +
                      "' is not the C++ class of an op" +
                      (hint.empty() ? "" : "; did you mean '" + hint + "'?"));
}

static void checkBody(const Pass &pass) {
  if (!pass.constructor.empty())
    error(pass.constructor.loc,
          "a generated pass takes no `constructor`; it has create" + pass.name +
              "()");
  if (pass.kind == Pass::Kind::Pipeline && pass.steps.empty())
    error(pass.loc, "the pipeline has no steps");
  if (pass.kind == Pass::Kind::Rewrite && pass.patterns.empty() && !pass.fold)
    error(pass.loc, "the pass lists no `patterns` and no `cppPatterns`");
  if (pass.kind == Pass::Kind::Conversion && pass.illegal.empty() &&
      pass.legal.empty() && pass.typeRules.empty())
    error(pass.loc, "the conversion names nothing `legal` or `illegal`");
  for (const Pattern &pattern : pass.patterns)
    if (pattern.converts && pass.kind != Pass::Kind::Conversion)
      error(pass.loc, "'" + pattern.name +
                          "' needs a type converter, which only a "
                          "ConversionPass has");
}

/// Warns of a rule that nothing applies, unless its file only offers rules.
static void checkRulesAreUsed(const Library &library) {
  std::set<std::pair<std::string, unsigned>> used;
  auto use = [&](const Pattern &pattern) {
    used.emplace(pattern.loc.file, pattern.loc.line);
  };
  for (const File &file : library.files) {
    forEachPattern(file.patterns, use);
    for (const Pass &pass : file.passes)
      forEachPattern(pass.patterns, use);
    for (const Dialect &dialect : file.dialects)
      forEachPattern(dialect.canonicalizations, use);
  }
  for (const File &file : library.files)
    for (const Pattern &rule : file.rules)
      if ((!file.passes.empty() || !file.dialects.empty()) &&
          !used.contains({rule.loc.file, rule.loc.line}))
        warning(rule.loc,
                "no pass lists this pattern, and it is not Canonical");
}

static void checkCpp(const File &file) {
  // Without it, the file would compile under --load and fail in a project.
  if (!file.companion.empty() &&
      !StringRef(file.companion.text).contains("#include"))
    error(file.companion.loc, "this file must start with #include \"" +
                                  sys::path::filename(file.stem) + ".td.h\"");
  static const Regex readsOptions("(^|[^A-Za-z0-9_.>])options\\.");
  for (const Pattern &pattern : file.patterns)
    if (pattern.optionsOf.empty() && readsOptions.match(pattern.body.text))
      warning(pattern.loc,
              "a pattern has `options` only if exactly one pass of its "
              "file lists it, and that pass has options");
}

void checkRecords(const Library &library) {
  checkRulesAreUsed(library);
  Names flags("pass flag"), classes("name"), outputs("output name");
  for (const File &file : library.files) {
    auto addClass = [&](const std::string &name, const Location &loc) {
      constexpr StringLiteral common =
          " Attribute Block DialectRegistry Location LogicalResult MLIRContext"
          " OpBuilder OpPassManager Operation PatternRewriter Region"
          " RewritePatternSet Twine Type TypeConverter Value ValueRange impl ";
      if (hasWord(common, name))
        error(loc,
              "'" + name + "' would hide MLIR's class; choose another name");
      classes.add(file.cppNamespace + "::" + name, loc);
    };
    outputs.add(file.stem, {file.path});
    checkCpp(file);
    for (const Enum &enumeration : file.enums) {
      if (!enumeration.loc.line)
        continue;
      addClass(enumeration.cppType, enumeration.loc);
      checkEnum(enumeration);
    }
    for (const Pattern &pattern : file.patterns)
      if (pattern.kind != Pattern::Kind::Set)
        addClass(pattern.cppName, pattern.loc);
    for (const Pass &pass : file.passes) {
      addClass(pass.name, pass.loc);
      if (!pass.options.empty())
        addClass(pass.name + "Options", pass.loc);
      if (checkFlag(pass.flag, "pass flag", pass.loc)) {
        flags.add(pass.flag, pass.loc);
        checkOwnership(pass, library.catalog);
      }
      checkOptions(pass);
      for (const Example &example : pass.examples)
        checkExample(example);
      if (pass.isGenerated()) {
        checkAnchor(pass, library.catalog);
        checkBody(pass);
      }
    }
  }
}

} // namespace rewright::gen
