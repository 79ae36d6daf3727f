// Floats of at most 16 bits, converted without branches so that loops over them
// vectorise. One description covers every format.

#ifndef REWRIGHT_LIB_TENSOR_SMALLFLOAT_H
#define REWRIGHT_LIB_TENSOR_SMALLFLOAT_H

#include "llvm/ADT/APFloat.h"

#include <bit>
#include <cmath>
#include <limits>

namespace rewright::engine {

class SmallFloat {
public:
  /// With `saturate`, what is too large encodes as the largest finite value.
  explicit SmallFloat(const llvm::fltSemantics &semantics,
                      bool saturate = false);

  bool hasNaN() const { return nanCode != none; }

  float decode(uint32_t code) const {
    uint32_t magnitude = code & magnitudeMask;
    // The fields go where f32 has them, and the product mends the bias.
    float value = std::bit_cast<float>(magnitude << (23 - fraction)) * rebias;
    value = magnitude == 0 ? lowest : value;
    value = magnitude > largestCode ? NAN : value;
    value = magnitude == infinityCode ? INFINITY : value;
    value = code & signBit ? -value : value;
    return code == nanCode ? NAN : value;
  }

  /// Rounds to nearest, ties to even. `T` is float or double.
  template <typename T>
  uint32_t encode(T value) const {
    using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
    constexpr int ownFraction = std::numeric_limits<T>::digits - 1;
    constexpr int ownBias = std::numeric_limits<T>::max_exponent - 1;
    int dropped = ownFraction - fraction;
    Bits minNormal = Bits(ownBias + minExponent) << ownFraction;

    // A NaN is replaced below; capping it keeps the sums in range.
    T magnitude = std::fabs(value) < T(INFINITY) ? std::fabs(value) : INFINITY;
    Bits bits = std::bit_cast<Bits>(magnitude);
    Bits rounding = (Bits(1) << (dropped - 1)) - 1 + ((bits >> dropped) & 1);
    Bits normal = ((bits - minNormal + rounding) >> dropped) + minNormalCode;
    // The last place of `anchor` is worth one subnormal step, so adding rounds.
    Bits anchor = minNormal + (Bits(dropped) << ownFraction);
    Bits subnormal =
        std::bit_cast<Bits>(magnitude + std::bit_cast<T>(anchor)) - anchor;

    Bits rounded = bits >= minNormal ? normal : minNormalCode ? subnormal : 0;
    uint32_t code = rounded > Bits(largestCode) ? overflowCode : rounded;
    bool keepsSign = std::signbit(value) && (code != 0 || nanCode != signBit);
    code |= keepsSign ? signBit : 0;
    bool unrepresentable = signBit == 0 && !(value > 0);
    return std::isnan(value) || unrepresentable ? nanCode : code;
  }

private:
  static constexpr uint32_t none = ~0U;

  int fraction, minExponent, minNormalCode;
  uint32_t signBit, magnitudeMask;
  uint32_t largestCode, infinityCode, nanCode, overflowCode;
  /// The value of code 0, which is not zero in a format of pure exponents.
  float lowest;
  float rebias;
};

} // namespace rewright::engine

#endif // REWRIGHT_LIB_TENSOR_SMALLFLOAT_H
