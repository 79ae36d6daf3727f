// What is known while one function is lowered: the buffer of each value, and
// the run-time value of each extent.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_GRAPH_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_GRAPH_H

#include "Node.h"
#include "rewright/Dialect/Krnl/Builder.h"
#include "llvm/ADT/StringSet.h"

namespace rewright::onnx::lowering {

/// Runs shape rules on symbols that stand for `index` values, and emits what
/// they give and assume. The symbols are its own, so no name or type that a
/// model declares can put an access out of bounds. All but `check` must be
/// called outside loops.
class Graph final : public ShapeBuilder {
public:
  explicit Graph(mlir::Location loc)
      : ShapeBuilder(loc.getContext()), b(loc, loc.getContext()) {}

  Type getType(mlir::Value value) override;
  std::optional<Dims> getContents(mlir::Value value) override;
  void assume(Relation relation, const Dim &lhs, const Dim &rhs) override;

  /// Null if the op of `value` was refused. A constant is emitted on first use.
  const Buffer *find(mlir::Value value);
  void define(mlir::Value value, mlir::Value memref, const Dims &dims);
  void defineArgument(mlir::Value value, mlir::Value memref);

  /// Equal polynomials give one value. `dim` must be known.
  Scalar emit(const Dim &dim);
  Scalars emit(const Dims &dims);

  /// A symbol for an extent that was computed by other means.
  Dim name(const Scalar &extent);

  /// Checks that no extent is negative, and that no product of them overflows.
  void checkExtents(const Dims &dims);

  /// See `Node::check`. These speak of `op`; its first refusal counts.
  void check(const Scalar &condition, const llvm::Twine &message);
  void refuse(const llvm::Twine &reason);

  krnl::Builder b;
  mlir::Operation *op = nullptr;
  std::string refusal;

private:
  Scalar emitSymbol(mlir::StringAttr symbol);
  Dim translate(const Dim &inferred) const;

  /// Node-based, so that a buffer keeps its address.
  std::unordered_map<void *, std::pair<Buffer, Dims>> values;
  llvm::DenseMap<mlir::Value, Dims> contents;
  /// From the symbols of shape inference to those used here.
  llvm::DenseMap<mlir::StringAttr, Dim> translations;
  llvm::StringMap<Scalar> emitted;
  llvm::StringSet<> checkedShapes;
};

/// "Add", or "com.example.Op" for a custom op.
std::string getOpName(mlir::Operation *op);

} // namespace rewright::onnx::lowering

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_GRAPH_H
