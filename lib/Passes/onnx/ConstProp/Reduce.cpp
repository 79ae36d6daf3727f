// Reductions and matrix products. They compute in 64 bits and round once.

#include "Evaluate.h"

#include <cmath>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

using enum BinaryOp;

static Tensor widen(const Tensor &x) {
  return x ? convert(x, x.getType().getWidest()) : x;
}

/// Along the last axis, which may be empty.
static Tensor reduceRows(BinaryOp op, const Tensor &rows) {
  if (!rows || rows.getShape()[1] != 0 || (op != Maximum && op != Minimum))
    return reduce(op, rows, 1);
  ElementType type = rows.getType();
  Tensor identity =
      type.isFloat()
          ? Tensor::ofFloats(type, {}, op == Maximum ? -INFINITY : INFINITY)
          : scalarLike(rows,
                       op == Maximum ? type.getMin() : int64_t(type.getMax()));
  return broadcast(identity, {rows.getShape()[0], 1});
}

template <BinaryOp Op>
static Tensor combine(const Tensor &rows) {
  return reduceRows(Op, rows);
}

static Tensor mean(const Tensor &rows) {
  Tensor sum = reduceRows(Add, widen(rows));
  int64_t count = rows.getShape()[1];
  return count ? binary(Divide, sum, scalarLike(sum, count)) : Tensor();
}

static Tensor sumMagnitudes(const Tensor &rows) {
  return reduceRows(Add, unary(UnaryOp::Abs, rows));
}

static Tensor sumSquares(const Tensor &rows) {
  Tensor wide = widen(rows);
  return reduceRows(Add, binary(Multiply, wide, wide));
}

static Tensor norm(const Tensor &rows) {
  return unary(UnaryOp::Sqrt, sumSquares(rows));
}

static Tensor logSum(const Tensor &rows) {
  return unary(UnaryOp::Log, reduceRows(Add, widen(rows)));
}

/// m + log(sum(exp(x - m))), where m is the maximum held to finite values.
static Tensor logSumExp(const Tensor &rows) {
  Tensor wide = widen(rows);
  Tensor shift =
      convert(reduceRows(Maximum, wide), wide.getType(), Overflow::Saturate);
  return binary(Add, logSum(unary(UnaryOp::Exp, binary(Subtract, wide, shift))),
                shift);
}

/// The shape of a reduction of `shape` along `axes`.
static Extents getReducedShape(const Node &node, ArrayRef<int64_t> axes) {
  Extents shape;
  for (auto [axis, extent] : llvm::enumerate(node.operands[0].getShape()))
    if (!llvm::is_contained(axes, int64_t(axis)))
      shape.push_back(extent);
    else if (node.getInt("keepdims") == 1)
      shape.push_back(1);
  return shape;
}

/// `Reduce` gets a matrix with one row for each element of the result.
template <Tensor (*Reduce)(const Tensor &)>
static Tensor evaluateReduction(const Node &node) {
  Tensor input = node[0];
  auto all = llvm::to_vector<4>(llvm::seq(input.getRank()));
  std::optional<Extents> axes =
      normalizeAxes(node.getInts("axes").value_or(Extents()), input.getRank());
  if (!axes)
    return {};
  if (axes->empty() && node.getInt("noop_with_empty_axes") != 1)
    axes = all;
  Extents shape = getReducedShape(node, *axes), reduced;
  if (!node.admits(shape, input.getType()))
    return {};
  for (int64_t axis : *axes)
    reduced.push_back(input.getShape()[axis]);
  llvm::stable_sort(all, [&](int64_t a, int64_t b) {
    return llvm::is_contained(*axes, a) < llvm::is_contained(*axes, b);
  });
  Tensor rows = reshape(transpose(input, all),
                        {countElements(shape), countElements(reduced)});
  return rows ? reshape(convert(Reduce(rows), input.getType()), shape)
              : Tensor();
}

template <BinaryOp Op>
static Tensor evaluateArgReduction(const Node &node) {
  Tensor input = node[0];
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), input.getRank());
  // The specification does not say where a NaN stands.
  if (!axis || input.getNumElements() == 0 ||
      !allTrue(binary(Equal, input, input)))
    return {};
  bool fromEnd = node.getInt("select_last_index") != 0;
  Tensor found = argReduce(Op, fromEnd ? reverse(input, *axis) : input, *axis,
                           node.getIndexType());
  if (fromEnd)
    found =
        binary(Subtract, scalarLike(found, input.getShape()[*axis] - 1), found);
  return reshape(found, getReducedShape(node, *axis));
}

