#include "rewright/Support/Conversion.h"
#include "rewright/Support/PatternLog.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"

using namespace mlir;
using namespace rewright;

void rewright::addDefaultTypeRules(TypeConverter &typeConverter) {
  typeConverter.addConversion([](Type type) { return type; });
  auto cast = [](OpBuilder &builder, Type type, ValueRange inputs,
                 Location loc) -> Value {
    return UnrealizedConversionCastOp::create(builder, loc, type, inputs)
        .getResult(0);
  };
  typeConverter.addSourceMaterialization(cast);
  typeConverter.addTargetMaterialization(cast);
}

/// Whether an op that only passes values on has converted types; nothing for
/// other ops.
static std::optional<bool> hasLegalSignature(Operation *op,
                                             const TypeConverter &types) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return types.isLegal(function.getArgumentTypes()) &&
           types.isLegal(function.getResultTypes()) &&
           types.isLegal(&function.getFunctionBody());
  Operation *owner = isa<scf::YieldOp>(op) ? op->getParentOp() : op;
  if (isa<scf::ForOp, scf::IfOp, scf::WhileOp, scf::IndexSwitchOp,
          scf::ConditionOp, func::CallOp, func::ReturnOp, BranchOpInterface>(
          owner))
    return types.isLegal(op);
  return std::nullopt;
}

namespace {
/// What the record says about one kind of op.
struct Rule {
  const OpSet *set = nullptr;
  bool setIsLegal = false;
  bool isDependency = false;
};
} // namespace

static Rule findRule(OperationName name, const ConversionSpec &spec,
                     const DialectRegistry &dependencies) {
  Rule rule;
  rule.isDependency =
      bool(dependencies.getDialectAllocator(name.getDialectNamespace()));
  OpSet::Match best = OpSet::Match::None;
  for (bool isLegal : {false, true}) {
    for (const OpSet &set : isLegal ? spec.legal : spec.illegal) {
      if (OpSet::Match match = set.match(name); match > best) {
        best = match;
        rule.set = &set;
        rule.setIsLegal = isLegal;
      }
    }
  }
  return rule;
}

LogicalResult rewright::applyConversion(Operation *root, const Pass &pass,
                                        const TypeConverter &typeConverter,
                                        RewritePatternSet &patterns,
                                        const ConversionSpec &spec) {
  PatternLogger logger;
  DenseSet<OperationName> roots;
  for (const auto &pattern : patterns.getNativePatterns()) {
    logger.declare(*pattern);
    if (std::optional<OperationName> name = pattern->getRootKind())
      roots.insert(*name);
  }
  if (spec.convertsSignatures) {
    populateAnyFunctionOpInterfaceTypeConversionPattern(patterns,
                                                        typeConverter);
    populateCallOpTypeConversionPattern(patterns, typeConverter);
    populateReturnOpTypeConversionPattern(patterns, typeConverter);
    populateBranchOpInterfaceTypeConversionPattern(patterns, typeConverter);
    scf::populateSCFStructuralTypeConversions(typeConverter, patterns);
  }

  DialectRegistry dependencies;
  pass.getDependentDialects(dependencies);
  DenseMap<OperationName, Rule> rules;
  ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    auto [entry, isNew] = rules.try_emplace(op->getName());
    if (isNew)
      entry->second = findRule(op->getName(), spec, dependencies);
    Rule rule = entry->second;
    std::optional<bool> isLegal;
    if (rule.set)
      isLegal =
          rule.setIsLegal == (!rule.set->condition || rule.set->condition(op));
    else if ((rule.isDependency && !roots.contains(op->getName())) ||
             isa<UnrealizedConversionCastOp>(op))
      isLegal = true;
    if (spec.convertsSignatures && isLegal.value_or(true))
      if (std::optional<bool> converted = hasLegalSignature(op, typeConverter))
        return converted;
    return isLegal;
  });

  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  config.allowPatternRollback = spec.rollback;
  if (logger.isActive())
    config.listener = &logger;
  return applyPartialConversion(root, target, std::move(patterns), config);
}
