// The parts of import. Each emits an error where it gives null or fails.

#ifndef REWRIGHT_LIB_ONNXIO_IMPORTER_H
#define REWRIGHT_LIB_ONNXIO_IMPORTER_H

#include "Messages.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"

namespace rewright::onnx {

constexpr llvm::StringLiteral lfsSignature = "version https://git-lfs";
constexpr llvm::StringLiteral lfsAdvice =
    "is a Git LFS pointer; fetch its content with 'git lfs pull'";

/// Reads the values of a model, in its own file and in external ones.
class TensorReader {
public:
  /// Without `model`, every value is copied.
  TensorReader(std::shared_ptr<llvm::MemoryBuffer> model, StringRef path)
      : model(std::move(model)), path(path) {}

  ElementsAttr read(const TensorProto &tensor, Location loc);

  /// A dictionary of `values`, `indices` and `dims`.
  DictionaryAttr read(const SparseTensorProto &tensor, Location loc);

  /// The locations of the external files that were read.
  SmallVector<StringRef> getExternalFiles() const;

private:
  /// Bytes in the layout of `raw_data`, and what keeps them alive.
  struct Data {
    StringRef bytes;
    std::shared_ptr<llvm::MemoryBuffer> owner;

    Data copy() const;
  };

  FailureOr<Data> readInternal(const TensorProto &tensor, ShapedType type,
                               uint64_t size, Location loc);
  FailureOr<Data> readExternal(const TensorProto &tensor, uint64_t size,
                               Location loc);
  std::shared_ptr<llvm::MemoryBuffer> openExternal(StringRef name,
                                                   Location loc);

  std::shared_ptr<llvm::MemoryBuffer> model;
  StringRef path;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> externalFiles;
  llvm::StringSet<> blobNames;
  uint64_t renamedBlobs = 0;
};

/// `!onnx.unknown` for an absent or empty `type`.
Type importType(const TypeProto *type, Location loc);

/// The indices of `nodes`, producers first and otherwise as they were.
FailureOr<std::vector<unsigned>> orderNodes(ArrayRef<Bytes> nodes,
                                            Location loc);

/// A node whose inputs and attributes are imported already.
struct Node {
  Location loc;
  StringRef domain, opType, overload;
  SmallVector<Value> inputs;
  SmallVector<Type> types;
  NamedAttrList attributes;
  /// As in `onnx.Custom`.
  SmallVector<StringRef, 2> graphs;
  FlatSymbolRefAttr callee;

  /// Builds the op of the node's schema or else an `onnx.Custom`, with empty
  /// regions and without trailing omitted results.
  Operation *create(OpBuilder &builder);

  /// The region of that op for `graphs[index]`.
  Region &getRegion(Operation *op, unsigned index) const;
};

/// The name of a local function's symbol.
std::string getSymbolName(StringRef domain, StringRef name, StringRef overload);

/// Imports graphs and functions, and takes their protos apart as it goes.
class GraphImporter {
public:
  GraphImporter(MLIRContext *context, TensorReader &tensors)
      : builder(context), tensors(tensors) {}

  bool inputsAreOverridable = true;
  llvm::StringSet<> localFunctions;

  /// These fill an empty function.
  LogicalResult importMain(GraphProto &graph, func::FuncOp function);
  LogicalResult importFunction(FunctionProto &proto, func::FuncOp function);

private:
  struct Scope {
    Scope *parent;
    DenseMap<StringRef, Value> values{};
    DenseMap<StringRef, Type> declaredTypes{};

    Value lookup(StringRef name) const;
    LogicalResult define(StringRef name, Value value, Location loc);
  };

  LogicalResult importGraph(GraphProto &graph, Region &region, Scope *parent,
                            Location loc);
  LogicalResult declareTypes(ArrayRef<Bytes> infos, Scope &scope, Location loc);
  LogicalResult importInitializers(GraphProto &graph, Scope &scope,
                                   Location loc);
  LogicalResult importInputs(GraphProto &graph, Block &block, Scope &scope);
  LogicalResult importNodes(ArrayRef<Bytes> nodes, Scope &scope, Location loc);
  LogicalResult importNode(NodeProto &proto, Scope &scope);
  Attribute importAttribute(const AttributeProto &attribute, Location loc);
  LogicalResult createYield(ArrayRef<StringRef> names, Scope &scope,
                            Location loc);
  Location getValueLocation(StringRef name, DictionaryAttr fields = {});

  OpBuilder builder;
  TensorReader &tensors;
  /// The initializers of the main graph's inputs.
  DenseMap<Value, ElementsAttr> defaults;
};

/// The value of `onnx.opsets`.
DictionaryAttr importOpsets(ArrayRef<OperatorSetIdProto> opsets, Location loc);

} // namespace rewright::onnx

#endif // REWRIGHT_LIB_ONNXIO_IMPORTER_H