/// In log(n) steps, each of which combines elements twice as far apart.
template <BinaryOp Op>
static Tensor evaluateCumulative(const Node &node) {
  Tensor total = widen(node[0]);
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis", INT64_MAX), total.getRank());
  if (!axis || total.getNumElements() == 0)
    return {};
  int64_t extent = total.getShape()[*axis];
  auto delay = [&](const Tensor &x, int64_t steps) {
    Extents none(x.getRank()), before = none;
    before[*axis] = steps;
    return slice(pad(x, before, none, scalarLike(x, Op == Multiply)), none,
                 x.getShape());
  };
  bool backwards = node.getInt("reverse") != 0;
  total = backwards ? reverse(total, *axis) : total;
  total = delay(total, node.getInt("exclusive") != 0);
  for (int64_t steps = 1; total && steps < extent; steps *= 2)
    total = binary(Op, total, delay(total, steps));
  return convert(backwards ? reverse(total, *axis) : total, node[0].getType());
}

/// numpy's `matmul` in the widest type, for operands of rank 2 and more.
static Tensor multiply(const Tensor &lhs, const Tensor &rhs, int64_t maxBytes) {
  constexpr int64_t maxMultiplyAdds = int64_t(1) << 32;
  if (lhs.getRank() < 2 || rhs.getRank() < 2)
    return {};
  auto getBatch = [](const Tensor &x) {
    return x.view(x.getShape().drop_back(2), x.getStrides().drop_back(2));
  };
  std::optional<Extents> batch =
      getBroadcastShape({getBatch(lhs), getBatch(rhs)});
  if (!batch)
    return {};
  int64_t count = countElements(*batch), rows = lhs.getShape().end()[-2];
  int64_t depth = lhs.getShape().back(), columns = rhs.getShape().back();
  if (countElements({count, rows, columns, lhs.getType().getBytes()}) >
          maxBytes ||
      countElements({count, rows, columns, depth}) > maxMultiplyAdds)
    return {};
  auto getShape = [&](int64_t height, int64_t width) {
    Extents shape = *batch;
    shape.append({height, width});
    return shape;
  };
  auto stack = [&](const Tensor &x) {
    int64_t height = x.getShape().end()[-2], width = x.getShape().back();
    return reshape(broadcast(x, getShape(height, width)),
                   {count, height, width});
  };
  return reshape(matmul(stack(lhs), stack(rhs)), getShape(rows, columns));
}

static Tensor evaluateMatMul(const Node &node) {
  Tensor lhs = node[0], rhs = node[1];
  bool isRow = lhs.getRank() == 1, isColumn = rhs.getRank() == 1;
  Tensor product = multiply(
      isRow ? reshape(lhs, {1, lhs.getNumElements()}) : lhs,
      isColumn ? reshape(rhs, {rhs.getNumElements(), 1}) : rhs, node.maxBytes);
  if (!product)
    return {};
  Extents shape(product.getShape());
  if (isRow)
    shape.erase(shape.end() - 2);
  if (isColumn)
    shape.pop_back();
  return convert(reshape(product, shape), lhs.getType());
}

static Tensor evaluateGemm(const Node &node) {
  ElementType type = node[0].getType();
  auto orient = [&](unsigned operand, StringRef flag) {
    bool flips = node.getInt(flag) != 0;
    return transpose(node[operand], {flips, !flips});
  };
  auto scale = [&](const Tensor &x, StringRef name) {
    double factor = *getFloat(node.op, name);
    if (!type.isFloat() && factor != 1)
      return Tensor();
    return binary(Multiply, x, Tensor::ofFloats(x.getType(), {}, factor));
  };
  Tensor result =
      scale(multiply(orient(0, "transA"), orient(1, "transB"), node.maxBytes),
            "alpha");
  // As in BLAS, C is not read if beta is 0.
  if (result && node[2] && getFloat(node.op, "beta") != 0)
    result =
        binary(Add, result,
               broadcast(scale(widen(node[2]), "beta"), result.getShape()));
  return convert(std::move(result), type);
}

void constprop::addReduceRules(Rules &rules) {
  rules["ReduceSum"] = evaluateReduction<combine<Add>>;
  rules["ReduceProd"] = evaluateReduction<combine<Multiply>>;
  rules["ReduceMax"] = evaluateReduction<combine<Maximum>>;
  rules["ReduceMin"] = evaluateReduction<combine<Minimum>>;
  rules["ReduceMean"] = evaluateReduction<mean>;
  rules["ReduceL1"] = evaluateReduction<sumMagnitudes>;
  rules["ReduceL2"] = evaluateReduction<norm>;
  rules["ReduceSumSquare"] = evaluateReduction<sumSquares>;
  rules["ReduceLogSum"] = evaluateReduction<logSum>;
  rules["ReduceLogSumExp"] = evaluateReduction<logSumExp>;
  rules["ArgMax"] = evaluateArgReduction<Maximum>;
  rules["ArgMin"] = evaluateArgReduction<Minimum>;
  rules["CumSum"] = evaluateCumulative<Add>;
  rules["CumProd"] = evaluateCumulative<Multiply>;
  rules["MatMul"] = evaluateMatMul;
  rules["Gemm"] = evaluateGemm;
}
