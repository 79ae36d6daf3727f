#include "rewright/Dialect/Tosa/Quantization.h"

#include "mlir/AsmParser/AsmParser.h"
#include "gtest/gtest.h"

#include <cmath>

using namespace mlir;
using namespace rewright;

TEST(Quantization, MultiplierIsNearestAndAsLargeAsFits) {
  for (auto width : {MultiplierWidth::Bits16, MultiplierWidth::Bits32})
    for (int step = -2000; step < 400; ++step) {
      double scale = std::pow(1.02, step);
      FixedPointScale fixed =
          computeMultiplierAndShift(scale, width).value_or(FixedPointScale{});
      EXPECT_LE(std::abs(std::ldexp(scale, fixed.shift) - fixed.multiplier),
                .5);
      EXPECT_TRUE(fixed.shift >= 2 && fixed.shift <= 62) << scale;
      EXPECT_TRUE(fixed.shift == 62 ||
                  fixed.multiplier >> (int(width) - 2) == 1)
          << scale;
    }
}

TEST(Quantization, ScalesAtTheLimits) {
  EXPECT_EQ(computeMultiplierAndShift(std::nextafter(1.0, 0.0)),
            (FixedPointScale{1 << 30, 30}));
  EXPECT_EQ(computeMultiplierAndShift(1e-300), (FixedPointScale{0, 62}));
  EXPECT_EQ(computeMultiplierAndShift(0), (FixedPointScale{0, 31}));
  EXPECT_EQ(computeMultiplierAndShift(0x1p28), (FixedPointScale{1 << 30, 2}));
  for (double scale : {0x1p29, -1.0, HUGE_VAL, std::nan("")})
    EXPECT_FALSE(computeMultiplierAndShift(scale)) << scale;
  EXPECT_FALSE(computeMultiplierAndShift(0x1p13, MultiplierWidth::Bits16));
  EXPECT_FALSE(computeMultipliersAndShifts({0.5, -1.0}));
}

TEST(Quantization, RescaleSaysWhichRuleIsBroken) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  auto error = [&](const std::string &input, const std::string &result,
                   const RescaleOptions &options = {}) {
    auto parse = [&](const std::string &text) {
      return cast<TensorType>(parseType("tensor<" + text + ">", &context));
    };
    return toString(
        Rescale::get(parse(input), parse(result), options).takeError());
  };
  EXPECT_EQ(error("2xui16", "*xi8", {.inputZeroPoint = 32768}), "");
  EXPECT_EQ(error("?xi48", "2xi32", {.scales = {1, 2}}), "");
  EXPECT_EQ(error("2xf32", "2xi8"), "the input is tensor<2xf32>, but must hold "
                                    "integers of 8, 16, 32, 48 bits");
  EXPECT_EQ(error("2xi8", "2xi8", {.outputZeroPoint = 128}),
            "the result zero point is 128, which i8 does not allow");
  EXPECT_EQ(error("2xi8", "3xi8"),
            "the shapes of tensor<2xi8> and tensor<3xi8> differ");
  EXPECT_EQ(error("2xi8", "2xi8", {.scales = {}}), "no scale is given");
  EXPECT_EQ(error("i8", "i8", {.scales = {1, 2}}),
            "2 scales do not match the last axis of tensor<i8>");
  EXPECT_EQ(error("2xui8", "2xui8"),
            "the input and the result cannot both be unsigned");
  EXPECT_EQ(
      error("2xi32", "2xui8"),
      "i32 to ui8: with an unsigned type, both must have at most 16 bits");
  EXPECT_EQ(
      error("2xi48", "2xi8", {.rounding = tosa::RoundingMode::DOUBLE_ROUND}),
      "an i48 input cannot be rounded twice");
  EXPECT_EQ(
      error("2xi48", "2xi8", {.scales = {1e4}}),
      "a scale is negative, NaN, or too large for a multiplier of 16 bits");
}
