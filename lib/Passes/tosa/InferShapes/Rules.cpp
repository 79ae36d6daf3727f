// Upstream's rules are not called: they index operands of the wrong rank, read
// only constant shape operands and give up at the first dynamic extent.

#include "Rules.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "rewright/Dialect/Tosa/Broadcast.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace rewright;
using namespace rewright::inference;

namespace {

/// One application of a rule. A helper that meets a contradiction notes it and
/// answers with unknown extents, so that rules read as plain formulas.
class Rule {
public:
  Rule(RuleContext &context, MutableArrayRef<Shape> results)
      : context(context), results(results) {}

  LogicalResult run(Operation *op);

private:
  bool require(bool condition) {
    consistent &= condition;
    return condition;
  }

  /// The extents of an operand that must have the given rank.
  Extents extents(Value operand, size_t rank) {
    Shape shape = getKnowledge(operand.getType());
    if (shape && require(shape->size() == rank))
      return std::move(*shape);
    return Extents(rank, unknown);
  }

  /// The shape of an operand that has the result's rank plus `extraAxes`.
  Shape shapeOf(Value operand, size_t extraAxes = 0) {
    if (results[0])
      return extents(operand, results[0]->size() + extraAxes);
    return getKnowledge(operand.getType());
  }

  /// The entries of a shape operand that must have `length` of them.
  Extents entries(Value shape, size_t length) {
    auto values = context.shapeValues.evaluate(shape);
    if (values && require(values->size() == length))
      return Extents(*values);
    return Extents(length, unknown);
  }

  /// The rank that a shape operand gives, with `perAxis` entries for each axis.
  std::optional<size_t> rankFrom(Value shape, size_t perAxis = 1) {
    if (auto values = context.shapeValues.evaluate(shape))
      return values->size() / perAxis;
    return std::nullopt;
  }

  /// Two views of one extent.
  int64_t same(int64_t a, int64_t b) {
    require(a == unknown || b == unknown || a == b);
    return a == unknown ? b : a;
  }

  /// `extent` beside an operand that is as long or of length one.
  int64_t sameOrOne(int64_t extent, int64_t broadcast) {
    return broadcast == 1 ? extent : same(extent, broadcast);
  }

  int64_t divideExactly(int64_t a, int64_t b) {
    if (a == unknown || b == unknown || !require(b > 0 && a % b == 0))
      return unknown;
    return a / b;
  }

  void setResult(ArrayRef<int64_t> shape, size_t index = 0) {
    for (int64_t extent : shape)
      require(extent == unknown || extent > 0);
    require(narrow(results[index], shape));
  }

  void setResultLike(Value operand, size_t index = 0) {
    if (Shape shape = getKnowledge(operand.getType()))
      setResult(*shape, index);
  }

  /// The shape of `input` with `update` applied to one axis; -1 is the last.
  void setResultAlong(Value input, int64_t axis,
                      function_ref<int64_t(int64_t)> update, size_t index = 0) {
    Shape shape = shapeOf(input);
    if (!shape || !require(!shape->empty() && axis < std::ssize(*shape)))
      return;
    int64_t &extent = axis < 0 ? shape->back() : (*shape)[axis];
    extent = update(extent);
    setResult(*shape, index);
  }

  void broadcast(ArrayRef<OpOperand> operands);
  void slideWindow(Extents &shape, ArrayRef<int64_t> kernel,
                   ArrayRef<int64_t> pad, ArrayRef<int64_t> stride,
                   ArrayRef<int64_t> dilation = {1, 1});
  template <typename PoolOp>
  void pool(PoolOp op);
  template <typename ConvOp>
  void convolve(ConvOp op, size_t rank);
  void infer(tosa::DepthwiseConv2DOp op);
  void infer(tosa::TransposeConv2DOp op);
  void infer(tosa::ResizeOp op);
  void infer(tosa::ArgMaxOp op);
  void infer(tosa::MatMulOp op);
  void infer(tosa::MatmulTBlockScaledOp op);
  void infer(tosa::FFT2dOp op);
  void infer(tosa::RFFT2dOp op);
  void infer(tosa::ConcatOp op);
  void infer(tosa::PadOp op);
  void infer(tosa::ReshapeOp op);
  void infer(tosa::SliceOp op);
  void infer(tosa::TileOp op);
  void infer(tosa::TransposeOp op);
  void infer(tosa::GatherOp op);
  void infer(tosa::ScatterOp op);
  void infer(tosa::RescaleOp op);
  void infer(tosa::CastFromBlockScaledOp op);
  void infer(tosa::CastToBlockScaledOp op);
  void infer(tosa::VariableReadOp op);

