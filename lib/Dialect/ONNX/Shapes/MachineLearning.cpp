// The ops of ai.onnx.ml, and TfIdfVectorizer.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

/// The number of entries of a list attribute; 0 if it is missing.
static int64_t countEntries(Node &n, StringRef name) {
  return llvm::TypeSwitch<Attribute, int64_t>(
             n.op->hasAttr(name) ? n.op->getAttr(name) : n.types.getUnitAttr())
      .Case<ArrayAttr, DenseArrayAttr, ElementsAttr>(
          [](auto list) { return int64_t(list.size()); })
      .Default(int64_t(0));
}

static Type getStringType(Node &n) { return n.types.getType<StringType>(); }

/// The input is [examples, features], or the features of one example.
static Dim countExamples(Node &n) {
  Shape input = n.shape(0);
  return !input ? Dim() : input->size() <= 1 ? Dim(1) : input->front();
}

static Type getLabelType(Node &n) {
  return countEntries(n, "classlabels_strings") ? getStringType(n)
                                                : n.types.getI64Type();
}

static int64_t countLabels(Node &n) {
  return countEntries(n, "classlabels_strings") +
         countEntries(n, "classlabels_ints") +
         countEntries(n, "classlabels_int64s");
}

static void classify(Node &n, const Dim &scores) {
  n.setElementType(0, getLabelType(n));
  n.setShape(0, {countExamples(n)});
  n.setShape(1, {countExamples(n), scores});
}

static void linearClassifier(Node &n) {
  int64_t scores = countEntries(n, "intercepts");
  bool isBinary = scores == 1 && countLabels(n) == 2;
  classify(n, isBinary ? Dim(2) : scores ? Dim(scores) : Dim());
}

static void svmClassifier(Node &n) {
  // Without probabilities, a support vector machine scores each pair of
  // classes.
  int64_t classes = countLabels(n);
  bool scoresPairs = countEntries(n, "vectors_per_class") &&
                     !countEntries(n, "prob_a") && classes > 2;
  classify(n, scoresPairs ? classes * (classes - 1) / 2 : classes);
}

static void arrayFeatureExtractor(Node &n) {
  Shape shape = n.shapeOfAtLeast(0, 1), indices = n.shape(1);
  if (!shape)
    return;
  shape->back() = indices ? n.b.product(*indices) : Dim();
  n.setShape(0, shape->size() == 1 ? concat({Dim(1), *shape}) : shape);
}

static void categoryMapper(Node &n) {
  if (Type from = getElementType(n.op->getOperand(0)))
    n.setElementType(0, isa<StringType>(from) ? n.types.getI64Type()
                                              : getStringType(n));
  n.setShape(0, n.shape(0));
}

static void labelEncoder(Node &n) {
  categoryMapper(n);
  if (auto values = n.op->getAttrOfType<ElementsAttr>("values_tensor"))
    n.setElementType(0, values.getElementType());
  else if (n.isGiven("values_strings"))
    n.setElementType(0, getStringType(n));
  else if (n.isGiven("values_int64s"))
    n.setElementType(0, n.types.getI64Type());
  else if (n.isGiven("values_floats"))
    n.setElementType(0, n.types.getF32Type());
}

static void castMap(Node &n) {
  StringRef target = getString(n.op, "cast_to");
  n.setElementType(0, target == "TO_STRING"  ? getStringType(n)
                      : target == "TO_INT64" ? Type(n.types.getI64Type())
                                             : n.types.getF32Type());
  bool isDense = getString(n.op, "map_form") == "DENSE";
  n.setShape(0, {1, isDense ? Dim() : n.scalar("max_map")});
}

static void dictVectorizer(Node &n) {
  if (auto map = dyn_cast<MapType>(n.type(0)))
    if (auto values = dyn_cast<TensorType>(map.getValueType()))
      n.setElementType(0, values.getElementType());
  n.setShape(0, {1, countEntries(n, "string_vocabulary") +
                        countEntries(n, "int64_vocabulary")});
}

static void featureVectorizer(Node &n) {
  Shape widths = n.list("inputdimensions");
  n.setShape(0, {countExamples(n), widths ? n.b.sum(*widths) : Dim()});
}

static void oneHotEncoder(Node &n) {
  Dim count = countEntries(n, "cats_strings") + countEntries(n, "cats_int64s");
  if (Shape input = n.shape(0))
    n.setShape(0, concat({*input, count}));
}

static void zipMap(Node &n) {
  Type score = RankedTensorType::get({}, n.types.getF32Type());
  n.setType(0, n.types.getType<SequenceType>(
                   n.types.getType<MapType>(getLabelType(n), score)));
}

static void tfIdfVectorizer(Node &n) {
  Shape shape = n.shapeOfAtLeast(0, 1);
  std::optional<Ints> indices = n.ints("ngram_indexes");
  if (!shape || !indices || indices->empty())
    return;
  shape->back() = Dim(*llvm::max_element(*indices)) + 1;
  n.setShape(0, shape);
}

void shapes::addMachineLearningRules(Rules &rules) {
  rules.add("Binarizer Imputer Normalizer Scaler",
            [](Node &n) { n.setShape(0, n.shape(0)); });
  rules.add("LinearClassifier", linearClassifier);
  rules.add("SVMClassifier", svmClassifier);
  rules.add("TreeEnsembleClassifier",
            [](Node &n) { classify(n, countLabels(n)); });
  rules.add("LinearRegressor", [](Node &n) {
    n.setShape(0, {countExamples(n), n.scalar("targets")});
  });
  rules.add("SVMRegressor",
            [](Node &n) { n.setShape(0, {countExamples(n), 1}); });
  rules.add("TreeEnsemble TreeEnsembleRegressor", [](Node &n) {
    n.setShape(0, {countExamples(n), n.scalar("n_targets")});
  });
  rules.add("ArrayFeatureExtractor", arrayFeatureExtractor);
  rules.add("CategoryMapper", categoryMapper);
  rules.add("LabelEncoder", labelEncoder);
  rules.add("CastMap", castMap);
  rules.add("DictVectorizer", dictVectorizer);
  rules.add("FeatureVectorizer", featureVectorizer);
  rules.add("OneHotEncoder", oneHotEncoder);
  rules.add("ZipMap", zipMap);
  rules.add("TfIdfVectorizer", tfIdfVectorizer);
}
