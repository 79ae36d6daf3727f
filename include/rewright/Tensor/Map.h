// Runs a scalar function over broadcast tensors. This is how a dialect adds
// arithmetic of its own.
//
// A kernel exists per lane type, not per element type: operands are widened to
// lanes in chunks that stay in the cache, and the result is narrowed again.

#ifndef REWRIGHT_TENSOR_MAP_H
#define REWRIGHT_TENSOR_MAP_H

#include "rewright/Tensor/Tensor.h"
#include "rewright/Tensor/Vectorize.h"

#include <array>
#include <utility>

namespace rewright::engine {

enum class Lane { Int64, UInt64, Float, Double };

template <typename T>
constexpr Lane laneOf = std::is_same_v<T, float>    ? Lane::Float
                        : std::is_same_v<T, double> ? Lane::Double
                        : std::is_signed_v<T>       ? Lane::Int64
                                                    : Lane::UInt64;

/// The lane that holds every value of `type`.
Lane getLane(ElementType type);

/// What becomes of a value that the result type cannot hold. Floats become
/// integers by truncation, and a NaN is then undefined.
enum class Overflow {
  /// Integers keep their low bits. Floats become infinite, or NaN in a type
  /// without infinity, or saturate in one without either. From float to
  /// integer it is undefined.
  Wrap,
  /// Like `Wrap`, but undefined for all integer results.
  Undefined,
  Saturate,
};

/// What a scalar function returns if some results are undefined.
template <typename T>
struct Partial {
  T value;
  bool defined;
};

struct Kernel {
  /// `output` may be one of `inputs`. False if a result is undefined.
  bool (*run)(const void *const *inputs, void *output, int64_t count,
              int64_t parameter) = nullptr;
  Lane lane = Lane::Int64;
  int64_t parameter = 0;

  explicit operator bool() const { return run != nullptr; }
};

namespace detail {
template <typename T, typename Fn, size_t... I>
bool runKernel(const void *const *inputs, void *output, int64_t count,
               int64_t parameter) {
  std::array in{static_cast<const T *>(inputs[I])...};
  return allOf(count, [=, out = static_cast<T *>(output)](int64_t i) {
    auto result = [&] {
      if constexpr (requires { Fn()(in[I][i]..., parameter); })
        return Fn()(in[I][i]..., parameter);
      else
        return Fn()(in[I][i]...);
    }();
    if constexpr (std::is_arithmetic_v<decltype(result)>) {
      out[i] = T(result);
      return true;
    } else {
      out[i] = result.value;
      return result.defined;
    }
  });
}
} // namespace detail

/// A kernel from a lambda without captures. That takes `Arity` values of the
/// lane type `T`, then `parameter` if it likes, and returns a number or a
/// `Partial<T>`.
template <typename T, size_t Arity, typename Fn>
Kernel makeKernel(Fn, int64_t parameter = 0) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return Kernel{detail::runKernel<T, Fn, I...>, laneOf<T>, parameter};
  }(std::make_index_sequence<Arity>());
}

/// Applies `kernel` with numpy's broadcasting. An integer lane takes no float
/// operand. The result takes over the memory of an operand that `isUnique`, and
/// stays a view along the axes where all operands are broadcast.
Tensor map(Kernel kernel, llvm::MutableArrayRef<Tensor> operands,
           ElementType resultType, Overflow overflow);

template <typename... Tensors>
Tensor map(Kernel kernel, ElementType resultType, Overflow overflow,
           Tensors... tensors) {
  std::array operands{std::move(tensors)...};
  return map(kernel, operands, resultType, overflow);
}

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_MAP_H
