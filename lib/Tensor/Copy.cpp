// A copy goes tile by tile. A tile's columns are adjacent in the target, and
// its rows follow the axes that are densest in the source, so that both sides
// use whole cache lines. Columns and rows may each span several short axes;
// tables of offsets make one loop fit every permutation.

#include "Copy.h"

#include "Lanes.h"
#include "rewright/Tensor/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace llvm;
using namespace rewright;
using namespace rewright::engine;

namespace {

constexpr int64_t tileSize = 16384, tileWidth = 64, cacheLine = 64;

struct Axis {
  int64_t extent, sourceStride, targetStride;
  /// How much of the axis one tile covers.
  int64_t step = 1;
};

/// The columns or the rows of a tile.
struct Side {
  SmallVector<int64_t, 2 * tileWidth> source{0}, target{0};
  /// The axis added last. No other is cut into steps, so a tile at the edge
  /// uses a prefix of the offsets.
  const Axis *outermost = nullptr;

  int64_t size() const { return source.size(); }

  /// Covers more of the tile with `axis`; false once there are `goal` offsets.
  bool add(Axis &axis, int64_t goal) {
    int64_t before = size();
    axis.step = std::min<int64_t>(axis.extent, divideCeil(goal, before));
    for (int64_t i = 1; i < axis.step; ++i) {
      for (int64_t j = 0; j < before; ++j) {
        source.push_back(source[j] + i * axis.sourceStride);
        target.push_back(target[j] + i * axis.targetStride);
      }
    }
    outermost = &axis;
    return size() < goal;
  }
};

} // namespace

/// The axes that are longer than 1, innermost first, with neighbours merged
/// where both views allow it. There is at least one.
static SmallVector<Axis> getAxes(ArrayRef<int64_t> shape,
                                 ArrayRef<int64_t> sourceStrides,
                                 ArrayRef<int64_t> targetStrides) {
  SmallVector<Axis> axes;
  for (size_t i = shape.size(); i-- > 0;) {
    if (shape[i] == 1)
      continue;
    Axis *inner = axes.empty() ? nullptr : &axes.back();
    if (inner && sourceStrides[i] == inner->extent * inner->sourceStride &&
        targetStrides[i] == inner->extent * inner->targetStride)
      inner->extent *= shape[i];
    else
      axes.push_back({shape[i], sourceStrides[i], targetStrides[i]});
  }
  if (axes.empty())
    axes.push_back({1, 1, 1});
  return axes;
}

template <typename Word>
static void copyRun(const Word *source, int64_t stride, Word *target,
                    int64_t count) {
  if (stride == 1 && count * sizeof(Word) >= 32)
    std::memcpy(target, source, count * sizeof(Word));
  else if (stride == 0)
    std::fill_n(target, count, *source);
  else
    for (int64_t i = 0; i < count; ++i)
      target[i] = source[i * stride];
}

template <typename Word>
static void gatherRun(const Word *source, const int64_t *offsets,
                      Word *__restrict target, int64_t count) {
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; ++i)
    target[i] = source[offsets[i]];
}

/// Words per vector, and so the side of a square that registers can transpose.
template <typename Word>
constexpr int64_t squareSide = 16 / sizeof(Word);

/// target[rows[i]][j] = source[columns[j]][i] over a square. Interleaving the
/// two halves of the vectors, once per bit of the index, swaps rows and
/// columns.
template <typename Word, size_t... I>
static void transposeSquare(const Word *source, const int64_t *columns,
                            Word *target, const int64_t *rows,
                            std::index_sequence<I...>) {
  constexpr size_t side = sizeof...(I), half = side / 2;
  using Vector [[gnu::vector_size(16)]] = Word;
  auto interleave = [](Vector a, Vector b, bool high) -> Vector {
    return high
               ? __builtin_shufflevector(a, b, (half + I / 2 + I % 2 * side)...)
               : __builtin_shufflevector(a, b, (I / 2 + I % 2 * side)...);
  };
  Vector v[side];
  (std::memcpy(&v[I], source + columns[I], sizeof(Vector)), ...);
#pragma GCC unroll 4
  for (size_t round = 1; round < side; round *= 2) {
    Vector next[] = {interleave(v[I / 2], v[half + I / 2], I % 2)...};
    ((v[I] = next[I]), ...);
  }
  (std::memcpy(target + rows[I], &v[I], sizeof(Vector)), ...);
}

template <typename Word>
static void gatherTile(const Word *source, Word *target,
                       ArrayRef<int64_t> columns, const Side &rows,
                       int64_t numRows) {
  constexpr int64_t side = squareSide<Word>;
  int64_t width = std::ssize(columns);
  // The runs in the source are too short for the hardware to see them coming.
  for (int64_t column : columns)
    for (int64_t row = 0; row < numRows; row += cacheLine / sizeof(Word))
      __builtin_prefetch(source + column + rows.source[row]);

  for (int64_t row = 0; row < numRows;) {
    const Word *from = source + rows.source[row];
    bool square = width >= side && row + side <= numRows;
    for (int64_t i = 1; square && i < side; ++i)
      square = rows.source[row + i] == rows.source[row] + i;
    if (!square) {
      gatherRun(from, columns.data(), target + rows.target[row++], width);
      continue;
    }
    // The last square may overlap the one before.
    for (int64_t next = 0; next < width; next += side) {
      int64_t column = std::min(next, width - side);
      transposeSquare(from, &columns[column], target + column,
                      &rows.target[row], std::make_index_sequence<side>());
    }
    row += side;
  }
}

