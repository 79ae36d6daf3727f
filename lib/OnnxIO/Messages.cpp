#include "Messages.h"

#include "mlir/IR/Diagnostics.h"
#include "rewright/Dialect/ONNX/MappedFiles.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

using namespace mlir;
using namespace rewright::onnx;
using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

template <typename T>
concept IsMessage = T::isMessage;

//===----------------------------------------------------------------------===//
// Decoding. protozero throws on bad input, and `decode` catches it.
//===----------------------------------------------------------------------===//

namespace {
struct Decoder {
  void expect(Wire type) const {
    if (reader.wire_type() != type)
      throw protozero::unknown_pbf_wire_type_exception();
  }

  void read(int64_t &number) {
    expect(Wire::varint);
    number = reader.get_int64();
  }
  void read(float &number) {
    expect(Wire::fixed32);
    number = reader.get_float();
  }
  void read(StringRef &text) {
    expect(Wire::length_delimited);
    protozero::data_view view = reader.get_view();
    text = {view.data(), view.size()};
  }

  /// An element of a packed field may also come on its own.
  void read(Bytes &bytes) {
    StringRef payload;
    if (reader.wire_type() == Wire::length_delimited) {
      read(payload);
    } else {
      const char *start = reader.data().data();
      reader.skip();
      payload = {start, size_t(reader.data().data() - start)};
    }
    // The system maps the pages around each field that is read.
    noteReading(std::min<size_t>(payload.size(), 1 << 18));
    bytes.append({payload, 1});
  }

  template <typename T>
  void read(std::optional<T> &field) {
    read(field.emplace());
  }
  template <typename T>
  void read(std::unique_ptr<T> &field) {
    if (!field)
      field = std::make_unique<T>();
    read(*field);
  }
  template <typename T>
  void read(std::vector<T> &list) {
    if constexpr (std::is_arithmetic_v<T>) {
      if (reader.wire_type() == Wire::length_delimited) {
        if constexpr (std::is_integral_v<T>)
          llvm::copy(reader.get_packed_int64(), std::back_inserter(list));
        else
          llvm::copy(reader.get_packed_float(), std::back_inserter(list));
        return;
      }
    }
    read(list.emplace_back());
  }

  template <IsMessage Message>
  void read(Message &message) {
    expect(Wire::length_delimited);
    if (depth == maxMessageDepth)
      throw protozero::invalid_length_exception();
    Decoder{reader.get_message(), depth + 1}.readFields(message);
  }

  template <typename Message>
  void readFields(Message &message) {
    while (reader.next()) {
      uint32_t tag = reader.tag();
      bool isKnown = false;
      Message::visit(message, [&](uint32_t number, const char *, auto &field) {
        if (number == tag) {
          isKnown = true;
          read(field);
        }
      });
      if (!isKnown)
        reader.skip();
    }
  }

  pbf_reader reader;
  unsigned depth;
};
} // namespace

template <typename Message>
LogicalResult Codec<Message>::decode(const Bytes &bytes, Message &message,
                                     Location loc) {
  try {
    for (const Bytes::Piece &piece : bytes.getPieces())
      Decoder{{piece.bytes.data(), piece.bytes.size()}, 0}.readFields(message);
    return success();
  } catch (const protozero::end_of_buffer_exception &) {
    return emitError(loc, "the model is cut off or damaged: a field is longer "
                          "than what is left of it");
  } catch (const protozero::exception &) {
    return emitError(loc, "the model is damaged: a field is not valid protobuf "
                          "or nests too deeply");
  }
}

bool rewright::onnx::forEachVarint(StringRef payload,
                                   function_ref<void(uint64_t)> visit) {
  try {
    for (const char *next = payload.begin(); next != payload.end();)
      visit(protozero::decode_varint(&next, payload.end()));
    return true;
  } catch (const protozero::exception &) {
    return false;
  }
}

//===----------------------------------------------------------------------===//
// Encoding
//===----------------------------------------------------------------------===//

namespace {
/// What is encoded so far is `done` followed by `pending`.
struct Encoder {
  void flush() {
    if (!pending.empty())
      done.append({StringRef(pending).copy(storage), 1});
    pending.clear();
  }

  void append(const Bytes &bytes) {
    constexpr size_t maxCopy = 256;
    for (const Bytes::Piece &piece : bytes.getPieces()) {
      if (piece.repeats == 1 && piece.bytes.size() <= maxCopy) {
        pending += piece.bytes;
      } else {
        flush();
        done.append(piece);
      }
    }
  }

  void writeLength(uint32_t tag, uint64_t length) {
    protozero::add_varint_to_buffer(
        &pending, tag << 3 | unsigned(Wire::length_delimited));
    protozero::add_varint_to_buffer(&pending, length);
  }

