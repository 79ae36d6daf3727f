// Reductions, and the matrix products and Fourier transforms that are sums too.

#include "Evaluate.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

Tensor tosa_fold::multiplyMatrices(const Tensor &lhs, const Tensor &rhs) {
  if (lhs.getRank() != 3 || rhs.getRank() != 3)
    return {};
  ArrayRef<int64_t> left = lhs.getShape();
  int64_t columns = rhs.getShape()[2];
  if (lhs.isSplat() && rhs.isSplat() && left[0] == rhs.getShape()[0] &&
      left[2] == rhs.getShape()[1]) {
    Tensor product =
        matmul(reshape(front(lhs), {1, 1, 1}), reshape(front(rhs), {1, 1, 1}));
    return broadcast(
        reduce(BinaryOp::AddExact, broadcast(product, {1, 1, left[2]}), 2),
        {left[0], left[1], columns});
  }
  if (!canExpand(lhs) || !canExpand(rhs) ||
      countElements({lhs.getNumElements(), columns}) > maxMultiplyAdds)
    return {};
  return matmul(lhs, rhs);
}

Tensor tosa_fold::center(const Tensor &input, const Tensor &zeroPoint) {
  ElementType type = input.getType();
  if (!type || (!type.isFloat() && type.getBits() > 32))
    return {};
  Tensor centered = binary(BinaryOp::Subtract, convert(input, type.getWidest()),
                           convert(front(zeroPoint), type.getWidest()));
  if (type.isFloat() || type.getBits() <= 16)
    return centered;
  // The specification has no wider operands; small values are safe all the
  // same.
  return convert(centered, type.getSignless(16), Overflow::Undefined)
             ? centered
             : Tensor();
}

static Tensor foldMatMul(const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  ElementType type = getResultType(request);
  if (in[0].getRank() != 3 || in[1].getRank() != 3 ||
      !request.admits(
          {in[0].getShape()[0], in[0].getShape()[1], in[1].getShape()[2]}, type,
          in[0].isSplat() && in[1].isSplat()))
    return {};
  return convert(multiplyMatrices(center(in[0], in[2]), center(in[1], in[3])),
                 type, Overflow::Undefined);
}

static Tensor foldArgMax(tosa::ArgMaxOp op, const FoldRequest &request) {
  Tensor result =
      argReduce(getExtremum(op, /*isMax=*/true), request.operands[0],
                op.getAxis(), getResultType(request));
  if (!result)
    return {};
  Extents shape(result.getShape());
  shape.erase(shape.begin() + op.getAxis());
  return reshape(result, shape);
}

Tensor tosa_fold::evaluateReduction(const FoldRequest &request) {
  const Tensor &input = request.operands[0];
  bool isBool = input.getType().isBool();
  auto along = [&](auto op, BinaryOp kind, bool isValid = true) {
    return isValid ? reduce(kind, input, op.getAxis()) : Tensor();
  };
  using enum BinaryOp;
  return llvm::TypeSwitch<Operation *, Tensor>(request.op)
      .Case([&](tosa::ReduceSumOp op) { return along(op, AddExact, !isBool); })
      .Case([&](tosa::ReduceProductOp op) { return along(op, Multiply); })
      .Case([&](tosa::ReduceAllOp op) { return along(op, And, isBool); })
      .Case([&](tosa::ReduceAnyOp op) { return along(op, Or, isBool); })
      .Case([&](tosa::ReduceMaxOp op) {
        return along(op, getExtremum(op, /*isMax=*/true));
      })
      .Case([&](tosa::ReduceMinOp op) {
        return along(op, getExtremum(op, /*isMax=*/false));
      })
      .Case([&](tosa::ArgMaxOp op) { return foldArgMax(op, request); })
      .Case([&](tosa::MatMulOp) { return foldMatMul(request); })
      .Default(Tensor());
}

/// cos(2 pi i j / size + phase) at [0, i, j], exact at quarter turns. `phase`
/// counts quarter turns.
static Tensor getWaves(ElementType f64, int64_t size, int64_t outputs,
                       int64_t phase) {
  SmallVector<double> period;
  for (int64_t i = 0; i < size; ++i) {
    double quarters =
        std::fmod(4.0 * double(i) / double(size) + double(phase), 4);
    period.push_back(quarters == 1 || quarters == 3
                         ? 0
                         : std::cos(quarters * std::numbers::pi / 2));
  }
  ElementType i32 = f64.getSignless(32);
  Tensor products =
      binary(BinaryOp::Multiply, reshape(iota(i32, size), {1, size, 1}),
             iota(i32, outputs));
  return take(Tensor::ofFloats(f64, size, period),
              binary(BinaryOp::And, products, scalarLike(products, size - 1)));
}

/// Transforms the last axis of [N, H, W], and swaps it with the middle one.
static bool transformRows(Tensor &real, Tensor &imaginary, int64_t outputs,
                          bool inverse) {
  int64_t batches = real.getShape()[0], rows = real.getShape()[1];
  int64_t size = real.getShape()[2];
  if (!llvm::isPowerOf2_64(size) || !fitsScratch({size, outputs, 4}))
    return false;
  // e^(-ix) = cos(x) + i cos(x + a quarter turn)
  Tensor cos = getWaves(real.getType(), size, outputs, 0);
  Tensor sin = getWaves(real.getType(), size, outputs, inverse ? 3 : 1);
  auto times = [&](const Tensor &part, const Tensor &waves) {
    Tensor product =
        multiplyMatrices(reshape(part, {1, batches * rows, size}), waves);
    return transpose(reshape(product, {batches, rows, outputs}), {0, 2, 1});
  };
  std::tie(real, imaginary) = std::pair(
      binary(BinaryOp::Subtract, times(real, cos), times(imaginary, sin)),
      binary(BinaryOp::Add, times(real, sin), times(imaginary, cos)));
  return real && imaginary;
}

SmallVector<Tensor, 1> tosa_fold::evaluateFourier(const FoldRequest &request) {
  const Tensor &input = request.operands[0];
  ElementType type = input.getType(), f64 = type.getWidest();
  auto complex = dyn_cast<tosa::FFT2dOp>(request.op);
  if (input.getRank() != 3 || !type.isFloat() || type != getResultType(request))
    return {};
  ArrayRef<int64_t> shape = input.getShape();
  int64_t outputs = complex ? shape[2] : shape[2] / 2 + 1;
  Tensor real = convert(input, f64);
  Tensor imaginary = complex ? convert(request.operands[1], f64)
                             : Tensor::ofInts(f64, shape, 0);
  bool inverse = complex && complex.getInverse();
  if (imaginary.getShape() != shape ||
      !request.admits({shape[0], shape[1], outputs}, type) ||
      !transformRows(real, imaginary, outputs, inverse) ||
      !transformRows(real, imaginary, shape[1], inverse))
    return {};
  return {convert(real, type), convert(imaginary, type)};
}
