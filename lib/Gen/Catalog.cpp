#include "Catalog.h"
#include "Text.h"

using namespace llvm;

namespace rewright::gen {

static bool fromJSON(const json::Value &value, Enum::Choice &choice,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("spelling", choice.spelling) &&
         object.map("cppName", choice.cppName) &&
         object.map("description", choice.description);
}

static bool fromJSON(const json::Value &value, Option &option,
                     json::Path path) {
  json::ObjectMapper object(value, path);
  int kind = 0;
  std::map<std::string, std::string> retired;
  bool isValid = object && object.map("flag", option.flag) &&
                 object.map("cppName", option.cppName) &&
                 object.map("cppType", option.cppType) &&
                 object.map("kind", kind) &&
                 object.map("description", option.description) &&
                 object.map("isList", option.isList) &&
                 object.map("isTyped", option.isTyped) &&
                 object.map("defaults", option.defaults) &&
                 object.map("minimum", option.minimum) &&
                 object.map("maximum", option.maximum) &&
                 object.map("choices", option.enumeration.choices) &&
                 object.map("retired", retired);
  option.kind = Option::Kind(std::clamp(kind, 0, int(Option::Kind::Other)));
  option.enumeration.cppType = option.cppType;
  option.enumeration.retired.assign(retired.begin(), retired.end());
  return isValid;
}

static bool fromJSON(const json::Value &value, Pass &pass, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("flag", pass.flag) &&
         object.map("name", pass.name) && object.map("summary", pass.summary) &&
         object.map("description", pass.description) &&
         object.map("namespace", pass.cppNamespace) &&
         object.map("header", pass.header) &&
         object.map("registration", pass.registration) &&
         object.map("replacesUpstream", pass.replacesUpstream) &&
         object.map("options", pass.options);
}

void Catalog::load(StringRef path) {
  std::optional<std::string> text = readFile(path);
  if (!text)
    return;
  Expected<json::Value> value = json::parse(*text);
  if (!value)
    return error({path.str()}, "not a catalog: " + toString(value.takeError()));
  json::Path::Root root;
  json::ObjectMapper object(*value, root);
  Catalog other;
  if (!object || !object.map("passes", other.passes) ||
      !object.map("classesByHeader", other.classesByHeader) ||
      !object.mapOptional("headersByRecordFile", other.headersByRecordFile) ||
      !object.mapOptional("dialectNames", other.dialectNames) ||
      !object.mapOptional("toolFlags", other.toolFlags) ||
      !object.mapOptional("testFlags", other.testFlags))
    return error({path.str()}, "not a catalog: " + toString(root.getError()));
  std::ranges::move(other.passes, std::back_inserter(passes));
  classesByHeader.merge(other.classesByHeader);
  headersByRecordFile.merge(other.headersByRecordFile);
  dialectNames += other.dialectNames;
  toolFlags += other.toolFlags;
  testFlags += other.testFlags;
}

const Pass *Catalog::findPass(StringRef flag) const {
  for (const Pass &pass : reverse(passes))
    if (pass.flag == flag)
      return &pass;
  return nullptr;
}

std::string Catalog::suggestOpClass(StringRef name) const {
  auto [dialect, op] = name.split('.');
  std::string wanted =
      op.empty() ? name.rsplit("::").second.str() : pascalCase(op) + "Op";
  for (StringRef scope : {dialect, StringRef("mlir"), StringRef("func")})
    if (StringRef found = findClass((scope + "::" + wanted).str()).second;
        !found.empty())
      return "::" + found.str();
  return "";
}

void Catalog::addClass(StringRef header, StringRef cppClass) {
  std::string &words = classesByHeader[header.str()];
  words += (words.empty() ? " " : "") + cppClass.ltrim(':').str() + " ";
}

std::pair<StringRef, StringRef> Catalog::findClass(StringRef cppClass) const {
  for (StringRef scope : {" ", " mlir::"}) {
    std::string word = (scope + cppClass.ltrim(':') + " ").str();
    for (const auto &[header, words] : classesByHeader)
      if (size_t start = words.find(word); start != std::string::npos)
        return {header, StringRef(words).substr(start, word.size()).trim()};
  }
  return {};
}

std::pair<StringRef, StringRef> Catalog::findDialect(StringRef scope) const {
  for (const auto &[header, text] : classesByHeader) {
    StringRef words = text;
    for (size_t end = 0; (end = words.find("Dialect ", end)) != StringRef::npos;
         ++end) {
      StringRef name = words.take_front(end + 7).rsplit(' ').second;
      StringRef own = name.rsplit("::").first;
      if (own == scope || (own.consume_front("mlir::") && own == scope))
        return {header, name};
    }
  }
  return {};
}

StringRef Catalog::findHeader(StringRef cppClass) const {
  if (StringRef header = findClass(cppClass).first; !header.empty())
    return header;
  StringRef scope = cppClass.ltrim(':').rsplit("::").first;
  return scope == "mlir" ? "" : findDialect(scope).first;
}

std::string Catalog::findDialectOfOp(StringRef cppClass) const {
  StringRef name = cppClass.ends_with("Op") ? findClass(cppClass).second : "";
  StringRef dialect =
      name.empty() ? "" : findDialect(name.rsplit("::").first).second;
  return dialect.empty() ? "" : "::" + dialect.str();
}

} // namespace rewright::gen
