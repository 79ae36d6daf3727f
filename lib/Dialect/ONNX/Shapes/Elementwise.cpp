// Ops whose results have the shape of an operand, or of all broadcast.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

static void likeInput(Node &n) {
  for (unsigned result = 0; result < n.op->getNumResults(); ++result)
    n.setShape(result, n.shape(0));
}

static void broadcastAll(Node &n) {
  Dims result;
  bool isRanked = true;
  for (unsigned operand = 0; operand < n.op->getNumOperands(); ++operand) {
    if (Shape shape = n.shape(operand))
      result = n.broadcast(result, *shape);
    else
      isRanked = false;
  }
  if (isRanked)
    n.setShape(0, result);
}

static void alongAxis(Node &n) {
  Shape input = n.shape(0);
  if (input && n.isGiven("axis"))
    n.axis(n.integer("axis"), input->size());
  n.setShape(0, input);
}

/// Without `dtype`, the result has the input's element type.
static void likeInputOrDtype(Node &n) {
  likeInput(n);
  if (!n.isGiven("dtype"))
    n.setElementType(0, getElementType(n.op->getOperand(0)));
}

static void dropout(Node &n) {
  likeInput(n);
  if (getOpset(n.op) >= 10)
    n.setElementType(1, n.types.getI1Type());
}

static void batchNormalization(Node &n) {
  Shape input = n.shape(0), statistics = n.shape(3);
  if (n.integer("spatial", 1)) {
    Dim channels = input && input->size() > 1 ? (*input)[1] : Dim();
    for (unsigned operand = 1; operand < 5; ++operand)
      channels = n.merge(channels, n.shape(operand, 1)[0]);
    statistics = Dims{channels};
  }
  n.setShape(0, input);
  for (unsigned result = 1; result < 5; ++result)
    n.setShape(result, statistics);
}

static void instanceNormalization(Node &n) {
  Shape input = n.shapeOfAtLeast(0, 2);
  if (input)
    n.merge((*input)[1], n.merge(n.shape(1, 1)[0], n.shape(2, 1)[0]));
  n.setShape(0, input);
}

static void layerNormalization(Node &n) {
  Shape shape = n.shape(0);
  n.setShape(0, shape);
  if (shape)
    if (std::optional<size_t> axis = n.axis(n.integer("axis"), shape->size()))
      std::fill(shape->begin() + *axis, shape->end(), 1);
  for (unsigned result : {1, 2}) {
    n.setShape(result, shape);
    n.setElementType(result,
                     fromDataType(n.op->getContext(), n.integer("stash_type")));
  }
}

static void quantize(Node &n) {
  likeInput(n);
  if (!n.has(2) && !n.integer("output_dtype"))
    n.setElementType(0, n.types.getIntegerType(8, /*isSigned=*/false));
}

static void dequantize(Node &n) {
  likeInput(n);
  if (!n.integer("output_dtype"))
    n.setElementType(0, getElementType(n.op->getOperand(1)));
}

static void dynamicQuantize(Node &n) {
  n.setShape(0, n.shape(0));
  n.setShape(1, Dims());
  n.setShape(2, Dims());
}

static void stringSplit(Node &n) {
  Shape input = n.shape(0);
  if (input)
    n.setShape(0, concat({*input, Dim()}));
  n.setShape(1, input);
}

static void stringNormalizer(Node &n) {
  Shape shape = n.shapeOfAtLeast(0, 1);
  if (shape)
    shape->back() = Dim();
  n.setShape(0, shape);
}

/// The inputs are two scalars, the tensors, their gradients and their states.
/// The results are the new tensors and states.
static void optimizerStep(Node &n) {
  int64_t results = n.op->getNumResults();
  int64_t tensors = int64_t(n.op->getNumOperands()) - 2 - results;
  for (int64_t i = 0; tensors > 0 && i < results; ++i)
    n.setType(i, n.type(2 + i + (i < tensors ? 0 : tensors)));
}

void shapes::addElementwiseRules(Rules &rules) {
  rules.add("Abs Acos Acosh Asin Asinh Atan Atanh BitCast BitwiseNot Cast "
            "CastLike Ceil Celu Clip Cos Cosh CumProd CumSum Elu Erf Exp Floor "
            "Gelu GroupNormalization HardSigmoid HardSwish IsInf IsNaN LRN "
            "LeakyRelu Log MeanVarianceNormalization Mish Neg Not PRelu "
            "Reciprocal RegexFullMatch Relu ReverseSequence RotaryEmbedding "
            "Round ScatterND Selu Shrink Sigmoid Sign Sin Sinh Softplus "
            "Softsign Sqrt Swish Tan Tanh TensorScatter ThresholdedRelu Trilu",
            likeInput);
  rules.add("Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal "
            "Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mod Mul Or "
            "Pow StringConcat Sub Sum Where Xor",
            broadcastAll);
  rules.add("Hardmax LogSoftmax LpNormalization RMSNormalization Scatter "
            "ScatterElements Softmax",
            alongAxis);
  rules.add("Bernoulli EyeLike RandomNormalLike RandomUniformLike",
            likeInputOrDtype);
  rules.add("Dropout", dropout);
  rules.add("BatchNormalization", batchNormalization);
  rules.add("InstanceNormalization", instanceNormalization);
  rules.add("LayerNormalization", layerNormalization);
  rules.add("QuantizeLinear", quantize);
  rules.add("DequantizeLinear", dequantize);
  rules.add("DynamicQuantizeLinear", dynamicQuantize);
  rules.add("StringSplit", stringSplit);
  rules.add("StringNormalizer", stringNormalizer);
  rules.add("ai.onnx.preview.training.Adagrad ai.onnx.preview.training.Adam "
            "ai.onnx.preview.training.Momentum",
            optimizerStep);
}