template <typename Word>
static void copyTiles(const Word *source, Word *target,
                      MutableArrayRef<Axis> axes, mlir::MLIRContext *context) {
  // A long run that is dense on both sides needs no table.
  Axis &first = axes.front();
  bool runs = first.targetStride == 1 && std::abs(first.sourceStride) <= 1 &&
              first.extent * sizeof(Word) >= cacheLine;
  Side columns, rows;
  size_t used = 0;
  if (runs) {
    first.step = std::min(first.extent, 4 * tileSize);
    columns.outermost = &axes[used++];
  } else {
    for (bool more = true; more && used < axes.size() &&
                           axes[used].targetStride == columns.size();
         ++used) {
      // With no axis left for the rows, the one row had better be long.
      bool last = used + 1 == axes.size();
      more = columns.add(axes[used], last ? 8 * tileWidth : tileWidth);
    }
  }
  int64_t width = runs ? first.step : columns.size();

  auto others = to_vector(make_pointer_range(axes.drop_front(used)));
  stable_sort(others, [](const Axis *a, const Axis *b) {
    return std::abs(a->sourceStride) < std::abs(b->sourceStride);
  });
  for (Axis *axis : others)
    if (!rows.add(*axis, divideCeil(tileSize, width)))
      break;

  int64_t tiles = 1;
  for (const Axis &axis : axes)
    tiles *= divideCeil(axis.extent, axis.step);

  auto copyTile = [&](int64_t tile) {
    const Word *from = source;
    Word *to = target;
    int64_t numColumns = width, numRows = rows.size();
    for (const Axis &axis : axes) {
      int64_t steps = divideCeil(axis.extent, axis.step);
      int64_t start = tile % steps * axis.step;
      tile /= steps;
      from += start * axis.sourceStride;
      to += start * axis.targetStride;
      int64_t covered = std::min(axis.step, axis.extent - start);
      if (&axis == columns.outermost)
        numColumns = numColumns / axis.step * covered;
      if (&axis == rows.outermost)
        numRows = numRows / axis.step * covered;
    }
    if (!runs)
      return gatherTile(from, to,
                        ArrayRef(columns.source).take_front(numColumns), rows,
                        numRows);
    for (int64_t row = 0; row < numRows; ++row)
      copyRun(from + rows.source[row], first.sourceStride,
              to + rows.target[row], numColumns);
  };
  parallelFor(context, tiles, width * rows.size(),
              [&](int64_t begin, int64_t end) {
                for (int64_t tile = begin; tile < end; ++tile)
                  copyTile(tile);
                return true;
              });
}

void engine::copy(const Tensor &source, const Tensor &target) {
  if (source.getNumElements() == 0)
    return;
  SmallVector<Axis> axes =
      getAxes(source.getShape(), source.getStrides(), target.getStrides());
  withWord(source.getType(), [&]<typename Word>(Word) {
    copyTiles(reinterpret_cast<const Word *>(source.getData()),
              reinterpret_cast<Word *>(target.getMutableData()), axes,
              source.getType().getContext());
  });
}

Tensor engine::mergeAxes(const Tensor &tensor) {
  SmallVector<Axis> axes =
      getAxes(tensor.getShape(), tensor.getStrides(), tensor.getStrides());
  Extents shape, strides;
  for (const Axis &axis : llvm::reverse(axes)) {
    shape.push_back(axis.extent);
    strides.push_back(axis.sourceStride);
  }
  return tensor.view(shape, strides);
}

void engine::copyRange(const Tensor &source, int64_t first, int64_t count,
                       void *target) {
  ArrayRef<int64_t> shape = source.getShape(), strides = source.getStrides();
  Extents index(shape.size());
  int64_t offset = 0;
  for (size_t axis = shape.size(); axis-- > 0; first /= shape[axis]) {
    index[axis] = first % shape[axis];
    offset += index[axis] * strides[axis];
  }
  withWord(source.getType(), [&]<typename Word>(Word) {
    const auto *from = reinterpret_cast<const Word *>(source.getData());
    for (auto *to = static_cast<Word *>(target), *end = to + count; to < end;) {
      int64_t run = std::min<int64_t>(end - to, shape.back() - index.back());
      copyRun(from + offset, strides.back(), to, run);
      to += run;
      index.back() += run;
      offset += run * strides.back();
      for (size_t axis = shape.size() - 1;
           axis > 0 && index[axis] == shape[axis]; --axis) {
        offset += strides[axis - 1] - shape[axis] * strides[axis];
        index[axis] = 0;
        ++index[axis - 1];
      }
    }
  });
}
