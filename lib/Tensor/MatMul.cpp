#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Parallel.h"
#include "rewright/Tensor/Reduce.h"
#include "llvm/Support/MathExtras.h"

using namespace rewright;
using namespace rewright::engine;

/// A block of the result stays in the first-level cache while the matching
/// columns of the right operand stream past it.
constexpr int64_t blockRows = 16, blockColumns = 256;

/// Every element is summed in the order of k, whatever the blocking.
template <typename T>
static void multiply(const Tensor &lhs, const Tensor &rhs,
                     const Tensor &result) {
  int64_t batches = lhs.getShape()[0], rows = lhs.getShape()[1];
  int64_t depth = lhs.getShape()[2], columns = rhs.getShape()[2];
  int64_t down = llvm::divideCeil(rows, blockRows);
  int64_t across = llvm::divideCeil(columns, blockColumns);

  auto multiplyBlock = [&](int64_t batch, int64_t top, int64_t left) {
    int64_t height = std::min(blockRows, rows - top);
    int64_t width = std::min(blockColumns, columns - left);
    int64_t firstRow = batch * rows + top;
    const T *a = reinterpret_cast<const T *>(lhs.getData()) + firstRow * depth;
    const T *b = reinterpret_cast<const T *>(rhs.getData()) +
                 batch * depth * columns + left;
    T *c = reinterpret_cast<T *>(result.getMutableData()) + firstRow * columns +
           left;
    T sums[blockRows][blockColumns];
    for (int64_t i = 0; i < height; ++i)
      std::fill_n(sums[i], width, 0);
    int64_t k = 0;
    for (; k + 4 <= depth; k += 4, b += 4 * columns) {
      for (int64_t i = 0; i < height; ++i) {
        const T *f = a + i * depth + k;
        forEach(width, [=, sum = sums[i], f0 = f[0], f1 = f[1], f2 = f[2],
                        f3 = f[3]](int64_t j) {
          sum[j] = sum[j] + f0 * b[j] + f1 * b[columns + j] +
                   f2 * b[2 * columns + j] + f3 * b[3 * columns + j];
        });
      }
    }
    for (; k < depth; ++k, b += columns)
      for (int64_t i = 0; i < height; ++i)
        forEach(width, [=, sum = sums[i], f = a[i * depth + k]](int64_t j) {
          sum[j] += f * b[j];
        });
    for (int64_t i = 0; i < height; ++i)
      std::copy_n(sums[i], width, c + i * columns);
  };
  parallelFor(result.getType().getContext(), batches * across * down,
              depth * std::min(rows, blockRows) *
                  std::min(columns, blockColumns),
              [&](int64_t begin, int64_t end) {
                for (int64_t block = begin; block < end; ++block)
                  multiplyBlock(block / down / across, block % down * blockRows,
                                block / down % across * blockColumns);
                return true;
              });
}

Tensor engine::matmul(const Tensor &lhs, const Tensor &rhs) {
  if (lhs.getRank() != 3 || rhs.getRank() != 3)
    return {};
  llvm::ArrayRef<int64_t> left = lhs.getShape(), right = rhs.getShape();
  ElementType type = lhs.getType().getWidest();
  if (left[0] != right[0] || left[2] != right[1] ||
      rhs.getType().getWidest() != type)
    return {};
  Tensor result = Tensor::allocate(type, {left[0], left[1], right[2]});
  if (result)
    (type.isFloat() ? multiply<double>
                    : multiply<uint64_t>)(contiguous(convert(lhs, type)),
                                          contiguous(convert(rhs, type)),
                                          result);
  return result;
}
