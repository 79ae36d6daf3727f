#include "SmallFloat.h"

using llvm::APFloat;

static uint32_t getCode(const APFloat &value) {
  return value.bitcastToAPInt().getZExtValue();
}

rewright::engine::SmallFloat::SmallFloat(const llvm::fltSemantics &semantics,
                                         bool saturate) {
  bool hasZero = APFloat::semanticsHasZero(semantics);
  uint32_t codes = 1U << APFloat::getSizeInBits(semantics);
  fraction = APFloat::semanticsPrecision(semantics) - 1;
  minExponent = APFloat::semanticsMinExponent(semantics);
  minNormalCode = hasZero ? 1 << fraction : 0;
  signBit = APFloat::semanticsHasSignedRepr(semantics) ? codes / 2 : 0;
  magnitudeMask = codes - 1 - signBit;

  largestCode = getCode(APFloat::getLargest(semantics));
  infinityCode = APFloat::semanticsHasInf(semantics) ? largestCode + 1 : none;
  nanCode = APFloat::semanticsHasNaN(semantics)
                ? getCode(APFloat::getQNaN(semantics))
                : none;
  overflowCode =
      saturate || !hasNaN() ? largestCode : std::min(infinityCode, nanCode);

  lowest = hasZero ? 0 : std::ldexp(1.0F, minExponent);
  rebias = std::ldexp(1.0F, minExponent + (hasZero ? 126 : 127));
}
