#include "rewright/Dialect/ONNX/Extents.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace mlir;
using namespace rewright::onnx;
using Term = Dim::Term;

/// These keep the cost of each operation below a constant.
constexpr size_t maxNameLength = 72, maxBroadcastOperands = 6;
constexpr int maxProofSteps = 24;

static Dim toDim(Term term) { return Dim::sum({std::move(term)}); }

static bool isNegative(const Term &term) { return term.coefficient < 0; }

/// `dim` without the common factor of its coefficients, which is `factor`.
static Dim getPrimitivePart(const Dim &dim, int64_t &factor) {
  factor = 0;
  for (const Term &term : dim.getTerms())
    factor = std::gcd(factor, term.coefficient);
  return ExtentBuilder::divideExactly(dim, factor);
}

/// Unlike `Dim::str`, leaves made-up names unquoted, unless a name of the
/// model's needs its quotes.
static std::string spell(const Dim &dim, bool isFactor) {
  auto isClear = [](StringRef name) {
    return name.ends_with(")") || name.starts_with("?") ||
           (name.find_first_of("0123456789") > 0 &&
            name.find_first_of(" +-*/,(") == StringRef::npos);
  };
  std::string text = dim.str();
  if (llvm::all_of(dim.getTerms(), [&](const Term &term) {
        return llvm::all_of(term.symbols, isClear);
      }))
    std::erase(text, '"');
  bool isAtomic = dim.getSymbol() || dim.getConstant();
  return isFactor && !isAtomic ? "(" + text + ")" : text;
}

Dim ExtentBuilder::getSymbol(Kind kind, Dims operands) {
  if (!llvm::all_of(operands, std::mem_fn(&Dim::isKnown)))
    return {};
  bool isQuotient = kind == Kind::FloorDiv;
  auto parts = llvm::map_to_vector(
      operands, [&](const Dim &dim) { return spell(dim, isQuotient); });
  if (!isQuotient && kind != Kind::Or)
    llvm::sort(parts, std::greater());
  constexpr StringLiteral functions[] = {"floor", "min", "max",    "broadcast",
                                         "or",    "sum", "product"};
  std::string name = functions[size_t(kind)].str() + "(" +
                     llvm::join(parts, isQuotient ? "/" : ", ") + ")";
  if (name.size() > maxNameLength)
    name = "?#" + llvm::utohexstr(llvm::xxh3_64bits(name), /*LowerCase=*/true);

  auto symbol = StringAttr::get(context, name);
  unsigned newest = 0;
  for (const Dim &operand : operands)
    newest = std::max(newest, getNewest(operand));
  numbers[symbol] = newest;
  if (formulaIndices.try_emplace(symbol, formulas.size()).second)
    formulas.push_back({kind, std::move(operands)});
  return Dim(symbol);
}

const ExtentBuilder::Formula *
ExtentBuilder::getFormula(StringAttr symbol) const {
  auto found = formulaIndices.find(symbol);
  return found == formulaIndices.end() ? nullptr : &formulas[found->second];
}

unsigned ExtentBuilder::getNewest(const Dim &dim) const {
  unsigned newest = 0;
  for (const Term &term : dim.getTerms())
    for (StringAttr symbol : term.symbols)
      newest = std::max(newest, numbers.lookup(symbol));
  return newest;
}

//===----------------------------------------------------------------------===//
// Division
//===----------------------------------------------------------------------===//

Dim ExtentBuilder::divideExactly(const Dim &dividend, const Dim &divisor) {
  if (divisor.getTerms().empty())
    return {};
  // Long division: each step cancels the leading term of the rest.
  const Term &leading = divisor.getTerms().front();
  Dim quotient = 0, rest = dividend;
  while (!rest.getTerms().empty() && quotient.isKnown()) {
    Term term = rest.getTerms().front();
    if (term.coefficient % leading.coefficient != 0)
      return {};
    term.coefficient /= leading.coefficient;
    for (StringAttr symbol : leading.symbols) {
      auto *found = llvm::find(term.symbols, symbol);
      if (found == term.symbols.end())
        return {};
      term.symbols.erase(found);
    }
    Dim step = toDim(std::move(term));
    quotient = quotient + step;
    rest = rest - step * divisor;
  }
  return rest.isKnown() ? quotient : Dim();
}

