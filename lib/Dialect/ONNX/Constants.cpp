#include "rewright/Dialect/ONNX/ONNX.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "rewright/Dialect/ONNX/MappedFiles.h"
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
  if (!isa_and_present<DenseResourceElementsAttr>(attribute))
    return engine::fromAttribute(attribute);
  ShapedType type = attribute.getShapedType();
  ArrayRef<char> bytes = getStoredBytes(attribute);
  if (unsigned bits = getPackedBits(type.getElementType());
      bits && bytes.size() == llvm::divideCeil(attribute.size(), 8 / bits))
    return unpack(type, bytes);

  ElementType element = ElementType::get(type.getElementType());
  if (!element ||
      std::ssize(bytes) !=
          countElements({attribute.size(), element.getBytes()}) ||
      llvm::isAddrAligned(llvm::Align(element.getBytes()), bytes.data()))
    return engine::fromAttribute(attribute);
  // The engine would copy it too, but with all of its pages mapped at once.
  Tensor copy = Tensor::allocate(element, type.getShape());
  char *next = copy.getMutableData();
  readInParts(llvm::toStringRef(bytes),
              [&](StringRef part) { next = llvm::copy(part, next); });
  return copy;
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
  ArrayRef<char> bytes = resource ? resource.getData() : ArrayRef<char>();
  noteReading(bytes.size());
  return bytes;
}

bool onnx::isElided(Attribute attribute) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  return resource && !resource.getRawHandle().getBlob();
}
