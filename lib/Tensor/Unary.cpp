#include "Lanes.h"
#include "rewright/Tensor/Elementwise.h"

#include <bit>
#include <cmath>
#include <numeric>

using namespace rewright;
using namespace rewright::engine;

template <typename T>
static Kernel getFloatKernel(UnaryOp op) {
  auto make = [](auto fn) { return makeKernel<T, 1>(fn); };
  switch (op) {
  case UnaryOp::Abs:
    return make([](T x) { return std::fabs(x); });
  case UnaryOp::Negate:
    return make([](T x) { return -x; });
  case UnaryOp::Ceil:
    return make([](T x) { return std::ceil(x); });
  case UnaryOp::Floor:
    return make([](T x) { return std::floor(x); });
  case UnaryOp::RoundEven:
    return make([](T x) { return std::nearbyint(x); });
  case UnaryOp::Reciprocal:
    return make([](T x) { return 1 / x; });
  case UnaryOp::Sqrt:
    return make([](T x) { return std::sqrt(x); });
  // Where a formula has several steps, they are taken in double.
  case UnaryOp::Rsqrt:
    return make([](double x) { return 1 / std::sqrt(x); });
  case UnaryOp::Sigmoid:
    return make([](double x) {
      double e = std::exp(-std::fabs(x));
      return (x < 0 ? e : 1) / (1 + e);
    });
  case UnaryOp::Exp:
    return make([](T x) { return std::exp(x); });
  case UnaryOp::Log:
    return make([](T x) { return std::log(x); });
  case UnaryOp::Sin:
    return make([](T x) { return std::sin(x); });
  case UnaryOp::Cos:
    return make([](T x) { return std::cos(x); });
  case UnaryOp::Tanh:
    return make([](T x) { return std::tanh(x); });
  case UnaryOp::Erf:
    return make([](T x) { return std::erf(x); });
  default:
    return {};
  }
}

/// On unsigned lanes, where wrapping is defined.
static Kernel getIntegerKernel(UnaryOp op, ElementType type) {
  using U = uint64_t;
  switch (op) {
  case UnaryOp::Abs:
    return makeKernel<U, 1>(
        [](U x, bool isSigned) { return isSigned && int64_t(x) < 0 ? -x : x; },
        type.isSigned());
  case UnaryOp::Negate:
    return makeKernel<U, 1>([](U x) { return -x; });
  case UnaryOp::Not:
    return makeKernel<U, 1>([](U x, U ones) { return x ^ ones; },
                            type.isSigned() ? -1 : type.getMax());
  case UnaryOp::CountLeadingZeros:
    return makeKernel<U, 1>(
        [](U x, U bits) {
          return std::min<U>(std::countl_zero(x << (64 - bits)), bits);
        },
        type.getBits());
  default:
    return {};
  }
}

Tensor engine::unary(UnaryOp op, Tensor input) {
  if (!input)
    return {};
  ElementType type = input.getType();
  Kernel kernel = !type.isFloat()                ? getIntegerKernel(op, type)
                  : getLane(type) == Lane::Float ? getFloatKernel<float>(op)
                                                 : getFloatKernel<double>(op);
  return map(kernel, type, Overflow::Wrap, std::move(input));
}

Tensor engine::convert(Tensor input, ElementType type, Overflow overflow) {
  ElementType from = input.getType();
  if (!from || !type)
    return {};
  if (from == type && overflow != Overflow::Saturate)
    return input;
  if (!from.isFloat() && !type.isFloat() && overflow == Overflow::Wrap &&
      from.getBits() == type.getBits() && type.getBits() == 8 * type.getBytes())
    return input.reinterpret(type);
  Kernel identity = withLane(getLane(from), []<typename T>(T) {
    return makeKernel<T, 1>([](T x) { return x; });
  });
  return map(identity, type, overflow, std::move(input));
}

Tensor engine::asUnsigned(Tensor input) {
  ElementType type = input.getType();
  if (!type || type.isFloat())
    return {};
  return convert(std::move(input), type.getUnsigned(type.getBits()));
}

Tensor engine::scalarLike(const Tensor &model, int64_t value) {
  return Tensor::ofInts(model.getType(), {}, value);
}

Tensor engine::iota(ElementType type, int64_t count) {
  Tensor result = Tensor::allocate(type.getSignless(64), count);
  if (result) {
    auto *values = reinterpret_cast<int64_t *>(result.getMutableData());
    std::iota(values, values + count, 0);
  }
  return convert(std::move(result), type, Overflow::Undefined);
}
