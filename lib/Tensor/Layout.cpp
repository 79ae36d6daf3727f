#include "rewright/Tensor/Layout.h"

#include "Copy.h"
#include "Lanes.h"
#include "rewright/Tensor/Parallel.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using llvm::ArrayRef;
using namespace rewright;
using namespace rewright::engine;

std::optional<Extents> engine::getBroadcastShape(ArrayRef<Tensor> tensors) {
  Extents shape;
  for (const Tensor &tensor : tensors) {
    if (!tensor)
      return std::nullopt;
    if (tensor.getRank() > std::ssize(shape))
      shape.insert(shape.begin(), tensor.getRank() - shape.size(), 1);
    for (auto [own, joint] :
         llvm::zip(llvm::reverse(tensor.getShape()), llvm::reverse(shape))) {
      if (joint == 1)
        joint = own;
      else if (own != 1 && own != joint)
        return std::nullopt;
    }
  }
  return shape;
}

Tensor engine::broadcast(const Tensor &input, ArrayRef<int64_t> shape) {
  int64_t added = std::ssize(shape) - input.getRank();
  if (added < 0)
    return {};
  Extents strides(shape.size());
  for (auto [axis, extent] : llvm::enumerate(input.getShape())) {
    if (extent == 1)
      continue;
    if (extent != shape[added + axis])
      return {};
    strides[added + axis] = input.getStrides()[axis];
  }
  return input.view(shape, strides);
}

Tensor engine::unbroadcast(const Tensor &input) {
  Extents shape(input.getShape());
  for (auto [extent, stride] : llvm::zip_equal(shape, input.getStrides()))
    if (stride == 0 && extent > 1)
      extent = 1;
  return input.view(shape, input.getStrides());
}

Tensor engine::transpose(const Tensor &input, ArrayRef<int64_t> permutation) {
  if (std::ssize(permutation) != input.getRank())
    return {};
  llvm::BitVector seen(permutation.size());
  Extents shape, strides;
  for (int64_t axis : permutation) {
    if (!input.hasAxis(axis) || seen.test(axis))
      return {};
    seen.set(axis);
    shape.push_back(input.getShape()[axis]);
    strides.push_back(input.getStrides()[axis]);
  }
  return input.view(shape, strides);
}

Tensor engine::slice(const Tensor &input, ArrayRef<int64_t> starts,
                     ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) {
  size_t rank = input.getRank();
  if (starts.size() != rank || sizes.size() != rank ||
      (!steps.empty() && steps.size() != rank))
    return {};
  Extents strides(input.getStrides());
  int64_t offset = 0;
  for (auto [axis, extent] : llvm::enumerate(input.getShape())) {
    if (sizes[axis] == 0)
      continue;
    int64_t step = steps.empty() || sizes[axis] == 1 ? 1 : steps[axis];
    int64_t start = starts[axis], span;
    if (sizes[axis] < 0 || start < 0 || start >= extent ||
        llvm::MulOverflow(sizes[axis] - 1, step, span) || span < -start ||
        span >= extent - start)
      return {};
    offset += start * strides[axis];
    strides[axis] *= step;
  }
  return input.view(sizes, strides, offset);
}

Tensor engine::reverse(const Tensor &input, int64_t axis) {
  if (!input.hasAxis(axis))
    return {};
  Extents starts(input.getRank(), 0), steps(input.getRank(), 1);
  starts[axis] = input.getShape()[axis] - 1;
  steps[axis] = -1;
  return slice(input, starts, input.getShape(), steps);
}

Tensor engine::front(const Tensor &input) {
  return input.getNumElements() == 0 ? Tensor() : input.view({}, {});
}

static Tensor clone(const Tensor &input) {
  Tensor result = Tensor::allocate(input.getType(), input.getShape());
  if (result)
    copy(input, result);
  return result;
}

Tensor engine::contiguous(Tensor input) {
  return input.isContiguous() ? std::move(input) : clone(input);
}

Tensor engine::reshape(const Tensor &input, ArrayRef<int64_t> shape) {
  if (countElements(shape) != input.getNumElements())
    return {};
  if (input.isSplat())
    return broadcast(front(input), shape);
  return contiguous(input).view(shape, getRowMajorStrides(shape));
}

Tensor engine::tile(const Tensor &input, ArrayRef<int64_t> multiples) {
  if (std::ssize(multiples) != input.getRank())
    return {};
  // Each axis gets a broadcast axis before it, and the pairs are merged.
  Extents pairs, strides, shape;
  for (auto [multiple, extent, stride] :
       llvm::zip_equal(multiples, input.getShape(), input.getStrides())) {
    pairs.append({multiple, extent});
    strides.append({0, stride});
    shape.push_back(countElements({multiple, extent}));
  }
  return reshape(input.view(pairs, strides), shape);
}

