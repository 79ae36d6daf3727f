// The ops that rearrange elements.

#include "Rule.h"

using namespace mlir;
using namespace rewright::inference;

void Rule::infer(tosa::ConcatOp op) {
  int64_t total = 0;
  for (Value input : op.getInput1()) {
    int64_t part = unknown;
    setResultAlong(input, op.getAxis(), [&](int64_t extent) {
      part = extent;
      return unknown;
    });
    total = add(total, part);
  }
  if (results[0] && require(op.getAxis() < results[0]->size())) {
    int64_t &extent = (*results[0])[op.getAxis()];
    extent = same(extent, total);
  }
}

/// In `pad` and `tile`, the dialect writes an unknown entry as -1.
static int64_t unknownIfNegative(int64_t entry) {
  return entry < 0 ? unknown : entry;
}

void Rule::infer(tosa::PadOp op) {
  std::optional<size_t> rank = rankFrom(op.getPadding(), 2);
  if (!rank)
    return;
  Extents shape = extents(op.getInput1(), *rank);
  for (auto [i, amount] : llvm::enumerate(entries(op.getPadding(), 2 * *rank)))
    shape[i / 2] = add(shape[i / 2], unknownIfNegative(amount));
  setResult(shape);
}

void Rule::infer(tosa::TileOp op) {
  std::optional<size_t> rank = rankFrom(op.getMultiples());
  if (!rank)
    return;
  Extents shape = extents(op.getInput1(), *rank);
  for (auto [i, times] : llvm::enumerate(entries(op.getMultiples(), *rank)))
    shape[i] = multiply(shape[i], unknownIfNegative(times));
  setResult(shape);
}

/// A size of -1 reaches to the end of the axis. A slice that is out of bounds
/// is for validation to report, and has no known extent.
void Rule::infer(tosa::SliceOp op) {
  std::optional<size_t> rank = rankFrom(op.getSize());
  complete &= rank.has_value();
  if (!rank)
    return;
  Extents input = extents(op.getInput1(), *rank);
  Extents start = entries(op.getStart(), *rank);
  Extents shape = entries(op.getSize(), *rank);
  for (auto [size, extent, first] : llvm::zip_equal(shape, input, start)) {
    int64_t rest = subtract(extent, unknownIfNegative(first));
    if (size == -1)
      size = rest;
    if (size <= 0 || (rest != unknown && size > rest) ||
        (first != unknown && first < 0))
      size = unknown;
  }
  setResult(shape);
}

/// The number of elements gives one extent, be it written as -1 or unknown.
void Rule::infer(tosa::ReshapeOp op) {
  std::optional<size_t> rank = rankFrom(op.getShape());
  complete &= rank.has_value();
  if (!rank)
    return;
  Extents shape = entries(op.getShape(), *rank);
  complete &= llvm::count(shape, -1) <= 1;
  llvm::replace(shape, int64_t{-1}, unknown);
  setResult(shape);
  Shape input = read(op.getInput1());
  if (!input || !consistent)
    return;

  shape = *results[0];
  if (llvm::count(shape, unknown) == 1) {
    int64_t &missing = *llvm::find(shape, unknown);
    missing = 1;
    missing = divideExactly(product(*input), product(shape));
    setResult(shape);
  }
  int64_t before = product(*input), after = product(shape);
  same(before, after);
  complete &= before != unknown && after != unknown;
}

void Rule::infer(tosa::TransposeOp op) {
  Extents input = extents(op.getInput1(), op.getPerms().size()), shape;
  for (uint32_t axis : op.getPerms())
    shape.push_back(require(axis < input.size()) ? input[axis] : unknown);
  setResult(shape);
}

/// [N, K, C] at [N, W] -> [N, W, C]
void Rule::infer(tosa::GatherOp op) {
  Extents values = extents(op.getValues(), 3);
  Extents indices = extents(op.getIndices(), 2);
  setResult({same(values[0], indices[0]), indices[1], values[2]});
}

/// [N, K, C] at [N, W] from [N, W, C] -> [N, K, C]
void Rule::infer(tosa::ScatterOp op) {
  Extents input = extents(op.getInput(), 3);
  setResult(extents(op.getValuesIn(), 3));
  setResult(
      {same(input[0], extents(op.getIndices(), 2)[0]), unknown, input[2]});
}
