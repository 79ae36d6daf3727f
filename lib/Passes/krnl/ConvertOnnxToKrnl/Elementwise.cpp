// Ops whose results have the shape of an operand, or of all broadcast.

#include "Node.h"

#include "rewright/Dialect/ONNX/Formulas.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

/// Computes each element from the broadcast elements of all operands.
static void map(Node &n, function_ref<Scalar(Index)> formula) {
  Buffer y = n.allocate(0);
  n.fill(y, [&](Index i) {
    Scalars elements;
    for (unsigned operand : llvm::seq(n.op->getNumOperands()))
      elements.push_back(n.input(operand).broadcast(i, y.extents));
    return formula(elements);
  });
}

static Scalar negate(const Scalar &x) {
  return x.isFloat() ? x.call("arith.negf") : 0 - x;
}

/// The least integer over -1 traps on some machines, as 0 does on most.
static Scalar getSafeDivisor(Node &n, const Scalar &divisor) {
  n.check(differs(divisor, 0), "divides an integer by 0");
  return divisor.isUnsigned() ? divisor
                              : where(equals(divisor, -1), 1, divisor);
}

static Scalar divide(Node &n, Index x) {
  if (x[0].isFloat())
    return x[0] / x[1];
  Scalar divisor = getSafeDivisor(n, x[1]);
  return where(equals(divisor, x[1]), x[0] / divisor, 0 - x[0]);
}

static Scalar modulo(Node &n, Index x) {
  Scalar rest = x[0] % (x[0].isFloat() ? x[1] : getSafeDivisor(n, x[1]));
  if (n.integer("fmod"))
    return rest;
  return where(differs(rest, 0) & ((rest < 0) ^ (x[1] < 0)), rest + x[1], rest);
}

static Scalar power(Node &n, Index x) {
  if (x[0].isFloat() || x[1].isFloat()) {
    Type type = x[0].type == x[1].type ? x[0].type : n.b.getF64Type();
    return x[0].to(type).call("math.powf", x[1].to(type));
  }
  // By squaring, from the highest bit down. A negative power truncates to 0,
  // unless the base is 1 or -1.
  Scalar exponent = x[1].to(n.b.getI64Type());
  Scalar result = n.fold({64}, x[0].type, 1, [&](Index bit, Scalar total) {
    Scalar isSet = exponent.call("arith.shli", bit[0].to(exponent.type)) < 0;
    return total * total * where(isSet, x[0], 1);
  });
  return where((x[1] < 0) & ((x[0] > 1) | (x[0] < -1)), 0, result);
}

static Scalar shiftBits(Node &n, Index x) {
  bool isLeft = getString(n.op, "direction") == "LEFT";
  return where(x[1] < x[0].type.getIntOrFloatBitWidth(),
               x[0].call(isLeft ? "arith.shli" : "arith.shrui", x[1]), 0);
}

static Scalar isInfinite(Node &n, Index x) {
  return (equals(x[0], HUGE_VAL) & (n.integer("detect_positive") != 0)) |
         (equals(x[0], -HUGE_VAL) & (n.integer("detect_negative") != 0));
}

/// Neither branch overflows: with e = exp(-|x|), 1/(1 + e) or e/(1 + e).
static Scalar sigmoid(Node &, Index x) {
  Scalar e = negate(x[0].call("math.absf")).call("math.exp");
  return where(x[0] < 0, e, 1) / (e + 1);
}

static Scalar gelu(Node &n, Index operands) {
  return computeGelu(
      n.op, operands[0], [](const Scalar &v) { return v.call("math.tanh"); },
      [](const Scalar &v) { return v.call("math.erf"); });
}

static void dropout(Node &n) {
  if (n.has(2)) {
    Tensor isTraining = readConstant(n.op->getOperand(2));
    if (!isTraining || llvm::any_of(isTraining.getInts(), std::identity()))
      return n.refuse("may be in training mode");
  }
  n.alias(0, n.input(0));
  if (n.wants(1))
    n.fill(n.allocate(1), [](Index) { return 1; });
}

static void trilu(Node &n) {
  const Buffer &x = n.input(0);
  Scalars k = n.list("k");
  if (x.getRank() < 2 || k.size() > 1)
    return n.refuse("needs matrices and one diagonal");
  Scalar diagonal = k.empty() ? 0 : k[0];
  n.fill(n.allocate(0), [&](Index i) {
    Scalar offset = i.back() - i.end()[-2];
    return where(n.integer("upper") ? offset >= diagonal : offset <= diagonal,
                 x.load(i), 0);
  });
}

static void eyeLike(Node &n) {
  if (n.getRank(0) != 2)
    return n.refuse("needs a matrix");
  n.fill(n.allocate(0),
         [&](Index i) { return equals(i[1] - i[0], n.integer("k")); });
}

//===----------------------------------------------------------------------===//
// Quantization
//===----------------------------------------------------------------------===//