bool engine::areSameSplat(ArrayRef<Tensor> tensors) {
  return llvm::all_of(tensors, [&](const Tensor &tensor) {
    return tensor.isSplat() && tensor.getType() == tensors[0].getType() &&
           std::memcmp(tensor.getData(), tensors[0].getData(),
                       tensor.getType().getBytes()) == 0;
  });
}

Tensor engine::concat(ArrayRef<Tensor> inputs, int64_t axis) {
  if (inputs.empty() || !inputs[0].hasAxis(axis))
    return {};
  Extents shape(inputs[0].getShape());
  int64_t total = 0;
  for (const Tensor &input : inputs) {
    if (input.getType() != inputs[0].getType() || !input.hasAxis(axis))
      return {};
    shape[axis] = input.getShape()[axis];
    if (input.getShape() != ArrayRef(shape) ||
        llvm::AddOverflow(total, shape[axis], total))
      return {};
  }
  shape[axis] = total;
  if (areSameSplat(inputs))
    return broadcast(front(inputs[0]), shape);

  Tensor result = Tensor::allocate(inputs[0].getType(), shape);
  if (!result)
    return {};
  Extents starts(shape.size());
  for (const Tensor &input : inputs) {
    copy(input, slice(result, starts, input.getShape()));
    starts[axis] += input.getShape()[axis];
  }
  return result;
}

Tensor engine::pad(const Tensor &input, ArrayRef<int64_t> before,
                   ArrayRef<int64_t> after, const Tensor &value) {
  if (std::ssize(before) != input.getRank() || after.size() != before.size() ||
      value.getType() != input.getType() || !value.isSplat())
    return {};
  Extents shape(input.getShape());
  for (auto [extent, low, high] : llvm::zip_equal(shape, before, after))
    if (low < 0 || high < 0 || llvm::AddOverflow(extent, low, extent) ||
        llvm::AddOverflow(extent, high, extent))
      return {};
  if (ArrayRef(shape) == input.getShape())
    return input;
  Tensor result = broadcast(front(value), shape);
  if (!result || areSameSplat({input, value}))
    return result;
  result = clone(result);
  copy(input, slice(result, before, input.getShape()));
  return result;
}

/// The shape of the rows of `input` that `indices` picks, if it can pick any.
static std::optional<Extents> getPickedShape(const Tensor &input,
                                             const Tensor &indices) {
  if (!input.hasAxis(0) || !indices || indices.getType().isFloat())
    return std::nullopt;
  Extents shape(indices.getShape());
  llvm::append_range(shape, input.getShape().drop_front());
  return shape;
}

Tensor engine::take(const Tensor &input, const Tensor &indices) {
  std::optional<Extents> shape = getPickedShape(input, indices);
  Tensor result = shape ? Tensor::allocate(input.getType(), *shape) : Tensor();
  if (!result)
    return {};
  Tensor table = contiguous(input), picks = contiguous(indices);
  uint64_t numRows = input.getShape().front();
  int64_t width = countElements(input.getShape().drop_front());

  auto takeRange = [&]<typename Word>(Word, int64_t begin, int64_t end) {
    const auto *from = reinterpret_cast<const Word *>(table.getData());
    auto *to = reinterpret_cast<Word *>(result.getMutableData());
    for (uint64_t rows[chunkSize]; begin < end; begin += chunkSize) {
      int64_t count = std::min(chunkSize, end - begin);
      widen(picks.getType(),
            picks.getData() + begin * picks.getType().getBytes(), Lane::Int64,
            rows, count);
      for (int64_t i = 0; i < count; ++i) {
        if (rows[i] >= numRows)
          return false;
        if (width == 1)
          to[begin + i] = from[rows[i]];
        else
          std::copy_n(from + rows[i] * width, width, to + (begin + i) * width);
      }
    }
    return true;
  };
  bool inRange =
      parallelFor(input.getType().getContext(), picks.getNumElements(), width,
                  [&](int64_t begin, int64_t end) {
                    return withWord(input.getType(), [&](auto word) {
                      return takeRange(word, begin, end);
                    });
                  });
  return inRange ? result : Tensor();
}

Tensor engine::put(const Tensor &input, const Tensor &indices,
                   const Tensor &updates) {
  std::optional<Extents> shape = getPickedShape(input, indices);
  if (!shape || updates.getShape() != ArrayRef(*shape) ||
      updates.getType() != input.getType())
    return {};
  Tensor result = clone(input), rows = contiguous(updates);
  int64_t rowBytes =
      countElements(input.getShape().drop_front()) * input.getType().getBytes();
  llvm::BitVector written(input.getShape().front());
  const char *from = rows.getData();
  for (uint64_t row : indices.getInts()) {
    if (row >= written.size() || written.test(row))
      return {};
    written.set(row);
    std::memcpy(result.getMutableData() + row * rowBytes, from, rowBytes);
    from += rowBytes;
  }
  return result;
}
