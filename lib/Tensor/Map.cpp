#include "rewright/Tensor/Map.h"

#include "Copy.h"
#include "Lanes.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Parallel.h"
#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;
using llvm::SmallVector;
using namespace rewright;
using namespace rewright::engine;

namespace {

/// Yields the lanes of one operand, chunk by chunk.
class Reader {
public:
  Reader(const Tensor &tensor, Lane lane)
      : tensor(tensor), lane(lane), isContiguous(tensor.isContiguous()),
        isSplat(tensor.isSplat()) {}

  /// No later call may ask for more than the first.
  const void *read(int64_t first, int64_t count) {
    if (isSplat && last)
      return last;
    ElementType type = tensor.getType();
    const void *elements = &gathered;
    if (isContiguous)
      elements = tensor.getData() + first * type.getBytes();
    else
      copyRange(tensor, first, count, &gathered);
    return last = viewAsLanes(type, elements, lane, widened, count);
  }

private:
  const Tensor &tensor;
  Lane lane;
  bool isContiguous, isSplat;
  const void *last = nullptr;
  Chunk gathered, widened;
};

} // namespace

static bool mapRange(Kernel kernel, ArrayRef<Tensor> operands,
                     const Tensor &result, Overflow overflow, int64_t begin,
                     int64_t end) {
  SmallVector<Reader, 6> readers;
  for (const Tensor &operand : operands)
    readers.emplace_back(operand, kernel.lane);
  SmallVector<const void *> inputs(operands.size());
  ElementType type = result.getType();
  bool direct = isLane(type, kernel.lane) && overflow != Overflow::Saturate;
  for (Chunk lanes; begin < end; begin += chunkSize) {
    int64_t count = std::min(chunkSize, end - begin);
    for (auto [input, reader] : llvm::zip_equal(inputs, readers))
      input = reader.read(begin, count);
    char *output = result.getMutableData() + begin * type.getBytes();
    if (!kernel.run(inputs.data(), direct ? output : lanes.bytes, count,
                    kernel.parameter) ||
        (!direct &&
         !narrow(kernel.lane, &lanes, type, output, count, overflow)))
      return false;
  }
  return true;
}

Tensor engine::map(Kernel kernel, llvm::MutableArrayRef<Tensor> operands,
                   ElementType resultType, Overflow overflow) {
  std::optional<Extents> shape = getBroadcastShape(operands);
  if (!kernel || !shape || !resultType)
    return {};
  bool hasViews = false;
  for (Tensor &operand : operands) {
    if (operand.getType().isFloat() && !isFloat(kernel.lane))
      return {};
    if (operand.isContiguous())
      continue;
    hasViews = true;
    operand = unbroadcast(operand);
    // Tiles read a transposed view faster than rows do.
    if (std::abs(mergeAxes(operand).getStrides().back()) > 1)
      operand = contiguous(operand);
  }

  Extents computed = hasViews ? *getBroadcastShape(operands) : *shape;
  int64_t count = countElements(computed);
  auto *dying = llvm::find_if(operands, [&](const Tensor &operand) {
    return operand.isUnique() && operand.isContiguous() &&
           operand.getShape() == ArrayRef(computed) &&
           operand.getType().getBytes() == resultType.getBytes();
  });
  Tensor result = dying == operands.end()
                      ? Tensor::allocate(resultType, computed)
                      : dying->reinterpret(resultType);
  if (!result)
    return {};
  for (Tensor &operand : operands)
    if (!operand.isContiguous() || operand.getNumElements() != count)
      operand = mergeAxes(broadcast(operand, computed));

  bool defined = parallelFor(
      resultType.getContext(), count, 1, [&](int64_t begin, int64_t end) {
        return mapRange(kernel, operands, result, overflow, begin, end);
      });
  if (!defined)
    return {};
  return hasViews ? broadcast(result, *shape) : std::move(result);
}