/// Calls `formula` with each element, its scale and its zero point, which are
/// given for the tensor, along an axis or for blocks.
static void mapQuantized(Node &n,
                         function_ref<Scalar(Scalar, Scalar, Scalar)> formula) {
  const Buffer &x = n.input(0);
  Buffer scale = n.input(1), zero = n.has(2) ? n.input(2) : scale;
  int64_t block = n.integer("block_size");
  bool isUniform = product(scale.extents).is(1);
  size_t axis = isUniform ? 0 : n.axis(x.getRank());
  if (n.isRefused())
    return;
  Scalars extents;
  if (!isUniform && block > 0)
    extents = with(x.extents, axis, divideUp(x.extents[axis], block));
  else if (!isUniform)
    extents = {x.extents[axis]};
  for (Buffer *parameter : {&scale, &zero}) {
    Scalar fits = equals(product(parameter->extents), product(extents));
    for (auto [given, needed] : llvm::zip(parameter->extents, extents))
      fits = fits & equals(given, needed);
    n.check(fits, "has scales or zero points that do not fit its input");
    *parameter = parameter->view(extents);
  }
  n.fill(n.allocate(0), [&](Index i) {
    Scalars at = isUniform   ? Scalars()
                 : block > 0 ? with(i, axis, i[axis] / block)
                             : Scalars{i[axis]};
    return formula(x.load(i), scale.load(at), n.has(2) ? zero.load(at) : 0);
  });
}

static void quantize(Node &n) {
  Type type = getElementType(n.op->getResult(0)), f32 = n.b.getF32Type();
  Type precision = n.integer("precision")
                       ? fromDataType(n.b.getContext(), n.integer("precision"))
                       : n.input(1).type;
  if (!precision ||
      !(precision.isF32() || precision.isF16() || precision.isBF16()))
    return n.refuse("divides in a type that is not supported");
  mapQuantized(n, [&](Scalar x, Scalar scale, Scalar zero) {
    Scalar steps = (x.to(f32) / scale.to(f32)).to(precision).to(f32);
    return clip(steps.call("math.roundeven") + zero.to(f32), getLowest(type),
                getHighest(type));
  });
}

static void dequantize(Node &n) {
  Type i64 = n.b.getI64Type();
  mapQuantized(n, [&](Scalar x, Scalar scale, Scalar zero) {
    return (x.to(i64) - zero.to(i64)).to(scale.type) * scale;
  });
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

void lowering::addElementwise(Lowerings &lowerings) {
  auto add = [&](StringRef names, Scalar (*formula)(Node &, Index)) {
    lowerings.add(names, [=](Node &n) {
      map(n, [&](Index x) { return formula(n, x); });
    });
  };
  add("Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log Sin "
      "Sinh Sqrt Tan Tanh",
      [](Node &n, Index x) {
        return (x[0].isFloat() ? x[0] : x[0].to(n.b.getF64Type()))
            .call("math." + getSchema(n.op)->name.lower());
      });
  add("Abs", [](Node &, Index x) {
    return x[0].isFloat() ? x[0].call("math.absf")
                          : where(x[0] < 0, 0 - x[0], x[0]);
  });
  add("Sign", [](Node &, Index x) {
    return where(x[0] > 0, 1, where(x[0] < 0, -1, x[0]));
  });
  add("Neg", [](Node &, Index x) { return negate(x[0]); });
  add("Reciprocal", [](Node &, Index x) { return 1 / x[0]; });
  add("Round", [](Node &, Index x) { return x[0].call("math.roundeven"); });
  add("Relu", [](Node &, Index x) { return greatest(x[0], 0); });
  add("Not BitwiseNot", [](Node &, Index x) { return x[0] ^ -1; });
  add("IsNaN", [](Node &, Index x) { return differs(x[0], x[0]); });
  add("Cast", [](Node &, Index x) { return x[0]; });
  add("Where", [](Node &, Index x) { return where(x[0], x[1], x[2]); });
  add("IsInf", isInfinite);
  add("Sigmoid", sigmoid);
  add("Gelu", gelu);
  add("Div", divide);
  add("Mod", modulo);
  add("Pow", power);
  add("BitShift", shiftBits);

  using Binary = Scalar (*)(const Scalar &, const Scalar &);
  const std::pair<StringRef, Binary> chains[] = {
      {"Add Sum", operator+ },
       {"Sub", operator- },
        {"Mul", operator* }, {"Min", least}, {"Max", greatest},
         {"And BitwiseAnd", operator& },
          {"Or BitwiseOr", operator| },
           {"Xor BitwiseXor", operator^ }, {"Equal", equals},
            {"Less", operator<},
             {"LessOrEqual", operator<= },
              {"Greater", operator> }, {"GreaterOrEqual", operator>= } };
  for (auto [names, combine] : chains)
    lowerings.add(names, [combine](Node &n) {
      map(n, [&](Index x) {
        return llvm::accumulate(x.drop_front(), x.front(), combine);
      });
    });

  lowerings.add("Dropout", dropout);
  lowerings.add("Trilu", trilu);
  lowerings.add("EyeLike", eyeLike);
  lowerings.add("QuantizeLinear", quantize);
  lowerings.add("DequantizeLinear", dequantize);
}
