// The parts of export. Each emits an error where it fails.

#ifndef REWRIGHT_LIB_ONNXIO_EXPORTER_H
#define REWRIGHT_LIB_ONNXIO_EXPORTER_H

#include "Messages.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/OnnxIO/Export.h"
#include "llvm/Support/StringSaver.h"

namespace rewright::onnx {

/// Writes values inside the model or, given `dataFile`, large ones outside.
class TensorWriter {
public:
  TensorWriter(ExportedModel &output, StringRef dataFile)
      : output(output), dataFile(dataFile) {}

  /// Only an initializer `mayBeExternal`.
  LogicalResult write(ElementsAttr value, TensorProto &tensor, Location loc,
                      bool mayBeExternal = false);

  /// Any attribute but a graph.
  LogicalResult write(StringRef name, Attribute value,
                      AttributeProto &attribute, Location loc);

  /// Leaves `proto` null for `!onnx.unknown`.
  LogicalResult write(Type type, std::unique_ptr<TypeProto> &proto,
                      Location loc, unsigned depth = 0);

private:
  LogicalResult write(DictionaryAttr value, SparseTensorProto &tensor,
                      Location loc);
  template <typename Proto>
  LogicalResult writeTensorType(Type type, std::unique_ptr<Proto> &proto,
                                Location loc);
  FailureOr<Bytes> getRawData(ElementsAttr value, Location loc);
  StringRef save(const Twine &text) {
    return llvm::StringSaver(output.storage).save(text);
  }

  ExportedModel &output;
  StringRef dataFile;
  uint64_t dataSize = 0;
};

/// Distinct names for the values and nodes of a function, subgraphs included.
/// They are the model's own wherever the locations still have them.
class Names {
public:
  /// An input and an output may have one name only if they are one value.
  Names(func::FuncOp function, ArrayRef<StringRef> inputs,
        ArrayRef<StringRef> outputs, llvm::BumpPtrAllocator &storage);

  /// Empty for an omitted value.
  StringRef get(Value value);

  /// Null if the op is to be nameless.
  StringRef getNodeName(Operation *op) const { return nodes.lookup(op); }

  StringRef makeFresh(StringRef stem);

private:
  void claim(Value value, StringAttr name);

  llvm::StringSaver saver;
  DenseMap<Value, StringRef> values;
  DenseMap<Operation *, StringRef> nodes;
  DenseSet<StringRef> taken;
  uint64_t counter = 0;
};

/// These export a function of a verified module.
LogicalResult exportMain(func::FuncOp function, GraphProto &graph,
                         TensorWriter &tensors, ExportedModel &output);
LogicalResult exportFunction(func::FuncOp function, FunctionProto &proto,
                             TensorWriter &tensors, ExportedModel &output);

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_ONNXIO_EXPORTER_H
