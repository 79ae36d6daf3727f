// Einsum, as products of two factors from left to right. Each is a MatMul, or a
// Mul if it sums over nothing.

#include "Expansion.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

/// A letter, or -n for the nth axis from the end of an ellipsis.
using Labels = Extents;

namespace {
struct Factor {
  int64_t find(int64_t label) const {
    return llvm::find(labels, label) - labels.begin();
  }
  bool has(int64_t label) const { return llvm::is_contained(labels, label); }
  Size getExtent(int64_t label) const { return x.getExtent(find(label)); }

  /// With its axes in `order`, which holds all its labels, and maybe others.
  Expr arrange(ArrayRef<int64_t> order) const;

  Expr x;
  Labels labels;
};
} // namespace

Expr Factor::arrange(ArrayRef<int64_t> order) const {
  Extents permutation, missing;
  for (auto [axis, label] : llvm::enumerate(order)) {
    if (has(label))
      permutation.push_back(find(label));
    else if (!permutation.empty())
      missing.push_back(int64_t(axis) - std::ssize(order));
  }
  // Broadcasting adds the leading axes.
  return x.transpose(permutation).unsqueeze(missing);
}

/// `ellipsis` is the number of axes that "..." stands for.
static std::optional<Labels> parseTerm(StringRef text, int64_t ellipsis) {
  auto [before, after] = text.split("...");
  if (ellipsis < 0 || !llvm::all_of(before, llvm::isAlpha) ||
      !llvm::all_of(after, llvm::isAlpha))
    return std::nullopt;
  Labels labels(before.begin(), before.end());
  if (text.contains("..."))
    llvm::append_range(labels, llvm::seq<int64_t>(-ellipsis, 0));
  labels.append(after.begin(), after.end());
  return labels;
}

/// Fills `factors` and returns the labels of the result.
static std::optional<Labels> parseEquation(Expansion &e,
                                           SmallVectorImpl<Factor> &factors) {
  std::string equation = getString(e.op, "equation").str();
  llvm::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> terms;
  left.split(terms, ',');
  if (terms.size() != e.op->getNumOperands())
    return std::nullopt;

  std::map<int64_t, int64_t> counts;
  int64_t widest = 0;
  for (auto [index, term] : llvm::enumerate(terms)) {
    int64_t rank = e[index].getRank().value_or(-1);
    int64_t ellipsis = rank - llvm::count_if(term, llvm::isAlpha);
    std::optional<Labels> labels = parseTerm(term, ellipsis);
    if (!labels || std::ssize(*labels) != rank)
      return std::nullopt;
    factors.push_back({e[index], *labels});
    widest = std::max(widest, ellipsis);
    for (int64_t label : *labels)
      ++counts[label];
  }

  if (left.size() == equation.size()) {
    Labels implied;
    for (auto [label, count] : counts)
      if (label < 0 || count == 1)
        implied.push_back(label);
    return implied;
  }
  std::optional<Labels> result = parseTerm(right, widest);
  if (!result || !llvm::all_of(*result, [&](int64_t label) {
        return counts.erase(label);
      }))
    return std::nullopt;
  return result;
}

/// Of two merged axes of extent n, the diagonal is every (n + 1)th element.
static void takeDiagonals(Factor &factor) {
  for (int64_t second = std::ssize(factor.labels); second-- > 0;) {
    int64_t label = factor.labels[second], first = factor.find(label);
    if (first == second)
      continue;
    Extents order;
    Labels labels;
    SmallVector<Size> shape;
    for (auto [axis, other] : llvm::enumerate(factor.labels)) {
      if (int64_t(axis) == second)
        continue;
      order.push_back(int64_t(axis));
      labels.push_back(other);
      shape.push_back(factor.x.getExtent(int64_t(axis)));
    }
    order.insert(order.begin() + first + 1, second);
    Size extent = shape[first];
    shape[first] = extent * extent;
    factor = {factor.x.transpose(order).reshape(shape).slice(
                  first, 0, INT64_MAX, extent + 1),
              labels};
  }
}

