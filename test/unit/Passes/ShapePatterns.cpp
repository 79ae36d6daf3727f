#include "rewright/Passes/shape/ConvertShapeToStd.td.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/DialectConversion.h"
#include "gtest/gtest.h"

using namespace mlir;

TEST(ShapePatterns, LowerUnderTheConversionDriver) {
  DialectRegistry registry;
  registry.insert<func::FuncDialect, shape::ShapeDialect>();
  rewright::createConvertShapeToStd()->getDependentDialects(registry);
  MLIRContext context(registry);
  context.loadAllAvailableDialects();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(R"(
    func.func @f(%a: !shape.shape, %b: tensor<2xindex>) -> !shape.size {
      %c = shape.broadcast %a, %b : !shape.shape, tensor<2xindex> -> !shape.shape
      %n = shape.num_elements %b : tensor<2xindex> -> index
      %start = shape.index_to_size %n
      %r = shape.reduce(%c, %start) : !shape.shape -> !shape.size {
      ^bb0(%i: index, %extent: !shape.size, %sum: !shape.size):
        %next = shape.add %sum, %extent : !shape.size, !shape.size -> !shape.size
        shape.yield %next : !shape.size
      }
      return %r : !shape.size
    })",
                                                             &context);
  ASSERT_TRUE(module);

  ConversionTarget target(context);
  target.addIllegalDialect<shape::ShapeDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  RewritePatternSet patterns(&context);
  rewright::populateShapeToStandardConversionPatterns(patterns);
  ASSERT_TRUE(
      succeeded(applyFullConversion(*module, target, std::move(patterns))));
  EXPECT_TRUE(succeeded(verify(*module)));

  llvm::StringMap<int> counts;
  module->walk([&](Operation *op) { ++counts[op->getName().getStringRef()]; });
  EXPECT_EQ(counts["cf.assert"], 1);
  EXPECT_EQ(counts["arith.muli"], 1);
  EXPECT_EQ(counts["arith.addi"], 1);
}
