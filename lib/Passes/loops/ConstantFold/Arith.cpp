#include "Arith.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Tensor/Elementwise.h"

#include <variant>

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;

namespace {

enum class Other { Convert, Bitcast, Select, CompareInts, CompareFloats };

/// Which of an op's signless integers are meant as unsigned.
enum class Unsigned { None, Operands, Result };

struct Rule {
  std::variant<UnaryOp, BinaryOp, Other> action;
  Unsigned meantUnsigned = Unsigned::None;
};

} // namespace

static const Rule *findRule(Operation *op) {
  using enum UnaryOp;
  using enum BinaryOp;
  using enum Other;
  using enum Unsigned;
  static const llvm::StringMap<Rule> rules = {
      {"arith.addf", {Add}},
      {"arith.addi", {Add}},
      {"arith.andi", {And}},
      {"arith.bitcast", {Bitcast}},
      {"arith.cmpf", {CompareFloats}},
      {"arith.cmpi", {CompareInts}},
      {"arith.divf", {Divide}},
      {"arith.divsi", {Divide}},
      {"arith.divui", {Divide, Operands}},
      {"arith.extf", {Convert}},
      {"arith.extsi", {Convert}},
      {"arith.extui", {Convert, Operands}},
      {"arith.fptosi", {Convert}},
      {"arith.fptoui", {Convert, Result}},
      {"arith.maximumf", {Maximum}},
      {"arith.maxnumf", {MaximumNumber}},
      {"arith.maxsi", {Maximum}},
      {"arith.maxui", {Maximum, Operands}},
      {"arith.minimumf", {Minimum}},
      {"arith.minnumf", {MinimumNumber}},
      {"arith.minsi", {Minimum}},
      {"arith.minui", {Minimum, Operands}},
      {"arith.mulf", {Multiply}},
      {"arith.muli", {Multiply}},
      {"arith.negf", {Negate}},
      {"arith.ori", {Or}},
      {"arith.remf", {Remainder}},
      {"arith.remsi", {Remainder}},
      {"arith.remui", {Remainder, Operands}},
      {"arith.select", {Select}},
      {"arith.shli", {ShiftLeft}},
      {"arith.shrsi", {ShiftRight}},
      {"arith.shrui", {ShiftRight, Operands}},
      {"arith.sitofp", {Convert}},
      {"arith.subf", {Subtract}},
      {"arith.subi", {Subtract}},
      {"arith.truncf", {Convert}},
      {"arith.trunci", {Convert}},
      {"arith.uitofp", {Convert, Operands}},
      {"arith.xori", {Xor}},
      {"math.absf", {Abs}},
      {"math.absi", {Abs}},
      {"math.ceil", {Ceil}},
      {"math.cos", {Cos}},
      {"math.ctlz", {CountLeadingZeros}},
      {"math.erf", {Erf}},
      {"math.exp", {Exp}},
      {"math.floor", {Floor}},
      {"math.log", {Log}},
      {"math.powf", {Power}},
      {"math.roundeven", {RoundEven}},
      {"math.rsqrt", {Rsqrt}},
      {"math.sin", {Sin}},
      {"math.sqrt", {Sqrt}},
      {"math.tanh", {Tanh}},
  };
  auto found = rules.find(op->getName().getStringRef());
  return found == rules.end() ? nullptr : &found->second;
}

bool rewright::hasArithRule(Operation *op) {
  if (op->getNumResults() != 1 ||
      !isa<TensorType>(op->getResult(0).getType()) || !findRule(op))
    return false;
  if (auto narrowing = dyn_cast<arith::TruncFOp>(op);
      narrowing && narrowing.getRoundingmode())
    return false;
  // The engine takes an i1 for a truth value, not for a number of one bit.
  bool takesTruth = isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                        arith::SelectOp, arith::ExtUIOp, arith::UIToFPOp>(op);
  bool givesTruth = takesTruth || isa<arith::CmpIOp, arith::CmpFOp>(op);
  auto isSupported = [](Value value, bool mayBeBool) {
    ElementType type = ElementType::get(getElementTypeOrSelf(value));
    return type && (mayBeBool || !type.isBool());
  };
  return isSupported(op->getOperands().back(), takesTruth) &&
         isSupported(op->getResult(0), givesTruth);
}

