// What shape rules are written with.

#ifndef REWRIGHT_LIB_DIALECT_ONNX_SHAPES_NODE_H
#define REWRIGHT_LIB_DIALECT_ONNX_SHAPES_NODE_H

#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/Dialect/ONNX/ShapeRules.h"

namespace rewright::onnx::shapes {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using mlir::Type;
using Ints = SmallVector<int64_t>;

/// Nothing if the rank is unknown.
using Shape = std::optional<Dims>;

/// One op as its rule sees it. After a contradiction each method still gives a
/// result of the promised size, so a rule need not check.
class Node {
public:
  Node(mlir::Operation *op, ShapeBuilder &builder);

  /// Whether the operand is there and not omitted.
  bool has(unsigned operand) const;
  Type type(unsigned operand);
  Shape shape(unsigned operand);

  /// The operand must have this rank; its extents are unknown if it is
  /// unranked.
  Dims shape(unsigned operand, size_t rank);

  /// The operand must have this rank or a greater one.
  Shape shapeOfAtLeast(unsigned operand, size_t rank);

  /// The integers of an attribute or an input; nothing if it is omitted or
  /// their number is unknown. `ints` also needs all of them to be constant.
  std::optional<Dims> list(StringRef name);
  std::optional<Ints> ints(StringRef name);
  Dim scalar(StringRef name);
  bool isGiven(StringRef name) const;

  /// An attribute. `perAxis` must have `count` entries if it is given.
  int64_t integer(StringRef name, int64_t fallback = 0) const;
  Ints perAxis(StringRef name, size_t count, int64_t fallback);

  /// Counts from the front. Nothing for an axis out of range or repeated, which
  /// is a contradiction.
  std::optional<size_t> axis(int64_t axis, size_t rank);
  std::optional<Ints> axes(ArrayRef<int64_t> axes, size_t rank);

  /// Two extents that must be equal; gives the one that says more.
  Dim merge(const Dim &lhs, const Dim &rhs);
  Dim broadcast(const Dim &lhs, const Dim &rhs);
  Dims broadcast(ArrayRef<Dim> lhs, ArrayRef<Dim> rhs);

  /// A division that must leave no remainder.
  Dim divide(const Dim &dividend, const Dim &divisor);

  /// These ignore a result that the op does not have.
  void setShape(unsigned result, Shape shape);
  void setShape(unsigned result, std::initializer_list<Dim> shape) {
    setShape(result, Dims(shape));
  }
  void setType(unsigned result, Type type);
  void setElementType(unsigned result, Type elementType);

  /// Records a contradiction; the first one counts.
  void fail(const llvm::Twine &message);
  bool hasFailed() const { return !inferred.contradiction.empty(); }

  mlir::Operation *op;
  ShapeBuilder &b;
  mlir::Builder types;
  InferredResults inferred;

private:
  mlir::Value findInput(StringRef name) const;
};

/// Finds a rule by the type of a node, which for a custom op follows its
/// domain: "Add", "ai.onnx.preview.FlexAttention".
template <typename Function>
class Table {
public:
  /// `names` are separated by spaces.
  void add(StringRef names, Function *rule) {
    for (StringRef name : llvm::split(names, ' '))
      rules[name] = rule;
  }

  Function *find(mlir::Operation *op) const {
    if (auto custom = llvm::dyn_cast<CustomOp>(op))
      return rules.lookup(
          (custom.getDomain() + "." + custom.getOpType()).str());
    return llvm::isa_and_present<ONNXDialect>(op->getDialect())
               ? rules.lookup(op->getName().stripDialect())
               : nullptr;
  }

private:
  llvm::StringMap<Function *> rules;
};

using Rules = Table<void(Node &)>;
void addContainerRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addIndexRules(Rules &rules);
void addLinearRules(Rules &rules);
void addMachineLearningRules(Rules &rules);
void addReduceRules(Rules &rules);
void addShapeRules(Rules &rules);
void addWindowRules(Rules &rules);

/// The elements of a small tensor of static shape, from those of the
/// operands of its op.
Dims computeContents(mlir::OpResult result, ShapeBuilder &builder);

/// Nothing unless all are constant.
std::optional<Ints> getConstants(ArrayRef<Dim> dims);

Dims concat(std::initializer_list<ArrayRef<Dim>> parts);

/// What a sequence or an optional holds; null for any other type.
Type getHeld(Type type);

/// "[batch, 3]".
std::string describe(ArrayRef<Dim> dims);

/// "f32[batch, 3]", or the type as the IR has it.
std::string describe(Type type);

/// Maps each dynamic extent, given with its axis, inside sequences and
/// optionals too.
Type mapExtents(Type type, llvm::function_ref<Dim(const Dim &, size_t)> map);

/// What holds for a value that may have either type. Null if they differ in
/// more than their shapes.
Type joinTypes(Type lhs, Type rhs);

/// What the rules of some ops share with their content rules.
struct SlicedAxis {
  size_t axis;
  Dim start, step, count;
};
std::optional<SmallVector<SlicedAxis>> getSlicedAxes(Node &n, const Dims &data);
Shape getShownExtents(Node &n);
std::optional<Ints> getPermutation(Node &n, size_t rank);

} // namespace rewright::onnx::shapes

#endif // REWRIGHT_LIB_DIALECT_ONNX_SHAPES_NODE_H
