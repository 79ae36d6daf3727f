#include "Records.h"

#include "rewright/Support/Spelling.h"

using namespace llvm;

namespace rewright::gen {

static std::vector<OpSet> readOpSets(const Records &records,
                                     const Record *owner, StringRef field) {
  std::vector<OpSet> sets;
  for (const Record *record : owner->getValueAsListOfDefs(field)) {
    OpSet &set = sets.emplace_back();
    for (const Record *dialect : record->getValueAsListOfDefs("dialects"))
      set.dialects.push_back(getText(dialect, "name"));
    for (const Record *op : record->getValueAsListOfDefs("ops"))
      set.ops.push_back(getOpName(op));
    for (const Record *op : record->getValueAsListOfDefs("exceptions"))
      set.exceptions.push_back(getOpName(op));
    set.condition = records.getCode(record, "condition");
    set.conditionSummary = getText(record, "conditionSummary");
  }
  return sets;
}

static std::vector<Step> readSteps(const Records &records,
                                   const Record *owner) {
  std::vector<Step> steps;
  for (const Record *record : owner->getValueAsListOfDefs("steps")) {
    Step &step = steps.emplace_back();
    step.loc = records.locate(record);
    if (record->isSubClassOf("UntilStable")) {
      step.body = readSteps(records, record);
      step.maxRounds = record->getValueAsInt("maxRounds");
      step.mustSettle = record->getValueAsBit("mustSettle");
      if (step.maxRounds < 1)
        error(step.loc, "the limit must be at least 1");
      continue;
    }
    step.flag = getText(record, "argument");
    if (step.flag.empty()) {
      error(step.loc, "the step names no pass");
      continue;
    }
    step.forwarded = getTexts(record, "forwarded");
    std::string options = getText(record, "passOptions");
    for (StringRef option : splitOutsideBraces(options, " \n")) {
      auto [flag, value] = option.split('=');
      if (value.consume_front("$"))
        step.arguments.push_back({flag.str(), "", value.str()});
      else
        step.arguments.push_back({flag.str(), value.str(), ""});
    }
  }
  return steps;
}

static void readConversion(const Records &records, const Record *record,
                           Pass &pass) {
  pass.legal = readOpSets(records, record, "legal");
  pass.illegal = readOpSets(records, record, "illegal");
  // Patterns may build what is legal.
  for (const Record *set : record->getValueAsListOfDefs("legal")) {
    for (const Record *dialect : set->getValueAsListOfDefs("dialects"))
      pass.dialects.insert(getDialectClass(dialect));
  }
  for (const Record *rule : record->getValueAsListOfDefs("typeRules"))
    pass.typeRules.push_back({getText(rule, "cppType"),
                              records.getCode(rule, "body"),
                              records.locate(rule)});
  pass.materialize = records.getCode(record, "materialize");
  pass.convertsSignatures =
      !pass.typeRules.empty() && record->getValueAsBit("convertsSignatures");
  pass.rollback = record->getValueAsBit("rollback");
}

static void readGeneratedPass(const Records &records, const Record *record,
                              Pass &pass) {
  for (const Record *need : record->getValueAsListOfDefs("needs"))
    pass.needs.push_back(
        {readOpSets(records, need, "sets"), need->getValueAsBit("only")});
  for (const Record *dialect : record->getValueAsListOfDefs("creates"))
    pass.dialects.insert(getDialectClass(dialect));
  pass.eliminates = readOpSets(records, record, "eliminates");
  if (record->isSubClassOf("PatternLists"))
    pass.patterns = readPatternLists(records, record);

  if (record->isSubClassOf("RewritePass")) {
    pass.kind = Pass::Kind::Rewrite;
    pass.fold = record->getValueAsBit("fold");
    pass.maxRewrites = record->getValueAsInt("maxRewrites");
  } else if (record->isSubClassOf("ConversionPass")) {
    pass.kind = Pass::Kind::Conversion;
    readConversion(records, record, pass);
  } else if (record->isSubClassOf("Pipeline")) {
    pass.kind = Pass::Kind::Pipeline;
    pass.steps = readSteps(records, record);
  } else {
    pass.kind = Pass::Kind::Cpp;
    pass.body = records.getCode(record, "body");
  }
}

static Pass readPass(const Records &records, const Record *record) {
  Pass pass;
  pass.loc = records.locate(record);
  pass.name = record->getName();
  if (record->isAnonymous())
    error(pass.loc, "a pass needs a name: write `def Name : ...`");
  pass.flag = getText(record, "argument");
  pass.summary = dedent(getText(record, "summary"));
  pass.description = dedent(getText(record, "description"));
  pass.baseClass = getText(record, "baseClass");
  pass.anchor = StringRef(pass.baseClass).split('<').second.rsplit('>').first;
  pass.constructor = records.getCode(record, "constructor");
  for (std::string &dialect : getTexts(record, "dependentDialects"))
    pass.dialects.insert(std::move(dialect));
  for (const Record *option : record->getValueAsListOfDefs("options"))
    pass.options.push_back(readOption(records, option));
  for (const Record *statistic : record->getValueAsListOfDefs("statistics"))
    pass.statistics.push_back({getText(statistic, "cppName"),
                               getText(statistic, "name"),
                               getText(statistic, "description")});

  if (record->isSubClassOf("PassExtras")) {
    pass.replacesUpstream = record->getValueAsBit("replacesUpstream");
    for (const Record *example : record->getValueAsListOfDefs("examples"))
      pass.examples.push_back(
          {records.getCode(example, "input"),
           records.getCode(example, "checks"), getText(example, "passOptions"),
           example->getValueAsBit("expectsFailure"),
           getTexts(example, "toolFlags"), records.locate(example)});
  }
  if (record->isSubClassOf("GeneratedPass"))
    readGeneratedPass(records, record, pass);
  return pass;
}

/// Takes the namespace from the passes that name one.
static void readNamespace(const Records &records, File &file) {
  const Record *first = nullptr;
  for (const Record *record : records.getOwn("PassExtras")) {
    std::string name = getText(record, "cppNamespace");
    name = StringRef(name).ltrim(':').str();
    if (name.empty())
      continue;
    if (!all_of(split(name, "::"), isIdentifier)) {
      error(records.locate(record, "cppNamespace"),
            "'" + name + "' is not a C++ namespace");
    } else if (first && name != file.cppNamespace) {
      error(records.locate(record, "cppNamespace"),
            "the passes of one file share one namespace");
      note(records.locate(first, "cppNamespace"), "the other one is here");
    }
    first = record;
    file.cppNamespace = name;
  }
}

/// Collects the C++ that mlir-tblgen copies, to point errors in it back here.
static void readSnippets(const Records &records, File &file) {
  for (const Record *record : records.getUsers())
    for (StringRef field :
         {"predExpr", "expression", "body", "defaultBody", "builderCall",
          "constBuilderCall", "convertFromStorage", "extraClassDeclaration",
          "extraClassDefinition"})
      if (Code code = records.getCode(record, field);
          !code.empty() && !record->isSubClassOf("CppPatternSource"))
        file.snippets.push_back(std::move(code));
}

void readPasses(const Records &records, File &file) {
  readNamespace(records, file);
  readSnippets(records, file);
  for (const Record *record : records.getOwn("Include"))
    file.headers.insert(getText(record, "header"));
  for (const Record *record : records.getOwn("Declare"))
    file.declarations.emplace_back(getText(record, "cppNamespace"),
                                   records.getCode(record, "body"));
  for (const Record *record : records.getOwn("OptionEnum"))
    if (!record->isSubClassOf("ExistingEnum"))
      file.enums.push_back(readEnum(records, record));
  for (const Record *record : records.getOwn("CppPatternSource"))
    if (!record->isSubClassOf("Populate") && !record->isAnonymous())
      file.patterns.push_back(readPattern(records, record));
  for (const Record *record : records.getOwn("Pattern"))
    file.rules.push_back(readPattern(records, record));
  for (const Record *record : records.getOwn("PassBase"))
    file.passes.push_back(readPass(records, record));
}

} // namespace rewright::gen
