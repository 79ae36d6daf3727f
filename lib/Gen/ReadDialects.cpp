#include "Records.h"

#include "mlir/TableGen/AttrOrTypeDef.h"
#include "mlir/TableGen/EnumInfo.h"
#include "mlir/TableGen/Operator.h"

using namespace llvm;
namespace tblgen = mlir::tblgen;

namespace rewright::gen {

static Member readMember(const Records &records, const Record *record,
                         StringRef kind, std::string name, StringRef cppClass) {
  Member member = {.kind = kind.str(),
                   .name = std::move(name),
                   .cppClass = qualify("", cppClass),
                   .summary = dedent(getText(record, "summary")),
                   .description = dedent(getText(record, "description")),
                   .assemblyFormat = dedent(getText(record, "assemblyFormat")),
                   .loc = records.locate(record)};
  if (record->getValue("traits"))
    for (const Record *trait : record->getValueAsListOfDefs("traits"))
      if (!trait->isAnonymous())
        member.traits.push_back(trait->getName().str());
  return member;
}

static Member readOp(const Records &records, const Record *record,
                     Dialect &dialect) {
  tblgen::Operator op(record);
  Member member = readMember(records, record, "op", op.getOperationName(),
                             op.getQualCppClassName());
  auto add = [&](StringRef role, StringRef name, const Twine &description) {
    member.parts.push_back({role.str(), name.str(), description.str()});
  };
  for (const auto &operand : op.getOperands())
    add("operand", operand.name,
        operand.constraint.getSummary() +
            (operand.isOptional() ? " (optional)" : ""));
  for (const auto &attribute : op.getAttributes())
    add("attribute", attribute.name,
        attribute.attr.getSummary() +
            (attribute.attr.hasDefaultValue()
                 ? " (default: " + attribute.attr.getDefaultValue().str() + ")"
             : attribute.attr.isOptional() ? " (optional)"
                                           : ""));
  for (const auto &result : op.getResults())
    add("result", result.name, result.constraint.getSummary());
  for (const auto &region : op.getRegions())
    add("region", region.name, region.constraint.getSummary());

  if (op.getTrait("::mlir::OpTrait::ConstantLike") && op.getNumArgs() == 1 &&
      op.getNumNativeAttributes() == 1)
    dialect.constants.push_back(
        {member.cppClass, op.getAttribute(0).name.str(),
         op.getAttribute(0).attr.getStorageType().str()});
  return member;
}

static Member readAttrOrType(const Records &records, const Record *record,
                             const Dialect &dialect) {
  tblgen::AttrOrTypeDef def(record);
  bool isType = record->isSubClassOf("TypeDef");
  Member member =
      readMember(records, record, isType ? "type" : "attribute",
                 (isType ? "!" : "#") + dialect.name + "." +
                     def.getMnemonic().value_or(def.getCppClassName()).str(),
                 qualify(dialect.cppNamespace, def.getCppClassName()));
  for (const tblgen::AttrOrTypeParameter &parameter : def.getParameters())
    member.parts.push_back(
        {"parameter", parameter.getName().str(),
         parameter.getSummary().value_or(parameter.getCppType()).str()});
  return member;
}

static Member readEnumInfo(const Records &records, const Record *record) {
  tblgen::EnumInfo info(record);
  Member member =
      readMember(records, record, "enum", info.getEnumClassName().str(),
                 qualify(info.getCppNamespace(), info.getEnumClassName()));
  for (const tblgen::EnumCase &value : info.getAllCases())
    member.parts.push_back(
        {"case", value.getStr().str(), itostr(value.getValue())});
  return member;
}

static void readCanonicalizations(const Records &records, Dialect &dialect) {
  for (const Record *record : records.getAll("Canonical")) {
    if (!record->isSubClassOf("Pattern") &&
        (!record->isSubClassOf("CppPattern") ||
         record->isSubClassOf("CppConversion"))) {
      error(records.locate(record),
            "only a Pat, Pattern or CppPattern can be Canonical");
      continue;
    }
    Pattern pattern = readPattern(records, record);
    if (none_of(pattern.matches, [&](StringRef op) {
          return op.starts_with(dialect.name + ".");
        }))
      continue;
    if (!dialect.hasCanonicalizer)
      error(pattern.loc, "the dialect '" + dialect.name +
                             "' must be a GeneratedDialect to have Canonical "
                             "patterns");
    dialect.canonicalizations.push_back(std::move(pattern));
  }
}

static Dialect readDialect(const Records &records, const Record *record) {
  // A plain `Dialect` that asks for one of these hooks defines it by hand.
  bool isGenerated = record->isSubClassOf("GeneratedDialect");
  auto wants = [&](StringRef hook) {
    return isGenerated && record->getValueAsBit(hook);
  };
  Dialect dialect = {
      .name = getText(record, "name"),
      .cppNamespace = getText(record, "cppNamespace"),
      .cppClass = getDialectClass(record),
      .summary = dedent(getText(record, "summary")),
      .description = dedent(getText(record, "description")),
      .dependencies = getTexts(record, "dependentDialects"),
      .extraInitialize = records.getCode(record, "extraInitialize"),
      .hasCanonicalizer = wants("hasCanonicalizer"),
      .materializesConstants = wants("hasConstantMaterializer"),
      .parsesTypes = wants("useDefaultTypePrinterParser"),
      .parsesAttributes = wants("useDefaultAttributePrinterParser"),
      .loc = records.locate(record)};
  for (const Record *def : records.getAll("AttrOrTypeDef"))
    if (def->getValueAsDef("dialect") == record)
      dialect.members.push_back(readAttrOrType(records, def, dialect));
  for (const Record *op : records.getAll("Op"))
    if (op->getValueAsDef("opDialect") == record)
      dialect.members.push_back(readOp(records, op, dialect));
  readCanonicalizations(records, dialect);
  return dialect;
}

void readDialects(const Records &records, File &file) {
  std::set<const Record *> contributedTo;
  for (const Record *dialect : records.getOwn("Dialect"))
    contributedTo.insert(dialect);
  for (const Record *op : records.getOwn("Op"))
    contributedTo.insert(op->getValueAsDef("opDialect"));
  for (const Record *def : records.getOwn("AttrOrTypeDef"))
    contributedTo.insert(def->getValueAsDef("dialect"));
  bool hasCanonical = !records.getOwn("Canonical").empty();

  for (const Record *record : records.getAll("Dialect")) {
    if (records.isUsers(record) &&
        (contributedTo.contains(record) || hasCanonical))
      file.dialects.push_back(readDialect(records, record));
    else if (!contributedTo.empty())
      file.visibleDialects.push_back(getDialectClass(record));
  }

  for (const Record *record : records.getOwn("EnumInfo"))
    file.irEnums.push_back(readEnumInfo(records, record));
  for (auto [className, kind] : {std::pair("TypeInterface", "type"),
                                 {"AttrInterface", "attr"},
                                 {"OpInterface", "op"}})
    if (any_of(records.getOwn(className), [](const Record *record) {
          return !record->isSubClassOf("DeclareInterfaceMethods");
        }))
      file.interfaces.insert(kind);

  for (const Record *record : records.getOwn("Canonical"))
    if (none_of(file.dialects, [&](const Dialect &dialect) {
          return any_of(dialect.canonicalizations, [&](const Pattern &pattern) {
            return pattern.loc.line == records.locate(record).line;
          });
        }))
      error(records.locate(record),
            "a Canonical pattern must match an op of one of your dialects");
}

} // namespace rewright::gen
