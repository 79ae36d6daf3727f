// Conditions on attributes, and on operands that are or must be constants.

#include "Checker.h"
#include "rewright/Dialect/Tosa/Constants.h"
#include "rewright/Tensor/Layout.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::validation;

void Checker::requireConstant(StringRef name, Value operand) {
  Operation *definition = operand.getDefiningOp();
  if (!definition || !definition->hasTrait<OpTrait::ConstantLike>())
    requireExtension(name + " that is not a constant",
                     tosa::Extension::dynamic);
}

/// Reports the first element of an integer constant that is out of range.
void Checker::expectElementsInRange(StringRef name, Value operand,
                                    const Number &min, const Number &max) {
  if (!rules.strict)
    return;
  for (int64_t value : engine::unbroadcast(readConstant(operand)).getInts())
    if (!expectInRange(name, value, min, max))
      return;
}

void Checker::checkRescale(tosa::RescaleOp rescale) {
  requireConstant("multiplier", rescale.getMultiplier());
  requireConstant("shift", rescale.getShift());
  requireConstant("input_zp", rescale.getInputZp());
  requireConstant("output_zp", rescale.getOutputZp());

  tosa::RoundingMode rounding = rescale.getRoundingMode();
  bool roundsTwice = rounding == tosa::RoundingMode::DOUBLE_ROUND;
  if (rounding != tosa::RoundingMode::SINGLE_ROUND)
    requireExtension("rounding_mode " + stringifyRoundingMode(rounding),
                     roundsTwice ? tosa::Extension::doubleround
                                 : tosa::Extension::inexactround);
  if (!rules.strict)
    return;

  expectElementsInRange("multiplier", rescale.getMultiplier(), 0);
  expectElementsInRange("shift", rescale.getShift(), 2, 62);

  Type from = getStorageElementType(rescale.getInput().getType());
  Type to = getStorageElementType(rescale.getOutput().getType());
  if (rescale.getScale32() && from.isInteger(48))
    error() << "scale32 cannot scale an input of " << from;
  if (!rescale.getScale32() && roundsTwice)
    error() << "rounding_mode DOUBLE_ROUND requires scale32";

  // The specification's seven other conditions come to this: one side at most
  // is unsigned, and then neither is wide.
  bool fromUnsigned = rescale.getInputUnsigned();
  bool toUnsigned = rescale.getOutputUnsigned();
  if (fromUnsigned && toUnsigned)
    error() << "input_unsigned and output_unsigned cannot both be set";
  if ((fromUnsigned || toUnsigned) &&
      (from.isInteger(32) || from.isInteger(48) || to.isInteger(32)))
    error() << (fromUnsigned ? "input_unsigned" : "output_unsigned")
            << " requires types of at most 16 bits, not " << from << " to "
            << to;
}

void Checker::checkUniqueIndices(tosa::ScatterOp scatter) {
  Tensor indices = rules.strict ? readConstant(scatter.getIndices()) : Tensor();
  if (indices.getRank() != 2)
    return;
  // A splat may be huge, and its first two indices tell all.
  if (indices.isSplat())
    indices = indices.view({1, std::min<int64_t>(indices.getShape()[1], 2)},
                           indices.getStrides());
  SmallVector<int64_t> values = indices.getInts();
  int64_t batches = indices.getShape()[0], width = indices.getShape()[1];
  for (int64_t batch = 0; batch < batches; ++batch) {
    auto row = MutableArrayRef(values).slice(batch * width, width);
    llvm::sort(row);
    if (int64_t *twice = llvm::adjacent_find(row); twice != row.end()) {
      error() << "writes the index " << *twice << " twice in batch " << batch;
      return;
    }
  }
}

void Checker::checkOperands() {
  llvm::TypeSwitch<Operation *>(op)
      .Case<tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
            tosa::TransposeConv2DOp>([&](auto conv) {
        requireConstant("input_zp", conv.getInputZp());
        requireConstant("weight_zp", conv.getWeightZp());
      })
      .Case([&](tosa::AvgPool2dOp pool) {
        requireConstant("input_zp", pool.getInputZp());
        requireConstant("output_zp", pool.getOutputZp());
      })
      .Case([&](tosa::MatMulOp matmul) {
        requireConstant("a_zp", matmul.getAZp());
        requireConstant("b_zp", matmul.getBZp());
      })
      .Case([&](tosa::NegateOp negate) {
        requireConstant("input1_zp", negate.getInput1Zp());
        requireConstant("output_zp", negate.getOutputZp());
      })
      .Case([&](tosa::PadOp pad) {
        requireConstant("pad_const", pad.getPadConst());
      })
      .Case([&](tosa::SliceShapeOp slice) {
        requireConstant("start", slice.getStart());
        requireConstant("size", slice.getSize());
      })
      .Case([&](tosa::MulOp mul) {
        requireConstant("shift", mul.getShift());
        bool shifts = getElementTypeOrSelf(mul.getInput1()).isInteger(32);
        expectElementsInRange(shifts ? "shift"
                                     : "shift of inputs that are not i32",
                              mul.getShift(), 0, shifts ? 63 : 0);
      })
      .Case([&](tosa::TableOp table) {
        requireConstant("table", table.getTable());
        Type input = getStorageElementType(table.getInput1().getType());
        if (rules.strict)
          expectEqual("the table's length", extentOf(table.getTable(), 0),
                      "that for this input type",
                      input.isInteger(8) ? 256 : 513);
      })
      .Case([&](tosa::RescaleOp rescale) { checkRescale(rescale); })
      .Case([&](tosa::GatherOp gather) {
        expectElementsInRange("an index", gather.getIndices(), 0,
                              extentOf(gather.getValues(), 1) - 1);
      })
      .Case([&](tosa::ScatterOp scatter) {
        expectElementsInRange("an index", scatter.getIndices(), 0,
                              extentOf(scatter.getValuesIn(), 1) - 1);
        checkUniqueIndices(scatter);
      });
}
