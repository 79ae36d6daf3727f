// The "supported data types" tables of the specification. MLIR holds them, and
// knows which of an op's types make up a row.

#include "Checker.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaProfileCompliance.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace rewright::validation;

// libMLIR defines these, but its header declares only the empty fallback.
template <>
OperationProfileComplianceMap
TosaProfileCompliance::getProfileComplianceMap<tosa::Profile>();
template <>
OperationExtensionComplianceMap
TosaProfileCompliance::getProfileComplianceMap<tosa::Extension>();

namespace {

/// What a target must have: one of the profiles, all of the extensions with a
/// profile that each extends, and the version.
struct Requirement {
  ArrayRef<tosa::Profile> profiles;
  ArrayRef<tosa::Extension> extensions;
  tosa::SpecificationVersion version = tosa::SpecificationVersion::V_1_0;
};

struct Row {
  ArrayRef<TypeInfo> types;
  Requirement requirement;
};

} // namespace

struct rewright::validation::TypeTable {
  SmallVector<Row, 0> rows;
};

static bool operator==(const TypeInfo &a, const TypeInfo &b) {
  return a.typeID == b.typeID && a.bitWidth == b.bitWidth;
}

namespace {

struct Specification {
  Specification();

  TosaProfileCompliance compliance;
  OperationProfileComplianceMap byProfile =
      compliance.getProfileComplianceMap<tosa::Profile>();
  OperationExtensionComplianceMap byExtension =
      compliance.getProfileComplianceMap<tosa::Extension>();
  /// Both maps in one, by op name.
  llvm::StringMap<TypeTable> tables;
};

} // namespace

Specification::Specification() {
  for (const auto &[name, groups] : byProfile)
    for (const auto &group : groups)
      for (const auto &[types, version] : group.operandTypeInfoSet)
        tables[name].rows.push_back({types, {group.mode, {}, version}});

  for (const auto &[name, groups] : byExtension) {
    SmallVectorImpl<Row> &rows = tables[name].rows;
    for (const auto &group : groups) {
      for (const auto &[types, version] : group.operandTypeInfoSet) {
        // A row in both maps, as those of variables are, needs both.
        Row *row = llvm::find_if(
            rows, [&](const Row &row) { return row.types.equals(types); });
        if (row == rows.end())
          row = &rows.emplace_back(Row{types, {}});
        row->requirement.extensions = group.mode;
        row->requirement.version = version;
      }
    }
  }
}

static Specification &getSpecification() {
  static Specification specification;
  return specification;
}

/// The parts of `requirement` that `target` lacks, in words.
static SmallVector<std::string, 0> findMissing(const Requirement &requirement,
                                               const tosa::TargetEnv &target) {
  SmallVector<std::string, 0> missing;
  auto needOneOf = [&](ArrayRef<tosa::Profile> profiles) {
    if (profiles.empty() || target.allowsAnyOf(profiles))
      return;
    std::string text =
        "profile " +
        llvm::join(llvm::map_range(profiles, tosa::stringifyProfile), " or ");
    if (!llvm::is_contained(missing, text))
      missing.push_back(text);
  };
  needOneOf(requirement.profiles);
  for (tosa::Extension extension : requirement.extensions)
    needOneOf(getSpecification().compliance.getCooperativeProfiles(extension));
  for (tosa::Extension extension : requirement.extensions)
    if (!target.allows(extension))
      missing.push_back(("extension " + stringifyExtension(extension)).str());
  if (!target.getSpecVersion().isBackwardsCompatibleWith(requirement.version))
    missing.push_back(("specification version " +
                       stringifySpecificationVersion(requirement.version))
                          .str());
  return missing;
}

static std::string describe(ArrayRef<TypeInfo> types) {
  auto names = llvm::map_to_vector(types, [](const TypeInfo &type) {
    return std::string(TosaProfileCompliance::stringifyTypeInfo(type));
  });
  return "(" + llvm::join(names, ", ") + ")";
}