// floor((c*q + r)/c) = q + floor(r/c), where the coefficients of r lie in
// [0, c). So the symbol is not negative, and equal quotients share it.
Dim ExtentBuilder::divideByConstant(const Dim &dividend, int64_t divisor) {
  SmallVector<Term, 1> whole, rest;
  int64_t common = divisor;
  for (const Term &term : dividend.getTerms()) {
    int64_t remainder = llvm::mod(term.coefficient, divisor);
    whole.push_back(
        {llvm::divideFloorSigned(term.coefficient, divisor), term.symbols});
    rest.push_back({remainder, term.symbols});
    if (!term.symbols.empty())
      common = std::gcd(common, remainder);
  }
  Dim quotient = Dim::sum(std::move(whole));
  if (common == divisor)
    return quotient;
  for (Term &term : rest)
    term.coefficient /= common;
  divisor /= common;
  Dim remainder = Dim::sum(std::move(rest));

  // floor(max(x, k)/c) = max(floor(x/c), floor(k/c)), as in a chain of pools.
  if (const Formula *inner = getFormula(remainder.getSymbol());
      inner && inner->kind == Kind::Max && inner->operands[1].getConstant()) {
    Dims operands = inner->operands;
    const Formula *first = getFormula(operands[0].getSymbol());
    if (first && first->kind == Kind::FloorDiv && common == 1)
      return quotient + max(divideByConstant(operands[0], divisor),
                            divideByConstant(operands[1], divisor));
  }

  // floor((floor(x/a) + y)/c) = floor((x + a*y)/(a*c))
  for (const Term &term : remainder.getTerms()) {
    const Formula *inner = getFormula(toDim(term).getSymbol());
    if (!inner || inner->kind != Kind::FloorDiv)
      continue;
    Dim flat =
        inner->operands[0] + inner->operands[1] * (remainder - toDim(term));
    std::optional<int64_t> both = (inner->operands[1] * divisor).getConstant();
    // Each step must raise the divisor, so that there are few of them.
    if (flat.isKnown() && both && common == 1)
      return quotient + divideByConstant(flat, *both);
  }
  return quotient + getSymbol(Kind::FloorDiv, {remainder, divisor});
}

Dim ExtentBuilder::floorDiv(const Dim &dividend, const Dim &divisor) {
  if (!dividend.isKnown())
    return {};
  if (std::optional<int64_t> constant = divisor.getConstant())
    return *constant > 0 ? divideByConstant(dividend, *constant) : Dim();
  int64_t factor;
  Dim primitive = getPrimitivePart(divisor, factor);
  if (Dim quotient = divideExactly(dividend, primitive); quotient.isKnown())
    return divideByConstant(quotient, factor);
  if (!isNonNegative(dividend) || !isNonNegative(divisor))
    return {};
  return getSymbol(Kind::FloorDiv, {dividend, divisor});
}

