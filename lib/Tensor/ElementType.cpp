#include "rewright/Tensor/ElementType.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace rewright;

ElementType ElementType::get(Type type) {
  ElementType result;
  if (auto real = dyn_cast_if_present<FloatType>(type)) {
    if (real.getWidth() > 16 && !real.isF32() && !real.isF64())
      return {};
    result.semantics = &real.getFloatSemantics();
    result.bits = real.getWidth();
  } else if (auto integer = dyn_cast_if_present<IntegerType>(type)) {
    result.bits = integer.getWidth();
    result.hasSign = !integer.isUnsigned() && !integer.isSignlessInteger(1);
  } else if (isa_and_present<IndexType>(type)) {
    result.bits = IndexType::kInternalStorageBitWidth;
    result.hasSign = true;
  }
  if (result.bits == 0 || result.bits > 64)
    return {};
  result.type = type;
  return result;
}

ElementType ElementType::getSignless(unsigned width) const {
  return type ? get(IntegerType::get(getContext(), width)) : ElementType();
}

ElementType ElementType::getUnsigned(unsigned width) const {
  return type
             ? get(IntegerType::get(getContext(), width, IntegerType::Unsigned))
             : ElementType();
}

ElementType ElementType::getWidest() const {
  if (isFloat())
    return get(Float64Type::get(getContext()));
  return bits == 64 && !hasSign ? *this : getSignless(64);
}
