// Fixed-point arithmetic: rescale, table, and the division of average pooling.

#include "Evaluate.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

namespace {
enum class Scaling { Scale16, Scale32, Scale32DoubleRound };
} // namespace

/// (value * multiplier + 2^(shift-1)) >> shift, plus `zeroPoint`, in 32 bits.
static Partial<int64_t> applyScale(int64_t value, int64_t multiplier,
                                   int64_t shift, int64_t zeroPoint,
                                   Scaling scaling) {
  bool defined = multiplier >= 0 && shift >= 2 && shift <= 62;
  shift = defined ? shift : 2;
  int64_t half = int64_t(1) << (shift - 1), round = half;
  if (scaling != Scaling::Scale16)
    defined &= value >= -half && value < half;
  if (scaling == Scaling::Scale32DoubleRound && shift > 31)
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  int64_t scaled = int64_t(uint64_t(value) * multiplier + round) >> shift;
  return {scaled + zeroPoint, defined && llvm::isInt<32>(scaled) &&
                                  llvm::isInt<32>(scaled + zeroPoint)};
}

/// The op's flags say how to read its integers, whatever their types say.
static ElementType withSignedness(ElementType type, bool isUnsigned) {
  if (type.isFloat())
    return {};
  return isUnsigned ? type.getUnsigned(type.getBits())
                    : type.getSignless(type.getBits());
}

static Tensor foldRescale(tosa::RescaleOp op, const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  ElementType type = getResultType(request);
  ElementType from = withSignedness(in[0].getType(), op.getInputUnsigned());
  ElementType to = withSignedness(type, op.getOutputUnsigned());
  bool doubleRound = op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND;
  if (from.getBits() > (op.getScale32() ? 32 : 48) ||
      in[1].getType().getBits() != (op.getScale32() ? 32 : 16) ||
      (doubleRound && !op.getScale32()) ||
      (op.getPerChannel() && in[0].getRank() == 0))
    return {};
  int64_t channels = op.getPerChannel() ? in[0].getShape().back() : 1;
  ArrayRef<int64_t> perChannel(&channels, op.getPerChannel() ? 1 : 0);
  std::array operands{convert(in[0], from), reshape(in[1], perChannel),
                      reshape(in[2], perChannel), front(convert(in[3], from)),
                      front(convert(in[4], to))};
  if (!request.admitsBroadcast(operands, type))
    return {};

  Scaling scaling = doubleRound       ? Scaling::Scale32DoubleRound
                    : op.getScale32() ? Scaling::Scale32
                                      : Scaling::Scale16;
  Kernel kernel = makeKernel<int64_t, 5>(
      [](int64_t x, int64_t multiplier, int64_t shift, int64_t inputZp,
         int64_t outputZp, int64_t mode) {
        return applyScale(x - inputZp, multiplier, shift, outputZp,
                          Scaling(mode));
      },
      int64_t(scaling));
  return convert(
      map(kernel, MutableArrayRef<Tensor>(operands), to, Overflow::Saturate),
      type);
}

static Tensor foldApplyScale(tosa::ApplyScaleOp op,
                             const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  ElementType type = getResultType(request);
  if (in[0].getType().getBits() > 32 || in[1].getType().getBits() > 32 ||
      !request.admitsBroadcast(in, type))
    return {};
  Kernel kernel = makeKernel<int64_t, 3>(
      [](int64_t x, int64_t multiplier, int64_t shift, bool twice) {
        return applyScale(x, multiplier, shift, 0,
                          twice ? Scaling::Scale32DoubleRound
                                : Scaling::Scale32);
      },
      op.getRoundingMode() == tosa::RoundingMode::DOUBLE_ROUND);
  return map(kernel, type, Overflow::Undefined, in[0], in[1], in[2]);
}

Tensor tosa_fold::divideByCounts(Tensor sums, Tensor counts,
                                 const Tensor &zeroPoint) {
  Kernel kernel =
      makeKernel<int64_t, 3>([](int64_t sum, int64_t count, int64_t zp) {
        if (count < 1 || !llvm::isInt<32>(sum))
          return Partial<int64_t>{0, false};
        // multiplier / 2^(30 + k) is a little more than 1 / count.
        int k = llvm::Log2_64_Ceil(count);
        int64_t multiplier = (int64_t((1 << 30) + 1) << k) / count;
        return applyScale(sum, multiplier, 30 + k, zp, Scaling::Scale32);
      });
  return map(kernel, zeroPoint.getType(), Overflow::Saturate, std::move(sums),
             std::move(counts), front(zeroPoint));
}

/// An i8 picks one of 256 entries. An i16 picks two neighbours of 513 by its
/// top nine bits, and its other seven interpolate between them.
static Tensor foldTable(const Tensor &input, const Tensor &table,
                        ElementType type) {
  unsigned bits = input.getType().getBits();
  if ((bits != 8 && bits != 16) || !input.getType().isSigned() ||
      table.getType().getBits() != bits || table.getType().isFloat() ||
      table.getShape() != ArrayRef<int64_t>(bits == 8 ? 256 : 513))
    return {};
  Kernel position = makeKernel<int64_t, 1>(
      [](int64_t x, bool wide) { return wide ? (x >> 7) + 256 : x + 128; },
      bits == 16);
  Tensor x = unbroadcast(input);
  Tensor index = map(position, type.getSignless(16), Overflow::Wrap, x);
  Tensor result = take(table, index);
  if (bits == 16) {
    Kernel interpolate =
        makeKernel<int64_t, 3>([](int64_t base, int64_t next, int64_t x) {
          return Partial<int64_t>{base * 128 + (next - base) * (x & 127),
                                  llvm::isInt<16>(next - base)};
        });
    result = map(interpolate, type, Overflow::Undefined, result,
                 take(slice(table, 1, 512), index), x);
  }
  return broadcast(result, input.getShape());
}

Tensor tosa_fold::evaluateQuantized(const FoldRequest &request) {
  if (auto op = dyn_cast<tosa::RescaleOp>(request.op))
    return foldRescale(op, request);
  if (auto op = dyn_cast<tosa::ApplyScaleOp>(request.op))
    return foldApplyScale(op, request);
  if (isa<tosa::TableOp>(request.op))
    return foldTable(request.operands[0], request.operands[1],
                     getResultType(request));
  return {};
}
