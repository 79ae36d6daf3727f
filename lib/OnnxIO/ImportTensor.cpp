#include "Importer.h"
#include "Layout.h"

#include "mlir/IR/AsmState.h"
#include "rewright/Dialect/ONNX/MappedFiles.h"
#include "rewright/Tensor/Attributes.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using llvm::MemoryBuffer;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static Type importElementType(std::optional<int64_t> dataType, Location loc) {
  Type type = fromDataType(loc.getContext(), dataType.value_or(0));
  if (!type)
    emitError(loc) << "unknown element type " << dataType.value_or(0);
  return type;
}

template <typename Proto>
static Type importTensorType(const Proto &tensor, Location loc) {
  if (tensor.elemType.value_or(0) == 0)
    return UnknownType::get(loc.getContext());
  Type element = importElementType(tensor.elemType, loc);
  if (!element || !tensor.shape)
    return element ? UnrankedTensorType::get(element) : nullptr;
  Dims dims;
  // Exporters write "?" and -1 for extents that need not equal each other.
  for (const TensorShapeProtoDimension &dim : tensor.shape->dim)
    dims.push_back(dim.dimValue ? Dim(*dim.dimValue)
                   : dim.dimParam.empty() || dim.dimParam == "-1" ||
                           dim.dimParam.contains('?')
                       ? Dim()
                       : Dim(StringAttr::get(loc.getContext(), dim.dimParam)));
  return getTensorType(dims, element);
}

Type onnx::importType(const TypeProto *type, Location loc) {
  MLIRContext *context = loc.getContext();
  if (!type)
    return UnknownType::get(context);
  if (type->tensorType)
    return importTensorType(*type->tensorType, loc);
  if (type->sparseTensorType) {
    Type tensor = importTensorType(*type->sparseTensorType, loc);
    return tensor ? SparseType::get(context, tensor) : nullptr;
  }
  if (type->sequenceType) {
    Type element = importType(type->sequenceType->elemType.get(), loc);
    return element ? SequenceType::get(context, element) : nullptr;
  }
  if (type->optionalType) {
    Type element = importType(type->optionalType->elemType.get(), loc);
    return element ? OptionalType::get(context, element) : nullptr;
  }
  if (type->mapType) {
    Type key = importElementType(type->mapType->keyType, loc);
    Type value = importType(type->mapType->valueType.get(), loc);
    return key && value ? MapType::get(context, key, value) : nullptr;
  }
  if (type->opaqueType)
    return ForeignType::get(context, type->opaqueType->domain,
                            type->opaqueType->name);
  return UnknownType::get(context);
}

//===----------------------------------------------------------------------===//
// External data
//===----------------------------------------------------------------------===//

/// Whether `file`, a real path, is in the folder of `model`. A download cache
/// links both into another folder, so that of the link's target counts too.
static bool isBeside(StringRef file, StringRef model) {
  namespace path = llvm::sys::path;
  SmallString<256> folder, target;
  StringRef parent = path::parent_path(model);
  if (llvm::sys::fs::real_path(parent.empty() ? "." : parent, folder) ||
      llvm::sys::fs::real_path(model, target))
    return false;
  return llvm::any_of(ArrayRef<StringRef>{folder, path::parent_path(target)},
                      [&](StringRef root) {
                        return file.starts_with(root.rtrim('/').str() + "/");
                      });
}