/// Drops the axes for which `goes` holds, by the op `name`.
static void dropAxes(Factor &factor, StringRef name,
                     function_ref<bool(int64_t)> goes) {
  Extents axes;
  Labels rest;
  for (auto [axis, label] : llvm::enumerate(factor.labels)) {
    if (goes(label))
      axes.push_back(int64_t(axis));
    else
      rest.push_back(label);
  }
  SmallVector<Setting> settings{{"axes", axes}};
  if (name != "Squeeze")
    settings.emplace_back("keepdims", 0);
  if (!axes.empty())
    factor = {factor.x.apply(name, settings), rest};
}

/// [batch..., rows, columns], where each group of labels becomes one axis.
static Expr toMatrices(const Factor &factor, const Labels &batch,
                       const Labels &rows, const Labels &columns) {
  Expr x = factor.arrange(
      llvm::to_vector(llvm::concat<const int64_t>(batch, rows, columns)));
  if (rows.size() == 1 && columns.size() == 1)
    return x;
  SmallVector<Size> shape;
  for (int64_t label : batch)
    shape.push_back(factor.getExtent(label));
  for (const Labels &group : {rows, columns}) {
    shape.emplace_back(1);
    for (int64_t label : group)
      shape.back() = shape.back() * factor.getExtent(label);
  }
  return x.reshape(shape);
}

/// The product, summed over the labels that are not `needed`.
static Factor multiply(Factor lhs, Factor rhs, ArrayRef<int64_t> result,
                       function_ref<bool(int64_t)> needed) {
  // MatMul does not broadcast along the axis that it sums over.
  for (auto [one, other] : {std::pair(&lhs, &rhs), {&rhs, &lhs}})
    dropAxes(*one, "Squeeze", [&, one = one, other = other](int64_t label) {
      return !needed(label) && other->has(label) &&
             one->getExtent(label).is(1) && !other->getExtent(label).is(1);
    });
  dropAxes(lhs, "ReduceSum",
           [&](int64_t label) { return !needed(label) && !rhs.has(label); });
  dropAxes(rhs, "ReduceSum",
           [&](int64_t label) { return !needed(label) && !lhs.has(label); });

  Labels batch, rows, summed, columns;
  for (int64_t label : lhs.labels)
    (!rhs.has(label) ? rows : needed(label) ? batch : summed).push_back(label);
  for (int64_t label : rhs.labels)
    if (!lhs.has(label))
      columns.push_back(label);
  auto labels = llvm::to_vector<4>(llvm::concat<int64_t>(batch, rows, columns));
  if (summed.empty()) {
    llvm::stable_sort(labels, [&](int64_t a, int64_t b) {
      return llvm::find(result, a) < llvm::find(result, b);
    });
    return {lhs.arrange(labels) * rhs.arrange(labels), labels};
  }

  // One matrix on the right applies to any number of leading axes on the left.
  if (batch.empty() && summed.size() == 1 && columns.size() == 1) {
    rows.push_back(summed[0]);
    return {combine("MatMul", lhs.arrange(rows),
                    rhs.arrange({summed[0], columns[0]})),
            labels};
  }
  Expr left = toMatrices(lhs, batch, rows, summed);
  Expr product =
      combine("MatMul", left, toMatrices(rhs, batch, summed, columns));
  if (rows.size() == 1 && columns.size() == 1)
    return {product, labels};
  SmallVector<Size> shape;
  for (auto [axis, label] : llvm::enumerate(labels))
    shape.push_back(axis < batch.size() ? product.getExtent(int64_t(axis))
                    : lhs.has(label)    ? lhs.getExtent(label)
                                        : rhs.getExtent(label));
  return {product.reshape(shape), labels};
}

Results decompose::expandEinsum(Expansion &e) {
  SmallVector<Factor> factors;
  std::optional<Labels> result = parseEquation(e, factors);
  if (!result)
    return {};
  // The last factor that has each label; the result comes after all.
  std::map<int64_t, size_t> lastUse;
  for (auto [index, factor] : llvm::enumerate(factors)) {
    takeDiagonals(factor);
    for (int64_t label : factor.labels)
      lastUse[label] = index;
  }
  for (int64_t label : *result)
    lastUse[label] = factors.size();

  Factor total = factors[0];
  for (size_t index = 1; index < factors.size(); ++index)
    total = multiply(total, factors[index], *result,
                     [&](int64_t label) { return lastUse[label] > index; });
  dropAxes(total, "ReduceSum",
           [&](int64_t label) { return lastUse[label] < factors.size(); });
  return {total.arrange(*result)};
}
