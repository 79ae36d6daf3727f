#include "rewright/Dialect/ONNX/ONNX.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace rewright::onnx;

static bool byName(StringAttr lhs, StringAttr rhs) {
  return lhs.getValue() < rhs.getValue();
}

Dim::Dim(int64_t value) : known(value != INT64_MIN) {
  if (known && value != 0)
    terms.push_back({value, {}});
}

Dim::Dim(StringAttr symbol) : terms{{1, {symbol}}}, known(true) {}

Dim Dim::sum(SmallVector<Term, 1> terms) {
  for (Term &term : terms)
    llvm::sort(term.symbols, byName);
  llvm::sort(terms, [](const Term &lhs, const Term &rhs) {
    if (lhs.symbols.size() != rhs.symbols.size())
      return lhs.symbols.size() > rhs.symbols.size();
    return std::ranges::lexicographical_compare(lhs.symbols, rhs.symbols,
                                                byName);
  });
  Dim result = 0;
  for (Term &term : terms) {
    if (result.terms.empty() || result.terms.back().symbols != term.symbols)
      result.terms.push_back(std::move(term));
    else if (int64_t &total = result.terms.back().coefficient;
             llvm::AddOverflow(total, term.coefficient, total))
      return {};
  }
  llvm::erase_if(result.terms,
                 [](const Term &term) { return term.coefficient == 0; });
  // Without INT64_MIN, every coefficient can be negated.
  bool fits = llvm::all_of(result.terms, [](const Term &term) {
    return term.symbols.size() <= maxDegree && term.coefficient != INT64_MIN;
  });
  return fits && result.terms.size() <= maxTerms ? result : Dim();
}

std::optional<int64_t> Dim::getConstant() const {
  if (!known || (!terms.empty() && !terms.front().symbols.empty()))
    return std::nullopt;
  return terms.empty() ? 0 : terms.front().coefficient;
}

StringAttr Dim::getSymbol() const {
  bool isSymbol = terms.size() == 1 && terms[0].coefficient == 1 &&
                  terms[0].symbols.size() == 1;
  return isSymbol ? terms[0].symbols[0] : nullptr;
}

static void printSymbol(raw_ostream &os, StringRef name) {
  auto isPart = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  if (!name.empty() && !llvm::isDigit(name[0]) && llvm::all_of(name, isPart)) {
    os << name;
    return;
  }
  os << '"';
  llvm::printEscapedString(name, os);
  os << '"';
}

std::string Dim::str() const {
  if (terms.empty())
    return known ? "0" : "?";
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const Term &term : terms) {
    bool isFirst = &term == terms.begin();
    if (term.coefficient < 0)
      os << (isFirst ? "-" : " - ");
    else if (!isFirst)
      os << " + ";
    llvm::ListSeparator times("*");
    if (std::abs(term.coefficient) != 1 || term.symbols.empty())
      os << times << std::abs(term.coefficient);
    for (StringAttr symbol : term.symbols)
      printSymbol(os << times, symbol);
  }
  return text;
}

Dim rewright::onnx::operator+(const Dim &lhs, const Dim &rhs) {
  if (!lhs.isKnown() || !rhs.isKnown())
    return {};
  SmallVector<Dim::Term, 1> terms(lhs.getTerms());
  llvm::append_range(terms, rhs.getTerms());
  return Dim::sum(std::move(terms));
}

Dim rewright::onnx::operator-(const Dim &lhs, const Dim &rhs) {
  return lhs + rhs * -1;
}

Dim rewright::onnx::operator*(const Dim &lhs, const Dim &rhs) {
  if (!lhs.isKnown() || !rhs.isKnown())
    return {};
  SmallVector<Dim::Term, 1> terms;
  for (const Dim::Term &left : lhs.getTerms()) {
    for (const Dim::Term &right : rhs.getTerms()) {
      Dim::Term &term = terms.emplace_back(left);
      llvm::append_range(term.symbols, right.symbols);
      if (llvm::MulOverflow(left.coefficient, right.coefficient,
                            term.coefficient))
        return {};
    }
  }
  return Dim::sum(std::move(terms));
}

llvm::hash_code rewright::onnx::hash_value(const Dim &dim) {
  llvm::hash_code hash(dim.isKnown());
  for (const Dim::Term &term : dim.getTerms())
    hash = llvm::hash_combine(hash, term.coefficient,
                              llvm::hash_combine_range(term.symbols));
  return hash;
}

llvm::hash_code rewright::onnx::hash_value(const Dims &dims) {
  return llvm::hash_combine_range(dims);
}

//===----------------------------------------------------------------------===//
// #onnx.dims
//===----------------------------------------------------------------------===//

static ParseResult parseTerm(AsmParser &parser, Dim &product) {
  do {
    int64_t number;
    std::string name;
    if (OptionalParseResult parsed = parser.parseOptionalInteger(number);
        parsed.has_value()) {
      if (failed(*parsed))
        return failure();
      product = product * number;
    } else {
      if (parser.parseKeywordOrString(&name))
        return failure();
      product = product * Dim(parser.getBuilder().getStringAttr(name));
    }
  } while (succeeded(parser.parseOptionalStar()));
  return success();
}

static ParseResult parseDim(AsmParser &parser, Dim &dim) {
  if (succeeded(parser.parseOptionalQuestion()))
    return success();
  dim = 0;
  bool isNegative = succeeded(parser.parseOptionalMinus());
  do {
    Dim term = isNegative ? -1 : 1;
    if (parseTerm(parser, term))
      return failure();
    dim = dim + term;
    isNegative = succeeded(parser.parseOptionalMinus());
  } while (isNegative || succeeded(parser.parseOptionalPlus()));
  return success();
}

Attribute DimsAttr::parse(AsmParser &parser, Type) {
  Dims dims;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, [&] {
        return parseDim(parser, dims.emplace_back());
      }))
    return {};
  return get(parser.getContext(), dims);
}

void DimsAttr::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(getDims(), printer,
                        [&](const Dim &dim) { printer << dim.str(); });
  printer << '>';
}

LogicalResult
DimsAttr::verifyEncoding(ArrayRef<int64_t> shape, Type,
                         function_ref<InFlightDiagnostic()> emitError) const {
  size_t dynamic = llvm::count(shape, ShapedType::kDynamic);
  if (dynamic == getDims().size())
    return success();
  return emitError() << "the tensor has " << dynamic
                     << " dynamic extents, but its encoding has "
                     << getDims().size();
}
