#include "Evaluate.h"

#include "rewright/Tensor/Attributes.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

namespace {

/// An op whose broadcast result has been admitted.
class Elementwise {
public:
  Elementwise(const FoldRequest &request, ElementType type)
      : request(request), in(request.operands), type(type) {}

  Tensor evaluate();

private:
  Tensor apply(UnaryOp op);
  Tensor apply(BinaryOp op);
  Tensor abs();
  Tensor negate();
  Tensor multiply();
  Tensor power();
  Tensor shiftRightArithmetic(bool round);
  Tensor shiftRightLogical();
  Tensor clamp(tosa::ClampOp op);
  Tensor cast();

  /// Float arithmetic that keeps its type cannot fail, so it may use up its
  /// operands. Integer arithmetic can.
  Tensor consume(size_t index) {
    bool total =
        type.isFloat() && type.getBits() >= 16 && in[index].getType() == type;
    return total ? Tensor(std::move(in[index])) : in[index];
  }

  const FoldRequest &request;
  MutableArrayRef<Tensor> in;
  ElementType type;
};

} // namespace

Tensor Elementwise::apply(UnaryOp op) {
  bool isBitwise = op == UnaryOp::Not || op == UnaryOp::CountLeadingZeros;
  if (isBitwise == type.isFloat() || in[0].getType() != type)
    return {};
  return unary(op, consume(0));
}

Tensor Elementwise::apply(BinaryOp op) {
  bool isArithmetic = op == BinaryOp::AddExact || op == BinaryOp::SubtractExact;
  if (in[0].getType() != in[1].getType() || !getKernel(op, in[0].getType()) ||
      (isArithmetic && type.isBool()))
    return {};
  return binary(op, consume(0), consume(1), type);
}

Tensor Elementwise::abs() {
  if (type.isFloat())
    return apply(UnaryOp::Abs);
  if (!type.isSigned())
    return in[0];
  return binary(BinaryOp::Maximum, in[0],
                binary(BinaryOp::SubtractExact, scalarLike(in[0], 0), in[0]));
}

/// -(x - input_zp) + output_zp. Narrow integers are computed in 32 bits and
/// then clipped; wider ones have no room to overflow into.
Tensor Elementwise::negate() {
  if (type.isFloat() || type.getBits() >= 32) {
    if (allTrue(in[1]) || allTrue(in[2]))
      return {};
    return type.isFloat()
               ? apply(UnaryOp::Negate)
               : binary(BinaryOp::SubtractExact, scalarLike(in[0], 0), in[0]);
  }
  Kernel kernel = makeKernel<int64_t, 3>(
      [](int64_t x, int64_t from, int64_t to) { return from - x + to; });
  return map(kernel, type, Overflow::Saturate, in[0], front(in[1]),
             front(in[2]));
}

Tensor Elementwise::multiply() {
  SmallVector<int64_t> shift = front(in[2]).getInts();
  if (shift.empty() || shift[0] == 0)
    return shift.empty() ? Tensor() : apply(BinaryOp::Multiply);
  ElementType i32 = type.getSignless(32);
  if (shift[0] < 0 || shift[0] > 63 || in[0].getType() != i32 ||
      in[1].getType() != i32)
    return {};
  // (p + 2^(s-1)) >> s, in a form that cannot overflow.
  Kernel kernel = makeKernel<int64_t, 2>(
      [](int64_t a, int64_t b, int64_t s) {
        return ((a * b >> (s - 1)) + 1) >> 1;
      },
      shift[0]);
  return map(kernel, type, Overflow::Undefined, in[0], in[1]);
}

Tensor Elementwise::power() {
  Kernel inDomain = makeKernel<double, 2>([](double base, double exponent) {
    return std::isfinite(base) && std::isfinite(exponent) &&
           (base > 0 || (base == 0 && exponent > 0));
  });
  return allTrue(map(inDomain, type.getBool(), Overflow::Wrap, in[0], in[1]))
             ? apply(BinaryOp::Power)
             : Tensor();
}

Tensor Elementwise::shiftRightArithmetic(bool round) {
  if (type.isFloat())
    return {};
  ElementType withSign = type.getSignless(type.getBits());
  Tensor value = convert(in[0], withSign), distance = convert(in[1], withSign);
  Tensor shifted = binary(BinaryOp::ShiftRight, value, distance);
  if (round) {
    Kernel addLastBitOut =
        makeKernel<uint64_t, 3>([](uint64_t result, uint64_t x, uint64_t s) {
          return result + (x << 1 >> s & 1);
        });
    shifted = map(addLastBitOut, withSign, Overflow::Wrap, std::move(shifted),
                  value, distance);
  }
  return convert(std::move(shifted), type);
}

