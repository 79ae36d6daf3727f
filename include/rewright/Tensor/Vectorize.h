// The loop that all kernels share, with its instruction set chosen at run time.

#ifndef REWRIGHT_TENSOR_VECTORIZE_H
#define REWRIGHT_TENSOR_VECTORIZE_H

#include <cstdint>

// A body that calls libm stays scalar, which is no reason for a warning.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

namespace rewright::engine {
namespace detail {

template <typename Body>
[[gnu::always_inline]] inline bool loop(int64_t count, Body body) {
  unsigned failures = 0;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety) interleave_count(2)
#endif
  for (int64_t i = 0; i < count; ++i)
    failures |= !body(i);
  return failures == 0;
}

#ifdef __x86_64__
template <typename Body>
[[gnu::target("avx2"), gnu::flatten]] bool loopAvx2(int64_t count, Body body) {
  return loop(count, body);
}
#endif

} // namespace detail

/// Calls `body(i)` for each i below `count` and tells whether all gave true. No
/// call may depend on another.
template <typename Body>
bool allOf(int64_t count, Body body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2"))
    return detail::loopAvx2(count, body);
#endif
  return detail::loop(count, body);
}

/// Likewise for a body without a result.
template <typename Body>
void forEach(int64_t count, Body body) {
  allOf(count, [=](int64_t i) {
    body(i);
    return true;
  });
}

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_VECTORIZE_H
