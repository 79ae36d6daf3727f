#include "Evaluate.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

using enum BinaryOp;

static Tensor real(const Tensor &model, double value) {
  return Tensor::ofFloats(model.getType(), {}, value);
}

static Tensor isNegative(const Tensor &x) {
  return binary(Greater, scalarLike(x, 0), x);
}

/// The element type of the first operand, if it can be that of the result.
static ElementType admitSameType(const Node &node) {
  ElementType type = node.operands[0].getType();
  return node.admitsElementwise(type) ? type : ElementType();
}

template <UnaryOp Op>
static Tensor applyUnary(const Node &node) {
  ElementType type = admitSameType(node);
  if (!type)
    return {};
  // Only on floats can the engine not fail, which giving up an operand needs.
  return unary(Op, type.isFloat() ? std::move(node.operands[0]) : node[0]);
}

template <BinaryOp Op>
static Tensor applyBinary(const Node &node) {
  ElementType type = admitSameType(node);
  if (!type || !llvm::all_of(node.operands, [&](const Tensor &operand) {
        return operand.getType() == type;
      }))
    return {};
  auto take = [&](Tensor &x) { return type.isFloat() ? std::move(x) : x; };
  Tensor result = take(node.operands[0]);
  for (Tensor &operand : node.operands.drop_front())
    result = binary(Op, std::move(result), take(operand));
  return result;
}

template <BinaryOp Op, bool Swap = false>
static Tensor compare(const Node &node) {
  return node.admitsElementwise(node[0].getType().getBool())
             ? binary(Op, node[Swap], node[!Swap])
             : Tensor();
}

/// A function of the C library that the engine has no kernel for.
template <double (*Function)(double)>
static Tensor applyLibrary(const Node &node) {
  return map(makeKernel<double, 1>([](double x) { return Function(x); }),
             admitSameType(node), Overflow::Wrap, node[0]);
}

static Tensor evaluateMean(const Node &node) {
  Tensor count = scalarLike(node[0], std::ssize(node.operands));
  return binary(Divide, applyBinary<Add>(node), count);
}

static Tensor evaluatePow(const Node &node) {
  ElementType type = admitSameType(node);
  if (!type || (type.isFloat() && node[1].getType() == type))
    return applyBinary<Power>(node);
  ElementType f64 = ElementType::get(Float64Type::get(type.getContext()));
  Tensor power = binary(Power, convert(node[0], f64), convert(node[1], f64));
  if (!type.isFloat() && !allTrue(binary(Greater, real(power, 0x1p53),
                                         unary(UnaryOp::Abs, power))))
    return {};
  return convert(power, type);
}

static Tensor evaluateMod(const Node &node) {
  if (!admitSameType(node))
    return {};
  Tensor rest = binary(Remainder, node[0], node[1]);
  if (node.getInt("fmod") != 0)
    return rest;
  if (!rest || rest.getType().isFloat())
    return {};
  // The result has the sign of the divisor.
  Tensor moves = binary(And, convert(rest, rest.getType().getBool()),
                        binary(Xor, isNegative(rest), isNegative(node[1])));
  return select(moves, binary(Add, rest, node[1]), rest);
}

static Tensor evaluateSign(const Node &node) {
  Tensor x = node[0];
  return select(binary(Greater, x, scalarLike(x, 0)), scalarLike(x, 1),
                select(isNegative(x), scalarLike(x, -1), x));
}

static Tensor evaluateIsInf(const Node &node) {
  Tensor x = convert(node[0], node[0].getType().getWidest());
  auto detect = [&](StringRef flag, double infinity) {
    return binary(Equal, x, real(x, node.getInt(flag) ? infinity : NAN));
  };
  return binary(Or, detect("detect_positive", INFINITY),
                detect("detect_negative", -INFINITY));
}

static Tensor leak(const Tensor &x, const Tensor &slope) {
  return select(isNegative(x), binary(Multiply, x, slope), x);
}

static Tensor evaluateClip(const Node &node) {
  Tensor x = node[0];
  ElementType type = x.getType();
  for (auto [name, op, sign] :
       {std::tuple("min", Maximum, -1), {"max", Minimum, 1}}) {
    Tensor bound = node.getTensor(name);
    if (!bound && type.isFloat())
      bound = getFiniteLimit(type, sign);
    if (!bound)
      continue;
    if (bound.getNumElements() != 1 || !allTrue(binary(Equal, bound, bound)))
      return {};
    x = binary(op, x, front(bound));
  }
  return x;
}