std::shared_ptr<MemoryBuffer> TensorReader::openExternal(StringRef name,
                                                         Location loc) {
  if (auto known = externalFiles.lookup(name))
    return known;
  auto refuse = [&](const Twine &cause) {
    emitError(loc) << "the external data file '" << name << "' " << cause;
    return nullptr;
  };
  if (path.empty())
    return refuse("cannot be found for a model in memory; give its path");
  SmallString<256> relative(name), file(llvm::sys::path::parent_path(path)),
      real;
  llvm::sys::path::remove_dots(relative, /*remove_dot_dot=*/true);
  if (name.contains('\0') || llvm::sys::path::is_absolute(relative) ||
      relative == ".." || relative.starts_with("../"))
    return refuse("is outside the model's folder");
  llvm::sys::path::append(file, relative);
  if (std::error_code code = llvm::sys::fs::real_path(file, real))
    return refuse("cannot be read: " + code.message());
  if (!llvm::sys::fs::is_regular_file(real))
    return refuse("is not a regular file");
  if (!isBeside(real, path))
    return refuse("is a link to outside the model's folder");
  auto buffer = MemoryBuffer::getFile(real, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    return refuse("cannot be read: " + buffer.getError().message());
  if ((*buffer)->getBuffer().starts_with(lfsSignature))
    return refuse(lfsAdvice);
  trackMappedFile(externalFiles[name] = std::move(*buffer));
  return externalFiles[name];
}

SmallVector<StringRef> TensorReader::getExternalFiles() const {
  SmallVector<StringRef> names(externalFiles.keys());
  llvm::sort(names);
  return names;
}

FailureOr<TensorReader::Data>
TensorReader::readExternal(const TensorProto &tensor, uint64_t size,
                           Location loc) {
  StringRef name;
  uint64_t offset = 0, length = size;
  for (const auto &[key, value] : tensor.externalData) {
    if (key == "location")
      name = value;
    else if ((key == "offset" && value.getAsInteger(10, offset)) ||
             (key == "length" && value.getAsInteger(10, length)))
      return emitError(loc) << "the " << key << " of the external data is '"
                            << value << "', not a number of bytes";
  }
  if (name.empty())
    return emitError(loc, "the external data has no location");
  std::shared_ptr<MemoryBuffer> file = openExternal(name, loc);
  if (!file)
    return failure();
  StringRef bytes = file->getBuffer();
  if (offset > bytes.size() || length > bytes.size() - offset)
    return emitError(loc) << "the external data file '" << name
                          << "' is too short: it has " << bytes.size()
                          << " bytes, but the value takes " << length
                          << " from offset " << offset;
  return Data{bytes.substr(offset, length), file};
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

FailureOr<TensorReader::Data>
TensorReader::readInternal(const TensorProto &tensor, ShapedType type,
                           uint64_t size, Location loc) {
  Type scalar = type.getElementType();
  if (auto complex = dyn_cast<ComplexType>(scalar))
    scalar = complex.getElementType();
  // Packed floats are laid out like raw data.
  const Bytes *direct = tensor.rawData   ? &tensor.rawData
                        : scalar.isF32() ? &tensor.floatData
                        : scalar.isF64() ? &tensor.doubleData
                                         : nullptr;
  std::string storage;
  if (direct) {
    StringRef bytes = direct->flatten(storage);
    if (storage.empty())
      return Data{bytes, model};
    return Data{bytes, nullptr}.copy();
  }

  unsigned width = llvm::divideCeil(getStoredBits(scalar), 8);
  const Bytes &varints = scalar.isUnsignedInteger() && width >= 4
                             ? tensor.uint64Data
                         : width == 8 ? tensor.int64Data
                                      : tensor.int32Data;
  SmallVector<char, 0> bytes;
  bytes.reserve(std::min(size, width * varints.size()));
  if (!forEachVarint(varints.flatten(storage), [&](uint64_t number) {
        llvm::append_range(bytes,
                           StringRef(reinterpret_cast<char *>(&number), width));
      }))
    return emitError(loc,
                     "the model is damaged: the data is not valid protobuf");
  auto buffer = std::make_shared<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), /*RequiresNullTerminator=*/false);
  return Data{buffer->getBuffer(), buffer};
}

TensorReader::Data TensorReader::Data::copy() const {
  std::shared_ptr buffer = MemoryBuffer::getMemBufferCopy(bytes);
  return {buffer->getBuffer(), buffer};
}

static ElementsAttr makeInline(ShapedType type, StringRef bytes) {
  ArrayRef<char> data(bytes.data(), bytes.size());
  if (getPackedBits(type.getElementType()))
    return engine::toAttribute(unpack(type, data), nullptr);
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef<bool>(SmallVector<bool>(data.begin(), data.end())));
  return DenseElementsAttr::getFromRawBuffer(type, data);
}

ElementsAttr TensorReader::read(const TensorProto &tensor, Location loc) {
  Type element = importElementType(tensor.dataType, loc);
  if (!element)
    return {};
  if (countElements(tensor.dims) > maxElements || tensor.segment ||
      llvm::any_of(tensor.dims, [](int64_t extent) { return extent < 0; })) {
    if (tensor.segment)
      emitError(loc, "tensors in segments are not supported");
    else
      emitError(loc) << "the shape [" << tensor.dims << "] is impossible";
    return {};
  }
  auto type = RankedTensorType::get(tensor.dims, element);
  auto disagrees = [&](uint64_t has, uint64_t needs, StringRef unit) {
    if (has != needs)
      emitError(loc) << "the data has " << has << unit << ", but its type "
                     << type << " takes " << needs;
    return has != needs;
  };
  if (isa<StringType>(element)) {
    if (disagrees(tensor.stringData.size(), type.getNumElements(), " strings"))
      return {};
    return DenseStringElementsAttr::get(type, tensor.stringData);
  }

  uint64_t size = getRawSize(type);
  FailureOr<Data> data = tensor.dataLocation == externalLocation
                             ? readExternal(tensor, size, loc)
                             : readInternal(tensor, type, size, loc);
  if (failed(data) || disagrees(data->bytes.size(), size, " bytes"))
    return {};
  if (size < minLargeBytes || !data->owner)
    return makeInline(type, data->bytes);

  // MLIR tries each suffix in turn for a name that is taken.
  std::string name = tensor.name.str();
  if (name.empty() || !blobNames.insert(name).second)
    name += "_" + std::to_string(++renamedBlobs);
  // Protobuf aligns nothing, so no more than byte alignment is promised.
  return DenseResourceElementsAttr::get(
      type, name,
      UnmanagedAsmResourceBlob::allocateWithAlign(
          ArrayRef(data->bytes.data(), size), 1,
          [owner = data->owner](void *, size_t, size_t) {}));
}

DictionaryAttr TensorReader::read(const SparseTensorProto &tensor,
                                  Location loc) {
  if (!tensor.values || !tensor.indices) {
    emitError(loc, "a sparse tensor needs values and indices");
    return {};
  }
  ElementsAttr values = read(*tensor.values, loc);
  ElementsAttr indices = values ? read(*tensor.indices, loc) : nullptr;
  if (!indices)
    return {};
  mlir::Builder builder(loc.getContext());
  return builder.getDictionaryAttr(
      {NamedAttribute("dims", builder.getDenseI64ArrayAttr(tensor.dims)),
       NamedAttribute("indices", indices), NamedAttribute("values", values)});
}
