#include "rewright/Tensor/Tensor.h"

#include "Lanes.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemAlloc.h"

#include <sys/mman.h>

using namespace llvm;
using namespace rewright;
using namespace rewright::engine;

int64_t rewright::countElements(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t extent : shape) {
    if (extent < 0)
      return INT64_MAX;
    count = SaturatingMultiply<uint64_t>(count, extent);
  }
  return std::min<uint64_t>(count, INT64_MAX);
}

Extents rewright::getRowMajorStrides(ArrayRef<int64_t> shape) {
  Extents strides(shape.size());
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = stride;
  return strides;
}

/// Whether the size in bytes fits an int64_t, whatever the element type.
static bool isAddressable(ArrayRef<int64_t> shape) {
  return countElements(shape) <= INT64_MAX / 8;
}

/// The first touch of fresh pages costs more than most kernels, and less if
/// they are mapped in bulk and by all threads. Huge pages would be cheaper
/// still, but take five times as long in a virtual machine that hands free ones
/// back.
static std::shared_ptr<char> allocateMemory(mlir::MLIRContext *context,
                                            size_t size) {
  constexpr size_t alignment = alignof(std::max_align_t);
  auto *memory = static_cast<char *>(allocate_buffer(size, alignment));
#ifdef MADV_POPULATE_WRITE
  constexpr size_t block = 64 << 10; // A multiple of any page size.
  size_t skipped = offsetToAlignedAddr(memory, Align(block));
  if (size >= skipped + block)
    parallelFor(context, int64_t((size - skipped) / block), block / 4,
                [&](int64_t begin, int64_t end) {
                  return madvise(memory + skipped + begin * block,
                                 (end - begin) * block,
                                 MADV_POPULATE_WRITE) == 0;
                });
#endif
  return {memory, [=](char *) { deallocate_buffer(memory, size, alignment); }};
}

Tensor Tensor::allocate(ElementType type, ArrayRef<int64_t> shape) {
  Tensor result = borrow(type, shape, nullptr, {});
  if (result) {
    result.memory = allocateMemory(type.getContext(),
                                   countElements(shape) * type.getBytes());
    result.data = result.memory.get();
  }
  return result;
}

Tensor Tensor::borrow(ElementType type, ArrayRef<int64_t> shape,
                      const char *data, mlir::Attribute source) {
  Tensor result;
  if (!type || !isAddressable(shape))
    return result;
  result.type = type;
  result.shape.assign(shape.begin(), shape.end());
  result.strides = getRowMajorStrides(shape);
  result.data = data;
  result.source = source;
  return result;
}

template <typename T>
static Tensor fromValues(ElementType type, ArrayRef<int64_t> shape,
                         ArrayRef<T> values) {
  bool splat = values.size() == 1;
  if (!splat && int64_t(values.size()) != countElements(shape))
    return {};
  Tensor result = Tensor::allocate(type, splat ? ArrayRef<int64_t>() : shape);
  if (!result ||
      !narrow(laneOf<T>, values.data(), type, result.getMutableData(),
              values.size(), Overflow::Wrap))
    return {};
  return broadcast(result, shape);
}

Tensor Tensor::ofInts(ElementType type, ArrayRef<int64_t> shape,
                      ArrayRef<int64_t> values) {
  return fromValues(type, shape, values);
}

Tensor Tensor::ofFloats(ElementType type, ArrayRef<int64_t> shape,
                        ArrayRef<double> values) {
  return fromValues(type, shape, values);
}

bool Tensor::isContiguous() const {
  uint64_t expected = 1;
  for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis])
    if (shape[axis] != 1 && strides[axis] != int64_t(expected))
      return getNumElements() == 0;
  return true;
}

bool Tensor::isSplat() const {
  for (auto [extent, stride] : zip_equal(shape, strides))
    if (extent == 0 || (extent != 1 && stride != 0))
      return false;
  return bool(type);
}

int64_t Tensor::getStoredBytes() const {
  return (isSplat() ? 1 : getNumElements()) * type.getBytes();
}

template <typename T>
static SmallVector<T> toValues(const Tensor &tensor) {
  SmallVector<T> values(tensor ? tensor.getNumElements() : 0);
  if (!values.empty())
    widen(tensor.getType(), contiguous(tensor).getData(), laneOf<T>,
          values.data(), values.size());
  return values;
}

SmallVector<int64_t> Tensor::getInts() const {
  return toValues<int64_t>(*this);
}

SmallVector<double> Tensor::getFloats() const {
  return toValues<double>(*this);
}

Tensor Tensor::view(ArrayRef<int64_t> newShape, ArrayRef<int64_t> newStrides,
                    int64_t offset) const {
  if (!type || !isAddressable(newShape))
    return {};
  Tensor result = *this;
  result.shape.assign(newShape.begin(), newShape.end());
  result.strides.assign(newStrides.begin(), newStrides.end());
  result.data += offset * type.getBytes();
  return result;
}

Tensor Tensor::reinterpret(ElementType newType) const {
  if (!type || !newType || newType.getBytes() != type.getBytes())
    return {};
  Tensor result = *this;
  result.type = newType;
  return result;
}
