// Normalisations. A variance is the mean of (x - mean)^2, in at least 32 bits:
// mean(x^2) - mean^2, as in the function bodies, cancels on data far from zero.

#include "Expansion.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

namespace {
struct Moments {
  Moments(Expr x, ArrayRef<int64_t> axes)
      : mean(x.reduce("ReduceMean", axes)), centered(x - mean),
        variance((centered * centered).reduce("ReduceMean", axes)) {}

  Expr mean, centered, variance;
};
} // namespace

static Expr getDeviation(Expansion &e, Expr variance) {
  return (variance + e.getFloat("epsilon")).apply("Sqrt");
}

/// The input in the type that statistics are taken in.
static Expr getStashed(Expansion &e) {
  Type stash = e.getDataType("stash_type", {});
  return stash && stash.isF64() && isGiven(e.op, "stash_type")
             ? e[0].cast(stash)
             : e[0].widen();
}

/// A vector, laid along axis 1 of a tensor of `rank`.
static Expr perChannel(Expr vector, int64_t rank) {
  return vector.unsqueeze(
      llvm::to_vector(llvm::seq<int64_t>(1, std::max<int64_t>(rank - 1, 1))));
}

static Results expandLayer(Expansion &e) {
  std::optional<Extents> axes = getAxesFrom(e[0], e.getInt("axis"));
  if (!axes)
    return {};
  Moments moments(getStashed(e), *axes);
  Expr deviation = getDeviation(e, moments.variance);
  Expr y = (moments.centered / deviation).cast(e[0].getType()) * e[1];
  Type stash = e.getDataType("stash_type", e.builder.getF32Type());
  return {e[2] ? y + e[2] : y, moments.mean.cast(stash),
          deviation.apply("Reciprocal").cast(stash)};
}

static Results expandRootMeanSquare(Expansion &e) {
  std::optional<Extents> axes = getAxesFrom(e[0], e.getInt("axis"));
  if (!axes)
    return {};
  Expr x = getStashed(e);
  Expr y = x / getDeviation(e, (x * x).reduce("ReduceMean", *axes));
  return {y.cast(e[1].getType()) * e[1]};
}

static Results expandInstance(Expansion &e) {
  std::optional<Extents> axes = getAxesFrom(e[0], 2);
  if (!axes)
    return {};
  int64_t rank = *e[0].getRank();
  Moments moments(e[0].widen(), *axes);
  Expr factor =
      perChannel(e[1].widen(), rank) / getDeviation(e, moments.variance);
  return {(moments.centered * factor + perChannel(e[2].widen(), rank))
              .cast(e[0].getType())};
}

static Results expandGroup(Expansion &e) {
  int64_t rank = e[0].getRank().value_or(0), groups = e.getInt("num_groups");
  if (rank < 2 || groups < 1)
    return {};
  Size size = e[0].getExtent(1) / groups;
  for (int64_t axis = 2; axis < rank; ++axis)
    size = size * e[0].getExtent(axis);
  Moments moments(getStashed(e).reshape({e[0].getExtent(0), groups, size}), 2);
  Expr y = (moments.centered / getDeviation(e, moments.variance))
               .cast(e[0].getType());
  // Before opset 21, scale and bias are per group.
  if (e.getOpset() < 21)
    return {(y * perChannel(e[1], 3) + perChannel(e[2], 3)).reshapeLike(e[0])};
  return {y.reshapeLike(e[0]) * perChannel(e[1], rank) +
          perChannel(e[2], rank)};
}

static Results expandBatch(Expansion &e) {
  std::optional<int64_t> rank = e[0].getRank();
  bool trains = e.getInt("training_mode") != 0;
  // Before opset 14, further outputs mean training, which is loosely specified.
  if (!rank || (!trains && e.op->getNumResults() > 1) || (trains && rank < 2))
    return {};
  Expr x = e[0].widen();
  auto read = [&](unsigned operand) { return e[operand].cast(x.getType()); };
  auto spread = [&](Expr values) {
    return e.getInt("spatial", 1) ? perChannel(values, *rank) : values;
  };
  auto finish = [&](Expr centered, Expr factor) {
    return (centered * factor + spread(read(2))).cast(e[0].getType());
  };
  if (!trains)
    return {finish(x - spread(read(3)),
                   spread(read(1) / getDeviation(e, read(4))))};

  auto axes = llvm::to_vector(llvm::seq(*rank));
  axes.erase(axes.begin() + 1);
  Moments moments(x, axes);
  auto update = [&](unsigned operand, Expr current) {
    double momentum = e.getFloat("momentum");
    Expr step = current.apply("Squeeze", {{"axes", axes}}) * (1 - momentum);
    return (read(operand) * momentum + step).cast(e[operand].getType());
  };
  return {finish(moments.centered,
                 spread(read(1)) / getDeviation(e, moments.variance)),
          update(3, moments.mean), update(4, moments.variance)};
}

static Results expandMeanVariance(Expansion &e) {
  std::optional<SmallVector<int64_t>> axes = getInts(e.op, "axes");
  if (!axes || axes->empty())
    return {};
  Moments moments(e[0].widen(), *axes);
  return {(moments.centered / (moments.variance.apply("Sqrt") + 1e-9))
              .cast(e[0].getType())};
}

static Results expandLp(Expansion &e) {
  int64_t p = e.getInt("p");
  std::optional<int64_t> axis = e.getInt("axis");
  if (e.getOpset() < 11)
    axis = normalizeAxis(*axis, e[0].getRank().value_or(0));
  if (!axis || (p != 1 && p != 2))
    return {};
  Expr x = e[0].widen();
  Expr norm = x.reduce(p == 1 ? "ReduceL1" : "ReduceL2", *axis);
  // A vector of zeros stays one: its norm is replaced by 1.
  Expr divisor = norm + (norm > 0).apply("Not").cast(x.getType());
  return {(x / divisor).cast(e[0].getType())};
}

/// The mean of squares over a window of channels is a pooling of [N, 1, C, *].
static Results expandLocalResponse(Expansion &e) {
  int64_t rank = e[0].getRank().value_or(0), size = e.getInt("size");
  if (rank < 2 || size < 1)
    return {};
  Expr x = e[0].widen();
  Size rest = 1;
  for (int64_t axis = 2; axis < rank; ++axis)
    rest = rest * x.getExtent(axis);
  Expr means =
      (x * x)
          .reshape({x.getExtent(0), 1, x.getExtent(1), rest})
          .apply("AveragePool", {{"kernel_shape", {size, 1}},
                                 {"pads", {(size - 1) / 2, 0, size / 2, 0}},
                                 {"count_include_pad", 1}})
          .reshapeLike(e[0]);
  Expr base = means * e.getFloat("alpha") + e.getFloat("bias");
  return {(x * combine("Pow", base, -e.getFloat("beta"))).cast(e[0].getType())};
}

void decompose::addNormalizationRules(Rules &rules) {
  rules["LayerNormalization"] = expandLayer;
  rules["RMSNormalization"] = expandRootMeanSquare;
  rules["InstanceNormalization"] = expandInstance;
  rules["GroupNormalization"] = expandGroup;
  rules["BatchNormalization"] = expandBatch;
  rules["MeanVarianceNormalization"] = expandMeanVariance;
  rules["LpNormalization"] = expandLp;
  rules["LRN"] = expandLocalResponse;
}
