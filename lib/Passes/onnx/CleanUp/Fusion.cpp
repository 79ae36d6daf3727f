// Nodes that a convolution or a matrix product can take in.

#include "Rules.h"

#include "rewright/Tensor/Folder.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Map.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::cleanup;

using Floats = SmallVector<double>;

void cleanup::takeOver(Operation *op, Operation *user,
                       PatternRewriter &rewriter) {
  rewriter.modifyOpInPlace(op, [&] {
    op->getResult(0).setType(user->getResult(0).getType());
    if (Origin origin = Origin::of(op->getLoc()); origin.name) {
      origin.outputs = Origin::of(user->getLoc()).outputs;
      op->setLoc(origin.toLocation());
    }
  });
  (void)replaceFirst(user, op->getResult(0), rewriter);
}

/// Runtimes have Gemm for these types, and seldom for integers.
static bool hasFloats(Value value) {
  return isa_and_present<Float16Type, Float32Type, Float64Type>(
      getElementType(value));
}

static bool isMatrixProduct(Operation *op) {
  return isa<GemmOp>(op) ||
         (isa<MatMulOp>(op) && getRank(op->getOperand(0)) == 2 &&
          getRank(op->getOperand(1)) == 2 && hasFloats(op->getResult(0)));
}

static Operation *asGemm(Operation *product, PatternRewriter &rewriter) {
  if (isa<GemmOp>(product))
    return product;
  Value gemm = onnx::Builder(rewriter, product)
                   .create<GemmOp>(SmallVector<Value>(product->getOperands()),
                                   {}, product->getResult(0).getType());
  rewriter.replaceOp(product, gemm);
  return gemm.getDefiningOp();
}

//===----------------------------------------------------------------------===//
// Scales and shifts
//===----------------------------------------------------------------------===//

namespace {
/// Where an op with weights has its output channels.
struct Channels {
  int64_t count;
  /// In the result. Of an unknown rank, the least that it can be.
  int64_t rank, axis;
  /// The weights as `[groups, outer, count / groups, inner]`.
  int64_t groups = 1, outer = 1;

  /// One value per channel, from a constant that broadcasts against the result.
  std::optional<Floats> readBroadcast(Value value) const {
    ElementsAttr constant = getConstantAttr(value);
    int64_t at = rank - getRank(value);
    if (!constant || at < 0)
      return std::nullopt;
    for (int64_t extent : constant.getShapedType().getShape())
      if (at++ != axis ? extent != 1 : extent != 1 && extent != count)
        return std::nullopt;
    Tensor tensor = engine::broadcast(
        engine::reshape(readConstant(constant), constant.size()), count);
    return tensor ? std::optional(tensor.getFloats()) : std::nullopt;
  }

  std::optional<Floats> readVector(Value value) const {
    Tensor tensor = readConstant(value);
    return tensor && tensor.getShape() == ArrayRef(count)
               ? std::optional(tensor.getFloats())
               : std::nullopt;
  }
};

/// y[c] = x[c] * scale[c] + shift[c]. An empty list stands for no such step.
struct Affine {
  Floats scale, shift;

  /// This, and then `next`.
  void append(const Affine &next) {
    if (!next.scale.empty()) {
      scale.resize(next.scale.size(), 1);
      for (Floats *values : {&scale, &shift})
        for (auto [value, factor] : llvm::zip(*values, next.scale))
          value *= factor;
    }
    if (!next.shift.empty()) {
      shift.resize(next.shift.size(), 0);
      for (auto [value, term] : llvm::zip_equal(shift, next.shift))
        value += term;
    }
  }
};
} // namespace

static bool isInference(BatchNormalizationOp op) {
  return !hasOptionalResults(op) && op.getTrainingMode() == 0;
}

