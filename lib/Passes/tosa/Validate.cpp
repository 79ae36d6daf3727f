#include "rewright/Passes/tosa/Validate.td.h"

#include "Validate/Checker.h"

using namespace mlir;
using namespace rewright;

static SmallVector<tosa::Profile>
getNamedProfiles(ArrayRef<ValidationProfile> profiles) {
  SmallVector<tosa::Profile> named;
  if (llvm::is_contained(profiles, ValidationProfile::ProInt))
    named.push_back(tosa::Profile::pro_int);
  if (llvm::is_contained(profiles, ValidationProfile::ProFp))
    named.push_back(tosa::Profile::pro_fp);
  return named;
}

LogicalResult Validation::run(ModuleOp module) {
  markAllAnalysesPreserved();
  MLIRContext *context = module.getContext();
  Dialect *dialect = context->getLoadedDialect<tosa::TosaDialect>();
  if (!dialect)
    return success();

  // Each option that was given replaces its part of the module's target.
  tosa::TargetEnvAttr attached = tosa::lookupTargetEnv(module);
  tosa::TargetEnvAttr base =
      attached ? attached : tosa::getDefaultTargetEnv(context);

  SmallVector<tosa::Profile> profiles(base.getProfiles());
  bool profileIsNamed = attached && !profiles.empty();
  if (profile.hasValue()) {
    profiles = getNamedProfiles(*profile);
    profileIsNamed = !profiles.empty();
    if (!profileIsNamed)
      profiles = tosa::ProfileAttr::getAllValues();
  }

  SmallVector<tosa::Extension> enabled(base.getExtensions());
  if (extensions.hasValue())
    enabled.assign(extensions.begin(), extensions.end());
  llvm::erase(enabled, tosa::Extension::none);

  // No option names the version: it is the first that has the extensions.
  tosa::SpecificationVersion version = base.getSpecificationVersion();
  for (tosa::Extension extension : enabled)
    if (!attached &&
        !tosa::TosaSpecificationVersion(version).isBackwardsCompatibleWith(
            getMinVersion(extension)))
      version = tosa::SpecificationVersion::V_1_1_DRAFT;

  tosa::Level chosenLevel = level.hasValue() ? level : base.getLevel();
  FailureOr<tosa::TargetEnv> target = tosa::TargetEnv::createTargetEnvFromAttr(
      tosa::TargetEnvAttr::get(context, version, chosenLevel, profiles,
                               enabled),
      module.getLoc());
  if (failed(target))
    return failure();

  validation::Checker checker(
      {.target = *target,
       .enforceProfiles = profileIsNamed || strictOperationSpecAlignment,
       .checkLevel = chosenLevel != tosa::Level::none,
       .checkTypeCombinations = !allowInvalidOpDatatypeCombinations,
       .strict = strictOperationSpecAlignment});
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getDialect() == dialect)
      checker.check(op);
  });
  return success(checker.getViolationCount() == 0);
}
