#include "Records.h"

#include "mlir/TableGen/Operator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

using Kind = Pattern::Kind;

/// Prints one side of a DRR pattern with ops under their IR names, and notes
/// the ops and the C++ in it.
static std::string readDag(const Init *init, Pattern &pattern, bool isResult) {
  if (const auto *dag = dyn_cast<DagInit>(init)) {
    std::string text = "(" + readDag(dag->getOperator(), pattern, isResult);
    if (dag->getName())
      text += ":$" + dag->getNameStr().str();
    for (unsigned i = 0; i < dag->getNumArgs(); ++i) {
      text += i ? ", " : " ";
      bool isBare = isa<UnsetInit>(dag->getArg(i));
      if (!isBare)
        text += readDag(dag->getArg(i), pattern, isResult);
      if (dag->getArgName(i))
        text += (isBare ? "$" : ":$") + dag->getArgNameStr(i).str();
    }
    return text + ")";
  }
  const auto *def = dyn_cast<DefInit>(init);
  if (!def)
    return init->getAsString();
  const Record *record = def->getDef();
  if (record->isSubClassOf("Op")) {
    (isResult ? pattern.builds : pattern.matches).push_back(getOpName(record));
    if (isResult)
      pattern.dialects.insert(
          getDialectClass(record->getValueAsDef("opDialect")));
    return getOpName(record);
  }
  std::string code = getText(record, "expression");
  pattern.mentions += code + "\n";
  if (!record->isAnonymous())
    return record->getName().str();
  for (const std::string &text :
       {code, getText(record, "value"), getText(record, "summary")})
    if (!text.empty())
      return '"' + text + '"';
  return "...";
}

static void readDeclarative(const Records &records, const Record *record,
                            Pattern &pattern) {
  // mlir-tblgen numbers the patterns that have no name.
  if (record->isAnonymous()) {
    ArrayRef<const Record *> before = records.getAll("Pattern").take_until(
        [&](const Record *other) { return other == record; });
    pattern.cppName =
        "GeneratedConvert" +
        utostr(count_if(before, std::mem_fn(&Record::isAnonymous)));
  }
  pattern.source =
      readDag(record->getValueAsDag("sourcePattern"), pattern, false);
  pattern.result =
      joinMapped(*record->getValueAsListInit("resultPatterns"), ", ",
                 [&](const Init *dag) { return readDag(dag, pattern, true); });
  for (const Init *dag : *record->getValueAsListInit("supplementalPatterns"))
    readDag(dag, pattern, true);
}

/// The one pass of the pattern's own file that lists it, if it has options.
static std::string findOptionsOwner(const Records &records,
                                    const Record *pattern) {
  std::vector<const Record *> listers;
  for (const Record *lister : records.getAll("PatternLists"))
    if (records.locate(lister).file == records.locate(pattern).file &&
        is_contained(lister->getValueAsListOfDefs("cppPatterns"), pattern))
      listers.push_back(lister);
  if (listers.size() != 1 || !listers[0]->isSubClassOf("PassBase") ||
      listers[0]->getValueAsListInit("options")->empty())
    return "";
  return listers[0]->getName().str();
}

Pattern readPattern(const Records &records, const Record *record) {
  Pattern pattern;
  pattern.loc = records.locate(record);
  pattern.cppName = record->getName();
  pattern.name = record->isAnonymous()
                     ? sys::path::filename(pattern.loc.file).str() + ":" +
                           utostr(pattern.loc.line)
                     : pattern.cppName;
  if (record->isSubClassOf("Pattern")) {
    readDeclarative(records, record, pattern);
    return pattern;
  }

  pattern.summary = getText(record, "summary");
  pattern.body = records.getCode(record, "body");
  pattern.mentions = pattern.body.text;
  for (const Record *dialect : record->getValueAsListOfDefs("creates"))
    pattern.dialects.insert(getDialectClass(dialect));
  if (record->isSubClassOf("Populate")) {
    pattern.kind = Kind::Populate;
    return pattern;
  }

  if (record->isAnonymous())
    error(pattern.loc, "this pattern needs a name for C++: write `def Name : "
                       "...` and list `Name`");
  if (record->isSubClassOf("PatternSet")) {
    pattern.kind = Kind::Set;
    pattern.members = readPatternLists(records, record);
    pattern.converts = record->getValueAsBit("converts") ||
                       any_of(pattern.members, std::mem_fn(&Pattern::converts));
    return pattern;
  }

  const Record *root = record->getValueAsDef("root");
  pattern.converts = record->isSubClassOf("CppConversion");
  pattern.kind = pattern.converts ? Kind::Conversion : Kind::Cpp;
  pattern.rootClass =
      qualify("", mlir::tblgen::Operator(root).getQualCppClassName());
  pattern.matches = {getOpName(root)};
  pattern.benefit = record->getValueAsInt("benefit");
  pattern.optionsOf = findOptionsOwner(records, record);
  return pattern;
}

std::vector<Pattern> readPatternLists(const Records &records,
                                      const Record *record) {
  std::vector<Pattern> patterns;
  for (StringRef field : {"patterns", "cppPatterns"})
    for (const Record *pattern : record->getValueAsListOfDefs(field))
      patterns.push_back(readPattern(records, pattern));
  return patterns;
}

} // namespace rewright::gen