  RuleContext &context;
  MutableArrayRef<Shape> results;
  bool consistent = true;
};

} // namespace

/// Shapes align at their last axis. An unranked operand may have any rank.
void Rule::broadcast(ArrayRef<OpOperand> operands) {
  Extents shape;
  bool allRanked = true;
  for (const OpOperand &operand : operands) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    allRanked &= static_cast<bool>(type);
    if (!type)
      continue;
    if (type.getRank() > std::ssize(shape))
      shape.insert(shape.begin(), type.getRank() - shape.size(), 1);
    for (auto [extent, other] :
         llvm::zip(llvm::reverse(shape), llvm::reverse(type.getShape())))
      extent = extent == 1 ? other : sameOrOne(extent, other);
  }
  if (!allRanked) {
    if (!results[0] || !require(shape.size() <= results[0]->size()))
      return;
    llvm::replace(shape, int64_t{1}, unknown);
    shape.insert(shape.begin(), results[0]->size() - shape.size(), unknown);
  }
  setResult(shape);
}

/// Turns the spatial extents of `shape`, from axis 1 on, into
/// (input + pads - (kernel - 1) * dilation - 1) / stride + 1.
void Rule::slideWindow(Extents &shape, ArrayRef<int64_t> kernel,
                       ArrayRef<int64_t> pad, ArrayRef<int64_t> stride,
                       ArrayRef<int64_t> dilation) {
  for (size_t i = 0; i < stride.size(); ++i) {
    int64_t padded =
        addExtents(shape[i + 1], addExtents(pad[2 * i], pad[2 * i + 1]));
    int64_t reach = multiplyExtents(addExtents(kernel[i], -1), dilation[i]);
    int64_t travel = subtractExtents(padded, addExtents(reach, 1));
    shape[i + 1] = addExtents(divideExactly(travel, stride[i]), 1);
  }
}

template <typename PoolOp>
void Rule::pool(PoolOp op) {
  Extents shape = extents(op.getInput(), 4);
  slideWindow(shape, op.getKernel(), op.getPad(), op.getStride());
  setResult(shape);
}

/// The weights are [OC, kernel..., IC].
template <typename ConvOp>
void Rule::convolve(ConvOp op, size_t rank) {
  Extents shape = extents(op.getInput(), rank);
  Extents weight = extents(op.getWeight(), rank);
  slideWindow(shape, ArrayRef(weight).drop_front(), op.getPad(), op.getStride(),
              op.getDilation());
  shape.back() = sameOrOne(weight[0], extents(op.getBias(), 1)[0]);
  setResult(shape);
}

/// The weights are [KH, KW, C, M].
void Rule::infer(tosa::DepthwiseConv2DOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents weight = extents(op.getWeight(), 4);
  slideWindow(shape, weight, op.getPad(), op.getStride(), op.getDilation());
  shape[3] = sameOrOne(multiplyExtents(same(shape[3], weight[2]), weight[3]),
                       extents(op.getBias(), 1)[0]);
  setResult(shape);
}

/// output = (input - 1) * stride + pads + kernel
void Rule::infer(tosa::TransposeConv2DOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents weight = extents(op.getWeight(), 4);
  ArrayRef<int64_t> pad = op.getOutPad();
  for (size_t i : {0, 1})
    shape[i + 1] = addExtents(
        multiplyExtents(addExtents(shape[i + 1], -1), op.getStride()[i]),
        addExtents(addExtents(pad[2 * i], pad[2 * i + 1]), weight[i + 1]));
  shape[3] = sameOrOne(weight[0], extents(op.getBias(), 1)[0]);
  setResult(shape);
}

/// output = ((input - 1) * numerator - offset + border) / denominator + 1
void Rule::infer(tosa::ResizeOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents scale = entries(op.getScale(), 4);
  Extents offset = entries(op.getOffset(), 2);
  Extents border = entries(op.getBorder(), 2);
  for (size_t i : {0, 1}) {
    int64_t &extent = shape[i + 1];
    // The dialect lets a resize broadcast an extent of one to any stated size.
    if (extent == 1 && results[0] && results[0]->size() == 4 &&
        (*results[0])[i + 1] != unknown) {
      extent = unknown;
      continue;
    }
    int64_t travel =
        addExtents(multiplyExtents(addExtents(extent, -1), scale[2 * i]),
                   subtractExtents(border[i], offset[i]));
    extent = addExtents(divideExactly(travel, scale[2 * i + 1]), 1);
  }
  setResult(shape);
}

