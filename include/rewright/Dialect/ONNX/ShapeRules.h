// The one shape rule of each op, for inference to evaluate and for a lowering
// to emit. docs/onnx-shapes.md is the manual.

#ifndef REWRIGHT_DIALECT_ONNX_SHAPERULES_H
#define REWRIGHT_DIALECT_ONNX_SHAPERULES_H

#include "mlir/IR/Operation.h"
#include "rewright/Dialect/ONNX/Extents.h"

namespace rewright::onnx {

/// What a rule knows of its operands.
class ShapeBuilder : public ExtentBuilder {
public:
  using ExtentBuilder::ExtentBuilder;
  virtual ~ShapeBuilder() = default;

  /// The type of `value`, with symbols for its extents.
  virtual mlir::Type getType(mlir::Value value) = 0;

  /// The elements of a tensor of static shape; a float is known only if it is
  /// whole.
  virtual std::optional<Dims> getContents(mlir::Value value) = 0;

  /// False means "not known".
  virtual bool isEmptySequence(mlir::Value) { return false; }

  /// A condition on which the results of a rule rest, and that only a run can
  /// check.
  enum class Relation : uint8_t { Equal, Broadcastable };
  virtual void assume(Relation, const Dim &, const Dim &) {}
};

/// What a rule says of one result.
struct InferredResult {
  /// Null where `inferElementTypes` settles it.
  mlir::Type type;
  /// An extent that depends on the data is unknown.
  std::optional<Dims> shape;
};

struct InferredResults {
  llvm::SmallVector<InferredResult, 1> results;
  /// If the operands contradict each other: how, such as "cannot broadcast 3
  /// with 4". The results then mean nothing.
  std::string contradiction;
};

/// Runs the rule of `op`, which changes no IR. Says nothing of an op without a
/// rule, such as one with regions.
InferredResults applyShapeRule(mlir::Operation *op, ShapeBuilder &builder);

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_SHAPERULES_H
