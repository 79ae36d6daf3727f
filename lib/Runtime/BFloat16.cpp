// LLVM calls these to round to bfloat16, and libgcc has them only from GCC 13.

#include <bit>
#include <cstdint>

extern "C" __bf16 __truncsfbf2(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  // Adding just under half a unit, plus the last bit kept, rounds to even.
  bits = __builtin_isnan(value) ? bits | 0x400000
                                : bits + 0x7fff + (bits >> 16 & 1);
  return std::bit_cast<__bf16>(uint16_t(bits >> 16));
}

/// Rounds to odd on the way, as rounding twice to nearest would be wrong.
extern "C" __bf16 __truncdfbf2(double value) {
  auto narrow = float(value);
  auto bits = std::bit_cast<uint32_t>(narrow);
  if (narrow != value)
    bits = (bits - (__builtin_fabs(narrow) > __builtin_fabs(value))) | 1;
  return __truncsfbf2(std::bit_cast<float>(bits));
}
