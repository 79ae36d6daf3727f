#include "rewright/Passes/tosa/OptionalDecompositions.td.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "gtest/gtest.h"

using namespace mlir;

static constexpr const char *source = R"(
  !t = tensor<1x1x1x1xf32>
  !s = tensor<1xf32>
  func.func @f(%x: !t, %s: !s) -> !t {
    %0 = tosa.conv2d %x, %x, %s, %s, %s {acc_type = f32,
        dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>,
        stride = array<i64: 1, 1>} : (!t, !t, !s, !s, !s) -> !t
    %1 = tosa.depthwise_conv2d %0, %x, %s, %s, %s {acc_type = f32,
        dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>,
        stride = array<i64: 1, 1>} : (!t, !t, !s, !s, !s) -> !t
    %2 = tosa.transpose_conv2d %1, %x, %s, %s, %s {acc_type = f32,
        out_pad = array<i64: 0, 0, 0, 0>,
        stride = array<i64: 1, 1>} : (!t, !t, !s, !s, !s) -> !t
    return %2 : !t
  })";

/// The multiplying ops that are there after the patterns have run.
static std::string productsAfter(void (*populate)(RewritePatternSet &)) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, tosa::TosaDialect>();
  auto module = parseSourceString<ModuleOp>(source, &context);
  RewritePatternSet patterns(&context);
  populate(patterns);
  walkAndApplyPatterns(*module, std::move(patterns));
  std::string names;
  module->walk([&](Operation *op) {
    StringRef name = op->getName().stripDialect();
    if (name.ends_with("conv2d") || name.ends_with("mul"))
      names += (name + " ").str();
  });
  return names;
}

TEST(OptionalDecompositions, EachSetRewritesItsOwnOp) {
  EXPECT_EQ(productsAfter(rewright::populateTosaDecomposeConv2D),
            "matmul depthwise_conv2d transpose_conv2d ");
  EXPECT_EQ(productsAfter(rewright::populateTosaDecomposeDepthwise),
            "conv2d mul transpose_conv2d ");
  EXPECT_EQ(productsAfter(rewright::populateTosaDecomposeTransposeConv),
            "conv2d depthwise_conv2d conv2d ");
}