/// `input` as the float type `type`, by the op's rule for overflow.
static Tensor narrowFloat(const Node &node, const Tensor &input,
                          ElementType type) {
  bool saturates = type.getBits() == 8 && node.getInt("saturate", 1) != 0;
  // Before opset 24 an infinity became NaN in these types.
  if (saturates && getOpset(node.op) < 24 && input.getType().isFloat() &&
      isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(type.getType())) {
    Tensor size = unary(UnaryOp::Abs, convert(input, type.getWidest()));
    return convert(select(binary(Equal, size, real(size, INFINITY)),
                          real(input, NAN), input),
                   type, Overflow::Saturate);
  }
  return convert(input, type, saturates ? Overflow::Saturate : Overflow::Wrap);
}

static Tensor evaluateCast(const Node &node) {
  Tensor input = node[0];
  ElementType type = node.getDataType(node.getInt("to"));
  if (!node.admitsElementwise(type))
    return {};
  // E8M0 has rounding modes of its own, and runtimes disagree on how a float
  // becomes an integer of 2 or 4 bits.
  if (isa<Float8E8M0FNUType>(type.getType()) ||
      (input.getType().isFloat() && !type.isFloat() &&
       getPackedBits(type.getType())))
    return {};
  return type.isFloat() ? narrowFloat(node, input, type) : convert(input, type);
}

static Tensor evaluateBitCast(const Node &node) {
  ElementType from = node[0].getType();
  ElementType to = node.getDataType(node.getInt("to"));
  return to && to.getBits() >= 8 &&
                 to.getBits() == (from.isBool() ? 8 : from.getBits())
             ? node[0].reinterpret(to)
             : Tensor();
}

/// A scale or zero point, laid out so that it broadcasts against the data.
static Tensor alignQuantization(const Node &node, const Tensor &values) {
  ArrayRef<int64_t> shape = node.operands[0].getShape();
  int64_t block = node.getInt("block_size");
  if (values.getNumElements() == 1)
    return front(values);
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), std::ssize(shape));
  if (!axis)
    return {};
  Tensor positions = getPositions(node, shape, *axis);
  if (block <= 0)
    return reshape(values, positions.getShape());
  Tensor blocks = binary(Divide, reshape(positions, shape[*axis]),
                         scalarLike(positions, block));
  Tensor spread = takeAlong(values, blocks, *axis);
  return spread.getShape() == shape ? spread : Tensor();
}

/// The zero point, or 0, as `type`.
static Tensor getZeroPoint(const Node &node, ElementType type) {
  return node[2] ? convert(alignQuantization(node, node[2]), type)
                 : Tensor::ofInts(type, {}, 0);
}

static Tensor evaluateQuantize(const Node &node) {
  constexpr int64_t uint8 = 2;
  int64_t wanted = node.getInt("output_dtype"),
          precision = node.getInt("precision");
  ElementType type =
      node[2] ? node[2].getType() : node.getDataType(wanted ? wanted : uint8);
  ElementType real =
      precision ? node.getDataType(precision) : node[1].getType();
  // Runtimes divide in f32 even where the specification says 16 bits.
  if (!node.admits(node[0].getShape(), type) || !real.isFloat() ||
      real.getBits() != 32)
    return {};
  Tensor scaled = binary(Divide, convert(node[0], real),
                         convert(alignQuantization(node, node[1]), real));
  if (!scaled)
    return {};
  if (!type.isFloat())
    scaled = unary(UnaryOp::RoundEven, std::move(scaled));
  // Adding zero would lose the sign of -0.
  Tensor offset =
      binary(Subtract, scalarLike(scaled, 0), getZeroPoint(node, real));
  Tensor shifted = binary(Subtract, std::move(scaled), offset);
  return type.isFloat() ? narrowFloat(node, shifted, type)
                        : convert(shifted, type, Overflow::Saturate);
}

static Tensor evaluateDequantize(const Node &node) {
  int64_t wanted = node.getInt("output_dtype");
  ElementType type = wanted ? node.getDataType(wanted) : node[1].getType();
  if (!node.admits(node[0].getShape(), type))
    return {};
  ElementType f32 = ElementType::get(Float32Type::get(type.getContext()));
  Tensor centered =
      binary(Subtract, convert(node[0], f32), getZeroPoint(node, f32));
  return convert(binary(Multiply, std::move(centered),
                        convert(alignQuantization(node, node[1]), f32)),
                 type);
}

