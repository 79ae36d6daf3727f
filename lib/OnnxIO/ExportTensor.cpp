#include "Exporter.h"
#include "Layout.h"

#include "rewright/Tensor/Layout.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static LogicalResult refuse(Type type, Location loc) {
  return emitError(loc) << "ONNX has no type " << type;
}

template <typename Proto>
LogicalResult TensorWriter::writeTensorType(Type type,
                                            std::unique_ptr<Proto> &proto,
                                            Location loc) {
  proto = std::make_unique<Proto>();
  auto tensor = dyn_cast<TensorType>(type);
  proto->elemType = tensor ? toDataType(tensor.getElementType()) : 0;
  if (proto->elemType == 0)
    return refuse(type, loc);
  std::optional<Dims> dims = getDims(type);
  if (!dims)
    return success();
  proto->shape = std::make_unique<TensorShapeProto>();
  for (const Dim &dim : *dims) {
    TensorShapeProtoDimension &entry = proto->shape->dim.emplace_back();
    entry.dimValue = dim.getConstant();
    if (entry.dimValue)
      continue;
    // Shape inference puts a `?` in the symbols that mean nothing outside it.
    std::string name = dim.getSymbol() ? dim.getSymbol().str() : dim.str();
    if (!StringRef(name).contains('?'))
      entry.dimParam = save(name);
  }
  return success();
}

template <typename T>
static T &emplace(std::unique_ptr<T> &field) {
  field = std::make_unique<T>();
  return *field;
}

