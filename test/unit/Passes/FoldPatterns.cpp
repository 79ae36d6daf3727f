#include "mlir/Parser/Parser.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Passes/tosa/LayerwiseConstantFold.td.h"
#include "rewright/Support/PatternDriver.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace rewright;

namespace {

using Floats = SmallVector<double>;

/// The values of a reciprocal, a transpose and a sum of one constant after the
/// patterns have run; empty for each that is not folded.
SmallVector<Floats> foldWith(function_ref<void(RewritePatternSet &)> populate) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, tosa::TosaDialect>();
  auto module = parseSourceString<ModuleOp>(R"(
    !m = tensor<2x2xf32>
    func.func @f() -> (!m, !m, tensor<1x2xf32>) {
      %a = "tosa.const"() <{values = dense<[[1.0, 2.0], [4.0, 8.0]]> : !m}> : () -> !m
      %0 = tosa.reciprocal %a : (!m) -> !m
      %1 = tosa.transpose %a {perms = array<i32: 1, 0>} : (!m) -> !m
      %2 = tosa.reduce_sum %a {axis = 0 : i32} : (!m) -> tensor<1x2xf32>
      return %0, %1, %2 : !m, !m, tensor<1x2xf32>
    })",
                                            &context);
  auto function = cast<func::FuncOp>(module->front());
  RewritePatternSet patterns(&context);
  populate(patterns);
  EXPECT_TRUE(succeeded(applyPatterns(function, std::move(patterns))));
  SmallVector<Floats> results;
  for (Value result : function.front().getTerminator()->getOperands())
    results.push_back(readConstant(result).getFloats());
  return results;
}

TEST(FoldPatterns, EachSetFoldsItsOwnOps) {
  EXPECT_EQ(foldWith(populateTosaFoldConstantReciprocalPatterns),
            (SmallVector<Floats>{{1, 0.5, 0.25, 0.125}, {}, {}}));
  EXPECT_EQ(foldWith(populateTosaFoldConstantTransposePatterns),
            (SmallVector<Floats>{{}, {1, 4, 2, 8}, {}}));
  for (bool aggressive : {false, true}) {
    SmallVector<Floats> results = foldWith([&](RewritePatternSet &patterns) {
      populateTosaConstantReduction(patterns, aggressive);
    });
    EXPECT_EQ(results, (SmallVector<Floats>{
                           {}, {}, aggressive ? Floats{5, 10} : Floats{}}));
  }
}

} // namespace
