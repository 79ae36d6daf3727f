// The LEVEL_CHECK conditions of the specification.

#include "Checker.h"
#include "Window.h"
#include "rewright/Dialect/Tosa/Constants.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace rewright::validation;

bool Checker::expectWithinLevel(const Twine &name, const Number &value,
                                StringRef limitName, int64_t limit) {
  if (!(value > limit))
    return true;
  error() << name << " is " << value << ", above " << limitName << " (" << limit
          << ") of level 8k; level none allows it";
  return false;
}

static int64_t getBytesPerElement(Type tensor) {
  Type element = rewright::getStorageElementType(tensor);
  return element.isIntOrFloat()
             ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)
             : 1;
}

void Checker::checkTensorLevel(Type type, const Twine &name, bool limitRank) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor) {
    error() << name << " is unranked, which level 8k forbids; "
            << "level none allows it";
    return;
  }

  tosa::TosaLevel level = rules.target.getLevel();
  int64_t before = violations;
  if (limitRank)
    expectWithinLevel("the rank of " + name, tensor.getRank(), "MAX_RANK",
                      level.MAX_RANK);
  if (!tensor.hasStaticShape() &&
      !rules.target.getSpecVersion().isBackwardsCompatibleWith(
          tosa::SpecificationVersion::V_1_1_DRAFT))
    error() << name << " has the dynamic shape " << type
            << ", which level 8k forbids; level none or specification version "
               "1.1.draft allows it";

  // A dynamic extent is at least 1.
  Number bytes = getBytesPerElement(tensor);
  for (int64_t extent : tensor.getShape())
    if (ShapedType::isStatic(extent))
      bytes = bytes * extent;
  expectWithinLevel("the size in bytes of " + name, bytes,
                    "2^MAX_LOG2_SIZE - 1", llvm::maxUIntN(level.MAX_LOG2_SIZE));
  if (limitRank && violations == before)
    typesWithinLevel.insert(type);
}

void Checker::checkTensorLevels() {
  // Lists of tensors may have any rank.
  bool takesList = isa<tosa::CustomOp, tosa::IfOp, tosa::WhileOp>(op);
  llvm::SmallDenseSet<Type> seen;
  auto check = [&](Type type, const Twine &name, bool limitRank) {
    if (!typesWithinLevel.contains(type) && isa<TensorType>(type) &&
        seen.insert(type).second)
      checkTensorLevel(type, name, limitRank);
  };
  for (auto [i, type] : llvm::enumerate(op->getOperandTypes()))
    check(type, "operand #" + Twine(i),
          !takesList || (i == 0 && isa<tosa::IfOp>(op)));
  for (auto [i, type] : llvm::enumerate(op->getResultTypes()))
    check(type, "result #" + Twine(i), !takesList);
  if (auto variable = dyn_cast<tosa::VariableOp>(op))
    check(tosa::getVariableType(variable), "the variable", true);
}

void Checker::checkWindowLevel() {
  std::optional<Window> window = Window::of(op);
  if (!window)
    return;
  tosa::TosaLevel level = rules.target.getLevel();
  for (auto [i, kernel] : llvm::enumerate(window->kernel)) {
    if (window->dilation.empty()) {
      expectWithinLevel("kernel[" + Twine(i) + "]", kernel, "MAX_KERNEL",
                        level.MAX_KERNEL);
    } else if (expectWithinLevel("dilation[" + Twine(i) + "]",
                                 window->dilation[i], "MAX_KERNEL",
                                 level.MAX_KERNEL)) {
      expectWithinLevel("dilation * kernel[" + Twine(i) + "]",
                        window->dilation[i] * kernel, "MAX_KERNEL",
                        level.MAX_KERNEL);
    }
  }
  for (auto [i, pad] : llvm::enumerate(window->pad))
    expectWithinLevel((window->transposed ? "out_pad[" : "pad[") + Twine(i) +
                          "]",
                      pad, "MAX_KERNEL", level.MAX_KERNEL);
  for (auto [i, stride] : llvm::enumerate(window->stride))
    expectWithinLevel("stride[" + Twine(i) + "]", stride, "MAX_STRIDE",
                      level.MAX_STRIDE);
}

/// The number of regions around those of `op`, up to its function's.
static int64_t getNestingDepth(Operation *op) {
  int64_t depth = 0;
  for (; op && !isa<FunctionOpInterface, ModuleOp>(op); op = op->getParentOp())
    ++depth;
  return depth;
}

void Checker::checkLevel() {
  // These belong to the dialect, not to the specification.
  if (isa<tosa::YieldOp, tosa::ApplyScaleOp>(op))
    return;
  checkTensorLevels();
  checkWindowLevel();

  tosa::TosaLevel level = rules.target.getLevel();
  if (isa<tosa::FFT2dOp, tosa::RFFT2dOp>(op)) {
    for (size_t axis : {1, 2})
      expectWithinLevel(axis == 1 ? "the height" : "the width",
                        extentOf(op->getOperand(0), axis), "MAX_KERNEL",
                        level.MAX_KERNEL);
  }
  if (auto resize = dyn_cast<tosa::ResizeOp>(op)) {
    for (size_t i : {0, 2})
      expectWithinLevel(
          i == 0 ? "scale_y_n / scale_y_d" : "scale_x_n / scale_x_d",
          entryOf(resize.getScale(), i) / entryOf(resize.getScale(), i + 1),
          "MAX_SCALE", level.MAX_SCALE);
  }
  if (isa<tosa::ConcatOp, tosa::ConcatShapeOp, tosa::CustomOp, tosa::IfOp,
          tosa::WhileOp>(op)) {
    expectWithinLevel("the number of inputs",
                      op->getNumOperands() - isa<tosa::IfOp>(op),
                      "MAX_TENSOR_LIST_SIZE", level.MAX_TENSOR_LIST_SIZE);
    expectWithinLevel("the number of results", op->getNumResults(),
                      "MAX_TENSOR_LIST_SIZE", level.MAX_TENSOR_LIST_SIZE);
  }
  if (isa<tosa::IfOp, tosa::WhileOp>(op))
    expectWithinLevel("the nesting depth", getNestingDepth(op),
                      "MAX_NESTING - 1", level.MAX_NESTING - 1);

  // The longest shape that an op can take is a padding, with two entries for
  // each axis.
  if (op->getNumResults() == 1)
    if (auto shape = dyn_cast<tosa::shapeType>(op->getResult(0).getType()))
      expectWithinLevel("the length of the shape", shape.getRank(),
                        "2 * MAX_RANK", 2 * int64_t{level.MAX_RANK});
}
