//===- EmitPasses.cpp - The classes and bodies of generated passes --------===//

#include "Library.h"

using namespace llvm;

namespace rewright::gen {

using Kind = Pass::Kind;

static std::string getAnchorType(const Pass &pass) {
  return pass.anchor.empty() ? "::mlir::Operation *" : pass.anchor + " ";
}

/// The parameter that hands the options to a populate function.
static std::string emitOptionsParameter(const Pass &pass, bool withDefault) {
  if (pass.options.empty())
    return "";
  return ", [[maybe_unused]] const " + pass.name + "Options &options" +
         (withDefault ? " = {}" : "");
}

static std::string emitPopulateSignature(const Pass &pass, bool isDeclaration) {
  return "void populate" + pass.name + "Patterns(" +
         (pass.kind == Kind::Conversion
              ? "[[maybe_unused]] const ::mlir::TypeConverter &typeConverter, "
              : "") +
         "[[maybe_unused]] ::mlir::RewritePatternSet &patterns" +
         emitOptionsParameter(pass, isDeclaration) + ")";
}

static std::string emitTypeRulesSignature(const Pass &pass,
                                          bool isDeclaration) {
  return "void populate" + pass.name +
         "TypeRules(::mlir::TypeConverter &typeConverter" +
         emitOptionsParameter(pass, isDeclaration) + ")";
}

std::string emitPassDeclaration(const Pass &pass) {
  std::string members, functions;
  if (pass.kind == Kind::Rewrite)
    members =
        "  ::llvm::LogicalResult initialize(::mlir::MLIRContext *context) "
        "override;\n  ::mlir::FrozenRewritePatternSet frozenPatterns;\n";
  if (pass.kind == Kind::Pipeline)
    members = "  void getDependentDialects(::mlir::DialectRegistry &registry) "
              "const override;\n"
              "  std::vector<::rewright::Step> getSteps() const;\n";
  if (pass.kind == Kind::Rewrite || pass.kind == Kind::Conversion)
    functions = emitPopulateSignature(pass, true) + ";\n";
  if (pass.kind == Kind::Conversion)
    functions += emitTypeRulesSignature(pass, true) + ";\n";
  return expand(R"(
class @Pass@ final : public impl::@Pass@Base<@Pass@> {
public:
  using Base::Base;

private:
  void runOnOperation() override;
@run@@members@};
@functions@
)",
                {{"Pass", pass.name},
                 {"run", atLine(pass.loc, "  ::llvm::LogicalResult run(" +
                                              getAnchorType(pass) + "op);")},
                 {"members", members},
                 {"functions", functions}});
}

static std::string emitOpSets(ArrayRef<OpSet> sets) {
  auto emitNames = [](const Strings &names) {
    return "{" + joinMapped(names, ", ", quote) + "}, ";
  };
  return "{" +
         joinMapped(
             sets, ",\n      ",
             [&](const OpSet &set) {
               return "::rewright::OpSet{" + emitNames(set.dialects) +
                      emitNames(set.ops) + emitNames(set.exceptions) +
                      (set.condition.empty()
                           ? "nullptr"
                           : "[&]([[maybe_unused]] Operation *op) -> bool {" +
                                 atLine(set.condition.loc,
                                        "return " + set.condition.text) +
                                 "; }") +
                      "}";
             }) +
         "}";
}

/// Options, needs, the body and what it eliminates, until one fails.
static std::string emitRunOnOperation(const Pass &pass) {
  Strings stages;
  auto addContract = [&](StringRef contract, ArrayRef<OpSet> sets) {
    stages.push_back("::rewright::checkContract(getOperation(), " +
                     quote(pass.flag) +
                     ", ::rewright::Contract::" + contract.str() + ",\n      " +
                     emitOpSets(sets) + ", " + quote(describe(sets)) + ")");
  };
  if (!pass.options.empty())
    stages.emplace_back(
        "checkOptions([&](const Twine &message) -> LogicalResult {\n"
        "        return ::mlir::emitError(getOperation()->getLoc(), message);\n"
        "      })");
  for (const Need &need : pass.needs)
    addContract(need.only ? "NeedsOnly" : "NeedsNo", need.sets);
  stages.emplace_back("run(getOperation())");
  if (!pass.eliminates.empty())
    addContract("Eliminates", pass.eliminates);
  return "void " + pass.name + "::runOnOperation() {\n" +
         joinMapped(stages, "",
                    [](const std::string &stage) {
                      return "  if (::mlir::failed(" + stage +
                             "))\n    return signalPassFailure();\n";
                    }) +
         "}\n\n";
}

static constexpr StringLiteral kRewrite = R"(
@populate@ {
@additions@}

LogicalResult @Pass@::initialize(MLIRContext *context) {
  RewritePatternSet patternSet(context);
  populate@Pass@Patterns(patternSet@options@);
@fold@  frozenPatterns = FrozenRewritePatternSet(std::move(patternSet));
  return success();
}

@run@ {
  return ::rewright::applyPatterns(op, frozenPatterns, @maxRewrites@);
}

)";

static constexpr StringLiteral kConversion = R"(
@populate@ {
@additions@}

@typeRulesSignature@ {
  ::rewright::addDefaultTypeRules(typeConverter);
@typeRules@}

@run@ {
  TypeConverter typeConverter;
  populate@Pass@TypeRules(typeConverter@options@);
  RewritePatternSet patternSet(&getContext());
  populate@Pass@Patterns(typeConverter, patternSet@options@);
  return ::rewright::applyConversion(op, *this, typeConverter, patternSet, {
      @legal@,
      @illegal@,
      /*convertsSignatures=*/@convertsSignatures@, /*rollback=*/@rollback@});
}

)";

