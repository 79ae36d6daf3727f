#include "rewright/Dialect/ONNX/ONNX.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "rewright/Tensor/Attributes.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

ElementsAttr onnx::getConstantAttr(Value value) {
  auto constant = value ? value.getDefiningOp<ConstantOp>() : nullptr;
  return constant ? constant.getValue() : nullptr;
}

unsigned onnx::getPackedBits(Type elementType) {
  unsigned bits =
      elementType.isIntOrFloat() ? elementType.getIntOrFloatBitWidth() : 0;
  return bits == 2 || bits == 4 ? bits : 0;
}

Tensor onnx::unpack(ShapedType type, ArrayRef<char> bytes) {
  ElementType element = ElementType::get(type.getElementType());
  Tensor result = Tensor::allocate(element, type.getShape());
  unsigned bits = element.getBits(), spare = 8 - bits;
  bool isSigned = !element.isFloat() && element.isSigned();
  char *out = result.getMutableData();
  for (size_t i = 0, count = result.getNumElements(); i < count; ++i) {
    auto top = uint8_t(uint8_t(bytes[i * bits / 8]) >> i * bits % 8 << spare);
    out[i] = char(isSigned ? int8_t(top) >> spare : top >> spare);
  }
  return result;
}

Tensor onnx::readConstant(ElementsAttr attribute) {
  if (isa_and_present<DenseResourceElementsAttr>(attribute))
    if (unsigned bits = getPackedBits(attribute.getElementType()))
      if (ArrayRef<char> bytes = getStoredBytes(attribute);
          bytes.size() == llvm::divideCeil(attribute.size(), 8 / bits))
        return unpack(attribute.getShapedType(), bytes);
  return engine::fromAttribute(attribute);
}

Tensor onnx::readConstant(Value value) {
  return readConstant(getConstantAttr(value));
}

std::optional<SmallVector<int64_t>> onnx::getConstantInts(Value value) {
  Tensor tensor = readConstant(value);
  if (!tensor || tensor.getType().isFloat())
    return std::nullopt;
  return tensor.getInts();
}

ArrayRef<char> onnx::getStoredBytes(ElementsAttr attribute) {
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return dense.getRawData();
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  return resource ? resource.getData() : ArrayRef<char>();
}

bool onnx::isElided(Attribute attribute) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  return resource && !resource.getRawHandle().getBlob();
}