void Rule::infer(tosa::ArgMaxOp op) {
  Shape shape = shapeOf(op.getInput(), 1);
  if (!shape || !require(op.getAxis() < shape->size()))
    return;
  shape->erase(shape->begin() + op.getAxis());
  setResult(*shape);
}

/// [N, H, C] x [N, C, W] -> [N, H, W]
void Rule::infer(tosa::MatMulOp op) {
  Extents a = extents(op.getA(), 3), b = extents(op.getB(), 3);
  same(a[2], b[1]);
  setResult({same(a[0], b[0]), a[1], b[2]});
}

/// [N, H, C] x [N or 1, W, C] -> [N, H, W]
void Rule::infer(tosa::MatmulTBlockScaledOp op) {
  Extents a = extents(op.getAData(), 3), aScale = extents(op.getAScale(), 3);
  Extents b = extents(op.getBData(), 3), bScale = extents(op.getBScale(), 3);
  setResult({sameOrOne(same(a[0], aScale[0]), same(b[0], bScale[0])),
             same(a[1], aScale[1]), same(b[1], bScale[1])});
}

void Rule::infer(tosa::FFT2dOp op) {
  for (size_t index : {0, 1})
    for (Value input : op->getOperands())
      setResult(extents(input, 3), index);
}

void Rule::infer(tosa::RFFT2dOp op) {
  Extents shape = extents(op.getInputReal(), 3);
  if (shape[2] != unknown)
    shape[2] = shape[2] / 2 + 1;
  setResult(shape, 0);
  setResult(shape, 1);
}

void Rule::infer(tosa::ConcatOp op) {
  int64_t total = 0;
  for (Value input : op.getInput1()) {
    int64_t part = unknown;
    setResultAlong(input, op.getAxis(), [&](int64_t extent) {
      part = extent;
      return unknown;
    });
    total = addExtents(total, part);
  }
  if (results[0] && require(op.getAxis() < results[0]->size())) {
    int64_t &extent = (*results[0])[op.getAxis()];
    extent = same(extent, total);
  }
}

/// In `pad` and `tile`, the dialect writes an unknown entry as -1.
static int64_t unknownIfNegative(int64_t entry) {
  return entry < 0 ? unknown : entry;
}

void Rule::infer(tosa::PadOp op) {
  std::optional<size_t> rank = rankFrom(op.getPadding(), 2);
  if (!rank)
    return;
  Extents shape = extents(op.getInput1(), *rank);
  for (auto [i, amount] : llvm::enumerate(entries(op.getPadding(), 2 * *rank)))
    shape[i / 2] = addExtents(shape[i / 2], unknownIfNegative(amount));
  setResult(shape);
}

void Rule::infer(tosa::TileOp op) {
  std::optional<size_t> rank = rankFrom(op.getMultiples());
  if (!rank)
    return;
  Extents shape = extents(op.getInput1(), *rank);
  for (auto [i, times] : llvm::enumerate(entries(op.getMultiples(), *rank)))
    shape[i] = multiplyExtents(shape[i], unknownIfNegative(times));
  setResult(shape);
}

/// A size of -1 reaches to the end of the axis. A slice that is out of bounds
/// is for validation to report, and has no known extent.
void Rule::infer(tosa::SliceOp op) {
  std::optional<size_t> rank = rankFrom(op.getSize());
  if (!rank)
    return;
  Extents input = extents(op.getInput1(), *rank);
  Extents start = entries(op.getStart(), *rank);
  Extents shape = entries(op.getSize(), *rank);
  for (auto [size, extent, first] : llvm::zip_equal(shape, input, start)) {
    int64_t rest = subtractExtents(extent, unknownIfNegative(first));
    if (size == -1)
      size = rest;
    if (size <= 0 || (rest != unknown && size > rest) ||
        (first != unknown && first < 0))
      size = unknown;
  }
  setResult(shape);
}

static int64_t getProduct(ArrayRef<int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1},
                         multiplyExtents);
}

/// The number of elements gives one extent, be it written as -1 or unknown.
void Rule::infer(tosa::ReshapeOp op) {
  std::optional<size_t> rank = rankFrom(op.getShape());
  if (!rank)
    return;
  Extents shape = entries(op.getShape(), *rank);
  llvm::replace(shape, int64_t{-1}, unknown);
  setResult(shape);
  Shape input = getKnowledge(op.getInput1().getType());
  if (!input || !consistent)
    return;

  shape = *results[0];
  if (llvm::count(shape, unknown) == 1) {
    int64_t &missing = *llvm::find(shape, unknown);
    missing = 1;
    missing = divideExactly(getProduct(*input), getProduct(shape));
    setResult(shape);
  }
  same(getProduct(*input), getProduct(shape));
}

