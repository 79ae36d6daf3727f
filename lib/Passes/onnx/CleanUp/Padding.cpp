// Pad into the padding of a convolution or a pool.

#include "Rules.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::cleanup;

/// All begins, then all ends, if `pad` only adds to the spatial axes.
static std::optional<SmallVector<int64_t>> getSpatialPads(PadOp pad) {
  auto pads = getInts(pad, "pads"), axes = getInts(pad, "axes");
  if (!pads || (!axes && isGiven(pad, "axes")))
    return std::nullopt;
  int64_t listed = std::ssize(*pads) / 2;
  int64_t rank = axes ? getRank(pad.getData()) : listed;
  if (rank < 3 || (axes && std::ssize(*axes) != listed))
    return std::nullopt;
  SmallVector<int64_t> spatial(2 * (rank - 2));
  for (int64_t i = 0; i < 2 * listed; ++i) {
    int64_t amount = (*pads)[i], place = i % listed;
    int64_t axis = axes ? resolveAxis((*axes)[place], rank) : place;
    if (amount == 0)
      continue;
    if (amount < 0 || amount > INT32_MAX || axis < 2)
      return std::nullopt;
    spatial[i / listed * (rank - 2) + axis - 2] = amount;
  }
  return spatial;
}

/// Whether the padding of `op` can stand for `pad`'s value.
static bool canTakeValue(Operation *op, PadOp pad) {
  std::optional<double> value = isGiven(pad, "constant_value")
                                    ? getFloat(pad, "constant_value")
                                    : std::optional(0.0);
  if (isa<ConvOp>(op))
    return value == 0;
  if (isa<AveragePoolOp>(op))
    return value == 0 &&
           (getInt(op, "count_include_pad") == 1 || isAll(op, "pads", 0));
  // A maximum ignores a value that no element is below, if each window holds an
  // element. Its indices would move.
  auto input = dyn_cast<RankedTensorType>(pad.getData().getType());
  return input && input.getRank() > 2 &&
         llvm::all_of(input.getShape().drop_front(2),
                      [](int64_t extent) { return extent > 0; }) &&
         !hasOptionalResults(op) && isAll(op, "dilations", 1) &&
         (value == -INFINITY ||
          (value == 0 && pad.getData().getDefiningOp<ReluOp>()));
}

// window(pad(x, p), q) -> window(x, p + q)
LogicalResult cleanup::absorbPad(Operation *op, PatternRewriter &rewriter) {
  auto pad = op->getOperand(0).getDefiningOp<PadOp>();
  if (!pad || pad.getMode() != "constant" || !canTakeValue(op, pad) ||
      !llvm::is_contained({"NOTSET", "VALID"}, getString(op, "auto_pad")))
    return failure();
  std::optional<SmallVector<int64_t>> pads = getSpatialPads(pad);
  if (!pads)
    return failure();
  if (auto own = getInts(op, "pads")) {
    if (own->size() != pads->size() ||
        (getString(op, "auto_pad") == "VALID" && !isAll(op, "pads", 0)))
      return failure();
    for (auto [sum, amount] : llvm::zip_equal(*pads, *own))
      if (llvm::AddOverflow(sum, amount, sum))
        return failure();
  }
  if (!isa<ConvOp>(op)) {
    // Rounding up drops a window that starts in the pool's own padding, and
    // runtimes refuse padding as wide as the window.
    SmallVector<int64_t> kernel = *getInts(op, "kernel_shape");
    if (getInt(op, "ceil_mode") != 0 || 2 * kernel.size() != pads->size())
      return failure();
    for (auto [i, amount] : llvm::enumerate(*pads))
      if (amount >= kernel[i % kernel.size()])
        return failure();
  }
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperand(0, pad.getData());
    op->setAttr("pads", rewriter.getDenseI64ArrayAttr(*pads));
    op->removeAttr("auto_pad");
    if (isa<AveragePoolOp>(op))
      op->setAttr("count_include_pad", rewriter.getI64IntegerAttr(1));
  });
  return success();
}