Tensor Elementwise::shiftRightLogical() {
  return convert(
      binary(BinaryOp::ShiftRight, asUnsigned(in[0]), asUnsigned(in[1])), type);
}

Tensor Elementwise::clamp(tosa::ClampOp op) {
  Tensor low = convert(fromAttribute(op.getMinVal()), type);
  Tensor high = convert(fromAttribute(op.getMaxVal()), type);
  if (!allTrue(binary(BinaryOp::GreaterEqual, high, low)))
    return {};
  return binary(getExtremum(op, /*isMax=*/false),
                binary(getExtremum(op, /*isMax=*/true), consume(0), low), high);
}

Tensor Elementwise::cast() {
  if (!in[0].getType().isFloat() || type.isFloat() || type.isBool())
    return convert(in[0], type);
  return convert(unary(UnaryOp::RoundEven, in[0]), type, Overflow::Saturate);
}

Tensor Elementwise::evaluate() {
  using enum UnaryOp;
  using enum BinaryOp;
  auto as = [&](auto kind) {
    return [this, kind](auto) { return apply(kind); };
  };
  return llvm::TypeSwitch<Operation *, Tensor>(request.op)
      .Case<tosa::AddOp>(as(AddExact))
      .Case<tosa::SubOp>(as(SubtractExact))
      .Case([&](tosa::MulOp) { return multiply(); })
      .Case<tosa::IntDivOp>(as(Divide))
      .Case([&](tosa::PowOp) { return power(); })
      .Case([&](tosa::MaximumOp op) { return apply(getExtremum(op, true)); })
      .Case([&](tosa::MinimumOp op) { return apply(getExtremum(op, false)); })
      .Case<tosa::BitwiseAndOp, tosa::LogicalAndOp>(as(And))
      .Case<tosa::BitwiseOrOp, tosa::LogicalOrOp>(as(Or))
      .Case<tosa::BitwiseXorOp, tosa::LogicalXorOp>(as(Xor))
      .Case<tosa::BitwiseNotOp, tosa::LogicalNotOp>(as(Not))
      .Case<tosa::LogicalLeftShiftOp>(as(ShiftLeft))
      .Case([&](tosa::LogicalRightShiftOp) { return shiftRightLogical(); })
      .Case([&](tosa::ArithmeticRightShiftOp op) {
        return shiftRightArithmetic(op.getRound());
      })
      .Case<tosa::EqualOp>(as(Equal))
      .Case<tosa::GreaterOp>(as(Greater))
      .Case<tosa::GreaterEqualOp>(as(GreaterEqual))
      .Case([&](tosa::SelectOp) { return select(in[0], in[1], in[2]); })
      .Case([&](tosa::AbsOp) { return abs(); })
      .Case([&](tosa::NegateOp) { return negate(); })
      .Case<tosa::ClzOp>(as(CountLeadingZeros))
      .Case<tosa::CeilOp>(as(Ceil))
      .Case<tosa::FloorOp>(as(Floor))
      .Case<tosa::ReciprocalOp>(as(Reciprocal))
      .Case<tosa::RsqrtOp>(as(Rsqrt))
      .Case<tosa::ExpOp>(as(Exp))
      .Case<tosa::LogOp>(as(Log))
      .Case<tosa::SinOp>(as(Sin))
      .Case<tosa::CosOp>(as(Cos))
      .Case<tosa::TanhOp>(as(Tanh))
      .Case<tosa::ErfOp>(as(Erf))
      .Case<tosa::SigmoidOp>(as(Sigmoid))
      .Case([&](tosa::ClampOp op) { return clamp(op); })
      .Case([&](tosa::CastOp) { return cast(); })
      .Default(Tensor());
}

Tensor tosa_fold::evaluateElementwise(const FoldRequest &request) {
  // A shift or a zero point takes no part in the broadcast.
  ArrayRef<Tensor> inputs = request.operands;
  if (isa<tosa::MulOp, tosa::NegateOp>(request.op))
    inputs = inputs.take_front(isa<tosa::MulOp>(request.op) ? 2 : 1);
  ElementType type = getResultType(request);
  return request.admitsBroadcast(inputs, type)
             ? Elementwise(request, type).evaluate()
             : Tensor();
}