void constprop::addElementwiseRules(Rules &rules) {
  rules["Abs"] = applyUnary<UnaryOp::Abs>;
  rules["Neg"] = applyUnary<UnaryOp::Negate>;
  rules["Not"] = rules["BitwiseNot"] = [](const Node &node) {
    return unary(UnaryOp::Not, node[0]);
  };
  rules["Ceil"] = applyUnary<UnaryOp::Ceil>;
  rules["Floor"] = applyUnary<UnaryOp::Floor>;
  rules["Round"] = applyUnary<UnaryOp::RoundEven>;
  rules["Reciprocal"] = applyUnary<UnaryOp::Reciprocal>;
  rules["Sqrt"] = applyUnary<UnaryOp::Sqrt>;
  rules["Exp"] = applyUnary<UnaryOp::Exp>;
  rules["Log"] = applyUnary<UnaryOp::Log>;
  rules["Sin"] = applyUnary<UnaryOp::Sin>;
  rules["Cos"] = applyUnary<UnaryOp::Cos>;
  rules["Tanh"] = applyUnary<UnaryOp::Tanh>;
  rules["Erf"] = applyUnary<UnaryOp::Erf>;
  rules["Sigmoid"] = applyUnary<UnaryOp::Sigmoid>;
  rules["Tan"] = applyLibrary<std::tan>;
  rules["Sinh"] = applyLibrary<std::sinh>;
  rules["Cosh"] = applyLibrary<std::cosh>;
  rules["Asin"] = applyLibrary<std::asin>;
  rules["Acos"] = applyLibrary<std::acos>;
  rules["Atan"] = applyLibrary<std::atan>;
  rules["Asinh"] = applyLibrary<std::asinh>;
  rules["Acosh"] = applyLibrary<std::acosh>;
  rules["Atanh"] = applyLibrary<std::atanh>;
  rules["Sign"] = evaluateSign;
  rules["IsInf"] = evaluateIsInf;
  rules["IsNaN"] = [](const Node &node) {
    return unary(UnaryOp::Not, binary(Equal, node[0], node[0]));
  };

  rules["Add"] = rules["Sum"] = applyBinary<Add>;
  rules["Sub"] = applyBinary<Subtract>;
  rules["Mul"] = applyBinary<Multiply>;
  rules["Div"] = applyBinary<Divide>;
  rules["Max"] = applyBinary<Maximum>;
  rules["Min"] = applyBinary<Minimum>;
  rules["Mean"] = evaluateMean;
  rules["Pow"] = evaluatePow;
  rules["Mod"] = evaluateMod;
  rules["And"] = rules["BitwiseAnd"] = applyBinary<And>;
  rules["Or"] = rules["BitwiseOr"] = applyBinary<Or>;
  rules["Xor"] = rules["BitwiseXor"] = applyBinary<Xor>;
  rules["BitShift"] = [](const Node &node) {
    return getString(node.op, "direction") == "LEFT"
               ? applyBinary<ShiftLeft>(node)
               : applyBinary<ShiftRight>(node);
  };
  rules["Equal"] = compare<Equal>;
  rules["Greater"] = compare<Greater>;
  rules["GreaterOrEqual"] = compare<GreaterEqual>;
  rules["Less"] = compare<Greater, /*Swap=*/true>;
  rules["LessOrEqual"] = compare<GreaterEqual, /*Swap=*/true>;
  rules["Where"] = [](const Node &node) {
    return node.admitsElementwise(node[1].getType())
               ? select(node[0], node[1], node[2])
               : Tensor();
  };

  rules["Clip"] = evaluateClip;
  rules["Relu"] = [](const Node &node) {
    return binary(Maximum, node[0], scalarLike(node[0], 0));
  };
  rules["LeakyRelu"] = [](const Node &node) {
    return leak(node[0], convert(node.getTensor("alpha"), node[0].getType()));
  };
  rules["PRelu"] = [](const Node &node) {
    return admitSameType(node) ? leak(node[0], node[1]) : Tensor();
  };

  rules["Cast"] = evaluateCast;
  rules["BitCast"] = evaluateBitCast;
  rules["QuantizeLinear"] = evaluateQuantize;
  rules["DequantizeLinear"] = evaluateDequantize;
}