static Tensor compare(arith::CmpIPredicate predicate, Tensor a, Tensor b) {
  using enum arith::CmpIPredicate;
  if (llvm::is_contained({ult, ule, ugt, uge}, predicate)) {
    a = asUnsigned(a);
    b = asUnsigned(b);
  }
  if (llvm::is_contained({slt, sle, ult, ule}, predicate))
    std::swap(a, b);
  if (predicate == eq || predicate == ne) {
    Tensor equal = binary(BinaryOp::Equal, a, b);
    return predicate == eq ? equal : unary(UnaryOp::Not, equal);
  }
  bool strict = llvm::is_contained({slt, sgt, ult, ugt}, predicate);
  return binary(strict ? BinaryOp::Greater : BinaryOp::GreaterEqual, a, b);
}

/// Two floats are less, equal, greater or unordered; arith says which of these
/// four outcomes the predicate accepts.
static Tensor compare(arith::CmpFPredicate predicate, const Tensor &a,
                      const Tensor &b) {
  int64_t accepted = 0;
  for (auto [outcome, sample] : llvm::enumerate(std::array{
           -1.0, 0.0, 1.0, std::numeric_limits<double>::quiet_NaN()}))
    accepted |=
        arith::applyCmpPredicate(predicate, APFloat(sample), APFloat(0.0))
        << outcome;
  Kernel kernel = makeKernel<double, 2>(
      [](double x, double y, int64_t mask) {
        return (mask & (x < y ? 1 : x == y ? 2 : x > y ? 4 : 8)) != 0;
      },
      accepted);
  return map(kernel, a.getType().getBool(), Overflow::Wrap, a, b);
}

/// Through unsigned integers, whose spare bits are zero as those of floats are.
static Tensor bitcast(const Tensor &input, ElementType type) {
  ElementType word = type.getUnsigned(type.getBits());
  Tensor bits =
      input.getType().isFloat() ? input.reinterpret(word) : asUnsigned(input);
  return type.isFloat() ? bits.reinterpret(type) : convert(bits, type);
}

Tensor rewright::evaluateArith(const FoldRequest &request) {
  Operation *op = request.op;
  ElementType type = ElementType::get(getElementTypeOrSelf(op->getResult(0)));
  if (!request.admitsBroadcast(request.operands, type))
    return {};
  const Rule &rule = *findRule(op);
  SmallVector<Tensor, 3> in(request.operands);
  if (rule.meantUnsigned == Unsigned::Operands)
    for (Tensor &operand : in)
      operand = asUnsigned(operand);

  if (const auto *kind = std::get_if<UnaryOp>(&rule.action))
    return unary(*kind, in[0]);
  if (const auto *kind = std::get_if<BinaryOp>(&rule.action))
    return convert(binary(*kind, in[0], in[1]), type);
  switch (std::get<Other>(rule.action)) {
  case Other::Convert:
    if (rule.meantUnsigned == Unsigned::Result)
      in[0] = convert(in[0], type.getUnsigned(type.getBits()));
    return convert(in[0], type);
  case Other::Bitcast:
    return bitcast(in[0], type);
  case Other::Select:
    return select(in[0], in[1], in[2]);
  case Other::CompareInts:
    return compare(cast<arith::CmpIOp>(op).getPredicate(), in[0], in[1]);
  case Other::CompareFloats:
    return compare(cast<arith::CmpFOp>(op).getPredicate(), in[0], in[1]);
  }
  llvm_unreachable("all actions are handled");
}