void Rule::infer(tosa::TransposeOp op) {
  Extents input = extents(op.getInput1(), op.getPerms().size()), shape;
  for (uint32_t axis : op.getPerms())
    shape.push_back(require(axis < input.size()) ? input[axis] : unknown);
  setResult(shape);
}

/// [N, K, C] at [N, W] -> [N, W, C]
void Rule::infer(tosa::GatherOp op) {
  Extents values = extents(op.getValues(), 3);
  Extents indices = extents(op.getIndices(), 2);
  setResult({same(values[0], indices[0]), indices[1], values[2]});
}

/// [N, K, C] at [N, W] from [N, W, C] -> [N, K, C]
void Rule::infer(tosa::ScatterOp op) {
  Extents input = extents(op.getInput(), 3);
  setResult(extents(op.getValuesIn(), 3));
  setResult(
      {same(input[0], extents(op.getIndices(), 2)[0]), unknown, input[2]});
}

void Rule::infer(tosa::RescaleOp op) {
  if (!op.getPerChannel())
    return setResultLike(op.getInput());
  int64_t channels =
      same(extents(op.getMultiplier(), 1)[0], extents(op.getShift(), 1)[0]);
  setResultAlong(op.getInput(), -1,
                 [&](int64_t extent) { return same(extent, channels); });
}

void Rule::infer(tosa::CastFromBlockScaledOp op) {
  int64_t block = tosa::BlockSizeAttr::getBlockSizeValue(op.getBlockSize());
  setResultLike(op.getInputData());
  setResultAlong(op.getInputScale(), -1, [&](int64_t blocks) {
    return multiplyExtents(blocks, block);
  });
}

void Rule::infer(tosa::CastToBlockScaledOp op) {
  int64_t block = tosa::BlockSizeAttr::getBlockSizeValue(op.getBlockSize());
  setResultLike(op.getInputData());
  setResultAlong(
      op.getInputData(), -1,
      [&](int64_t extent) { return divideExactly(extent, block); }, 1);
}

void Rule::infer(tosa::VariableReadOp op) {
  if (auto variable = context.symbols.lookupNearestSymbolFrom<tosa::VariableOp>(
          op, op.getNameAttr()))
    setResult(*getKnowledge(tosa::getVariableType(variable)));
}

LogicalResult Rule::run(Operation *op) {
  using namespace tosa;
  if (ArrayRef<OpOperand> operands = getBroadcastOperands(op);
      !operands.empty()) {
    broadcast(operands);
    return success(consistent);
  }
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](Conv2DOp conv) { convolve(conv, 4); })
      .Case([&](Conv3DOp conv) { convolve(conv, 5); })
      .Case<AvgPool2dOp, MaxPool2dOp>([&](auto typed) { pool(typed); })
      .Case<DepthwiseConv2DOp, TransposeConv2DOp, ResizeOp, ArgMaxOp, MatMulOp,
            MatmulTBlockScaledOp, FFT2dOp, RFFT2dOp, ConcatOp, PadOp, ReshapeOp,
            SliceOp, TileOp, TransposeOp, GatherOp, ScatterOp, RescaleOp,
            CastFromBlockScaledOp, CastToBlockScaledOp, VariableReadOp>(
          [&](auto typed) { infer(typed); })
      .Case<ReduceAllOp, ReduceAnyOp, ReduceMaxOp, ReduceMinOp, ReduceProductOp,
            ReduceSumOp>([&](auto reduce) {
        setResultAlong(reduce.getInput(), reduce.getAxis(),
                       [](int64_t) { return 1; });
      })
      .Case([&](ApplyScaleOp) {
        for (Value operand : op->getOperands())
          setResultLike(operand);
      })
      .Default([&](Operation *) {
        if (isa<CastOp, IdentityOp, ReverseOp, TableOp, tensor::CastOp>(op) ||
            op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>())
          setResultLike(op->getOperand(0));
      });
  return success(consistent);
}

bool inference::hasRule(Operation *op) {
  if (isa_and_present<tosa::TosaDialect>(op->getDialect()))
    return op->getNumRegions() == 0 && !isa<tosa::YieldOp>(op);
  return isa<tensor::CastOp>(op);
}

LogicalResult inference::applyRule(Operation *op, RuleContext &context,
                                   MutableArrayRef<Shape> results) {
  return Rule(context, results).run(op);
}
