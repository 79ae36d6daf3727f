#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "rewright/Dialect/Tosa/Broadcast.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace rewright;

namespace {

class TosaShapes : public testing::Test {
protected:
  TosaShapes() {
    context.loadDialect<tosa::TosaDialect>();
    builder.setInsertionPointToStart(module->getBody());
  }

  Value ones(ArrayRef<int64_t> shape) {
    return createConstant(builder, loc, shape, builder.getI32Type(), {1});
  }

  MLIRContext context;
  OpBuilder builder{&context};
  Location loc = builder.getUnknownLoc();
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
};

TEST_F(TosaShapes, FrontEndEqualizesRanksBeforeBuilding) {
  Value matrix = ones({2, 3});
  Value operands[] = {matrix, ones({3})};
  equalizeRanks(builder, loc, operands);
  tosa::AddOp::create(builder, loc, matrix.getType(), operands[0], operands[1]);

  EXPECT_TRUE(succeeded(verify(*module)));
  EXPECT_EQ(operands[0], matrix);
  auto reshape = operands[1].getDefiningOp<tosa::ReshapeOp>();
  ASSERT_TRUE(reshape);
  EXPECT_EQ(evaluateShape(reshape.getShape()), (SmallVector<int64_t>{1, 3}));
}

TEST_F(TosaShapes, OverlongShapesAreNotEvaluated) {
  ShapeEvaluator evaluator;
  Value shape = createConstShape(builder, loc, {7});
  for (int64_t length = 2; length <= 1 << 30; length *= 2) {
    shape = tosa::ConcatShapeOp::create(builder, loc,
                                        tosa::shapeType::get(&context, length),
                                        ValueRange{shape, shape});
    EXPECT_EQ(evaluator.evaluateFully(shape).has_value(),
              length <= ShapeEvaluator::maxLength);
  }
}

} // namespace
