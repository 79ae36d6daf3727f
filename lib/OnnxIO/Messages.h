// The messages of onnx.proto as plain structs that view the encoded bytes.
// Unlike libprotobuf's classes, they copy no weights.
//
// A string field is absent if its data is null. A packed field holds its
// payload, and the nodes, initializers and value infos of a graph stay encoded.

#ifndef REWRIGHT_LIB_ONNXIO_MESSAGES_H
#define REWRIGHT_LIB_ONNXIO_MESSAGES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "rewright/OnnxIO/Bytes.h"
#include "llvm/Support/Allocator.h"

namespace rewright::onnx {

#include "ONNXMessages.inc"

/// `TensorProto.DataLocation.EXTERNAL`.
constexpr int64_t externalLocation = 1;

/// Before this IR version, every initializer had to be listed as an input.
constexpr int64_t freeInitializersIrVersion = 4;

/// How deep messages may nest, as in libprotobuf, and the subgraphs that fit.
constexpr unsigned maxMessageDepth = 100, maxGraphDepth = 30;

/// Defined for the messages that stand alone or stay encoded.
template <typename Message>
struct Codec {
  /// Emits an error at `loc` for bytes that are no such message.
  static llvm::LogicalResult decode(const Bytes &bytes, Message &message,
                                    mlir::Location loc);

  /// Large fields are viewed; the rest is kept in `storage`.
  static Bytes encode(const Message &message, llvm::BumpPtrAllocator &storage);

  /// The fields by name; null if there are none.
  static mlir::DictionaryAttr toAttribute(const Message &message,
                                          mlir::MLIRContext *context);

  /// The inverse. It skips what does not fit, and takes null.
  static Message fromAttribute(mlir::Attribute fields);
};

template <typename Message>
llvm::LogicalResult decode(const Bytes &bytes, Message &message,
                           mlir::Location loc) {
  return Codec<Message>::decode(bytes, message, loc);
}

template <typename Message>
Bytes encode(const Message &message, llvm::BumpPtrAllocator &storage) {
  return Codec<Message>::encode(message, storage);
}

template <typename Message>
mlir::DictionaryAttr getFields(const Message &message,
                               mlir::MLIRContext *context) {
  return Codec<Message>::toAttribute(message, context);
}

/// The varints of a packed field; false if they are damaged.
bool forEachVarint(llvm::StringRef payload,
                   llvm::function_ref<void(uint64_t)> visit);

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_ONNXIO_MESSAGES_H
