// Error conditions on extents. The verifier reads a shape operand only if it is
// a `const_shape`, so ops that take one are checked in full.

#include "Checker.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright::validation;

static int64_t lengthOf(Value shape) {
  return cast<tosa::shapeType>(shape.getType()).getRank();
}

/// The entries of `shape` that can be known, which bounds loops over them.
static auto indicesOf(Value shape) {
  return llvm::seq<size_t>(
      std::min<int64_t>(lengthOf(shape), rewright::ShapeEvaluator::maxLength));
}

/// The axes of the result; none if it is unranked.
static auto axesOfResult(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return llvm::seq<size_t>(type ? type.getRank() : 0);
}

/// The dialect takes -1 for "whatever fits". The specification does not, but a
/// dynamic result can be described in no other way.
bool Checker::isPlaceholder(const Number &entry) {
  return entry == -1 &&
         !(rules.strict &&
           cast<TensorType>(op->getResult(0).getType()).hasStaticShape());
}

/// An entry that must be positive. A placeholder reads as unknown, as does an
/// entry that has been reported.
Number Checker::readSize(StringRef name, Value shape, size_t index) {
  Number size = entryOf(shape, index);
  if (isPlaceholder(size))
    return {};
  return expectInRange(name + "[" + Twine(index) + "]", size, 1) ? size
                                                                 : Number();
}

void Checker::checkSameShape() {
  Value input = op->getOperand(0), output = op->getResult(0);
  if (failed(verifyCompatibleShape(input.getType(), output.getType())))
    error() << "result " << output.getType()
            << " must have the shape of the input " << input.getType();
}

void Checker::checkMatMul(tosa::MatMulOp matmul) {
  Value a = matmul.getA(), b = matmul.getB();
  expectEqual("the batch of a", extentOf(a, 0), "that of b", extentOf(b, 0));
  expectEqual("the column count of a", extentOf(a, 2), "the row count of b",
              extentOf(b, 1));
  expectResultExtent(0, "the batch",
                     extentOf(extentOf(a, 0).isKnown() ? a : b, 0));
  expectResultExtent(1, "the row count of a", extentOf(a, 1));
  expectResultExtent(2, "the column count of b", extentOf(b, 2));
}

/// Alone among the broadcasting ops, `mul` does not verify its result.
void Checker::checkMulShape(tosa::MulOp mul) {
  for (size_t axis : axesOfResult(op)) {
    Number a = extentOf(mul.getInput1(), axis);
    Number b = extentOf(mul.getInput2(), axis);
    expectResultExtent(axis, "the broadcast extent", a == 1 || b > 1 ? b : a);
  }
}

void Checker::checkPad(tosa::PadOp pad) {
  Value input = pad.getInput1(), padding = pad.getPadding();
  if (lengthOf(padding) != 2 * rankOf(input))
    return expectEqual("the length of the padding", lengthOf(padding),
                       "twice the input's rank", 2 * rankOf(input));
  for (size_t i : indicesOf(padding)) {
    if (rules.strict)
      expectInRange("padding[" + Twine(i) + "]", entryOf(padding, i), 0);
    if (i % 2 == 0)
      continue;
    // The dialect takes a negative padding for an unknown one.
    Number before = entryOf(padding, i - 1), after = entryOf(padding, i);
    if (before < 0 || after < 0)
      continue;
    Number extent = extentOf(input, i / 2);
    if (extent.isKnown())
      expectResultExtent(i / 2, "the padded extent", before + extent + after);
    else
      expectInRange("result dimension " + Twine(i / 2),
                    extentOf(pad.getResult(), i / 2), before + 1 + after);
  }
}

/// The verifier adds the inputs' extents only if all are static.
void Checker::checkConcat(tosa::ConcatOp concat) {
  size_t axis = concat.getAxis();
  Number least = 0;
  for (Value input : concat.getInput1())
    least = least + extentOf(input, axis).valueOr(1);
  expectInRange("result dimension " + Twine(axis),
                extentOf(concat.getResult(), axis), least);
}

