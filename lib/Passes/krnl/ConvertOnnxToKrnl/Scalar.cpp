#include "Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

static bool isUnsignedType(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

Type lowering::getSignless(Type type) {
  return type.isUnsignedInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

Type lowering::getComputeType(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

Scalar lowering::getLowest(Type type) {
  if (isa<FloatType>(type))
    return -HUGE_VAL;
  return isUnsignedType(type) ? 0 : llvm::minIntN(type.getIntOrFloatBitWidth());
}

Scalar lowering::getHighest(Type type) {
  if (isa<FloatType>(type))
    return HUGE_VAL;
  unsigned bits = type.getIntOrFloatBitWidth();
  return isUnsignedType(type) ? llvm::maxUIntN(bits) : llvm::maxIntN(bits);
}

std::optional<int64_t> Scalar::getConstant() const {
  const auto *number = std::get_if<int64_t>(&literal);
  return number && !value ? std::optional(*number) : std::nullopt;
}

bool Scalar::isSame(const Scalar &other) const {
  return value == other.value && literal == other.literal;
}

bool Scalar::isUnsigned() const { return type && isUnsignedType(type); }

Scalar Scalar::materialize(ImplicitLocOpBuilder &b, Type wanted) const {
  if (value)
    return *this;
  Type stored = getSignless(wanted);
  TypedAttr attribute;
  if (isa<FloatType>(stored))
    attribute = b.getFloatAttr(
        stored, std::visit([](auto x) { return double(x); }, literal));
  else
    attribute = b.getIntegerAttr(
        stored, std::visit([](auto x) { return int64_t(x); }, literal));
  return {b, arith::ConstantOp::create(b, attribute), wanted};
}

static Scalar emit(ImplicitLocOpBuilder &b, StringRef name,
                   ArrayRef<Value> operands, Type type) {
  Operation *op = b.OpBuilder::create(b.getLoc(), b.getStringAttr(name),
                                      operands, getSignless(type));
  return {b, op->getResult(0), type};
}

/// Makes both values, if one is.
static void unify(Scalar &lhs, Scalar &rhs) {
  Scalar typed = lhs.value ? lhs : rhs;
  lhs = lhs.materialize(*typed.builder, typed.type);
  rhs = rhs.materialize(*typed.builder, typed.type);
}

Scalar Scalar::call(StringRef name) const {
  return emit(*builder, name, value, type);
}

Scalar Scalar::call(StringRef name, const Scalar &other) const {
  Scalar lhs = *this, rhs = other;
  unify(lhs, rhs);
  return emit(*lhs.builder, name, {lhs.value, rhs.value}, lhs.type);
}

Scalar Scalar::to(Type target) const {
  if (!value || type == target)
    return *this;
  auto convert = [&](StringRef name, const Scalar &x, Type result) {
    return emit(*builder, name, x.value, result);
  };
  Type i64 = builder->getI64Type();
  if (target.isInteger(1))
    return differs(*this, 0);
  if (type.isIndex())
    return convert("arith.index_cast", *this, i64).to(target);
  if (target.isIndex())
    return convert("arith.index_cast", to(i64), target);

  unsigned from = type.getIntOrFloatBitWidth();
  unsigned bits = target.getIntOrFloatBitWidth();
  if (Type wide = getComputeType(target); wide != target)
    return convert("arith.truncf", to(wide), target);
  if (isa<FloatType>(target))
    return convert(isFloat()      ? from < bits ? "arith.extf" : "arith.truncf"
                   : isUnsigned() ? "arith.uitofp"
                                  : "arith.sitofp",
                   *this, target);
  if (isFloat()) {
    // Out of range, LLVM's conversions give poison, which passes any check.
    bool isU64 = target.isUnsignedInteger(64);
    double limit = isU64 ? 0x1p64 : 0x1p63;
    Scalar x = where(equals(*this, *this), *this, 0);
    Scalar whole = where(x >= limit, getHighest(isU64 ? target : i64),
                         convert("arith.fptosi", greatest(x, -0x1p63), i64));
    if (isU64)
      whole = where((x >= 0x1p63) & (x < limit),
                    convert("arith.fptoui", x, i64), whole);
    return whole.to(target);
  }
  if (from == bits)
    return {*builder, value, target};
  return convert(from > bits    ? "arith.trunci"
                 : isUnsigned() ? "arith.extui"
                                : "arith.extsi",
                 *this, target);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

namespace {
/// One operation, for each kind of operand.
struct Arithmetic {
  StringRef onFloats, onSigned, onUnsigned;
  int64_t (*fold)(int64_t, int64_t);

  Scalar operator()(const Scalar &lhs, const Scalar &rhs) const {
    const Scalar &typed = lhs.value ? lhs : rhs;
    if (!typed.value)
      return fold(*lhs.getConstant(), *rhs.getConstant());
    return lhs.call(typed.isFloat()      ? onFloats
                    : typed.isUnsigned() ? onUnsigned
                                         : onSigned,
                    rhs);
  }
};
} // namespace

template <typename Function>
static int64_t wrapping(int64_t lhs, int64_t rhs) {
  return int64_t(Function()(uint64_t(lhs), uint64_t(rhs)));
}

Scalar lowering::operator+(const Scalar &lhs, const Scalar &rhs) {
  if (lhs.is(0) || rhs.is(0))
    return lhs.is(0) ? rhs : lhs;
  return Arithmetic{"arith.addf", "arith.addi", "arith.addi",
                    wrapping<std::plus<>>}(lhs, rhs);
}

Scalar lowering::operator-(const Scalar &lhs, const Scalar &rhs) {
  if (rhs.is(0))
    return lhs;
  return Arithmetic{"arith.subf", "arith.subi", "arith.subi",
                    wrapping<std::minus<>>}(lhs, rhs);
}

Scalar lowering::operator*(const Scalar &lhs, const Scalar &rhs) {
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  return Arithmetic{"arith.mulf", "arith.muli", "arith.muli",
                    wrapping<std::multiplies<>>}(lhs, rhs);
}

// A literal divisor of 0 only occurs behind a check that has failed.
Scalar lowering::operator/(const Scalar &lhs, const Scalar &rhs) {
  if (rhs.is(1))
    return lhs;
  return Arithmetic{"arith.divf", "arith.divsi", "arith.divui",
                    [](int64_t a, int64_t b) { return b ? a / b : 0; }}(lhs,
                                                                        rhs);
}

Scalar lowering::operator%(const Scalar &lhs, const Scalar &rhs) {
  return Arithmetic{"arith.remf", "arith.remsi", "arith.remui",
                    [](int64_t a, int64_t b) { return b ? a % b : 0; }}(lhs,
                                                                        rhs);
}

/// Whether one is a condition and the other a literal, which ends up in `rhs`.
static bool sortConditions(Scalar &lhs, Scalar &rhs) {
  if (!lhs.value)
    std::swap(lhs, rhs);
  return lhs.value && !rhs.value && lhs.type.isInteger(1);
}

Scalar lowering::operator&(const Scalar &lhs, const Scalar &rhs) {
  if (Scalar a = lhs, b = rhs; sortConditions(a, b))
    return b.is(0) ? b : a;
  return Arithmetic{"", "arith.andi", "arith.andi",
                    wrapping<std::bit_and<>>}(lhs, rhs);
}

Scalar lowering::operator|(const Scalar &lhs, const Scalar &rhs) {
  if (Scalar a = lhs, b = rhs; sortConditions(a, b))
    return b.is(0) ? a : b;
  return Arithmetic{"", "arith.ori", "arith.ori", wrapping<std::bit_or<>>}(lhs,
                                                                           rhs);
}

Scalar lowering::operator^(const Scalar &lhs, const Scalar &rhs) {
  return Arithmetic{"", "arith.xori", "arith.xori",
                    wrapping<std::bit_xor<>>}(lhs, rhs);
}

Scalar lowering::least(const Scalar &lhs, const Scalar &rhs) {
  return Arithmetic{"arith.minimumf", "arith.minsi", "arith.minui",
                    [](int64_t a, int64_t b) { return std::min(a, b); }}(lhs,
                                                                         rhs);
}

Scalar lowering::greatest(const Scalar &lhs, const Scalar &rhs) {
  return Arithmetic{"arith.maximumf", "arith.maxsi", "arith.maxui",
                    [](int64_t a, int64_t b) { return std::max(a, b); }}(lhs,
                                                                         rhs);
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

using FloatTest = arith::CmpFPredicate;
using IntegerTest = arith::CmpIPredicate;

static Scalar compare(Scalar lhs, Scalar rhs, FloatTest onFloats,
                      IntegerTest onSigned, IntegerTest onUnsigned) {
  if ((!lhs.value && !rhs.value) || (lhs.isSame(rhs) && lhs.type.isIndex()))
    return arith::applyCmpPredicate(onSigned,
                                    APInt(64, lhs.getConstant().value_or(0)),
                                    APInt(64, rhs.getConstant().value_or(0)));
  unify(lhs, rhs);
  ImplicitLocOpBuilder &b = *lhs.builder;
  Value result;
  if (lhs.isFloat())
    result = arith::CmpFOp::create(b, onFloats, lhs.value, rhs.value);
  else
    result = arith::CmpIOp::create(b, lhs.isUnsigned() ? onUnsigned : onSigned,
                                   lhs.value, rhs.value);
  return {b, result, result.getType()};
}

Scalar lowering::equals(const Scalar &lhs, const Scalar &rhs) {
  return compare(lhs, rhs, FloatTest::OEQ, IntegerTest::eq, IntegerTest::eq);
}

Scalar lowering::differs(const Scalar &lhs, const Scalar &rhs) {
  return compare(lhs, rhs, FloatTest::UNE, IntegerTest::ne, IntegerTest::ne);
}

Scalar lowering::operator<(const Scalar &lhs, const Scalar &rhs) {
  return compare(lhs, rhs, FloatTest::OLT, IntegerTest::slt, IntegerTest::ult);
}

Scalar lowering::operator<=(const Scalar &lhs, const Scalar &rhs) {
  return compare(lhs, rhs, FloatTest::OLE, IntegerTest::sle, IntegerTest::ule);
}

Scalar lowering::where(const Scalar &condition, const Scalar &yes,
                       const Scalar &no) {
  if (!condition.value || yes.isSame(no))
    return condition.is(0) ? no : yes;
  ImplicitLocOpBuilder &b = *condition.builder;
  Type type = yes.value ? yes.type : no.value ? no.type : b.getIndexType();
  return emit(b, "arith.select",
              {condition.value, yes.materialize(b, type).value,
               no.materialize(b, type).value},
              type);
}

//===----------------------------------------------------------------------===//
// Lists
//===----------------------------------------------------------------------===//

Scalar lowering::product(Index factors) {
  Scalar total = 1;
  for (const Scalar &factor : factors)
    total = total * factor;
  return total;
}

Scalars lowering::join(std::initializer_list<Index> parts) {
  Scalars all;
  for (Index part : parts)
    llvm::append_range(all, part);
  return all;
}

Scalars lowering::shift(Index index, Index offsets) {
  Scalars moved;
  for (auto [position, offset] : llvm::zip_equal(index, offsets))
    moved.push_back(position + offset);
  return moved;
}

Scalars lowering::with(Index index, size_t axis, const Scalar &entry) {
  Scalars changed(index);
  changed[axis] = entry;
  return changed;
}