static std::optional<Channels> findChannels(Operation *op) {
  auto weights = dyn_cast<ShapedType>(op->getOperand(1).getType());
  if (!weights || !weights.hasStaticShape() ||
      countElements(weights.getShape()) == 0)
    return std::nullopt;
  ArrayRef<int64_t> shape = weights.getShape();
  int64_t rank = weights.getRank(), inputRank = getRank(op->getOperand(0));
  if (isa<ConvOp>(op) && rank > 2)
    return Channels{shape[0], rank, 1};
  if (auto transposed = dyn_cast<ConvTransposeOp>(op)) {
    int64_t groups = transposed.getGroup();
    if (rank > 2 && groups > 0 && shape[0] % groups == 0)
      return Channels{shape[1] * groups, rank, 1, groups, shape[0] / groups};
  }
  if (auto gemm = dyn_cast<GemmOp>(op); gemm && rank == 2)
    return gemm.getTransB() ? Channels{shape[0], 2, 1}
                            : Channels{shape[1], 2, 1, 1, shape[0]};
  if (isa<MatMulOp>(op) && rank == 2) {
    rank = std::max<int64_t>(inputRank, 1);
    return Channels{shape[1], rank, rank - 1, 1, shape[0]};
  }
  if (auto norm = dyn_cast<BatchNormalizationOp>(op);
      norm && isInference(norm) && rank == 1 && inputRank >= 2)
    return Channels{shape[0], inputRank, 1};
  return std::nullopt;
}

// (x - mean) / sqrt(variance + epsilon) * scale + bias
static std::optional<Affine> matchNormalization(BatchNormalizationOp op,
                                                const Channels &channels) {
  if (channels.axis != 1 || !isInference(op))
    return std::nullopt;
  auto scale = channels.readVector(op.getScale());
  auto bias = channels.readVector(op.getB());
  auto mean = channels.readVector(op.getInputMean());
  auto variance = channels.readVector(op.getInputVar());
  if (!scale || !bias || !mean || !variance)
    return std::nullopt;
  double epsilon = *getFloat(op, "epsilon");
  for (auto [s, b, m, v] : llvm::zip_equal(*scale, *bias, *mean, *variance)) {
    s /= std::sqrt(v + epsilon);
    b -= m * s;
  }
  return Affine{std::move(*scale), std::move(*bias)};
}

/// What `user` does to `value`, its only operand that is not constant.
static std::optional<Affine> matchAffine(Operation *user, Value value,
                                         const Channels &channels) {
  if (auto norm = dyn_cast<BatchNormalizationOp>(user))
    return matchNormalization(norm, channels);
  if (!isa<AddOp, DivOp, MulOp, SubOp>(user))
    return std::nullopt;
  bool isFirst = user->getOperand(0) == value;
  std::optional<Floats> other =
      channels.readBroadcast(user->getOperand(isFirst));
  if (!other || (isa<DivOp>(user) && !isFirst))
    return std::nullopt;
  if (isa<SubOp>(user) && !isFirst)
    return Affine{Floats(channels.count, -1), *other};
  if (isa<DivOp, SubOp>(user))
    for (double &element : *other)
      element = isa<DivOp>(user) ? 1 / element : -element;
  return isa<DivOp, MulOp>(user) ? Affine{*other, {}} : Affine{{}, *other};
}

static double getLargest(ElementType type) {
  return APFloat::getLargest(type.getSemantics()).convertToDouble();
}

template <typename T>
static engine::Kernel getBoundedProduct() {
  return engine::makeKernel<T, 3>([](T weight, T factor, T largest) {
    T product = weight * factor;
    return engine::Partial<T>{product, std::abs(product) <= largest};
  });
}

/// Null unless all results are finite.
static Tensor scaleWeights(Tensor weights, const Channels &channels,
                           ArrayRef<double> scale) {
  if (!weights)
    return {};
  ElementType type = weights.getType();
  Extents shape(weights.getShape());
  bool isDouble = type.getBits() == 64;
  ElementType lane =
      isDouble ? type : ElementType::get(Float32Type::get(type.getContext()));
  int64_t perGroup = channels.count / channels.groups;
  int64_t inner = weights.getNumElements() / channels.outer / channels.count;
  weights = engine::reshape(weights,
                            {channels.groups, channels.outer, perGroup, inner});
  Tensor scaled = engine::map(
      isDouble ? getBoundedProduct<double>() : getBoundedProduct<float>(), type,
      engine::Overflow::Wrap, std::move(weights),
      Tensor::ofFloats(lane, {channels.groups, 1, perGroup, 1}, scale),
      Tensor::ofFloats(lane, {}, getLargest(type)));
  return engine::reshape(scaled, shape);
}

