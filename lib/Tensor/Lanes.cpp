#include "Lanes.h"

#include "SmallFloat.h"

#include <algorithm>

using namespace rewright;
using namespace rewright::engine;

Lane engine::getLane(ElementType type) {
  if (type.isFloat())
    return type.getBits() == 64 ? Lane::Double : Lane::Float;
  return type.getBits() == 64 && !type.isSigned() ? Lane::UInt64 : Lane::Int64;
}

bool engine::isLane(ElementType type, Lane lane) {
  return getLane(type) == lane && type.getBits() == 8 * getBytes(lane);
}

template <typename From, typename To>
static void convert(const void *input, void *output, int64_t count) {
  forEach(count, [=](int64_t i) {
    static_cast<To *>(output)[i] = To(static_cast<const From *>(input)[i]);
  });
}

template <typename T>
static void widenTo(ElementType type, const void *elements, T *lanes,
                    int64_t count) {
  withWord(type, [&]<typename Word>(Word) {
    if (!type.isFloat()) {
      if (type.isSigned())
        return convert<std::make_signed_t<Word>, T>(elements, lanes, count);
      return convert<Word, T>(elements, lanes, count);
    }
    if constexpr (std::is_integral_v<T>) {
      llvm_unreachable("floats need a float lane");
    } else if constexpr (sizeof(Word) <= 2) {
      forEach(count, [=, format = SmallFloat(type.getSemantics())](int64_t i) {
        lanes[i] = format.decode(static_cast<const Word *>(elements)[i]);
      });
    } else {
      using Real = std::conditional_t<sizeof(Word) == 4, float, double>;
      convert<Real, T>(elements, lanes, count);
    }
  });
}

void engine::widen(ElementType type, const void *elements, Lane lane,
                   void *lanes, int64_t count) {
  if (lane == Lane::Float)
    widenTo(type, elements, static_cast<float *>(lanes), count);
  else if (lane == Lane::Double)
    widenTo(type, elements, static_cast<double *>(lanes), count);
  else
    widenTo(type, elements, static_cast<int64_t *>(lanes), count);
}

/// A float that rounds to any small format as `value` itself would: bits that a
/// double cannot hold are kept as a sticky bit.
template <typename T>
static auto toReal(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    constexpr T low = (1 << 11) - 1;
    bool inexact = std::fabs(double(value)) >= 0x1p53 && (value & low) != 0;
    return double(inexact ? (value & ~low) | (low + 1) : value);
  }
}

template <typename T, typename Word>
static bool narrowToFloat(const T *lanes, ElementType type, Word *elements,
                          int64_t count, bool saturate) {
  if constexpr (sizeof(Word) <= 2) {
    SmallFloat format(type.getSemantics(), saturate);
    return allOf(count, [=](int64_t i) {
      auto value = toReal(lanes[i]);
      elements[i] = format.encode(value);
      return format.hasNaN() || !std::isnan(value);
    });
  } else {
    using Real = std::conditional_t<sizeof(Word) == 4, float, double>;
    Real limit = saturate ? std::numeric_limits<Real>::max() : INFINITY;
    forEach(count, [=](int64_t i) {
      elements[i] =
          std::bit_cast<Word>(std::clamp(Real(lanes[i]), -limit, limit));
    });
    return true;
  }
}

template <typename T, typename Word>
static bool narrowToInteger(const T *lanes, ElementType type, Word *elements,
                            int64_t count, Overflow overflow) {
  bool saturate = overflow == Overflow::Saturate;
  int64_t min = type.getMin();
  uint64_t max = type.getMax();
  if constexpr (std::is_floating_point_v<T>) {
    // Both bounds are powers of two, so they are exact where `max` is not.
    T low = T(min), beyond = T((max >> 1) + 1) * 2;
    using Whole = std::conditional_t<sizeof(Word) <= 2, int32_t, int64_t>;
    return allOf(count, [=](int64_t i) {
      T value = std::trunc(lanes[i]);
      bool fits = value >= low && value < beyond;
      T safe = fits ? value : 0;
      Word word = sizeof(Word) == 8 && safe > 0 ? Word(safe) : Whole(safe);
      elements[i] = fits ? word : Word(value < 0 ? min : max);
      return fits || (saturate && !std::isnan(value));
    });
  } else if (overflow == Overflow::Wrap) {
    // (x ^ sign) - sign extends the sign bit, and is x if there is none.
    Word mask = max - min, sign = -uint64_t(min);
    forEach(count, [=](int64_t i) {
      elements[i] = ((Word(lanes[i]) & mask) ^ sign) - sign;
    });
    return true;
  } else {
    T low = std::is_signed_v<T> ? min : 0;
    T high = std::min<uint64_t>(max, std::numeric_limits<T>::max());
    return allOf(count, [=](int64_t i) {
      T value = lanes[i], clamped = std::clamp(value, low, high);
      elements[i] = Word(clamped);
      return saturate || clamped == value;
    });
  }
}

bool engine::narrow(Lane lane, const void *lanes, ElementType type,
                    void *elements, int64_t count, Overflow overflow) {
  return withLane(lane, [&]<typename T>(T) {
    const auto *in = static_cast<const T *>(lanes);
    if (type.isBool()) {
      forEach(count, [=](int64_t i) {
        static_cast<uint8_t *>(elements)[i] = in[i] != 0;
      });
      return true;
    }
    return withWord(type, [&]<typename Word>(Word) {
      auto *out = static_cast<Word *>(elements);
      if (type.isFloat())
        return narrowToFloat(in, type, out, count,
                             overflow == Overflow::Saturate);
      return narrowToInteger(in, type, out, count, overflow);
    });
  });
}
