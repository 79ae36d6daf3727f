#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/OnnxDriver/Simplify.h"
#include "rewright/OnnxIO/Export.h"
#include "rewright/OnnxIO/Functions.h"

#include <gtest/gtest.h>
#include <thread>

using namespace mlir;
using namespace rewright::onnx;

namespace {
using Ints = SmallVector<int64_t>;

struct Onnx : testing::Test {
  /// Starts a function of `x` at `opset`, and builds before its terminator.
  rewright::onnx::Builder start(int opset) {
    context.loadDialect<ONNXDialect, func::FuncDialect>();
    module = parseSourceString<ModuleOp>(
        "func.func @f(%x: tensor<2x4xf32>, %n: tensor<1xi64>) attributes "
        "{onnx.opsets = {ai.onnx = " +
            std::to_string(opset) + "}} { onnx.yield }",
        &context);
    Block &body = cast<func::FuncOp>(module->getBody()->front()).front();
    x = body.getArgument(0);
    n = body.getArgument(1);
    return {rewriter, &body.back()};
  }

  Dim symbol(StringRef name) { return Dim(rewriter.getStringAttr(name)); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  IRRewriter rewriter{&context};
  OwningOpRef<ModuleOp> module;
  Value x, n;
};
} // namespace

TEST_F(Onnx, DimsAreCanonicalPolynomials) {
  Dim a = symbol("a"), b = symbol("b c");
  EXPECT_EQ((a + b) * (a - b), a * a - b * b);
  EXPECT_EQ((1 - b * a * 2 + a).str(), "-2*a*\"b c\" + a + 1");
  EXPECT_EQ((a + 3 - a).getConstant(), 3);
  EXPECT_FALSE((Dim(INT64_MAX) + 1).isKnown());
  EXPECT_FALSE((a * INT64_MAX * 2).isKnown());
  EXPECT_FALSE(Dim().isSame(Dim()));
}

TEST_F(Onnx, RefinesTypes) {
  start(18);
  Type f32 = rewriter.getF32Type();
  Dim a = symbol("a"), b = symbol("b");
  EXPECT_EQ(
      refineType(getTensorType({a, a, {}}, f32), getTensorType({b, 3, b}, f32)),
      getTensorType({a, 3, b}, f32));
  EXPECT_FALSE(refineType(getTensorType({2}, f32), getTensorType({3}, f32)));
}

TEST_F(Onnx, ReadsAParameterInEitherForm) {
  for (int opset : {11, 18}) {
    auto b = start(opset);
    for (Value sum : {b.create<ReduceSumOp>({x}, {{"axes", {1, 0}}}),
                      b.create<ReduceSumOp>({x, b.ints({1, 0})})}) {
      EXPECT_EQ(getInts(sum.getDefiningOp(), "axes"), Ints({1, 0}));
      EXPECT_EQ(getInt(sum.getDefiningOp(), "keepdims"), 1);
      EXPECT_EQ(getElementType(sum), rewriter.getF32Type());
    }
    EXPECT_FALSE(isGiven(b.createOp("ReduceSum", x), "axes"));
    EXPECT_TRUE(succeeded(verify(*module)));
  }
  Operation *dynamic = start(18).createOp("ReduceSum", {x, n});
  EXPECT_TRUE(isGiven(dynamic, "axes"));
  EXPECT_FALSE(getInts(dynamic, "axes"));
}

TEST_F(Onnx, DefaultsFollowTheOpset) {
  for (auto [opset, axis] : {std::pair(11, 1), {13, -1}}) {
    auto b = start(opset);
    EXPECT_EQ(getInt(b.createOp("Softmax", x), "axis"), axis);
  }
}

TEST_F(Onnx, BuildsForTheOpset) {
  for (int opset : {11, 18}) {
    auto b = start(opset);
    b.createOp("Split", x, {{"axis", 1}}, {Type(), Type()});
    b.create<ReshapeOp>({x}, {{"shape", {8}}, {"allowzero", 0}});
    b.create<LeakyReluOp>({x}, {{"alpha", 1}});
    EXPECT_TRUE(succeeded(verify(*module)));
    EXPECT_EQ(b.has<MishOp>(), opset == 18);
    EXPECT_EQ(b.has<ReluOp>(rewriter.getI32Type()), opset == 18);
  }
}

TEST_F(Onnx, ExpandsAFunctionBodyOnlyIfTheOpsetCan) {
  for (int opset : {9, 18}) {
    auto b = start(opset);
    Operation *op = b.createOp("Shrink", x, {{"lambd", 2.0}});
    Block *body = op->getBlock();
    ASSERT_TRUE(hasFunctionBody(op));
    // The body needs CastLike, of opset 15.
    EXPECT_EQ(succeeded(expandFunctionBody(rewriter, op)), opset == 18);
    EXPECT_EQ(body->getOps<ShrinkOp>().empty(), opset == 18);
    EXPECT_EQ(body->getOperations().size() == 2, opset == 9);
    EXPECT_TRUE(succeeded(verify(*module)));
  }
}

TEST_F(Onnx, SimplifiesBytesOnSeveralThreads) {
  auto b = start(18);
  b.create<ExpOp>({x});
  std::string model;
  FailureOr<ExportedModel> exported = exportModel(*module);
  ASSERT_TRUE(succeeded(exported));
  llvm::raw_string_ostream stream(model);
  exported->model.write(stream);

  auto work = [&] {
    std::string output;
    llvm::raw_string_ostream os(output);
    SimplifyReport report = llvm::cantFail(simplifyBytes(model, os));
    EXPECT_EQ(report.before.nodes["Exp"], 1);
    EXPECT_TRUE(report.after.nodes.empty());
    EXPECT_EQ(report.after.bytes, output.size());
    EXPECT_EQ(llvm::toString(simplifyBytes("", os).takeError()),
              "<model>: the file is empty");
  };
  std::jthread other(work);
  work();
}
