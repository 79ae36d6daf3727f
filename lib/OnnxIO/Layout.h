// How `raw_data` lays out a tensor.

#ifndef REWRIGHT_LIB_ONNXIO_LAYOUT_H
#define REWRIGHT_LIB_ONNXIO_LAYOUT_H

#include "rewright/Dialect/ONNX/ONNX.h"

namespace rewright::onnx {

/// Smaller values stay in the context on import, and in the model on export.
constexpr uint64_t minLargeBytes = 1024;

/// For any numeric element type; a bool takes a byte.
inline unsigned getStoredBits(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * complex.getElementType().getIntOrFloatBitWidth();
  return element.isInteger(1) ? 8 : element.getIntOrFloatBitWidth();
}

/// More elements would overflow a count of bits.
constexpr int64_t maxElements = int64_t(1) << 55;

inline uint64_t getRawSize(ShapedType type) {
  return llvm::divideCeil(uint64_t(type.getNumElements()) *
                              getStoredBits(type.getElementType()),
                          8);
}

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_ONNXIO_LAYOUT_H
