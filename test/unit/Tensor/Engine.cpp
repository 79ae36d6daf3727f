// What the engine offers beyond TOSA's needs, whose tests cover the rest.

#include "mlir/IR/Builders.h"
#include "rewright/Tensor/Attributes.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Reduce.h"

#include <gtest/gtest.h>

using namespace rewright;
using namespace rewright::engine;

namespace {

using Ints = llvm::SmallVector<int64_t>;

struct Engine : testing::Test {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::Builder builder{&context};
  ElementType i32 = ElementType::get(builder.getI32Type());
  Tensor matrix = reshape(iota(i32, 6), {2, 3});
};

TEST_F(Engine, BroadcastsAcrossRanks) {
  Tensor sum = binary(BinaryOp::Add, matrix, Tensor::ofInts(i32, 3, {7, 8, 9}));
  EXPECT_EQ(sum.getInts(), (Ints{7, 9, 11, 10, 12, 14}));
  EXPECT_FALSE(binary(BinaryOp::Add, matrix, iota(i32, 2)));
}

TEST_F(Engine, SlicesWithStepsAreViews) {
  Tensor corners = slice(matrix, {1, 0}, {2, 2}, {-1, 2});
  EXPECT_EQ(corners.getData(), matrix.getData() + 12);
  EXPECT_EQ(unary(UnaryOp::Negate, corners).getInts(), (Ints{-3, -5, 0, -2}));
  EXPECT_FALSE(slice(matrix, {0, 1}, {1, 2}, {1, 2}));
  EXPECT_FALSE(slice(matrix, {0, 1}, {1, 3}, {1, INT64_MAX}));
}

TEST_F(Engine, HandlesEmptyTensors) {
  Tensor empty = slice(matrix, {0, 0}, {2, 0});
  EXPECT_EQ(binary(BinaryOp::Add, empty, empty).getShape(), empty.getShape());
  EXPECT_EQ(reduce(BinaryOp::Multiply, empty, 1).getInts(), (Ints{1, 1}));
  EXPECT_TRUE(reduce(BinaryOp::Maximum, empty, 0));
  EXPECT_FALSE(reduce(BinaryOp::Maximum, empty, 1));
  EXPECT_EQ(concat({empty, matrix}, 1).getInts(), matrix.getInts());
  EXPECT_EQ(fromAttribute(toAttribute(empty, nullptr)).getShape(),
            empty.getShape());
}

TEST_F(Engine, ReusesOnlyMemoryThatNobodyElseSees) {
  const char *memory = matrix.getData();
  EXPECT_NE(unary(UnaryOp::Negate, matrix).getData(), memory);
  Tensor negated = unary(UnaryOp::Negate, std::move(matrix));
  EXPECT_EQ(negated.getData(), memory);

  Tensor borrowed = fromAttribute(toAttribute(negated, nullptr));
  memory = borrowed.getData();
  EXPECT_NE(unary(UnaryOp::Negate, std::move(borrowed)).getData(), memory);
}

TEST_F(Engine, SaturatesFloatsOnRequest) {
  Tensor large = Tensor::ofFloats(ElementType::get(builder.getF32Type()), 2,
                                  {1e6, -INFINITY});
  ElementType e4m3 = ElementType::get(mlir::Float8E4M3FNType::get(&context));
  EXPECT_EQ(convert(large, e4m3, Overflow::Saturate).getFloats(),
            (llvm::SmallVector<double>{448, -448}));
}

TEST_F(Engine, NullGoesThrough) {
  Tensor none;
  EXPECT_FALSE(contiguous(reshape(transpose(none, {}), {})));
  EXPECT_FALSE(reduce(BinaryOp::Add, unary(UnaryOp::Abs, none), 0));
  EXPECT_FALSE(select(none, matrix, matrix));
  EXPECT_FALSE(pad(none, {}, {}, none));
  EXPECT_FALSE(matmul(take(matrix, none), tile(none, {})));
  EXPECT_FALSE(allTrue(none));
  EXPECT_FALSE(toAttribute(none, nullptr));
}

} // namespace