void Checker::checkReshape(tosa::ReshapeOp reshape) {
  Value shape = reshape.getShape(), output = reshape.getResult();
  if (lengthOf(shape) != rankOf(output))
    return expectEqual("the length of the shape", lengthOf(shape),
                       "the result's rank", rankOf(output));

  Number knownProduct = 1;
  int64_t knownExtents = 0;
  for (size_t axis : indicesOf(shape)) {
    Number extent = readSize("shape", shape, axis);
    expectResultExtent(axis, "the shape's entry", extent);
    if (!extent.isKnown())
      extent = extentOf(output, axis);
    if (extent.isKnown()) {
      knownProduct = knownProduct * extent;
      ++knownExtents;
    }
  }

  auto input = dyn_cast<RankedTensorType>(reshape.getInput1().getType());
  if (!input)
    return;
  Number count = 1;
  for (int64_t extent : input.getShape())
    if (ShapedType::isStatic(extent))
      count = count * extent;
  // Unknown extents on one side make its count a multiple of the known ones'.
  bool inputKnown = input.hasStaticShape();
  bool outputKnown = knownExtents == lengthOf(shape);
  if ((inputKnown && count % knownProduct != 0) ||
      (outputKnown && knownProduct % count != 0))
    error() << "cannot turn " << (inputKnown ? "" : "a multiple of ") << count
            << " elements into " << (outputKnown ? "" : "a multiple of ")
            << knownProduct;
}

void Checker::checkSlice(tosa::SliceOp slice) {
  for (size_t axis : indicesOf(slice.getSize())) {
    Number start = entryOf(slice.getStart(), axis);
    if (isPlaceholder(start) ||
        !expectInRange("start[" + Twine(axis) + "]", start, 0))
      start = {};
    Number size = readSize("size", slice.getSize(), axis);
    expectResultExtent(axis, "the size", size);

    // What is unknown is taken at its least.
    if (!size.isKnown())
      size = extentOf(slice.getResult(), axis);
    Number extent = extentOf(slice.getInput1(), axis);
    if (start.valueOr(0) + size.valueOr(1) > extent)
      error() << "start " << start << " + size " << size
              << " exceeds the dimension " << extent << " on axis " << axis;
  }
}

void Checker::checkTile(tosa::TileOp tile) {
  for (size_t axis : indicesOf(tile.getMultiples())) {
    Number extent = extentOf(tile.getInput1(), axis);
    Number copies = readSize("multiples", tile.getMultiples(), axis);
    Number result = extentOf(tile.getResult(), axis);
    Number factor = extent.valueOr(1) * copies.valueOr(1);
    if (extent.isKnown() && copies.isKnown())
      expectResultExtent(axis, "the tiled extent", factor);
    else if (result % factor != 0)
      error() << "result dimension " << axis << " is " << result
              << ", which is no multiple of " << factor;
  }
}

/// Bounds the entries of a shape op's last operand. A dividend before it must
/// not be negative.
void Checker::checkShapeOperands(int64_t min, const Number &max) {
  bool divides = op->getNumOperands() == 2;
  Value last = op->getOperands().back();
  for (size_t i : indicesOf(last)) {
    if (divides)
      expectInRange("dividend[" + Twine(i) + "]", entryOf(op->getOperand(0), i),
                    0);
    expectInRange((divides ? "divisor[" : "input[") + Twine(i) + "]",
                  entryOf(last, i), min, max);
  }
}

void Checker::checkShapes() {
  llvm::TypeSwitch<Operation *>(op)
      .Case<tosa::IdentityOp, tosa::RescaleOp, tosa::ReverseOp>(
          [&](auto) { checkSameShape(); })
      .Case([&](tosa::MatMulOp matmul) { checkMatMul(matmul); })
      .Case([&](tosa::MulOp mul) { checkMulShape(mul); })
      .Case([&](tosa::ConcatOp concat) { checkConcat(concat); })
      .Case([&](tosa::PadOp pad) { checkPad(pad); })
      .Case([&](tosa::ReshapeOp reshape) { checkReshape(reshape); })
      .Case([&](tosa::SliceOp slice) { checkSlice(slice); })
      .Case([&](tosa::TileOp tile) { checkTile(tile); })
      .Case<tosa::DivCeilShapeOp, tosa::DivFloorShapeOp, tosa::ModShapeOp,
            tosa::Log2CeilShapeOp, tosa::Log2FloorShapeOp>(
          [&](auto) { checkShapeOperands(1); })
      .Case([&](tosa::Exp2ShapeOp) {
        checkShapeOperands(0, rules.target.getLevel().MAX_LOG2_SIZE - 1);
      })
      .Case([&](tosa::SliceShapeOp slice) {
        expectInRange("the length of the result", lengthOf(slice.getResult()),
                      1, lengthOf(slice.getInput()));
      })
      .Case([&](tosa::ConcatShapeOp concat) {
        if (rules.strict)
          for (auto [i, input] : llvm::enumerate(concat.getInput()))
            expectInRange("the length of input #" + Twine(i), lengthOf(input),
                          1);
      });
}
