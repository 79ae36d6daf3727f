// The input is seen as [outer, length, inner]. Every case comes down to
// combining whole rows of lanes with an elementwise kernel.

#include "rewright/Tensor/Reduce.h"

#include "Lanes.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Parallel.h"
#include "llvm/Support/MathExtras.h"

using llvm::ArrayRef;
using namespace rewright;
using namespace rewright::engine;

namespace {

/// A row with fewer lanes is not worth a call of the kernel.
constexpr int64_t minRowWidth = 32;

class Accumulator {
public:
  Accumulator(BinaryOp op, Kernel kernel, const Tensor &input)
      : kernel(kernel), overflow(getOverflow(op)), type(input.getType()),
        data(input.getData()) {}

  /// Combines rows of `width` elements, `stride` apart, that start in
  /// [begin, end). The last is cut off at `end`.
  bool combineRows(int64_t begin, int64_t end, int64_t width, int64_t stride) {
    widen(type, data + begin * type.getBytes(), kernel.lane, &total, width);
    for (int64_t row = begin + stride; row < end; row += stride) {
      int64_t count = std::min(width, end - row);
      if (!combine(viewAsLanes(type, data + row * type.getBytes(), kernel.lane,
                               scratch, count),
                   count))
        return false;
    }
    return true;
  }

  /// Combines `groups` adjacent groups of `width` lanes into the first.
  bool combineGroups(int64_t groups, int64_t width) {
    while (groups > 1) {
      int64_t moved = groups / 2;
      groups -= moved;
      if (!combine(total.bytes + groups * width * getBytes(kernel.lane),
                   moved * width))
        return false;
    }
    return true;
  }

  bool store(const Tensor &result, int64_t first, int64_t count) const {
    return narrow(kernel.lane, &total, type,
                  result.getMutableData() + first * type.getBytes(), count,
                  overflow);
  }

private:
  bool combine(const void *lanes, int64_t count) {
    const void *inputs[] = {&total, lanes};
    return kernel.run(inputs, &total, count, kernel.parameter);
  }

  Kernel kernel;
  Overflow overflow;
  ElementType type;
  const char *data;
  Chunk total, scratch;
};

} // namespace

static bool isSum(BinaryOp op) {
  return op == BinaryOp::Add || op == BinaryOp::AddExact;
}

static ElementType getAccumulatorType(BinaryOp op, ElementType type) {
  return isSum(op) || op == BinaryOp::Multiply ? type.getWidest() : type;
}

/// Combines `count` copies of `value` by doubling.
static Tensor reduceCopies(BinaryOp op, const Tensor &value, int64_t count) {
  Tensor unit = convert(value, getAccumulatorType(op, value.getType()));
  Tensor total = unit;
  for (int bit = llvm::Log2_64(count); bit-- > 0;) {
    total = binary(op, total, total);
    if (count >> bit & 1)
      total = binary(op, total, unit);
  }
  return convert(total, value.getType(), getOverflow(op));
}

static Tensor reduceDense(BinaryOp op, Tensor input, int64_t axis) {
  Extents shape(input.getShape());
  int64_t length = std::exchange(shape[axis], 1);
  int64_t outer = countElements(ArrayRef(shape).take_front(axis));
  int64_t inner = countElements(ArrayRef(shape).drop_front(axis));
  if (inner < minRowWidth && length * inner < 4 * minRowWidth) {
    // Many short reductions run side by side instead.
    input = transpose(reshape(input, {outer, length, inner}), {1, 0, 2});
    inner *= std::exchange(outer, 1);
  }
  input = contiguous(input);

  ElementType type = input.getType();
  Kernel kernel = getKernel(op, getAccumulatorType(op, type));
  Tensor result = Tensor::allocate(type, shape);
  if (!kernel || result.getNumElements() == 0)
    return kernel ? result : Tensor();

  // A chunk holds part of a wide row, or several narrow ones.
  int64_t blocks = llvm::divideCeil(inner, chunkSize);
  int64_t groups = std::clamp<int64_t>(chunkSize / inner, 1, length);
  auto reduceBlocks = [&](int64_t begin, int64_t end) {
    Accumulator accumulator(op, kernel, input);
    for (int64_t block = begin; block < end; ++block) {
      int64_t slab = block / blocks, column = block % blocks * chunkSize;
      int64_t width = std::min(chunkSize, inner - column);
      if (!accumulator.combineRows(slab * length * inner + column,
                                   (slab + 1) * length * inner, groups * width,
                                   groups * inner) ||
          !accumulator.combineGroups(groups, width) ||
          !accumulator.store(result, slab * inner + column, width))
        return false;
    }
    return true;
  };
  return parallelFor(type.getContext(), outer * blocks,
                     length * std::min(inner, chunkSize), reduceBlocks)
             ? result
             : Tensor();
}

Tensor engine::reduce(BinaryOp op, const Tensor &input, int64_t axis) {
  if (!input.hasAxis(axis))
    return {};
  Extents shape(input.getShape());
  int64_t length = std::exchange(shape[axis], 1);
  if (length == 0)
    return isSum(op) || op == BinaryOp::Multiply
               ? broadcast(scalarLike(input, isSum(op) ? 0 : 1), shape)
               : Tensor();

  Tensor distinct = unbroadcast(input);
  Tensor result = distinct.getShape()[axis] == 1
                      ? reduceCopies(op, distinct, length)
                      : reduceDense(op, distinct, axis);
  // A sum starts from +0, so it is never -0.
  if (isSum(op) && input.getType().isFloat())
    result = binary(op, std::move(result), scalarLike(input, 0));
  return broadcast(result, shape);
}

Tensor engine::argReduce(BinaryOp op, const Tensor &input, int64_t axis,
                         ElementType indexType) {
  if (!input.hasAxis(axis))
    return {};
  Tensor distinct = unbroadcast(input);
  Extents line(input.getRank(), 1), shape(input.getShape());
  int64_t length = line[axis] = distinct.getShape()[axis];
  shape[axis] = 1;
  Tensor positions = reshape(iota(indexType, length), line);
  Tensor hits = binary(BinaryOp::Same, distinct, reduce(op, distinct, axis));
  Tensor candidates =
      select(std::move(hits), positions, scalarLike(positions, length - 1));
  return broadcast(reduce(BinaryOp::Minimum, candidates, axis), shape);
}

bool engine::allTrue(const Tensor &input) {
  Tensor flags = convert(unbroadcast(input), input.getType().getBool());
  Tensor all =
      reduce(BinaryOp::Multiply, reshape(flags, flags.getNumElements()), 0);
  return all && *all.getData();
}
