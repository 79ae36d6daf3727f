#include "rewright/Tensor/Attributes.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/SymbolTable.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Map.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;

static_assert(llvm::endianness::native == llvm::endianness::little,
              "raw attribute data is read as little-endian words");

/// Whether attributes lay out `type` as tensors do.
static bool fillsWord(ElementType type) {
  return type.getBits() == 8 * type.getBytes();
}

/// Reads elements that are `width` bytes apart.
static Tensor readBytes(ElementType type, ArrayRef<int64_t> shape,
                        const char *data, int64_t width, Attribute source) {
  int64_t bytes = type.getBytes();
  if (fillsWord(type) && llvm::isAddrAligned(llvm::Align(bytes), data))
    return Tensor::borrow(type, shape, data, source);

  Tensor words = Tensor::allocate(type.getUnsigned(8 * bytes), shape);
  int64_t count = words.getNumElements();
  if (width == bytes)
    std::memcpy(words.getMutableData(), data, count * bytes);
  else
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(words.getMutableData() + i * bytes, data + i * width, width);
  // Wrapping drops the spare bits and extends the sign.
  ElementType bits = type.isFloat() ? type.getUnsigned(type.getBits()) : type;
  return map(makeKernel<int64_t, 1>([](int64_t word) { return word; }), bits,
             Overflow::Wrap, std::move(words))
      .reinterpret(type);
}

static Tensor readInline(DenseIntOrFPElementsAttr dense, ElementType type) {
  ArrayRef<int64_t> shape = dense.getType().getShape();
  ArrayRef<int64_t> stored = dense.isSplat() ? ArrayRef<int64_t>() : shape;
  const char *data = dense.getRawData().data();
  if (type.getBits() != 1) {
    int64_t width = llvm::divideCeil(type.getBits(), 8);
    return broadcast(readBytes(type, stored, data, width, dense), shape);
  }
  Tensor result = Tensor::allocate(type, stored);
  char set = type.isSigned() ? -1 : 1, *out = result.getMutableData();
  for (size_t i = 0, count = result.getNumElements(); i < count; ++i)
    out[i] = char((data[i / 8] >> i % 8 & 1) * set);
  return broadcast(result, shape);
}

static Tensor readBlob(DenseResourceElementsAttr resource, ElementType type) {
  const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  if (!blob)
    return {};
  // No layout is laid down for i48 and its like: both sizes are in use.
  ArrayRef<int64_t> shape = resource.getType().getShape();
  for (int64_t width : {type.getBytes(), int64_t(type.getBits() + 7) / 8})
    if (countElements({countElements(shape), width}) ==
        std::ssize(blob->getData()))
      return readBytes(type, shape, blob->getData().data(), width, resource);
  return {};
}

Tensor engine::fromAttribute(Attribute attribute) {
  if (isa_and_present<IntegerAttr, FloatAttr>(attribute)) {
    ElementType type = ElementType::get(cast<TypedAttr>(attribute).getType());
    if (!type)
      return {};
    APInt bits = type.isFloat()
                     ? cast<FloatAttr>(attribute).getValue().bitcastToAPInt()
                     : cast<IntegerAttr>(attribute).getValue();
    ElementType word = type.isFloat() ? type.getUnsigned(type.getBits()) : type;
    return Tensor::ofInts(word, {}, int64_t(bits.getZExtValue()))
        .reinterpret(type);
  }
  auto elements = dyn_cast_if_present<ElementsAttr>(attribute);
  if (!elements || !elements.getShapedType().hasStaticShape())
    return {};
  ElementType type = ElementType::get(elements.getElementType());
  if (!type)
    return {};
  if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute))
    return readInline(dense, type);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    return readBlob(resource, type);
  return {};
}

/// Inline data of a type that does not fill its word.
static SmallVector<char> pack(ArrayRef<char> words, ElementType type) {
  size_t bytes = type.getBytes(), count = words.size() / bytes;
  if (type.getBits() == 1) {
    if (count == 1)
      return {char(words[0] ? -1 : 0)};
    SmallVector<char> packed(llvm::divideCeil(count, 8));
    for (size_t i = 0; i < count; ++i)
      packed[i / 8] = char(packed[i / 8] | (words[i] & 1) << i % 8);
    return packed;
  }
  size_t width = llvm::divideCeil(type.getBits(), 8);
  auto topMask = char(0xFF >> (8 * width - type.getBits()));
  SmallVector<char> packed(count * width);
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(&words[i * bytes], width, &packed[i * width]);
    packed[(i + 1) * width - 1] &= topMask;
  }
  return packed;
}

/// MLIR numbers blobs of the same name in order of arrival. Ops that different
/// threads work on differ in their path, so they never compete for a name.
static std::string getBlobName(ArrayRef<char> data, Operation *scope) {
  std::string key(data.begin(), 256);
  key.append(data.end() - 256, 256);
  for (Operation *op = scope; op && op->getBlock(); op = op->getParentOp()) {
    key += '/';
    if (auto name =
            op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
      key += name.getValue();
    else if (op->hasTrait<OpTrait::IsIsolatedFromAbove>())
      key += std::to_string(
          std::distance(op->getBlock()->begin(), op->getIterator()));
  }
  return "folded_" + llvm::utohexstr(llvm::xxh3_64bits(key), true, 16);
}

static ElementsAttr makeBlob(ShapedType type, Tensor tensor, Operation *scope) {
  ArrayRef<char> data(tensor.getData(), tensor.getStoredBytes());
  if (auto resource =
          dyn_cast_if_present<DenseResourceElementsAttr>(tensor.getSource())) {
    if (resource.getData().size() == data.size())
      return DenseResourceElementsAttr::get(type, resource.getRawHandle());
    // Unlike inline data, another blob may be replaced and freed.
    tensor = Tensor::allocate(tensor.getType(), tensor.getShape());
    std::memcpy(tensor.getMutableData(), data.data(), data.size());
    data = {tensor.getData(), data.size()};
  }
  auto keepAlive = [tensor](void *, size_t, size_t) {};
  return DenseResourceElementsAttr::get(
      type, getBlobName(data, scope),
      UnmanagedAsmResourceBlob::allocateWithAlign(
          data, tensor.getType().getBytes(), keepAlive));
}

ElementsAttr engine::toAttribute(const Tensor &tensor, Operation *scope) {
  if (!tensor)
    return {};
  ElementType element = tensor.getType();
  auto type = RankedTensorType::get(tensor.getShape(), element.getType());
  Tensor stored = tensor.isSplat() ? front(tensor) : contiguous(tensor);
  ArrayRef<char> data(stored.getData(), stored.getStoredBytes());
  // Data that equals itself moved by one element repeats that element.
  if (!data.empty() &&
      std::memcmp(data.data(), data.data() + element.getBytes(),
                  data.size() - element.getBytes()) == 0)
    data = data.take_front(element.getBytes());

  if (!fillsWord(element))
    return DenseElementsAttr::getFromRawBuffer(type, pack(data, element));
  if (std::ssize(data) < minBlobBytes || element.getType().isIndex())
    return DenseElementsAttr::getFromRawBuffer(type, data);
  return makeBlob(type, std::move(stored), scope);
}
