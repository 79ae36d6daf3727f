#include "rewright/Passes/tosa/Validate.td.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace rewright;

/// The number of errors for a float op and a dynamic integer op.
static int countErrors(const ValidationOptions &options,
                       std::optional<tosa::Level> moduleLevel = {}) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, tosa::TosaDialect>();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    func.func @f(%x: tensor<1xbf16>, %y: tensor<?xi32>) {
      %0 = tosa.abs %x : (tensor<1xbf16>) -> tensor<1xbf16>
      %1 = tosa.abs %y : (tensor<?xi32>) -> tensor<?xi32>
      return
    })",
                                                             &context);
  if (moduleLevel)
    (*module)->setAttr(
        tosa::TargetEnvAttr::name,
        tosa::TargetEnvAttr::get(&context, tosa::SpecificationVersion::V_1_0,
                                 *moduleLevel, {}, {}));
  int errors = 0;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &) { ++errors; });
  PassManager passes(&context);
  passes.addPass(createValidation(options));
  LogicalResult result = passes.run(*module);
  EXPECT_EQ(failed(result), errors > 0);
  return errors;
}

TEST(Validation, TakesOptionsFromTheBuilder) {
  auto anyLevel = [] {
    return ValidationOptions().setLevel(tosa::Level::none);
  };
  EXPECT_EQ(countErrors(ValidationOptions()), 1);
  EXPECT_EQ(countErrors(anyLevel()), 0);
  EXPECT_EQ(countErrors(anyLevel().enableStrictOperationSpecAlignment()), 1);
  EXPECT_EQ(countErrors(anyLevel().setProfile(ValidationProfile::ProFp)), 2);
  EXPECT_EQ(countErrors(ValidationOptions()
                            .setProfile({ValidationProfile::ProInt,
                                         ValidationProfile::ProFp})
                            .setLevel(tosa::Level::none)
                            .setExtensions(tosa::Extension::bf16)
                            .enableStrictOperationSpecAlignment()),
            0);
}

TEST(Validation, ASetterOverridesTheModuleEvenWithTheDefault) {
  EXPECT_EQ(countErrors(ValidationOptions(), tosa::Level::none), 0);
  EXPECT_EQ(countErrors(ValidationOptions().setLevel(tosa::Level::eightK),
                        tosa::Level::none),
            1);
}