static constexpr StringLiteral kPipeline = R"(
std::vector<::rewright::Step> @Pass@::getSteps() const {
  ::rewright::registerUpstreamPasses();
@registrations@  return @steps@;
}

void @Pass@::getDependentDialects(DialectRegistry &registry) const {
  Base::getDependentDialects(registry);
  ::rewright::addDependentDialects(getSteps(), registry);
}

@run@ {
  // Each step invalidates analyses and is verified by itself.
  markAllAnalysesPreserved();
  return ::rewright::runSteps(op, getArgument(), getSteps(),
      [&](OpPassManager &manager) { return runPipeline(manager, op); });
}

)";

static std::string emitTypeRules(const Pass &pass) {
  std::string text;
  // A type converter tries its latest rule first.
  for (const TypeRule &rule : reverse(pass.typeRules))
    text += "  typeConverter.addConversion([=, &typeConverter](" +
            atLine(rule.loc, rule.cppType) +
            " type) -> std::optional<Type> {\n    (void)type, "
            "(void)typeConverter;" +
            atLine(rule.body.loc, rule.body.text + "});");
  if (!pass.materialize.empty())
    text += "  auto materialize = [=](OpBuilder &builder, Type type, "
            "ValueRange inputs, Location loc) -> Value {\n"
            "    (void)builder, (void)type, (void)inputs, (void)loc;" +
            atLine(pass.materialize.loc, pass.materialize.text + "};") +
            "  typeConverter.addSourceMaterialization(materialize);\n"
            "  typeConverter.addTargetMaterialization(materialize);\n";
  return text;
}

static std::string emitSteps(ArrayRef<Step> steps, const Pass &pass) {
  auto emitArgument = [&](const Step::Argument &argument) -> std::string {
    if (argument.option.empty())
      return " + " +
             quote(" " + argument.flag +
                   (argument.value.empty() ? "" : "=" + argument.value));
    const Option &option = *find_if(pass.options, [&](const Option &entry) {
      return entry.flag == argument.option;
    });
    return expand(option.isAdopted || (option.isList && option.defaults.empty())
                      ? " + (this->@name@.hasValue() ? "
                        "::rewright::spellOption(@flag@, this->@name@) : \"\")"
                      : " + ::rewright::spellOption(@flag@, this->@name@)",
                  {{"name", option.cppName}, {"flag", quote(argument.flag)}});
  };
  return "{\n" +
         joinMapped(
             steps, "",
             [&](const Step &step) {
               return "      ::rewright::Step{" + quote(step.flag) +
                      ", std::string()" +
                      joinMapped(step.arguments, "", emitArgument) + ", " +
                      (step.body.empty() ? "{}" : emitSteps(step.body, pass)) +
                      ", " + itostr(step.maxRounds) +
                      (step.mustSettle ? "" : ", false") + "},\n";
             }) +
         "  }";
}

static std::string emitBody(const Pass &pass, const File &file) {
  std::string run = "LogicalResult " + pass.name + "::run([[maybe_unused]] " +
                    getAnchorType(pass) + "op)";
  if (pass.kind == Kind::Cpp)
    return pass.body.empty()
               ? ""
               : run + " {" + atLine(pass.body.loc, pass.body.text + "}") +
                     "\n";
  return expand(
      pass.kind == Kind::Rewrite      ? kRewrite
      : pass.kind == Kind::Conversion ? kConversion
                                      : kPipeline,
      {{"Pass", pass.name},
       {"run", run},
       {"options", pass.options.empty() ? "" : ", getOptions()"},
       {"populate", emitPopulateSignature(pass, false)},
       {"additions", emitPatternAdditions(pass.patterns)},
       {"fold",
        pass.fold ? "  ::rewright::populateFoldingPattern(patternSet);\n" : ""},
       {"maxRewrites", itostr(pass.maxRewrites)},
       {"typeRulesSignature", emitTypeRulesSignature(pass, false)},
       {"typeRules", emitTypeRules(pass)},
       {"legal", emitOpSets(pass.legal)},
       {"illegal", emitOpSets(pass.illegal)},
       {"convertsSignatures", toStringRef(pass.convertsSignatures)},
       {"rollback", toStringRef(pass.rollback)},
       {"registrations", joinMapped(file.stepRegistrations, "",
                                    [](const std::string &function) {
                                      return "  ::rewright::files::" +
                                             function + "();\n";
                                    })},
       {"steps", emitSteps(pass.steps, pass)}});
}

std::string emitPassDefinition(const Pass &pass, const File &file) {
  std::string text = emitBody(pass, file) + emitRunOnOperation(pass);
  Substitutions values = {{"Pass", pass.name},
                          {"register", pass.replacesUpstream
                                           ? StringRef("replacePass")
                                           : StringRef("registerPass")}};
  if (!pass.options.empty())
    text += expand(R"(
std::unique_ptr<::mlir::Pass> create@Pass@(@Pass@Options options) {
  return std::unique_ptr<::mlir::Pass>(new @Pass@(std::move(options)));
}

)",
                   values);
  return text + expand(R"(
std::unique_ptr<::mlir::Pass> create@Pass@() {
  return std::unique_ptr<::mlir::Pass>(new @Pass@);
}

void register@Pass@() {
  // Only once, so that a pass which replaced this one stays.
  [[maybe_unused]] static const bool done = (::rewright::@register@(create@Pass@), true);
}

)",
                       values);
}

} // namespace rewright::gen
