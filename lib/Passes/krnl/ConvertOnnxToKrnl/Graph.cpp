#include "Graph.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

/// More than any memory holds, and far from overflow when counted in bytes.
constexpr int64_t maxElements = int64_t(1) << 48;

std::string lowering::getOpName(Operation *op) {
  auto custom = dyn_cast<CustomOp>(op);
  if (!custom)
    return op->getName().stripDialect().str();
  StringRef domain = custom.getDomain();
  return (domain + (domain.empty() ? "" : ".") + custom.getOpType()).str();
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

const Buffer *Graph::find(Value value) {
  if (!values.contains(value.getAsOpaquePointer())) {
    ElementsAttr constant = getConstantAttr(value);
    if (!constant)
      return nullptr;
    define(value, b.global(constant), *getDims(constant.getType()));
  }
  return &values[value.getAsOpaquePointer()].first;
}

void Graph::define(Value value, Value memref, const Dims &dims) {
  values[value.getAsOpaquePointer()] = {
      Buffer{&b, memref, getElementType(value), emit(dims)}, dims};
  for (auto [inferred, own] :
       llvm::zip(getExtents(value).value_or(Dims()), dims))
    if (StringAttr symbol = inferred.getSymbol())
      translations.try_emplace(symbol, own);
}

// The run time checks that the extents of one name are equal.
void Graph::defineArgument(Value value, Value memref) {
  Dims dims = *getExtents(value);
  for (auto [axis, dim] : llvm::enumerate(dims)) {
    if (dim.getConstant())
      continue;
    StringAttr symbol = dim.getSymbol();
    dim = translations.lookup(symbol);
    if (!dim.isKnown())
      dim = name({b, b.index(b.dim(memref, int64_t(axis))), b.getIndexType()});
    if (symbol)
      translations[symbol] = dim;
  }
  define(value, memref, dims);
}

Type Graph::getType(Value value) {
  return getTensorType(values[value.getAsOpaquePointer()].second,
                       getElementType(value));
}

Dim Graph::translate(const Dim &inferred) const {
  Dim total = inferred.isKnown() ? 0 : Dim();
  for (const Dim::Term &term : inferred.getTerms()) {
    Dim part = term.coefficient;
    for (StringAttr symbol : term.symbols)
      part = part * translations.lookup(symbol);
    total = total + part;
  }
  return total;
}

std::optional<Dims> Graph::getContents(Value value) {
  if (auto known = contents.find(value); known != contents.end())
    return known->second;
  const Buffer &buffer = *find(value);
  std::optional<int64_t> count =
      lowering::product(buffer.extents).getConstant();
  if (!isa<IntegerType>(buffer.type) || !count || *count > maxContents)
    return std::nullopt;

  Dims elements = onnx::getContents(value).value_or(Dims());
  elements.resize(*count);
  for (auto [i, element] : llvm::enumerate(elements)) {
    if ((element = translate(element)).isKnown())
      continue;
    // No symbol is negative, so any integer is the difference of two.
    Scalar read = clip(buffer.view({*count}).load({i}).to(b.getIndexType()),
                       -farAway, farAway);
    element = name(greatest(read, 0));
    element = element - name(greatest(0 - read, 0));
    emitted.try_emplace(element.str(), read);
  }
  return contents[value] = elements;
}

//===----------------------------------------------------------------------===//
// Extents
//===----------------------------------------------------------------------===//

Dim Graph::name(const Scalar &extent) {
  if (std::optional<int64_t> constant = extent.getConstant())
    return *constant;
  Dim symbol(b.getStringAttr("n" + Twine(emitted.size())));
  emitted.try_emplace(symbol.str(), extent);
  return symbol;
}

Scalar Graph::emitSymbol(StringAttr symbol) {
  const Formula &formula = *getFormula(symbol);
  Scalars operands = emit(formula.operands);
  auto combine = [&](const Scalar &lhs, const Scalar &rhs) {
    switch (formula.kind) {
    case Kind::FloorDiv:
      return lhs / greatest(rhs, 1);
    case Kind::Min:
      return least(lhs, rhs);
    case Kind::Max:
      return greatest(lhs, rhs);
    case Kind::Broadcast:
      return where(equals(lhs, 1), rhs, lhs);
    case Kind::Or:
      return where(equals(lhs, 0), rhs, lhs);
    case Kind::Sum:
      return lhs + rhs;
    case Kind::Product:
      return lhs * rhs;
    }
    llvm_unreachable("all kinds are covered");
  };
  return llvm::accumulate(llvm::drop_begin(operands), operands[0], combine);
}

Scalar Graph::emit(const Dim &dim) {
  if (std::optional<int64_t> constant = dim.getConstant())
    return *constant;
  std::string key = dim.str();
  if (auto known = emitted.find(key); known != emitted.end())
    return known->second;
  Scalar total = 0;
  if (StringAttr symbol = dim.getSymbol()) {
    total = emitSymbol(symbol);
  } else {
    for (const Dim::Term &term : dim.getTerms())
      total = total + lowering::product(
                          emit(llvm::to_vector_of<Dim, 4>(term.symbols))) *
                          term.coefficient;
  }
  emitted.try_emplace(key, total);
  return total;
}

Scalars Graph::emit(const Dims &dims) {
  return llvm::map_to_vector<4>(dims,
                                [&](const Dim &dim) { return emit(dim); });
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

void Graph::assume(Relation relation, const Dim &lhs, const Dim &rhs) {
  if (!lhs.isKnown() || !rhs.isKnown())
    return;
  Scalar first = emit(lhs), second = emit(rhs), same = equals(first, second);
  if (relation == Relation::Equal)
    check(same, "has extents that do not match");
  else
    check(same | equals(first, 1) | equals(second, 1),
          "has extents that do not broadcast");
}

void Graph::checkExtents(const Dims &dims) {
  std::string key;
  for (const Dim &dim : dims)
    key += dim.str() + ",";
  if (checkedShapes.contains(key))
    return;
  Scalar fits = true, room = maxElements;
  for (const Scalar &extent : emit(dims)) {
    fits = fits & (extent >= 0) & (extent <= room);
    room = room / greatest(extent, 1);
  }
  check(fits, "would give an extent that is negative or too large");
  if (!fits.is(0))
    checkedShapes.insert(key);
}

void Graph::check(const Scalar &condition, const Twine &message) {
  if (condition.is(0))
    refuse(message);
  if (!condition.value)
    return;
  std::string place = Origin::of(op->getLoc()).describe();
  cf::AssertOp::create(
      b, condition.value,
      (place + (place.empty() ? "" : ": ") + getOpName(op) + " " + message)
          .str());
}

void Graph::refuse(const Twine &reason) {
  if (refusal.empty())
    refusal = reason.str();
}
