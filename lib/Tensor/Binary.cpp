#include "Lanes.h"
#include "rewright/Tensor/Elementwise.h"

#include <cmath>

using namespace rewright;
using namespace rewright::engine;

/// `b` if it lies beyond `a`, where a NaN lies beyond all numbers if `NaNWins`
/// and beyond none otherwise.
template <bool IsMax, bool NaNWins, typename T>
static T pick(T a, T b) {
  bool beyond = IsMax ? b > a : b < a;
  beyond |= (a == b) & (std::signbit(a) == IsMax);
  beyond |= std::isnan(NaNWins ? b : a);
  return beyond ? b : a;
}

template <typename T>
static Kernel getFloatKernel(BinaryOp op) {
  auto make = [](auto fn) { return makeKernel<T, 2>(fn); };
  switch (op) {
  case BinaryOp::Add:
  case BinaryOp::AddExact:
    return make([](T a, T b) { return a + b; });
  case BinaryOp::Subtract:
  case BinaryOp::SubtractExact:
    return make([](T a, T b) { return a - b; });
  case BinaryOp::Multiply:
    return make([](T a, T b) { return a * b; });
  case BinaryOp::Divide:
    return make([](T a, T b) { return a / b; });
  case BinaryOp::Remainder:
    return make([](T a, T b) { return std::fmod(a, b); });
  case BinaryOp::Power:
    return make([](T a, T b) { return std::pow(a, b); });
  case BinaryOp::Maximum:
    return make([](T a, T b) { return pick<true, true>(a, b); });
  case BinaryOp::Minimum:
    return make([](T a, T b) { return pick<false, true>(a, b); });
  case BinaryOp::MaximumNumber:
    return make([](T a, T b) { return pick<true, false>(a, b); });
  case BinaryOp::MinimumNumber:
    return make([](T a, T b) { return pick<false, false>(a, b); });
  default:
    return {};
  }
}

template <typename T>
static bool canDivide(T a, T b) {
  return b != 0 && !(std::is_signed_v<T> && b == T(-1) && a == T(INT64_MIN));
}

template <typename T>
static Kernel getIntegerKernel(BinaryOp op, unsigned bits) {
  using U = uint64_t;
  auto make = [=](auto fn) { return makeKernel<T, 2>(fn, bits); };
  switch (op) {
  case BinaryOp::Add:
    return make([](U a, U b) { return a + b; });
  case BinaryOp::Subtract:
    return make([](U a, U b) { return a - b; });
  case BinaryOp::Multiply:
    return make([](U a, U b) { return a * b; });
  // Without overflow, the result moves away from `a` the way `b` says.
  case BinaryOp::AddExact:
    return make([](T a, T b) {
      T sum = U(a) + U(b);
      return Partial<T>{sum, (sum < a) == std::cmp_less(b, 0)};
    });
  case BinaryOp::SubtractExact:
    return make([](T a, T b) {
      T difference = U(a) - U(b);
      return Partial<T>{difference, (difference > a) == std::cmp_less(b, 0)};
    });
  case BinaryOp::Divide:
    return make([](T a, T b) {
      return Partial<T>{canDivide(a, b) ? a / b : 0, canDivide(a, b)};
    });
  case BinaryOp::Remainder:
    return make([](T a, T b) {
      return Partial<T>{canDivide(a, b) ? a % b : 0, b != 0};
    });
  case BinaryOp::Maximum:
  case BinaryOp::MaximumNumber:
    return make([](T a, T b) { return a > b ? a : b; });
  case BinaryOp::Minimum:
  case BinaryOp::MinimumNumber:
    return make([](T a, T b) { return a < b ? a : b; });
  case BinaryOp::And:
    return make([](T a, T b) { return a & b; });
  case BinaryOp::Or:
    return make([](T a, T b) { return a | b; });
  case BinaryOp::Xor:
    return make([](T a, T b) { return a ^ b; });
  case BinaryOp::ShiftLeft:
    return make([](U a, U b, U width) {
      return Partial<T>{T(a << (b & 63)), b < width};
    });
  case BinaryOp::ShiftRight:
    return make(
        [](T a, U b, U width) { return Partial<T>{a >> (b & 63), b < width}; });
  default:
    return {};
  }
}

template <typename T>
static Kernel getComparison(BinaryOp op) {
  auto make = [](auto fn) { return makeKernel<T, 2>(fn); };
  switch (op) {
  case BinaryOp::Equal:
    return make([](T a, T b) { return a == b; });
  case BinaryOp::Same:
    return make(
        [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); });
  case BinaryOp::Greater:
    return make([](T a, T b) { return a > b; });
  default:
    return make([](T a, T b) { return a >= b; });
  }
}

static bool isComparison(BinaryOp op) { return op >= BinaryOp::Equal; }

Kernel engine::getKernel(BinaryOp op, ElementType type) {
  return withLane(getLane(type), [&]<typename T>(T) {
    if (isComparison(op))
      return getComparison<T>(op);
    if constexpr (std::is_floating_point_v<T>)
      return getFloatKernel<T>(op);
    else
      return getIntegerKernel<T>(op, type.getBits());
  });
}

Overflow engine::getOverflow(BinaryOp op) {
  bool exact = op == BinaryOp::AddExact || op == BinaryOp::SubtractExact ||
               op == BinaryOp::Divide;
  return exact ? Overflow::Undefined : Overflow::Wrap;
}

Tensor engine::binary(BinaryOp op, Tensor lhs, Tensor rhs,
                      ElementType resultType) {
  ElementType type = lhs.getType();
  if (!type || rhs.getType() != type)
    return {};
  if (!resultType)
    resultType = isComparison(op) ? type.getBool() : type;
  return map(getKernel(op, type), resultType, getOverflow(op), std::move(lhs),
             std::move(rhs));
}

Tensor engine::select(Tensor condition, Tensor onTrue, Tensor onFalse) {
  ElementType type = onTrue.getType();
  if (!type || onFalse.getType() != type || !condition.getType().isBool())
    return {};
  // As words, so that a NaN keeps its payload.
  ElementType word = type.getUnsigned(8 * type.getBytes());
  onTrue = onTrue.reinterpret(word);
  onFalse = onFalse.reinterpret(word);
  using U = uint64_t;
  return map(makeKernel<U, 3>([](U c, U a, U b) { return c ? a : b; }), word,
             Overflow::Wrap, std::move(condition), std::move(onTrue),
             std::move(onFalse))
      .reinterpret(type);
}
