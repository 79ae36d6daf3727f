#include "Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TableGen/Error.h"

using namespace llvm;

namespace rewright::gen {

static void report(const Location &loc, SourceMgr::DiagKind kind,
                   const Twine &message) {
  SourceMgr sources;
  int line = loc.line ? int(loc.line) : -1;
  SMDiagnostic(sources, SMLoc(), loc.file, line, int(loc.column) - 1, kind,
               message.str(), loc.text, {})
      .print(loc.file.empty() ? "rewright-tblgen" : nullptr, errs());
}

void error(const Location &loc, const Twine &message) {
  ++ErrorsPrinted;
  report(loc, SourceMgr::DK_Error, message);
}

void warning(const Location &loc, const Twine &message) {
  report(loc, SourceMgr::DK_Warning, message);
}

void note(const Location &loc, const Twine &message) {
  report(loc, SourceMgr::DK_Note, message);
}

bool hadError() { return ErrorsPrinted > 0; }

std::string getRealPath(StringRef path) {
  SmallString<256> real;
  return sys::fs::real_path(path, real) ? path.str() : std::string(real);
}

std::optional<std::string> readFile(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path);
  if (buffer)
    return (*buffer)->getBuffer().str();
  error({path.str()}, "cannot read the file: " + buffer.getError().message());
  return std::nullopt;
}

void writeFile(const Twine &path, StringRef text) {
  std::string name = path.str();
  if (auto old = MemoryBuffer::getFile(name);
      old && (*old)->getBuffer() == text)
    return;
  // If this fails, so does the write, which is reported.
  std::ignore = sys::fs::create_directories(sys::path::parent_path(name));
  if (Error failure = writeToOutput(name, [&](raw_ostream &os) {
        os << text;
        return Error::success();
      }))
    error({}, "cannot write " + toString(std::move(failure)));
}

std::string expand(StringRef pattern, Substitutions values) {
  std::string text;
  pattern.consume_front("\n");
  while (!pattern.empty()) {
    auto [before, rest] = pattern.split('@');
    auto [name, after] = rest.split('@');
    text += before;
    const auto *value =
        find_if(values, [&](const auto &entry) { return entry.first == name; });
    if (value != values.end())
      text += value->second;
    else if (!name.empty())
      reportFatalInternalError("no value for @" + name + "@");
    pattern = after;
  }
  return text;
}

std::string quote(StringRef text) {
  std::string literal;
  raw_string_ostream os(literal);
  (os << '"').write_escaped(text) << '"';
  // "??/" would draw a warning about trigraphs.
  return join(split(literal, "??"), "?\\?");
}

std::string pascalCase(StringRef text) {
  std::string name;
  bool startsWord = true;
  for (char c : text) {
    if (isAlnum(c))
      name += startsWord ? toUpper(c) : c;
    startsWord = !isAlnum(c);
  }
  return name;
}

bool isIdentifier(StringRef name) {
  constexpr StringLiteral keywords =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch"
      " char class compl concept const consteval constexpr constinit continue"
      " decltype default delete do double else enum explicit export extern"
      " false float for friend goto if inline int long mutable namespace new"
      " noexcept not not_eq nullptr operator or or_eq private protected public"
      " register requires return short signed sizeof static struct switch"
      " template this throw true try typedef typeid typename union unsigned"
      " using virtual void volatile while xor xor_eq ";
  return !name.empty() && !isDigit(name.front()) &&
         all_of(name, [](char c) { return isAlnum(c) || c == '_'; }) &&
         !keywords.contains((" " + name + " ").str());
}

std::string dedent(StringRef text) {
  SmallVector<StringRef> lines = splitLines(text.rtrim());
  // The first line follows the opening bracket, so its indent says nothing.
  size_t indent = StringRef::npos;
  for (StringRef line : drop_begin(lines))
    indent = std::min(indent, line.find_first_not_of(" \t"));
  std::string result = lines.front().trim().str();
  for (StringRef line : drop_begin(lines))
    result += "\n" + line.substr(indent).rtrim().str();
  return StringRef(result).ltrim('\n').str();
}

std::string qualify(StringRef scope, StringRef name) {
  scope.consume_front("::");
  name.consume_front("::");
  return (scope.empty() ? "::" + name : "::" + scope + "::" + name).str();
}

std::string inNamespace(StringRef name, const Twine &text) {
  name.consume_front("::");
  if (name.empty())
    return text.str();
  return ("namespace " + name + " {\n" + text + "} // namespace " + name + "\n")
      .str();
}

static constexpr StringLiteral kResume = "#line RESUME";

std::string atLine(const Location &loc, StringRef text) {
  if (!loc.line)
    return text.str();
  return ("\n#line " + Twine(loc.line) + " " + quote(loc.file) + "\n" + text +
          "\n" + kResume + "\n")
      .str();
}

std::string finishLines(StringRef text, StringRef path) {
  std::string result;
  unsigned next = 1;
  text.consume_back("\n");
  for (StringRef line : split(text, '\n')) {
    ++next;
    result += line == kResume ? "#line " + utostr(next) + " " + quote(path)
                              : line.str();
    result += '\n';
  }
  return result;
}

std::string describeType(const Option &option) {
  constexpr StringLiteral names[] = {"bool", "int", "float", "string", "enum"};
  std::string text = option.kind == Option::Kind::Other
                         ? option.cppType
                         : names[size_t(option.kind)].str();
  if (option.isList)
    text = "list of " + text;
  // The limits of a C++ type are not worth a mention.
  bool hasMinimum = option.minimum > std::numeric_limits<int32_t>::min();
  bool hasMaximum = option.hasMaximum() &&
                    option.maximum != std::numeric_limits<int32_t>::max() &&
                    option.maximum != std::numeric_limits<uint32_t>::max();
  if (hasMinimum && hasMaximum)
    text += " from " + itostr(option.minimum) + " to " + itostr(option.maximum);
  else if (hasMinimum)
    text += " >= " + itostr(option.minimum);
  else if (hasMaximum)
    text += " <= " + itostr(option.maximum);
  return text;
}

std::string describeDefault(const Option &option) {
  if (option.defaults.empty())
    return option.isList ? "empty" : option.cppDefault.text;
  return joinMapped(option.defaults, ",", [&](const std::string &value) {
    return option.kind == Option::Kind::String ? '"' + value + '"' : value;
  });
}

std::string describe(ArrayRef<OpSet> sets) {
  return joinMapped(sets, "; ", [](const OpSet &set) {
    std::string text = !set.ops.empty()        ? join(set.ops, ", ") + " "
                       : !set.dialects.empty() ? join(set.dialects, ", ") + " "
                                               : "";
    text += "ops";
    if (!set.exceptions.empty())
      text += " other than " + join(set.exceptions, ", ");
    if (!set.conditionSummary.empty())
      text += " that " + set.conditionSummary;
    else if (!set.condition.empty())
      text += " where " + dedent(set.condition.text);
    return text;
  });
}

} // namespace rewright::gen