  void write(uint32_t tag, int64_t number) {
    protozero::pbf_writer(pending).add_int64(tag, number);
  }
  void write(uint32_t tag, float number) {
    protozero::pbf_writer(pending).add_float(tag, number);
  }
  void write(uint32_t tag, StringRef text) {
    if (text.data())
      protozero::pbf_writer(pending).add_bytes(tag, text.data(), text.size());
  }
  void write(uint32_t tag, const Bytes &bytes) {
    if (!bytes)
      return;
    writeLength(tag, bytes.size());
    append(bytes);
  }
  template <typename T>
  void write(uint32_t tag, const std::optional<T> &field) {
    if (field)
      write(tag, *field);
  }
  template <typename T>
  void write(uint32_t tag, const std::unique_ptr<T> &field) {
    if (field)
      write(tag, *field);
  }
  template <typename T>
  void write(uint32_t tag, const std::vector<T> &list) {
    for (const T &element : list)
      write(tag, element);
  }
  void write(uint32_t tag, const std::vector<StringRef> &list) {
    for (StringRef text : list)
      write(tag, text.empty() ? "" : text);
  }

  template <IsMessage Message>
  void write(uint32_t tag, const Message &message) {
    Encoder nested = {storage};
    nested.writeFields(message);
    writeLength(tag, nested.done.size() + nested.pending.size());
    append(nested.done);
    pending += nested.pending;
  }

  template <typename Message>
  void writeFields(const Message &message) {
    Message::visit(message, [&](uint32_t tag, const char *, const auto &field) {
      write(tag, field);
    });
  }

  llvm::BumpPtrAllocator &storage;
  Bytes done;
  std::string pending;
};
} // namespace

template <typename Message>
Bytes Codec<Message>::encode(const Message &message,
                             llvm::BumpPtrAllocator &storage) {
  Encoder encoder = {storage, Bytes("")};
  encoder.writeFields(message);
  if (encoder.done.getPieces().size() == 1)
    return Bytes(StringRef(encoder.pending).copy(storage));
  encoder.flush();
  return std::move(encoder.done);
}

//===----------------------------------------------------------------------===//
// Messages as attributes
//===----------------------------------------------------------------------===//

namespace {
struct FieldWriter {
  Attribute get(int64_t number) { return builder.getI64IntegerAttr(number); }
  Attribute get(float number) { return builder.getF32FloatAttr(number); }
  Attribute get(StringRef text) {
    return text.data() ? builder.getStringAttr(text) : nullptr;
  }
  Attribute get(const Bytes &bytes) {
    std::string storage;
    return bytes ? builder.getStringAttr(bytes.flatten(storage)) : nullptr;
  }
  template <typename T>
  Attribute get(const std::optional<T> &field) {
    return field ? get(*field) : nullptr;
  }
  template <typename T>
  Attribute get(const std::unique_ptr<T> &field) {
    return field ? get(*field) : nullptr;
  }
  template <typename T>
  Attribute get(const std::vector<T> &list) {
    SmallVector<Attribute> elements;
    for (const T &element : list)
      elements.push_back(get(element));
    return list.empty() ? nullptr : builder.getArrayAttr(elements);
  }
  template <IsMessage Message>
  DictionaryAttr get(const Message &message) {
    SmallVector<NamedAttribute> fields;
    Message::visit(message, [&](uint32_t, const char *name, const auto &field) {
      if (Attribute value = get(field))
        fields.emplace_back(name, value);
    });
    return builder.getDictionaryAttr(fields);
  }

  mlir::Builder builder;
};

struct FieldReader {
  static void set(int64_t &number, Attribute value) {
    auto integer = dyn_cast<IntegerAttr>(value);
    number = integer ? integer.getValue().trySExtValue().value_or(0) : 0;
  }
  static void set(float &number, Attribute value) {
    auto real = dyn_cast<FloatAttr>(value);
    number = real ? float(real.getValueAsDouble()) : 0;
  }
  static void set(StringRef &text, Attribute value) {
    if (auto string = dyn_cast<StringAttr>(value))
      text = string.empty() ? "" : string.getValue();
  }
  static void set(Bytes &bytes, Attribute value) {
    if (auto string = dyn_cast<StringAttr>(value))
      bytes = Bytes(string);
  }
  template <typename T>
  static void set(std::optional<T> &field, Attribute value) {
    set(field.emplace(), value);
  }
  template <typename T>
  static void set(std::unique_ptr<T> &field, Attribute value) {
    field = std::make_unique<T>();
    set(*field, value);
  }
  template <typename T>
  static void set(std::vector<T> &list, Attribute value) {
    if (auto elements = dyn_cast<ArrayAttr>(value))
      for (Attribute element : elements)
        set(list.emplace_back(), element);
  }
  template <IsMessage Message>
  static void set(Message &message, Attribute value) {
    if (auto fields = dyn_cast_if_present<DictionaryAttr>(value))
      Message::visit(message, [&](uint32_t, const char *name, auto &field) {
        if (Attribute found = fields.get(name))
          set(field, found);
      });
  }
};
} // namespace

template <typename Message>
DictionaryAttr Codec<Message>::toAttribute(const Message &message,
                                           MLIRContext *context) {
  DictionaryAttr fields = FieldWriter{mlir::Builder(context)}.get(message);
  return fields.empty() ? nullptr : fields;
}

template <typename Message>
Message Codec<Message>::fromAttribute(Attribute fields) {
  Message message;
  FieldReader::set(message, fields);
  return message;
}

template struct rewright::onnx::Codec<FunctionProto>;
template struct rewright::onnx::Codec<GraphProto>;
template struct rewright::onnx::Codec<ModelProto>;
template struct rewright::onnx::Codec<NodeProto>;
template struct rewright::onnx::Codec<TensorProto>;
template struct rewright::onnx::Codec<ValueInfoProto>;
