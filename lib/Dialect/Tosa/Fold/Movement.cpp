#include "Evaluate.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

static Tensor foldReshape(const Tensor &input, SmallVector<int64_t> shape) {
  if (auto *inferred = llvm::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    *inferred =
        input.getNumElements() / std::max<int64_t>(countElements(shape), 1);
  }
  return reshape(input, shape);
}

static Tensor foldSlice(const Tensor &input, ArrayRef<int64_t> starts,
                        SmallVector<int64_t> sizes) {
  for (auto [extent, start, size] :
       llvm::zip(input.getShape(), starts, sizes)) {
    if (size == -1 && start >= 0)
      size = extent - start;
    if (size <= 0)
      return {};
  }
  return slice(input, starts, sizes);
}

static Tensor foldTile(const FoldRequest &request) {
  const Tensor &input = request.operands[0];
  SmallVector<int64_t> multiples = request.operands[1].getInts();
  Extents shape(input.getShape());
  for (auto [extent, multiple] : llvm::zip(shape, multiples))
    extent = countElements({extent, multiple});
  return request.admits(shape, input.getType(), input.isSplat())
             ? tile(input, multiples)
             : Tensor();
}

static Tensor foldPad(const FoldRequest &request) {
  const Tensor &input = request.operands[0], &value = request.operands[2];
  SmallVector<int64_t> padding = request.operands[1].getInts();
  if (std::ssize(padding) != 2 * input.getRank())
    return {};
  Extents shape(input.getShape()), before, after;
  for (auto [axis, extent] : llvm::enumerate(shape))
    extent = llvm::SaturatingAdd<uint64_t>(
        extent, before.emplace_back(padding[2 * axis]),
        after.emplace_back(padding[2 * axis + 1]));
  bool isSplat = areSameSplat({input, value}) ||
                 (input.isSplat() && ArrayRef(shape) == input.getShape());
  return request.admits(shape, input.getType(), isSplat)
             ? pad(input, before, after, value)
             : Tensor();
}

static Tensor foldConcat(const FoldRequest &request, int64_t axis) {
  ArrayRef<Tensor> inputs = request.operands;
  uint64_t extent = 0;
  for (const Tensor &input : inputs) {
    if (!input.hasAxis(axis))
      return {};
    extent = llvm::SaturatingAdd<uint64_t>(extent, input.getShape()[axis]);
  }
  Extents shape(inputs[0].getShape());
  shape[axis] = int64_t(extent);
  return request.admits(shape, inputs[0].getType(), areSameSplat(inputs))
             ? concat(inputs, axis)
             : Tensor();
}

/// Gather and scatter see [N, K, C] as N * K rows. This gives those rows, and
/// for `indices` of shape [N, W] their positions among them.
static std::pair<Tensor, Tensor> getRows(const Tensor &values,
                                         const Tensor &indices) {
  if (values.getRank() != 3 || indices.getRank() != 2 || !canExpand(values) ||
      !canExpand(indices) || values.getShape()[0] != indices.getShape()[0])
    return {};
  ArrayRef<int64_t> shape = values.getShape();
  ElementType i64 = indices.getType().getSignless(64);
  Kernel position = makeKernel<uint64_t, 2>(
      [](uint64_t index, uint64_t batch, uint64_t rows) {
        return Partial<uint64_t>{batch * rows + index, index < rows};
      },
      shape[1]);
  return {reshape(values, {shape[0] * shape[1], shape[2]}),
          map(position, i64, Overflow::Wrap, indices,
              reshape(iota(i64, shape[0]), {shape[0], 1}))};
}

static Tensor foldGather(const FoldRequest &request) {
  auto [rows, positions] = getRows(request.operands[0], request.operands[1]);
  if (!positions)
    return {};
  Extents shape(positions.getShape());
  shape.push_back(rows.getShape()[1]);
  if (rows.isSplat())
    return broadcast(front(rows), shape);
  return request.admits(shape, rows.getType()) ? take(rows, positions)
                                               : Tensor();
}

static Tensor foldScatter(const FoldRequest &request) {
  const Tensor &values = request.operands[0], &updates = request.operands[2];
  if (!request.admits(values.getShape(), values.getType()) ||
      !canExpand(updates))
    return {};
  auto [rows, positions] = getRows(values, request.operands[1]);
  return reshape(put(rows, positions, updates), values.getShape());
}

Tensor tosa_fold::evaluateMovement(const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  return llvm::TypeSwitch<Operation *, Tensor>(request.op)
      .Case([&](tosa::TransposeOp op) {
        return transpose(in[0], llvm::to_vector_of<int64_t>(op.getPerms()));
      })
      .Case(
          [&](tosa::ReshapeOp) { return foldReshape(in[0], in[1].getInts()); })
      .Case([&](tosa::SliceOp) {
        return foldSlice(in[0], in[1].getInts(), in[2].getInts());
      })
      .Case([&](tosa::ReverseOp op) { return reverse(in[0], op.getAxis()); })
      .Case([&](tosa::IdentityOp) { return in[0]; })
      .Case([&](tosa::TileOp) { return foldTile(request); })
      .Case([&](tosa::PadOp) { return foldPad(request); })
      .Case(
          [&](tosa::ConcatOp op) { return foldConcat(request, op.getAxis()); })
      .Case([&](tosa::GatherOp) { return foldGather(request); })
      .Case([&](tosa::ScatterOp) { return foldScatter(request); })
      .Default(Tensor());
}