/// Whether each user may get a copy of its own.
static bool isCheapToCopy(Value weights) {
  ElementsAttr constant = getConstantAttr(weights);
  return constant &&
         (std::ssize(getStoredBytes(constant)) <= ConstantFolder::smallBytes ||
          !weights.hasNUsesOrMore(ConstantFolder::defaultMaxGrowth + 1));
}

/// The bias of `op`; nothing if that is not a constant per channel.
static std::optional<Affine> readBias(Operation *op, const Channels &channels) {
  if (isa<MatMulOp>(op) || isNone(op->getOperand(2)))
    return Affine();
  auto gemm = dyn_cast<GemmOp>(op);
  std::optional<Floats> bias = gemm ? channels.readBroadcast(gemm.getC())
                                    : channels.readVector(op->getOperand(2));
  if (bias && gemm)
    for (double &element : *bias)
      element *= gemm.getBeta();
  return bias ? std::optional(Affine{{}, *bias}) : std::nullopt;
}

// (x * w + b) * scale + shift -> x * (w * scale) + (b * scale + shift)
//
// The whole chain goes at once, since MLIR would keep each copy of the weights.
LogicalResult cleanup::absorbChannelAffine(Operation *op,
                                           PatternRewriter &rewriter) {
  Value weights = op->getOperand(1), end = op->getResult(0);
  Operation *user = getSoleUser(end);
  if (!isa_and_present<AddOp, BatchNormalizationOp, DivOp, MulOp, SubOp>(
          user) ||
      !isa_and_present<FloatType>(getElementType(weights)))
    return failure();
  std::optional<Channels> channels = findChannels(op);
  // Without constant weights, nothing bounds the length of the lists.
  constexpr int64_t maxChannels = 1 << 24;
  if (!channels || channels->count > maxChannels)
    return failure();
  std::optional<Affine> total = readBias(op, *channels);
  if (!total)
    return failure();

  bool canScale = isCheapToCopy(weights);
  bool canShift = !isa<MatMulOp>(op) || isMatrixProduct(op);
  SmallVector<Operation *> chain;
  for (; user; user = getSoleUser(end)) {
    std::optional<Affine> step = matchAffine(user, end, *channels);
    if (!step || (!canScale && !step->scale.empty()) ||
        (!canShift && !step->shift.empty()))
      break;
    total->append(*step);
    chain.push_back(user);
    end = user->getResult(0);
  }
  ElementType type = ElementType::get(getElementType(weights));
  double largest = getLargest(type);
  auto fits = [&](double value) { return std::abs(value) <= largest; };
  if (chain.empty() || !llvm::all_of(total->shift, fits))
    return failure();

  if (!total->scale.empty()) {
    Tensor scaled =
        scaleWeights(readConstant(weights), *channels, total->scale);
    if (!scaled)
      return failure();
    op->setOperand(1, onnx::Builder(rewriter, op).constant(scaled));
  }
  if (!total->shift.empty()) {
    if (isMatrixProduct(op)) {
      op = asGemm(op, rewriter);
      op->removeAttr("beta");
    }
    op->setOperand(2, onnx::Builder(rewriter, op)
                          .constant(Tensor::ofFloats(type, channels->count,
                                                     total->shift)));
  }
  takeOver(op, chain.pop_back_val(), rewriter);
  for (Operation *absorbed : llvm::reverse(chain))
    rewriter.eraseOp(absorbed);
  return success();
}

//===----------------------------------------------------------------------===//
// Gemm
//===----------------------------------------------------------------------===//

