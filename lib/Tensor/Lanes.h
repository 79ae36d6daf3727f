// Conversions between elements in memory and the lanes that kernels compute in.

#ifndef REWRIGHT_LIB_TENSOR_LANES_H
#define REWRIGHT_LIB_TENSOR_LANES_H

#include "rewright/Tensor/Map.h"

namespace rewright::engine {

/// Elements per step of a kernel: a few chunks fit the first-level cache.
constexpr int64_t chunkSize = 512;

struct alignas(64) Chunk {
  char bytes[chunkSize * sizeof(int64_t)];
};

inline int64_t getBytes(Lane lane) { return lane == Lane::Float ? 4 : 8; }

inline bool isFloat(Lane lane) {
  return lane == Lane::Float || lane == Lane::Double;
}

/// Whether elements of `type` are lanes as they stand.
bool isLane(ElementType type, Lane lane);

/// A float `type` needs a float `lane`.
void widen(ElementType type, const void *elements, Lane lane, void *lanes,
           int64_t count);

/// The lanes for at most a chunk of elements: those themselves, or `scratch`.
inline const void *viewAsLanes(ElementType type, const void *elements,
                               Lane lane, Chunk &scratch, int64_t count) {
  if (isLane(type, lane))
    return elements;
  widen(type, elements, lane, &scratch, count);
  return &scratch;
}

/// False if a result is undefined. A boolean is whether the lane is not zero.
bool narrow(Lane lane, const void *lanes, ElementType type, void *elements,
            int64_t count, Overflow overflow);

/// Calls `fn` with a value of the lane's C++ type.
template <typename Fn>
auto withLane(Lane lane, Fn fn) {
  if (isFloat(lane))
    return lane == Lane::Float ? fn(float{}) : fn(double{});
  return lane == Lane::Int64 ? fn(int64_t{}) : fn(uint64_t{});
}

/// Calls `fn` with a value of the unsigned type as large as an element.
template <typename Fn>
auto withWord(ElementType type, Fn fn) {
  if (type.getBytes() <= 2)
    return type.getBytes() == 1 ? fn(uint8_t{}) : fn(uint16_t{});
  return type.getBytes() == 4 ? fn(uint32_t{}) : fn(uint64_t{});
}

} // namespace rewright::engine

#endif // REWRIGHT_LIB_TENSOR_LANES_H
