// Element types, and the profiles and extensions that they need.

#include "Checker.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tosa/IR/TosaProfileCompliance.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace rewright::validation;

static SmallVector<tosa::Profile> getExtendedProfiles(tosa::Extension ext) {
  static TosaProfileCompliance compliance;
  return compliance.getCooperativeProfiles(ext);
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
    needOneOf(getExtendedProfiles(extension));
  for (tosa::Extension extension : requirement.extensions)
    if (!target.allows(extension))
      missing.push_back(("extension " + stringifyExtension(extension)).str());
  if (!target.getSpecVersion().isBackwardsCompatibleWith(requirement.version))
    missing.push_back(("specification version " +
                       stringifySpecificationVersion(requirement.version))
                          .str());
  return missing;
}

static std::string describe(ArrayRef<TypeKey> types) {
  auto names = llvm::map_to_vector(types, [](TypeKey type) {
    return std::string(
        TosaProfileCompliance::stringifyTypeInfo({type.first, type.second}));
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
  static const TypeTable constants =
      readTypeTable(tosa::ConstOp::getOperationName());
  TypeKey key = {type.getTypeID(), tosa::getBitWidth(type)};
  return llvm::any_of(
      constants, [&](const TypeRow &row) { return row.types.front() == key; });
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
  // MLIR knows which of an op's types make up a row.
  SmallVector<TypeKey, 7> types;
  for (const TypeInfo &type : ProfileInfoDepot(op).getInfo())
    types.emplace_back(type.typeID, type.bitWidth);
  auto match = llvm::find_if(
      table, [&](const TypeRow &row) { return row.types == types; });
  if (match != table.end()) {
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
  auto distance = [&](const TypeRow &row) {
    auto differs = [](auto pair) {
      return std::get<0>(pair) != std::get<1>(pair);
    };
    return std::pair(llvm::count_if(llvm::zip(row.types, types), differs),
                     findMissing(row.requirement, rules.target).size());
  };
  auto closest =
      llvm::min_element(table, [&](const TypeRow &a, const TypeRow &b) {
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
    requirement.profiles.assign(profiles.front());
  if (!extensions.empty())
    requirement.extensions.assign(extensions.front());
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
  TypeTable &table = entry->second;
  if (isNew)
    table = readTypeTable(op->getName().getStringRef());
  if (!table.empty() && knownElements)
    checkTypeTable(table);
  else if (table.empty() && rules.enforceProfiles)
    checkAvailability();
}
