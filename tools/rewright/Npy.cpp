#include "Npy.h"

#include "rewright/Driver/Files.h"
#include "rewright/Runtime/Internal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;
using namespace rewright;

constexpr StringLiteral magic = "\x93NUMPY";

static std::string spell(const runtime::DataType &type) {
  return (type.bytes == 1 ? "'|" : "'<") + std::string(1, type.kind) +
         std::to_string(type.bytes) + "'";
}

/// The header is a Python dictionary. Returns the text from a value on.
static StringRef findValue(StringRef header, StringRef key) {
  return header.split(("'" + key + "':").str()).second.ltrim();
}

Expected<NpyFile> NpyFile::read(StringRef path) {
  auto refuse = [&](const Twine &reason) {
    return createStringError(path + ": " + reason);
  };
  auto file =
      MemoryBuffer::getFile(path, /*IsText=*/false,
                            /*RequiresNullTerminator=*/false,
                            /*IsVolatile=*/false, Align(runtime::alignment));
  if (!file)
    return refuse(file.getError().message());
  NpyFile array = {std::move(*file)};
  StringRef rest = array.file->getBuffer();
  if (!rest.consume_front(magic) || rest.size() < 6 || rest[0] < 1 ||
      rest[0] > 3)
    return refuse("not a .npy file of version 1, 2 or 3");
  bool isShort = rest[0] == 1;
  size_t length = isShort ? support::endian::read16le(rest.data() + 2)
                          : support::endian::read32le(rest.data() + 2);
  rest = rest.substr(isShort ? 4 : 6);
  StringRef header = rest.take_front(length);
  array.data = rest.substr(length);

  StringRef shape = findValue(header, "shape");
  if (header.size() < length || !shape.consume_front("(") ||
      !shape.contains(')'))
    return refuse("the header is malformed");
  for (StringRef extent : split(shape.split(')').first, ','))
    if (!extent.trim().empty() &&
        extent.trim().getAsInteger(10, array.shape.emplace_back()))
      return refuse("the header's shape is malformed");
  for (const runtime::DataType &type : runtime::dataTypes)
    if (type.kind && findValue(header, "descr").starts_with(spell(type)))
      array.type = type.number;
  if (!array.type)
    return refuse(
        "the elements must be little-endian integers, floats or bools");
  if (!findValue(header, "fortran_order").starts_with("False"))
    return refuse("the array is in Fortran order; save "
                  "numpy.ascontiguousarray of it");
  if (runtime::countBytes(array.view("")) != std::ssize(array.data))
    return refuse("the size of the data does not match the shape");
  return array;
}

Error NpyFile::write(StringRef path, const RewrightTensor &tensor) {
  const runtime::DataType &type = *runtime::findDataType(tensor.type);
  if (!type.kind)
    return createStringError(path + ": a .npy file cannot hold " + type.name);
  std::string header =
      "{'descr': " + spell(type) + ", 'fortran_order': False, 'shape': (";
  for (int64_t extent : ArrayRef(tensor.shape, tensor.rank))
    header += std::to_string(extent) + ",";
  header += ")}";
  // Before it stand the magic, the version and the length; after it, a newline.
  size_t around = magic.size() + 2 + 2 + 1;
  header.resize(alignTo(around + header.size(), 64) - around, ' ');
  return writeAtomically(path, [&](raw_ostream &os) {
    os << magic << '\1' << '\0';
    support::endian::write<uint16_t>(os, header.size() + 1, endianness::little);
    os << header << '\n';
    os.write(static_cast<char *>(tensor.data), runtime::countBytes(tensor));
    return Error::success();
  });
}