/// TOSA's element types are those that a constant can have.
static bool isElementType(Type type, bool allowUnsigned) {
  if (isa<tosa::shapeType>(type))
    return true;
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && !integer.isSignless())
    return allowUnsigned && integer.isUnsigned() &&
           llvm::is_contained({8U, 16U, 32U}, integer.getWidth());
  if (!type.isIntOrFloat() && !isa<tosa::mxint8Type>(type))
    return false;
  TypeInfo info = {type.getTypeID(), tosa::getBitWidth(type)};
  return llvm::any_of(
      getSpecification().tables.at(tosa::ConstOp::getOperationName()).rows,
      [&](const Row &row) { return row.types.front() == info; });
}

bool Checker::checkElementTypes() {
  SmallVector<Type, 2> refused;
  auto checkType = [&](Type type) {
    if (typesOfKnownElements.contains(type))
      return;
    Type element = getElementTypeOrSelf(type);
    if (isElementType(element, /*allowUnsigned=*/false)) {
      typesOfKnownElements.insert(type);
      return;
    }
    if (isElementType(element, !rules.strict && isa<tosa::RescaleOp>(op)) ||
        llvm::is_contained(refused, element))
      return;
    refused.push_back(element);
    InFlightDiagnostic diag = error();
    diag << "element type " << element << " is in no profile or extension";
    if (isa<quant::QuantizedType>(element) || element.isUnsignedInteger())
      diag << "; TOSA's integers are signless and carry no scale";
  };
  llvm::for_each(op->getOperandTypes(), checkType);
  llvm::for_each(op->getResultTypes(), checkType);
  if (auto variable = dyn_cast<tosa::VariableOp>(op))
    checkType(variable.getType());
  return refused.empty();
}

void Checker::checkTypeTable(const TypeTable &table) {
  SmallVector<TypeInfo> types = ProfileInfoDepot(op).getInfo();
  const Row *match = llvm::find_if(
      table.rows, [&](const Row &row) { return row.types.equals(types); });
  if (match != table.rows.end()) {
    if (!rules.enforceProfiles)
      return;
    auto missing = findMissing(match->requirement, rules.target);
    if (!missing.empty())
      error() << "with types " << describe(types) << " requires "
              << llvm::join(missing, " and ") << ", which the target lacks";
    return;
  }
  if (!rules.checkTypeCombinations)
    return;

  // The row with the fewest other types; of those, one that the target has.
  auto distance = [&](const Row &row) {
    auto differs = [](auto pair) {
      return std::get<0>(pair) != std::get<1>(pair);
    };
    return std::pair(llvm::count_if(llvm::zip(row.types, types), differs),
                     findMissing(row.requirement, rules.target).size());
  };
  const Row *closest =
      llvm::min_element(table.rows, [&](const Row &a, const Row &b) {
        return distance(a) < distance(b);
      });
  InFlightDiagnostic diag = error();
  diag << "types " << describe(types)
       << " are in no profile or extension; the closest are "
       << describe(closest->types);
  auto missing = findMissing(closest->requirement, rules.target);
  if (!missing.empty())
    diag << ", with " << llvm::join(missing, " and ");
}

/// Ops without a table take any type, and their records name what they need.
void Checker::checkAvailability() {
  auto profiles = cast<tosa::QueryProfileInterface>(op).getProfiles();
  auto extensions = cast<tosa::QueryExtensionInterface>(op).getExtensions();
  Requirement requirement;
  if (!profiles.empty())
    requirement.profiles = profiles.front();
  if (!extensions.empty())
    requirement.extensions = extensions.front();
  auto missing = findMissing(requirement, rules.target);
  if (!missing.empty())
    error() << "requires " << llvm::join(missing, " and ")
            << ", which the target lacks";
}

void Checker::requireExtension(const Twine &feature,
                               tosa::Extension extension) {
  if (!rules.target.allows(extension))
    error() << feature << " requires extension "
            << stringifyExtension(extension) << ", which the target lacks";
}

void Checker::checkTypes() {
  bool knownElements = checkElementTypes();
  auto [entry, isNew] = typeTables.try_emplace(op->getName());
  if (isNew) {
    const auto &tables = getSpecification().tables;
    auto found = tables.find(op->getName().getStringRef());
    entry->second = found == tables.end() ? nullptr : &found->second;
  }
  if (entry->second && knownElements)
    checkTypeTable(*entry->second);
  else if (!entry->second && rules.enforceProfiles)
    checkAvailability();
}