Dim ExtentBuilder::ceilDiv(const Dim &dividend, const Dim &divisor) {
  if (divisor.getConstant())
    return floorDiv(dividend - 1, divisor) + 1;
  return floorDiv(dividend + divisor - 1, divisor);
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

/// Replaces one formula after another by a bound, until no term is negative.
bool ExtentBuilder::prove(const Dim &dim, int &steps) const {
  if (llvm::none_of(dim.getTerms(), isNegative))
    return dim.isKnown();
  auto holds = [&](const Dim &bound) {
    return --steps > 0 && prove(bound, steps);
  };
  for (const Term &term : dim.getTerms()) {
    for (StringAttr symbol : term.symbols) {
      const Formula *formula = steps > 0 ? getFormula(symbol) : nullptr;
      if (!formula)
        continue;
      ArrayRef<Dim> operands = formula->operands;
      Dim factor = divideExactly(toDim(term), Dim(symbol));
      Dim rest = dim - toDim(term);
      auto holdsAt = [&](const Dim &at) { return holds(rest + factor * at); };
      bool isProven = false;
      if (formula->kind == Kind::Min || formula->kind == Kind::Max) {
        isProven = isNegative(term) == (formula->kind == Kind::Min)
                       ? llvm::any_of(operands, holdsAt)
                       : llvm::all_of(operands, holdsAt);
      } else if (formula->kind == Kind::Or && !isNegative(term)) {
        isProven =
            holdsAt(operands[0]) || (holds(operands[1] - 1) && holdsAt(1));
      } else if (formula->kind == Kind::FloorDiv && operands[1].getConstant()) {
        // x - (c - 1) <= c*floor(x/c) <= x, and n >= 0 if c*n + c - 1 >= 0.
        Dim slack = operands[1] - 1;
        Dim bound = isNegative(term) ? operands[0] : operands[0] - slack;
        isProven = holds(operands[1] * rest + factor * bound + slack);
      }
      if (isProven)
        return true;
    }
  }
  return false;
}

bool ExtentBuilder::isNonNegative(const Dim &dim) const {
  int steps = maxProofSteps;
  return prove(dim, steps);
}

bool ExtentBuilder::isZeroWhenever(const Dim &dim, const Dim &zero) const {
  auto isImplied = [&](const Dim &factor) {
    if (isPositive(factor) || divideExactly(dim, factor).isKnown())
      return true;
    const Formula *formula = getFormula(dim.getSymbol());
    return formula && llvm::is_contained(formula->operands, factor) &&
           (formula->kind == Kind::Broadcast || formula->kind == Kind::Min);
  };
  int64_t factor;
  if (zero.getTerms().size() != 1)
    return isPositive(zero) || isImplied(getPrimitivePart(zero, factor));
  return llvm::all_of(zero.getTerms().front().symbols,
                      [&](StringAttr name) { return isImplied(Dim(name)); });
}

// With lhs - rhs = p - n, min(lhs, rhs) = lhs - p + min(p, n); likewise max.
Dim ExtentBuilder::getExtremum(Kind kind, const Dim &lhs, const Dim &rhs) {
  bool isMin = kind == Kind::Min;
  if (lhs.getConstant() && rhs.getConstant())
    return (lhs.getConstant() < rhs.getConstant()) == isMin ? lhs : rhs;
  Dim difference = lhs - rhs;
  if (isNonNegative(difference))
    return isMin ? rhs : lhs;
  if (isNonNegative(rhs - lhs))
    return isMin ? lhs : rhs;
  SmallVector<Term, 1> terms(difference.getTerms());
  llvm::erase_if(terms, isNegative);
  Dim positive = Dim::sum(std::move(terms));
  return lhs - positive + getSymbol(kind, {positive, positive - difference});
}

Dim ExtentBuilder::min(const Dim &lhs, const Dim &rhs) {
  return getExtremum(Kind::Min, lhs, rhs);
}

Dim ExtentBuilder::max(const Dim &lhs, const Dim &rhs) {
  return getExtremum(Kind::Max, lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Extents
//===----------------------------------------------------------------------===//

/// Whether `extent` can be 1 only if `other` is, and so is their broadcast.
bool ExtentBuilder::absorbs(const Dim &extent, const Dim &other) const {
  if (other == 1 || extent.isSame(other))
    return true;
  if (std::optional<int64_t> constant = extent.getConstant())
    return constant != 1;
  const Formula *formula = getFormula(other.getSymbol());
  if (formula && formula->kind == Kind::Or && formula->operands[0] == extent)
    return true;
  if (formula && formula->kind == Kind::Min &&
      llvm::is_contained(formula->operands, extent) &&
      isPositive(formula->operands[0] + formula->operands[1] - extent))
    return true;
  return !other.getConstant() && isNonNegative(extent - 2);
}

Dim ExtentBuilder::broadcast(const Dim &lhs, const Dim &rhs) {
  if (absorbs(lhs, rhs))
    return lhs;
  if (absorbs(rhs, lhs))
    return rhs;
  // As a set, the operands give one symbol in any order and with any repeats.
  Dims operands;
  for (const Dim *side : {&lhs, &rhs}) {
    const Formula *formula = getFormula(side->getSymbol());
    bool isSet = formula && formula->kind == Kind::Broadcast;
    for (const Dim &dim : isSet ? ArrayRef(formula->operands) : *side) {
      if (llvm::any_of(operands, [&](auto &old) { return absorbs(old, dim); }))
        continue;
      llvm::erase_if(operands, [&](auto &old) { return absorbs(dim, old); });
      operands.push_back(dim);
    }
  }
  if (operands.size() > maxBroadcastOperands)
    operands = {lhs, rhs};
  return operands.size() == 1 ? operands[0]
                              : getSymbol(Kind::Broadcast, operands);
}

Dim ExtentBuilder::orElse(const Dim &extent, const Dim &fallback) {
  if (extent == 0)
    return fallback;
  if (isZeroWhenever(fallback, extent))
    return extent;
  const Formula *formula = getFormula(fallback.getSymbol());
  if (formula && formula->kind == Kind::Or && formula->operands[0] == extent)
    return fallback;
  return getSymbol(Kind::Or, {extent, fallback});
}

Dim ExtentBuilder::sum(ArrayRef<Dim> extents) {
  Dim total = 0;
  for (const Dim &extent : extents) {
    Dim next = total + extent;
    total = next.isKnown() ? next : getSymbol(Kind::Sum, {total, extent});
  }
  return total;
}

Dim ExtentBuilder::product(ArrayRef<Dim> extents) {
  if (llvm::is_contained(extents, Dim(0)))
    return 0;
  Dim total = 1;
  for (const Dim &extent : extents) {
    Dim next = total * extent;
    total = next.isKnown() ? next : getSymbol(Kind::Product, {total, extent});
  }
  return total;
}
