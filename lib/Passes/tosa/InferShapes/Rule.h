// The vocabulary in which the rules are written.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_RULE_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_RULE_H

#include "Rules.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace rewright::inference {

/// One application of a rule. A helper that meets a contradiction notes it and
/// answers with unknown extents, so that rules read as plain formulas.
class Rule {
public:
  Rule(RuleContext &context, llvm::MutableArrayRef<Shape> results)
      : context(context), results(results) {}

  Verdict run(mlir::Operation *op);

private:
  bool require(bool condition) {
    consistent &= condition;
    return condition;
  }

  /// Verifiers have quirks around unranked operands, which rules do not copy.
  Shape read(mlir::Value operand) {
    Shape shape = getKnowledge(operand.getType());
    allRanked &= shape.has_value();
    return shape;
  }

  /// Zero points and shifts have the static shape [1]. Verifiers also read
  /// their values, which bypassing a cast may expose.
  void scalars(mlir::OperandRange operands) {
    for (mlir::Value operand : operands) {
      auto type = mlir::dyn_cast<mlir::RankedTensorType>(operand.getType());
      complete &= type && type.getShape() == llvm::ArrayRef<int64_t>{1} &&
                  !operand.getDefiningOp<mlir::tensor::CastOp>();
    }
  }

  /// The extents of an operand that must have the given rank.
  Extents extents(mlir::Value operand, size_t rank) {
    auto type = mlir::dyn_cast<mlir::RankedTensorType>(operand.getType());
    allRanked &= static_cast<bool>(type);
    llvm::ArrayRef<int64_t> known =
        type ? type.getShape() : llvm::ArrayRef<int64_t>();
    if (type && require(known.size() == rank))
      return Extents(known);
    return Extents(rank, unknown);
  }

  /// The shape of an operand that has the result's rank plus `extraAxes`.
  Shape shapeOf(mlir::Value operand, size_t extraAxes = 0) {
    if (results[0])
      return extents(operand, results[0]->size() + extraAxes);
    return read(operand);
  }

  /// The entries of a shape operand that must have `length` of them.
  Extents entries(mlir::Value shape, size_t length) {
    auto values = context.shapeValues.evaluate(shape);
    if (values && require(values->size() == length))
      return Extents(*values);
    return Extents(length, unknown);
  }

  /// The rank that a shape operand gives, with `perAxis` entries for each axis.
  std::optional<size_t> rankFrom(mlir::Value shape, size_t perAxis = 1) {
    if (auto values = context.shapeValues.evaluate(shape))
      return values->size() / perAxis;
    return std::nullopt;
  }

  /// Two views of one extent.
  int64_t same(int64_t a, int64_t b) {
    require(a == unknown || b == unknown || a == b);
    return a == unknown ? b : a;
  }

  /// `extent` beside an operand that is as long or of length one.
  int64_t sameOrOne(int64_t extent, int64_t broadcast) {
    return broadcast == 1 ? extent : same(extent, broadcast);
  }

  /// No tensor is so large that arithmetic on its extents overflows.
  int64_t checked(int64_t a, int64_t b, int64_t result) {
    require(result != unknown || a == unknown || b == unknown);
    return result;
  }
  int64_t add(int64_t a, int64_t b) { return checked(a, b, addExtents(a, b)); }
  int64_t subtract(int64_t a, int64_t b) {
    return checked(a, b, subtractExtents(a, b));
  }
  int64_t multiply(int64_t a, int64_t b) {
    return checked(a, b, multiplyExtents(a, b));
  }

  int64_t product(llvm::ArrayRef<int64_t> factors) {
    int64_t result = 1;
    for (int64_t factor : factors)
      result = multiply(result, factor);
    return result;
  }

  int64_t divideExactly(int64_t a, int64_t b) {
    if (a == unknown || b == unknown || !require(b > 0 && a % b == 0))
      return unknown;
    return a / b;
  }

  void setResult(llvm::ArrayRef<int64_t> shape, size_t index = 0) {
    for (int64_t extent : shape)
      require(extent == unknown || extent > 0);
    require(narrow(results[index], shape));
  }

  void setResultLike(mlir::Value operand, size_t index = 0) {
    if (Shape shape = read(operand))
      setResult(*shape, index);
  }

  /// The shape of `input` with `update` applied to one axis; -1 is the last.
  void setResultAlong(mlir::Value input, int64_t axis,
                      llvm::function_ref<int64_t(int64_t)> update,
                      size_t index = 0) {
    Shape shape = shapeOf(input);
    if (!shape || !require(!shape->empty() && axis < std::ssize(*shape)))
      return;
    int64_t &extent = axis < 0 ? shape->back() : (*shape)[axis];
    extent = update(extent);
    setResult(*shape, index);
  }

  void broadcast(llvm::ArrayRef<mlir::OpOperand> operands);
  void slideWindow(Extents &shape, llvm::ArrayRef<int64_t> kernel,
                   llvm::ArrayRef<int64_t> pad, llvm::ArrayRef<int64_t> stride,
                   llvm::ArrayRef<int64_t> dilation = {1, 1});
  template <typename PoolOp>
  void pool(PoolOp op);
  template <typename ConvOp>
  void convolve(ConvOp op, size_t rank);
  void infer(mlir::tosa::AvgPool2dOp op);
  void infer(mlir::tosa::MaxPool2dOp op);
  void infer(mlir::tosa::Conv2DOp op);
  void infer(mlir::tosa::Conv3DOp op);
  void infer(mlir::tosa::DepthwiseConv2DOp op);
  void infer(mlir::tosa::TransposeConv2DOp op);
  void infer(mlir::tosa::ResizeOp op);
  void infer(mlir::tosa::ArgMaxOp op);
  void infer(mlir::tosa::MatMulOp op);
  void infer(mlir::tosa::MatmulTBlockScaledOp op);
  void infer(mlir::tosa::FFT2dOp op);
  void infer(mlir::tosa::RFFT2dOp op);
  void infer(mlir::tosa::ConcatOp op);
  void infer(mlir::tosa::PadOp op);
  void infer(mlir::tosa::ReshapeOp op);
  void infer(mlir::tosa::SliceOp op);
  void infer(mlir::tosa::TileOp op);
  void infer(mlir::tosa::TransposeOp op);
  void infer(mlir::tosa::GatherOp op);
  void infer(mlir::tosa::ScatterOp op);
  void infer(mlir::tosa::RescaleOp op);
  void infer(mlir::tosa::CastFromBlockScaledOp op);
  void infer(mlir::tosa::CastToBlockScaledOp op);
  void infer(mlir::tosa::VariableReadOp op);

  RuleContext &context;
  llvm::MutableArrayRef<Shape> results;
  bool consistent = true;
  bool allRanked = true;
  /// Whether the rule covers the verifier, given ranked operands.
  bool complete = true;
};

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_RULE_H
