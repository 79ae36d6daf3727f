// Ops that remove or shorten axes by combining elements.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

static void reduceAxes(Node &n, const Dims &input, ArrayRef<int64_t> axes) {
  SmallVector<bool> isReduced(input.size(), axes.empty());
  for (int64_t axis : axes)
    if (std::optional<size_t> index = n.axis(axis, input.size()))
      isReduced[*index] = true;
  bool keeps = n.integer("keepdims");
  Dims result;
  for (auto [extent, reduced] : llvm::zip_equal(input, isReduced))
    if (keeps || !reduced)
      result.push_back(reduced ? 1 : extent);
  n.setShape(0, result);
}

static void reduce(Node &n) {
  Shape input = n.shape(0);
  std::optional<Dims> axes = n.isGiven("axes") ? n.list("axes") : Dims();
  bool keeps = n.integer("keepdims"), isEmpty = axes && axes->empty();
  if (isEmpty && n.integer("noop_with_empty_axes"))
    return n.setShape(0, input);
  if (isEmpty && !keeps)
    return n.setShape(0, Dims());
  if (!input)
    return;
  if (std::optional<Ints> known = axes ? getConstants(*axes) : std::nullopt)
    return reduceAxes(n, *input, *known);
  if (keeps)
    n.setShape(0, llvm::map_to_vector<4>(*input, [](const Dim &extent) {
                 return extent == 1 ? extent : Dim();
               }));
  // Several axes may be one axis repeated.
  else if (axes && axes->size() == 1 && !input->empty())
    n.setShape(0, Dims(input->size() - 1));
}

static void argExtremum(Node &n) {
  if (Shape input = n.shape(0))
    reduceAxes(n, *input, n.integer("axis"));
}

static void globalPool(Node &n) {
  Shape shape = n.shapeOfAtLeast(0, 2);
  if (shape)
    std::fill(shape->begin() + 2, shape->end(), 1);
  n.setShape(0, shape);
}

static void topK(Node &n) {
  Shape shape = n.shape(0);
  std::optional<size_t> axis =
      shape ? n.axis(n.integer("axis"), shape->size()) : std::nullopt;
  if (!axis)
    return;
  Dim count = n.scalar("K"), &extent = (*shape)[*axis];
  if (extent.getConstant() && count.getConstant() > extent.getConstant())
    n.fail("cannot take " + count.str() + " of " + extent.str() + " elements");
  extent = count;
  n.setShape(0, shape);
  n.setShape(1, shape);
}

static void unique(Node &n) {
  Shape shape = n.shape(0);
  Dim count;
  if (!n.isGiven("axis")) {
    count = shape ? n.b.product(*shape) : Dim();
    n.setShape(0, Dims(1));
  } else if (shape) {
    if (std::optional<size_t> axis = n.axis(n.integer("axis"), shape->size()))
      std::swap(count, (*shape)[*axis]);
    n.setShape(0, shape);
  }
  n.setShape(1, Dims(1));
  n.setShape(2, {count});
  n.setShape(3, Dims(1));
}

static void loss(Node &n) {
  Shape scores = n.shapeOfAtLeast(0, 2), labels = n.shape(1);
  n.setShape(1, scores);
  if (scores) {
    scores->erase(scores->begin() + 1);
    labels = n.shape(1, scores->size());
    for (auto [label, score] : llvm::zip_equal(*labels, *scores))
      label = n.merge(score, label);
  }
  n.setShape(0, getString(n.op, "reduction") == "none" ? labels : Dims());
}

static void determinant(Node &n) {
  if (Shape input = n.shapeOfAtLeast(0, 2)) {
    n.merge(input->end()[-2], input->back());
    n.setShape(0, Dims(ArrayRef(*input).drop_back(2)));
  }
}

void shapes::addReduceRules(Rules &rules) {
  rules.add("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax "
            "ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare",
            reduce);
  rules.add("ArgMax ArgMin", argExtremum);
  rules.add("GlobalAveragePool GlobalLpPool GlobalMaxPool", globalPool);
  rules.add("TopK", topK);
  rules.add("Unique", unique);
  rules.add("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", loss);
  rules.add("Det", determinant);
}
