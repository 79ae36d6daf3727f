// Reductions, softmax and the losses.

#include "rewright/Passes/onnx/Decompose.td.h"

#include "Expansion.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

/// The reduction `name` of `x`, over the axes of the op being decomposed.
static Expr reduceLike(Expansion &e, StringRef name, Expr x, bool keepsAxes) {
  return e.make(name, {x, e[1]},
                {{"axes", e.op->getAttr("static_axes")},
                 {"keepdims", keepsAxes},
                 {"noop_with_empty_axes", e.getInt("noop_with_empty_axes")}});
}

static Expr sum(Expansion &e, Expr x) {
  return reduceLike(e, "ReduceSum", x, e.getInt("keepdims") == 1);
}

Value rewright::buildSumLike(OpBuilder &builder, Operation *op, Value terms) {
  Expansion e(builder, op);
  return sum(e, e.wrap(terms)).value;
}

static Results expandL2(Expansion &e) {
  Expr x = e[0].widen();
  return {sum(e, x * x).apply("Sqrt").cast(e[0].getType())};
}

static Results expandLogSum(Expansion &e) {
  return {sum(e, e[0].widen()).apply("Log").cast(e[0].getType())};
}

/// m + log(sum(exp(x - m))), where m is the maximum. Holding m to finite values
/// keeps inf - inf out.
static Results expandLogSumExp(Expansion &e) {
  Expr x = e[0].widen();
  double limit =
      getFiniteLimit(ElementType::get(x.getType()), 1).getFloats().front();
  Expr shift =
      reduceLike(e, "ReduceMax", x, true).atMost(limit).atLeast(-limit);
  Expr rest = sum(e, (x - shift).apply("Exp")).apply("Log");
  // A sum over axes of extent 1 drops them, even if they are given at run time.
  return {(rest + (e.getInt("keepdims") == 1 ? shift : sum(e, shift)))
              .cast(e[0].getType())};
}

static Expr softmax(Expr input, ArrayRef<int64_t> axes, bool isLog) {
  Expr x = input.widen();
  Expr shifted = x - x.reduce("ReduceMax", axes), terms = shifted.apply("Exp");
  Expr total = terms.reduce("ReduceSum", axes);
  return (isLog ? shifted - total.apply("Log") : terms / total)
      .cast(input.getType());
}

static Results expandSoftmax(Expansion &e) {
  int64_t axis = e.getInt("axis");
  // Before opset 13, all axes from `axis` on are normalised together.
  std::optional<Extents> axes =
      e.getOpset() < 13 ? getAxesFrom(e[0], axis) : Extents{axis};
  if (!axes)
    return {};
  return {softmax(e[0], *axes, isa<LogSoftmaxOp>(e.op))};
}

static Results expandLikelihoodLoss(Expansion &e) {
  Expr x = e[0].widen(), target = e[1].cast(e.builder.getI64Type()), ignored;
  if (std::optional<int64_t> index = getInt(e.op, "ignore_index")) {
    Tensor label =
        Tensor::ofInts(ElementType::get(target.getType()), {}, *index);
    ignored = combine("Equal", target, e.wrap(e.constant(label)));
    target = where(ignored, 0, target);
  }
  Expr loss = e.make("GatherElements", {x, target.unsqueeze(1)}, {{"axis", 1}})
                  .apply("Squeeze", {{"axes", {1}}})
                  .apply("Neg");
  Expr weight = e[2] ? e.make("Gather", {e[2].widen(), target}) : Expr();
  if (weight)
    loss = loss * weight;
  if (ignored) {
    loss = where(ignored, 0, loss);
    weight = where(ignored, 0, weight ? weight : x.like(1));
  }

  auto total = [](Expr y) { return y.apply("ReduceSum", {{"keepdims", 0}}); };
  StringRef reduction = getString(e.op, "reduction");
  if (reduction == "sum")
    loss = total(loss);
  else if (reduction == "mean" && weight)
    loss = total(loss) / total(weight);
  else if (reduction == "mean")
    loss = loss.apply("ReduceMean", {{"keepdims", 0}});
  else if (reduction != "none")
    return {};
  return {loss.cast(e[0].getType())};
}

static Results expandCrossEntropyLoss(Expansion &e) {
  Expr logs = e.getOpset() < 13 ? softmax(e[0], 1, /*isLog=*/true)
                                : e[0].apply("LogSoftmax", {{"axis", 1}});
  // The likelihood loss takes bfloat16 only since opset 22.
  Expr loss = e.make("NegativeLogLikelihoodLoss",
                     {logs.widen(), e[1], e[2] ? e[2].widen() : Expr()},
                     {{"ignore_index", e.op->getAttr("ignore_index")},
                      {"reduction", e.op->getAttr("reduction")}});
  return {loss.cast(logs.getType()), logs};
}

void decompose::addReduceRules(Rules &rules) {
  rules["ReduceL2"] = expandL2;
  rules["ReduceLogSum"] = expandLogSum;
  rules["ReduceLogSumExp"] = expandLogSumExp;
  rules["Softmax"] = rules["LogSoftmax"] = expandSoftmax;
  rules["NegativeLogLikelihoodLoss"] = expandLikelihoodLoss;
  rules["SoftmaxCrossEntropyLoss"] = expandCrossEntropyLoss;
  rules["Einsum"] = expandEinsum;
}