LogicalResult TensorWriter::write(Type type, std::unique_ptr<TypeProto> &field,
                                  Location loc, unsigned depth) {
  if (isa<UnknownType>(type))
    return success();
  if (2 * ++depth > maxMessageDepth)
    return emitError(loc, "the type nests too deeply");
  TypeProto &proto = emplace(field);
  if (auto sequence = dyn_cast<SequenceType>(type))
    return write(sequence.getElementType(),
                 emplace(proto.sequenceType).elemType, loc, depth);
  if (auto optional = dyn_cast<OptionalType>(type))
    return write(optional.getElementType(),
                 emplace(proto.optionalType).elemType, loc, depth);
  if (auto sparse = dyn_cast<SparseType>(type))
    return writeTensorType(sparse.getElementType(), proto.sparseTensorType,
                           loc);
  if (auto map = dyn_cast<MapType>(type)) {
    emplace(proto.mapType).keyType = toDataType(map.getKeyType());
    return write(map.getValueType(), proto.mapType->valueType, loc, depth);
  }
  if (auto opaque = dyn_cast<ForeignType>(type)) {
    emplace(proto.opaqueType) = {opaque.getDomain(), opaque.getTypeName()};
    return success();
  }
  return writeTensorType(type, proto.tensorType, loc);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// Lays out bools and elements narrower than a byte, one to a byte in `tensor`.
static StringRef pack(const Tensor &tensor, uint64_t size, unsigned bits,
                      llvm::BumpPtrAllocator &storage) {
  Tensor dense = engine::contiguous(tensor);
  char *packed = storage.Allocate<char>(size);
  std::fill_n(packed, size, 0);
  for (size_t i = 0, count = dense.getNumElements(); i < count; ++i)
    packed[i * bits / 8] |=
        char((dense.getData()[i] & ((1 << bits) - 1)) << i * bits % 8);
  return {packed, size};
}

FailureOr<Bytes> TensorWriter::getRawData(ElementsAttr value, Location loc) {
  uint64_t size = getRawSize(value.getShapedType());
  if (size == 0)
    return Bytes("");
  Type element = value.getElementType();
  StringRef stored = llvm::toStringRef(getStoredBytes(value));
  bool isBlob = isa<DenseResourceElementsAttr>(value);
  if (isBlob && stored.size() == size)
    return Bytes(stored);
  if (getPackedBits(element) || element.isInteger(1)) {
    if (Tensor tensor = readConstant(value))
      return Bytes(pack(tensor, size, getStoredBits(element), output.storage));
  } else if (!isBlob && !stored.empty()) {
    return Bytes(stored, size / stored.size());
  }
  return emitError(loc) << "the value of " << value.getType()
                        << " is not stored densely, or has the wrong size";
}

LogicalResult TensorWriter::write(ElementsAttr value, TensorProto &tensor,
                                  Location loc, bool mayBeExternal) {
  ShapedType type = value.getShapedType();
  tensor.dims = type.getShape();
  tensor.dataType = toDataType(type.getElementType());
  if (tensor.dataType == 0 || countElements(type.getShape()) > maxElements)
    return refuse(type, loc);
  if (isa<StringType>(type.getElementType())) {
    auto strings = dyn_cast<DenseStringElementsAttr>(value);
    if (!strings)
      return emitError(loc, "strings must be stored inline");
    llvm::append_range(tensor.stringData, strings.getValues<StringRef>());
    return success();
  }
  FailureOr<Bytes> bytes = getRawData(value, loc);
  if (failed(bytes))
    return failure();
  uint64_t size = bytes->size();
  if (!mayBeExternal || dataFile.empty() || size < minLargeBytes) {
    tensor.rawData = std::move(*bytes);
    return success();
  }

  // A runtime can map a value that starts on a page, and use any other in
  // place.
  uint64_t offset = llvm::alignTo(dataSize, size >= 1 << 20 ? 1 << 16 : 64);
  output.data.append({StringRef("\0", 1), offset - dataSize});
  output.data.append(bytes->getPieces().front());
  dataSize = offset + size;
  tensor.dataLocation = externalLocation;
  tensor.externalData = {{"location", dataFile},
                         {"offset", save(Twine(offset))},
                         {"length", save(Twine(size))}};
  return success();
}

LogicalResult TensorWriter::write(DictionaryAttr value,
                                  SparseTensorProto &tensor, Location loc) {
  auto dims = value.getAs<DenseI64ArrayAttr>("dims");
  auto values = value.getAs<ElementsAttr>("values");
  auto indices = value.getAs<ElementsAttr>("indices");
  if (!dims || !values || !indices)
    return emitError(loc, "a sparse tensor needs dims, values and indices");
  tensor.dims = dims.asArrayRef();
  emplace(tensor.values).name = "values";
  return success(succeeded(write(values, *tensor.values, loc)) &&
                 succeeded(write(indices, emplace(tensor.indices), loc)));
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

LogicalResult TensorWriter::write(StringRef name, Attribute value,
                                  AttributeProto &attribute, Location loc) {
  attribute.name = name;
  if (auto reference = dyn_cast<RefAttr>(value)) {
    attribute.refAttrName = reference.getAttribute();
    attribute.type = reference.getKind();
    return success();
  }
  auto writeEach = [&](auto writeOne) {
    return success(llvm::all_of(cast<ArrayAttr>(value), [&](Attribute element) {
      return succeeded(writeOne(element));
    }));
  };
  AttributeKind kind = getKind(value);
  attribute.type = int64_t(kind);
  switch (kind) {
  case AttributeKind::Float:
    attribute.f = float(cast<FloatAttr>(value).getValueAsDouble());
    return success();
  case AttributeKind::Int:
    attribute.i = cast<IntegerAttr>(value).getInt();
    return success();
  case AttributeKind::String:
    attribute.s = cast<StringAttr>(value).empty()
                      ? ""
                      : cast<StringAttr>(value).getValue();
    return success();
  case AttributeKind::Floats:
    attribute.floats = cast<DenseF32ArrayAttr>(value).asArrayRef();
    return success();
  case AttributeKind::Ints:
    attribute.ints = cast<DenseI64ArrayAttr>(value).asArrayRef();
    return success();
  case AttributeKind::Strings:
    llvm::append_range(attribute.strings,
                       cast<ArrayAttr>(value).getAsValueRange<StringAttr>());
    return success();
  case AttributeKind::Tensor:
    return write(cast<ElementsAttr>(value), emplace(attribute.t), loc);
  case AttributeKind::SparseTensor:
    return write(cast<DictionaryAttr>(value), emplace(attribute.sparseTensor),
                 loc);
  case AttributeKind::TypeProto:
    return write(cast<TypeAttr>(value).getValue(), attribute.tp, loc);
  case AttributeKind::Tensors:
    return writeEach([&](Attribute each) {
      return write(cast<ElementsAttr>(each), attribute.tensors.emplace_back(),
                   loc);
    });
  case AttributeKind::SparseTensors:
    return writeEach([&](Attribute each) {
      return write(cast<DictionaryAttr>(each),
                   attribute.sparseTensors.emplace_back(), loc);
    });
  case AttributeKind::TypeProtos:
    return writeEach([&](Attribute each) {
      std::unique_ptr<TypeProto> type;
      LogicalResult result = write(cast<TypeAttr>(each).getValue(), type, loc);
      attribute.typeProtos.push_back(type ? std::move(*type) : TypeProto());
      return result;
    });
  default:
    return emitError(loc) << "ONNX has no attribute like '" << name
                          << "' = " << value;
  }
}
