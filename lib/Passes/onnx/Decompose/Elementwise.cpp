// Activations and other elementwise ops. Their function bodies need opset 18,
// lose a NaN or overflow; these formulas do not.

#include "Expansion.h"

#include "rewright/Dialect/ONNX/Formulas.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

/// An op that is `Formula` of its input, computed in at least 32 bits.
template <Expr (*Formula)(Expansion &, Expr)>
static Results activate(Expansion &e) {
  return {Formula(e, e[0].widen()).cast(e[0].getType())};
}

static Expr elu(Expansion &e, Expr x) {
  return where(x < 0, (x.apply("Exp") - 1) * e.getFloat("alpha"), x);
}

static Expr selu(Expansion &e, Expr x) {
  return elu(e, x) * e.getFloat("gamma");
}

static Expr celu(Expansion &e, Expr x) {
  double alpha = e.getFloat("alpha");
  return where(x < 0, ((x / alpha).apply("Exp") - 1) * alpha, x);
}

static Expr shrink(Expansion &e, Expr x) {
  double limit = e.getFloat("lambd"), bias = e.getFloat("bias");
  return where(x < -limit, x + bias, where(x > limit, x - bias, 0));
}

static Expr thresholdedRelu(Expansion &e, Expr x) {
  return where(x > e.getFloat("alpha"), x, 0);
}

static Expr hardSigmoid(Expansion &e, Expr x) {
  return (x * e.getFloat("alpha") + e.getFloat("beta")).atMost(1).atLeast(0);
}

/// log(1 + exp(x)) = max(x, 0) + log(1 + exp(-|x|))
static Expr softplus(Expansion &, Expr x) {
  Expr rest = (x.apply("Abs").apply("Neg").apply("Exp") + 1).apply("Log");
  return x.atLeast(0) + rest;
}

static Expr gelu(Expansion &e, Expr x) {
  return computeGelu(
      e.op, x, [](Expr v) { return v.apply("Tanh"); },
      [](Expr v) { return v.apply("Erf"); });
}

static Results expandClip(Expansion &e) {
  if (e.getOpset() < 8)
    return {};
  Expr x = e[0];
  ElementType type = ElementType::get(x.getType());
  for (auto [name, op, sign] :
       {std::tuple("min", "Max", -1), {"max", "Min", 1}}) {
    Expr bound = e.getParameter(name);
    if (!bound && type.isFloat())
      bound = e.wrap(e.constant(getFiniteLimit(type, sign)));
    if (bound)
      x = combine(op, x, bound);
  }
  return {x};
}

/// Combines the operands from left to right.
static Expr chain(Expansion &e, StringRef name, Type type) {
  Expr total = e[0].cast(type);
  for (Value operand : e.op->getOperands().drop_front())
    total = combine(name, total, e.wrap(operand).cast(type));
  return total;
}

static Results expandMean(Expansion &e) {
  Type type = e[0].getType();
  unsigned count = e.op->getNumOperands();
  if (count == 1)
    return {e[0]};
  Type wide = type.isF64() ? type : e.builder.getF32Type();
  return {(chain(e, "Add", wide) / count).cast(type)};
}

static Results expandScaler(Expansion &e) {
  Type f32 = e.builder.getF32Type();
  Expr x = e[0].getType().isF64() ? e[0] : e[0].cast(f32);
  for (auto [name, op] : {std::pair("offset", "Sub"), {"scale", "Mul"}})
    if (Tensor values = getTensor(e.op, name))
      x = combine(
          op, x,
          e.wrap(e.constant(values.getNumElements() == 1 ? values.view({}, {})
                                                         : values))
              .cast(x.getType()));
  return {x.cast(f32)};
}

/// The schema's body gives 1 with probability 1 - p, against its own text.
static Results expandBernoulli(Expansion &e) {
  Expr draw =
      e.make("RandomUniformLike", e[0], {{"seed", e.op->getAttr("seed")}},
             getUnrankedLike(e[0].value));
  return {(draw < e[0]).cast(e.getDataType("dtype", e[0].getType()))};
}

static Results expandDynamicQuantize(Expansion &e) {
  Expr x = e[0];
  Expr low = x.apply("ReduceMin", {{"keepdims", 0}}).atMost(0);
  Expr range = x.apply("ReduceMax", {{"keepdims", 0}}).atLeast(0) - low;
  // Zeros have no range; any scale will do for them.
  Expr scale = where(range > 0, range / 255, 1);
  Type byte = e.builder.getIntegerType(8, /*isSigned=*/false);
  Expr zero = (0 - low / scale).atMost(255).apply("Round").cast(byte);
  return {e.make("QuantizeLinear", {x, scale, zero}), scale, zero};
}

void decompose::addElementwiseRules(Rules &rules) {
  rules["Elu"] = activate<elu>;
  rules["Selu"] = activate<selu>;
  rules["Celu"] = activate<celu>;
  rules["Shrink"] = activate<shrink>;
  rules["ThresholdedRelu"] = activate<thresholdedRelu>;
  rules["HardSigmoid"] = activate<hardSigmoid>;
  rules["Softplus"] = activate<softplus>;
  rules["Gelu"] = activate<gelu>;
  rules["Relu"] = [](Expansion &e) -> Results { return {e[0].atLeast(0)}; };
  rules["LeakyRelu"] = [](Expansion &e) -> Results {
    return {where(e[0] < 0, e[0] * e.getFloat("alpha"), e[0])};
  };
  rules["PRelu"] = [](Expansion &e) -> Results {
    return {where(e[0] < 0, e[0] * e[1], e[0])};
  };
  rules["Clip"] = expandClip;

  rules["Sum"] = [](Expansion &e) -> Results {
    return {chain(e, "Add", e[0].getType())};
  };
  rules["Max"] = rules["Min"] = [](Expansion &e) -> Results {
    if (e.op->getNumOperands() == 2)
      return {};
    return {chain(e, e.op->getName().getStringRef(), e[0].getType())};
  };
  rules["Mean"] = expandMean;

  rules["CastLike"] = [](Expansion &e) -> Results {
    return {e.wrap(buildCast(e, cast<CastLikeOp>(e.op)))};
  };
  rules["Scaler"] = expandScaler;
  rules["Bernoulli"] = expandBernoulli;
  rules["DynamicQuantizeLinear"] = expandDynamicQuantize;
}
