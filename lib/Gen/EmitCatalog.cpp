//===- EmitCatalog.cpp - The model as JSON --------------------------------===//
//
// Other libraries' pipelines and the docs site read this.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using json::Object;
using json::Value;

namespace rewright::gen {

static Value toJSON(const Enum::Choice &choice) {
  return Object{{"spelling", choice.spelling},
                {"cppName", choice.cppName},
                {"description", choice.description}};
}

static Value toJSON(const Option &option) {
  Object retired;
  for (const auto &[spelling, advice] : option.enumeration.retired)
    retired[spelling] = advice;
  return Object{{"flag", option.flag},
                {"cppName", option.cppName},
                {"pythonName", getPythonName(option)},
                {"cppType", option.cppType},
                {"description", option.description},
                {"kind", int(option.kind)},
                {"type", describeType(option)},
                {"isList", option.isList},
                {"isTyped", option.isTyped},
                {"defaults", option.defaults},
                {"default", describeDefault(option)},
                {"minimum", option.minimum},
                {"maximum", option.maximum},
                {"choices", option.enumeration.choices},
                {"retired", std::move(retired)}};
}

static Value toJSON(const Statistic &statistic) {
  return Object{{"name", statistic.name},
                {"description", statistic.description}};
}

static Value toJSON(const OpSet &set) {
  return Object{{"dialects", set.dialects},
                {"ops", set.ops},
                {"exceptions", set.exceptions},
                {"condition", dedent(set.condition.text)},
                {"conditionSummary", set.conditionSummary}};
}

static Value toJSON(const Need &need) {
  return Object{{"only", need.only}, {"sets", need.sets}};
}

static Value toJSON(const Pattern &pattern) {
  constexpr StringLiteral kinds[] = {"declarative", "cpp", "conversion",
                                     "populate", "set"};
  return Object{{"kind", kinds[size_t(pattern.kind)]},
                {"name", pattern.name},
                {"summary", pattern.summary},
                {"source", pattern.source},
                {"result", pattern.result},
                {"body", dedent(pattern.body.text)},
                {"matches", pattern.matches},
                {"builds", pattern.builds},
                {"converts", pattern.converts},
                {"members", pattern.members}};
}

static Value toJSON(const TypeRule &rule) {
  return Object{{"cppType", rule.cppType}, {"body", dedent(rule.body.text)}};
}

static Value toJSON(const Step::Argument &argument) {
  return Object{{"flag", argument.flag},
                {"value", argument.value},
                {"option", argument.option}};
}

static Value toJSON(const Step &step) {
  return Object{{"flag", step.flag},
                {"arguments", step.arguments},
                {"body", step.body},
                {"maxRounds", step.maxRounds}};
}

static Value toJSON(const Example &example) {
  return Object{{"input", dedent(example.input.text)},
                {"options", example.options},
                {"flags", example.toolFlags},
                {"fails", example.expectsFailure}};
}

Value toJSON(const Pass &pass) {
  constexpr StringLiteral kinds[] = {"plain", "cpp", "rewrite", "conversion",
                                     "pipeline"};
  return Object{{"kind", kinds[size_t(pass.kind)]},
                {"name", pass.name},
                {"pythonName", getPythonName(pass)},
                {"flag", pass.flag},
                {"summary", pass.summary},
                {"description", pass.description},
                {"anchor", pass.anchor},
                {"constructor", dedent(pass.constructor.text)},
                {"group", pass.group},
                {"namespace", pass.cppNamespace},
                {"header", pass.header},
                {"registration", pass.registration},
                {"replacesUpstream", pass.replacesUpstream},
                {"dependentDialects", json::Array(pass.dialects)},
                {"options", pass.options},
                {"statistics", pass.statistics},
                {"needs", pass.needs},
                {"eliminates", pass.eliminates},
                {"patterns", pass.patterns},
                {"legal", pass.legal},
                {"illegal", pass.illegal},
                {"typeRules", pass.typeRules},
                {"steps", pass.steps},
                {"examples", pass.examples}};
}

static Value toJSON(const Member::Part &part) {
  return Object{{"role", part.role},
                {"name", part.name},
                {"description", part.description}};
}

static Value toJSON(const Member &member) {
  return Object{{"kind", member.kind},
                {"name", member.name},
                {"cppClass", member.cppClass},
                {"summary", member.summary},
                {"description", member.description},
                {"assemblyFormat", member.assemblyFormat},
                {"traits", member.traits},
                {"parts", member.parts}};
}

Value toJSON(const Dialect &dialect) {
  return Object{{"name", dialect.name},
                {"cppClass", dialect.cppClass},
                {"summary", dialect.summary},
                {"description", dialect.description},
                {"members", dialect.members},
                {"canonicalizations", dialect.canonicalizations}};
}

std::string emitCatalog(const Library &library) {
  json::Array passes, dialects;
  Object classes, headers;
  for (const File &file : library.files) {
    std::string header = file.stem + ".td.h";
    headers[file.name] = header;
    for (const Pass &pass : file.passes)
      passes.push_back(pass);
    for (Dialect dialect : file.dialects) {
      for (const File &other : library.files)
        copy_if(other.irEnums, std::back_inserter(dialect.members),
                [&](const Member &member) {
                  return member.cppClass ==
                         qualify(dialect.cppNamespace, member.name);
                });
      dialects.push_back(dialect);
      (*dialects.back().getAsObject())["header"] = header;
    }
    if (auto own = library.catalog.classesByHeader.find(header);
        own != library.catalog.classesByHeader.end())
      classes[header] = own->second;
  }
  return formatv("{0}\n",
                 Value(Object{{"name", library.request.name},
                              {"passes", std::move(passes)},
                              {"dialects", std::move(dialects)},
                              {"headersByRecordFile", std::move(headers)},
                              {"classesByHeader", std::move(classes)}}));
}

} // namespace rewright::gen