// transpose(a) @ b -> gemm(a, b, transA)
LogicalResult cleanup::absorbTranspose(Operation *op,
                                       PatternRewriter &rewriter) {
  constexpr int64_t optionalBiasOpset = 11;
  for (auto [side, flag] : {std::pair(0, "transA"), std::pair(1, "transB")}) {
    Operation *transpose = op->getOperand(side).getDefiningOp();
    if (getPermutation(transpose) != SmallVector<int64_t>{1, 0} ||
        !isMatrixProduct(op) ||
        (isa<MatMulOp>(op) && getOpset(op) < optionalBiasOpset))
      continue;
    Operation *gemm = asGemm(op, rewriter);
    rewriter.modifyOpInPlace(gemm, [&] {
      gemm->setOperand(side, transpose->getOperand(0));
      gemm->setAttr(flag, rewriter.getI64IntegerAttr(getInt(gemm, flag) == 0));
    });
    return success();
  }
  return failure();
}

// a @ b + c -> gemm(a, b, c)
LogicalResult AddIntoGemm::matchAndRewrite(AddOp op,
                                           PatternRewriter &rewriter) const {
  for (unsigned side : {0, 1}) {
    Value result = op->getOperand(side), bias = op->getOperand(1 - side);
    Operation *product = result.getDefiningOp();
    if (!product || !isMatrixProduct(product) || getSoleUser(result) != op ||
        (isa<GemmOp>(product) && !isNone(product->getOperand(2))) ||
        !broadcastsTo(bias, result))
      continue;
    Operation *gemm = asGemm(product, rewriter);
    rewriter.moveOpBefore(gemm, op);
    gemm->setOperand(2, bias);
    gemm->removeAttr("beta");
    takeOver(gemm, op, rewriter);
    return success();
  }
  return failure();
}

/// Whether flattening `input` to a matrix costs no node of its own.
static bool isFreeToFlatten(Value input) {
  if (input.hasOneUse())
    return input.getDefiningOp<ReshapeOp>() != nullptr;
  // The products of one input, such as query, key and value, share the node.
  int64_t sharers = 0;
  for (Operation *user : input.getUsers())
    if (isa<MatMulOp, FlattenOp>(user) && ++sharers == 2)
      return true;
  return false;
}

// reshape(x @ w + b) -> reshape(flatten(x) @ w + b), which AddIntoGemm merges
LogicalResult FlattenForGemm::matchAndRewrite(MatMulOp op,
                                              PatternRewriter &rewriter) const {
  auto add = dyn_cast_if_present<AddOp>(getSoleUser(op.getY()));
  Operation *reshape = add ? getSoleUser(add.getC()) : nullptr;
  int64_t rank = getRank(op.getA());
  if (!reshape || !hasOwnExtents(reshape) || !hasFloats(op.getY()) ||
      rank <= 2 || getRank(op.getB()) != 2 || getRank(op.getY()) != rank ||
      !isFreeToFlatten(op.getA()))
    return failure();
  Value bias = add->getOperand(add.getA() == op.getY());
  if (getRank(bias) != 1 || !broadcastsTo(bias, op.getY()))
    return failure();

  auto getMatrixType = [](Value value) {
    Dims dims = *getExtents(value);
    Dim columns = dims.pop_back_val();
    Dim rows =
        std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies());
    return getTensorType({rows, columns}, getElementType(value));
  };
  onnx::Builder builder(rewriter, op);
  if (!builder.has<FlattenOp>(getElementType(op.getA())))
    return failure();
  Value matrix = builder.create<FlattenOp>(op.getA(), Setting("axis", rank - 1),
                                           getMatrixType(op.getA()));
  Type type = getMatrixType(op.getY());
  Value product = builder.create<MatMulOp>({matrix, op.getB()}, {}, type);
  rewriter.replaceOp(op, product);
  rewriter.modifyOpInPlace(add, [&] { add.getC().setType(type); });
  return success();
}
