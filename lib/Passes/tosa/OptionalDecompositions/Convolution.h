// The decompositions, and what they need to know about a convolution.

#ifndef REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_CONVOLUTION_H
#define REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_CONVOLUTION_H

#include "Builder.h"

#include "mlir/Dialect/Tosa/IR/TargetEnv.h"

namespace rewright::decompose {

/// Each replaces `op`, or fails and leaves the IR untouched.
llvm::LogicalResult rewrite(mlir::tosa::Conv2DOp op, Builder &builder);
llvm::LogicalResult rewrite(mlir::tosa::DepthwiseConv2DOp op, Builder &builder);
llvm::LogicalResult rewrite(mlir::tosa::TransposeConv2DOp op, Builder &builder);

/// A pass does not know the target, so it keeps to the strictest level.
inline constexpr mlir::tosa::TosaLevel level = mlir::tosa::TOSA_LEVEL_EIGHTK;

/// Whether the level allows such a tensor. A dynamic extent counts as 1.
bool fitsLevel(Ints shape, mlir::Type element);

/// Whether `tosa.reshape` can be told this shape.
inline bool isReshapeTarget(Ints shape) {
  return llvm::count_if(shape, mlir::ShapedType::isDynamic) <= 1;
}

/// Such a type names an axis, which a reshape or transpose would falsify.
bool isQuantizedPerAxis(mlir::Type element);

/// An operand or the result of a convolution.
struct Operand {
  Operand(mlir::Value value, int64_t rank);

  /// Whether `Builder::retype` can give it the element type `other`.
  bool canBecome(mlir::Type other) const;

  mlir::Value value;
  /// All dynamic if the type is unranked.
  llvm::SmallVector<int64_t, 4> shape;
  mlir::Type element;
  mlir::Type storage;
};

/// What the three convolution ops have in common.
struct Convolution {
  template <typename Op>
  explicit Convolution(Op op)
      : input(op.getInput(), 4), weight(op.getWeight(), 4),
        bias(op.getBias(), 1), output(op.getOutput(), 4),
        inputZp(op.getInputZp(), 1), weightZp(op.getWeightZp(), 1),
        accumulator(op.getAccType()) {}

  /// Fills in dynamic extents of the input from the result, for an op in which
  /// output = (input - 1) * step + margin along the height and the width.
  void inferInputExtents(Ints steps, Ints margins);

  /// Whether the operands and the result agree with these extents. The verifier
  /// lets some mismatches pass that it refuses in other ops.
  bool isConsistent(int64_t inputChannels, Ints outputShape) const;

  bool isFloat() const { return llvm::isa<mlir::FloatType>(input.element); }

  Operand input, weight, bias, output, inputZp, weightZp;
  mlir::Type accumulator;
};

} // namespace rewright::decompose

#endif // REWRIGHT_PASSES_TOSA_OPTIONALDECOMPOSITIONS_CONVOLUTION_H
