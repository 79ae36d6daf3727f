// Elementwise arithmetic, with numpy's broadcasting. Floats follow IEEE 754.
// Pass an operand with std::move to let the result take over its memory.

#ifndef REWRIGHT_TENSOR_ELEMENTWISE_H
#define REWRIGHT_TENSOR_ELEMENTWISE_H

#include "rewright/Tensor/Map.h"

namespace rewright::engine {

enum class UnaryOp {
  // Any type; integers wrap.
  Abs,
  Negate,
  // Integers.
  Not,
  CountLeadingZeros,
  // Floats.
  Ceil,
  Floor,
  RoundEven,
  Reciprocal,
  Sqrt,
  Rsqrt,
  Exp,
  Log,
  Sin,
  Cos,
  Tanh,
  Erf,
  Sigmoid,
};

enum class BinaryOp {
  // Integers wrap.
  Add,
  Subtract,
  Multiply,
  // Integer overflow is undefined.
  AddExact,
  SubtractExact,
  // Integer quotients are truncated; a zero divisor or overflow is undefined.
  Divide,
  Remainder,
  // Floats.
  Power,
  // A NaN wins, and -0 is less than +0.
  Maximum,
  Minimum,
  // A number wins over a NaN.
  MaximumNumber,
  MinimumNumber,
  // Integers. A distance that is negative or not below the width is undefined,
  // and a right shift is arithmetic for signed types.
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  // These give booleans. `Same` is `Equal`, except that NaN equals NaN.
  Equal,
  Same,
  Greater,
  GreaterEqual,
};

Tensor unary(UnaryOp op, Tensor input);

/// The operands have one type. The result has it too, unless `resultType` is
/// given: then integers are computed in 64 bits and converted afterwards.
Tensor binary(BinaryOp op, Tensor lhs, Tensor rhs, ElementType resultType = {});

Tensor select(Tensor condition, Tensor onTrue, Tensor onFalse);

/// Converts values. Floats round to nearest, or toward zero to an integer.
Tensor convert(Tensor input, ElementType type,
               Overflow overflow = Overflow::Wrap);

/// The bits of an integer tensor, read as unsigned.
Tensor asUnsigned(Tensor input);

/// A rank-0 tensor of the type of `model`.
Tensor scalarLike(const Tensor &model, int64_t value);

/// 0, 1, ... `count` - 1.
Tensor iota(ElementType type, int64_t count);

/// The pieces of `binary`, for loops of other shapes. The kernel is null if
/// `op` does not apply to `type`.
Kernel getKernel(BinaryOp op, ElementType type);
Overflow getOverflow(BinaryOp op);

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_ELEMENTWISE_H
