#include "mlir/Parser/Parser.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/Dialect/ONNX/ShapeRules.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace rewright::onnx;

namespace {
/// Stands for a lowering: it evaluates the extents that it has built.
struct Evaluator : ShapeBuilder {
  using ShapeBuilder::ShapeBuilder;

  Dim read(int64_t value) {
    auto symbol = StringAttr::get(context, "v" + Twine(values.size()));
    values[symbol] = value;
    return Dim(symbol);
  }

  int64_t evaluate(const Dim &dim) {
    EXPECT_TRUE(dim.isKnown());
    int64_t total = 0;
    for (const Dim::Term &term : dim.getTerms()) {
      int64_t product = term.coefficient;
      for (StringAttr symbol : term.symbols)
        product *= evaluate(symbol);
      total += product;
    }
    return total;
  }

  int64_t evaluate(StringAttr symbol) {
    const Formula *formula = getFormula(symbol);
    if (!formula)
      return values.at(symbol);
    int64_t x = evaluate(formula->operands[0]);
    int64_t y = evaluate(formula->operands[1]);
    EXPECT_TRUE(x >= 0 && y >= 0) << symbol.str();
    return formula->kind == Kind::FloorDiv ? x / y
           : formula->kind == Kind::Min    ? std::min(x, y)
                                           : std::max(x, y);
  }

  Type getType(Value value) override {
    return getTensorType(read(extent), getElementType(value));
  }

  std::optional<Dims> getContents(Value) override {
    return Dims{read(std::max<int64_t>(bound, 0)) -
                read(std::max<int64_t>(-bound, 0))};
  }

  DenseMap<StringAttr, int64_t> values;
  int64_t extent = 0, bound = 0;
};

struct OnnxShapes : testing::Test {
  OnnxShapes() {
    context.loadDialect<ONNXDialect, func::FuncDialect>();
    module = parseSourceString<ModuleOp>(
        "func.func @f(%x: tensor<?x?x4xf32, #onnx.dims<n, ?>>, "
        "%v: tensor<?xf32>, %k: tensor<1xi64>) { onnx.yield }",
        &context);
    body = &cast<func::FuncOp>(module->getBody()->front()).front();
    builder.setInsertionPoint(&body->back());
  }

  static Value infer(Value value) {
    EXPECT_TRUE(succeeded(inferTypes(value.getDefiningOp())));
    return value;
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OpBuilder builder{&context};
  rewright::onnx::Builder b{builder, builder.getUnknownLoc()};
  OwningOpRef<ModuleOp> module;
  Block *body;
};
} // namespace

TEST_F(OnnxShapes, BuiltOpsGetTypesAndContents) {
  Value x = body->getArgument(0);
  Dims input = getExtents(x).value_or(Dims(3));
  EXPECT_FALSE(isAnonymous(input[0]));
  EXPECT_TRUE(isAnonymous(input[1]));

  Value flat = infer(b.create<FlattenOp>({x}));
  Value shape = infer(b.create<ShapeOp>({flat}));
  Value sum = infer(b.create<AddOp>({shape, b.ints({1, 2})}));
  EXPECT_EQ(getContents(sum), (Dims{input[0] + 1, 4 * input[1] + 2}));
  EXPECT_EQ(getContents(body->getArgument(2)), Dims(1));
  EXPECT_FALSE(getContents(b.scalar(1, builder.getF32Type())));

  Value wrong = b.create<AddOp>({shape, b.ints({1, 2, 3})});
  EXPECT_TRUE(failed(inferTypes(wrong.getDefiningOp())));
  EXPECT_FALSE(getExtents(wrong));
}

TEST_F(OnnxShapes, ARuleGivesRunTimeExtents) {
  // v[k::2]
  Value slice =
      b.create<SliceOp>({body->getArgument(1), body->getArgument(2)},
                        {{"ends", {INT64_MAX}}, {"axes", {0}}, {"steps", {2}}});
  Evaluator run(&context);
  for (run.extent = 0; run.extent < 6; ++run.extent) {
    for (run.bound = -7; run.bound < 8; ++run.bound) {
      int64_t start = run.bound + (run.bound < 0 ? run.extent : 0);
      int64_t left = run.extent - std::clamp<int64_t>(start, 0, run.extent);
      InferredResults inferred = applyShapeRule(slice.getDefiningOp(), run);
      Dims shape = inferred.results[0].shape.value_or(Dims(1));
      EXPECT_EQ(run.evaluate(shape[0]), (left + 1) / 2);
    }
  }
}

TEST_F(OnnxShapes, SimplificationsAndProofsHoldForRandomFormulas) {
  std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
  auto below = [&](size_t limit) { return int64_t(random() % limit); };
  for (int trial = 0; trial < 3000; ++trial) {
    Evaluator run(&context);
    SmallVector<std::pair<Dim, int64_t>> pool;
    for (int64_t value : {below(4), below(12)})
      pool.emplace_back(run.read(value), value);
    for (int64_t value : {below(3), below(9) - 4})
      pool.emplace_back(value, value);
    for (int step = 0; step < 8; ++step) {
      auto [x, i] = pool[std::max(below(pool.size()), below(pool.size()))];
      auto [y, j] = pool[below(pool.size())];
      int64_t c = below(4) + 1;
      std::pair<Dim, int64_t> choices[] = {
          {x + y, i + j},
          {x - y, i - j},
          {x * y, i * j},
          {run.min(x, y), std::min(i, j)},
          {run.max(x, y), std::max(i, j)},
          {run.floorDiv(x, c), llvm::divideFloorSigned(i, c)},
          {run.ceilDiv(x, c), llvm::divideCeilSigned(i, c)}};
      auto [dim, value] = choices[below(std::size(choices))];
      if (!dim.isKnown() || std::abs(value) > 1000)
        continue;
      ASSERT_EQ(run.evaluate(dim), value) << dim.str();
      ASSERT_TRUE(value >= 0 || !run.isNonNegative(dim)) << dim.str();
      pool.emplace_back(dim, value);
    }
  }
}
