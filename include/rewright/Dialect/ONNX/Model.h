// Where a module keeps the parts of a model that are not computation.

#ifndef REWRIGHT_DIALECT_ONNX_MODEL_H
#define REWRIGHT_DIALECT_ONNX_MODEL_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace rewright::onnx {

/// The function that is the model's graph.
constexpr llvm::StringLiteral mainGraphName = "main_graph";

/// The fields of the protobuf message that the IR holds in no other way, by
/// their names: on the module, the graph, its inputs and outputs, and on a
/// local function.
constexpr llvm::StringLiteral modelAttrName = "onnx.model";
constexpr llvm::StringLiteral graphAttrName = "onnx.graph";
constexpr llvm::StringLiteral valueAttrName = "onnx.value";
constexpr llvm::StringLiteral functionAttrName = "onnx.function";

/// On a function's argument or result: its name.
constexpr llvm::StringLiteral nameAttrName = "onnx.name";

/// On an argument: its initializer, which the model's user may override. On a
/// local function: a dictionary of the defaults of its attributes.
constexpr llvm::StringLiteral defaultAttrName = "onnx.default";

/// On the module, if the model had external data: an array of those files.
constexpr llvm::StringLiteral externalDataAttrName = "onnx.external_data";

/// What a location says of the node, initializer or subgraph it stands for.
struct Origin {
  /// Null or empty if it has none.
  mlir::StringAttr name;
  /// Without the omitted ones.
  llvm::SmallVector<mlir::StringAttr, 1> outputs;
  /// The other fields of its message, such as `doc_string`, or null.
  mlir::DictionaryAttr fields;

  /// Reads the first name in `loc`, so that a fused location works too.
  static Origin of(mlir::Location loc);

  /// `loc("node"("output"))` in the usual case. `name` must not be null.
  mlir::Location toLocation() const;

  /// "node 'conv1'", "value 'y'" for a nameless node, or "".
  std::string describe() const;
};

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_MODEL_H
