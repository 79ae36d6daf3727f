#include "Expansion.h"

#include "rewright/Dialect/ONNX/ShapeInference.h"
#include "rewright/Support/Dialect.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

std::optional<int64_t> Expr::getRank() const {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? std::optional(type.getRank()) : std::nullopt;
}

Expr Expr::apply(StringRef name, ArrayRef<Setting> settings) const {
  return owner->make(name, *this, settings);
}

Expr Expr::like(double number) const {
  return owner->wrap(owner->scalar(number, getType()));
}

Expr Expr::cast(Type type) const {
  return !value || getType() == type
             ? *this
             : apply("Cast", {{"to", toDataType(type)}});
}

Expr Expr::widen() const {
  Type type = getType();
  return cast(type.isInteger() || type.isF64() ? owner->builder.getF64Type()
                                               : owner->builder.getF32Type());
}

// Max and Min broadcast only since opset 8.

Expr Expr::atLeast(double bound) const {
  return owner->getOpset() < 8
             ? apply("Clip", {{"min", bound}, {"max", INFINITY}})
             : combine("Max", *this, bound);
}

Expr Expr::atMost(double bound) const {
  return owner->getOpset() < 8
             ? apply("Clip", {{"min", -INFINITY}, {"max", bound}})
             : combine("Min", *this, bound);
}

Size Expr::getExtent(int64_t axis) const {
  if (auto type = dyn_cast<RankedTensorType>(value.getType())) {
    if (std::optional<int64_t> found = normalizeAxis(axis, type.getRank())) {
      axis = *found;
      if (!type.isDynamicDim(axis))
        return type.getDimSize(axis);
    }
  }
  return owner->make("Gather", {apply("Shape"), owner->list({axis})});
}

static std::optional<Extents> getNumbers(ArrayRef<Size> sizes) {
  if (llvm::any_of(sizes, [](const Size &size) { return bool(size.tensor); }))
    return std::nullopt;
  return llvm::map_to_vector<4>(sizes, [](Size size) { return size.number; });
}

Expr Expr::reshape(ArrayRef<Size> shape) const {
  std::optional<Extents> numbers = getNumbers(shape);
  bool allowsZero =
      owner->getOpset() >= 14 && (!numbers || llvm::is_contained(*numbers, 0));
  return owner->make("Reshape", {*this, owner->list(shape)},
                     {{"allowzero", allowsZero}});
}

Expr Expr::reshapeLike(Expr model) const {
  auto type = llvm::cast<TensorType>(model.value.getType());
  if (type.hasStaticShape())
    return reshape(SmallVector<Size>(type.getShape()));
  return owner->make("Reshape", {*this, model.apply("Shape")},
                     {{"allowzero", owner->getOpset() >= 14}});
}

Expr Expr::transpose(ArrayRef<int64_t> order) const {
  return llvm::is_sorted(order) ? *this : apply("Transpose", {{"perm", order}});
}

Expr Expr::unsqueeze(ArrayRef<int64_t> axes) const {
  return axes.empty() ? *this : apply("Unsqueeze", {{"axes", axes}});
}

Expr Expr::slice(int64_t axis, Size start, Size end, Size step) const {
  return owner->make("Slice", {*this, owner->list(start), owner->list(end),
                               owner->list({axis}), owner->list(step)});
}

Expr Expr::reduce(StringRef name, ArrayRef<int64_t> axes) const {
  return axes.empty() ? *this : apply(name, {{"axes", axes}});
}

static Size combineSizes(StringRef name, Size lhs, Size rhs) {
  Expansion *owner = (lhs.tensor ? lhs : rhs).tensor.owner;
  return owner->make(name, {owner->list(lhs), owner->list(rhs)});
}

// Sizes wrap, and x / 0 is 0: only an invalid or empty op has such extents.

Size decompose::operator+(Size lhs, Size rhs) {
  if (lhs.tensor || rhs.tensor)
    return combineSizes("Add", lhs, rhs);
  return int64_t(uint64_t(lhs.number) + rhs.number);
}

Size decompose::operator-(Size lhs, Size rhs) {
  if (lhs.tensor || rhs.tensor)
    return combineSizes("Sub", lhs, rhs);
  return int64_t(uint64_t(lhs.number) - rhs.number);
}

Size decompose::operator*(Size lhs, Size rhs) {
  if (lhs.is(1) || rhs.is(1))
    return lhs.is(1) ? rhs : lhs;
  if (lhs.tensor || rhs.tensor)
    return combineSizes("Mul", lhs, rhs);
  return int64_t(uint64_t(lhs.number) * rhs.number);
}

Size decompose::operator/(Size lhs, Size rhs) {
  if (lhs.tensor || rhs.tensor)
    return combineSizes("Div", lhs, rhs);
  return rhs.number > 0 ? lhs.number / rhs.number : 0;
}

/// `term` as a value; a number takes the type of `other`.
static Expr resolve(Term term, Term other) {
  return term.expr ? term.expr : other.expr.like(term.number);
}

Expr decompose::combine(StringRef name, Term lhs, Term rhs) {
  Expr left = resolve(lhs, rhs);
  return left.owner->make(name, {left, resolve(rhs, lhs)});
}

Expr decompose::where(Expr condition, Term onTrue, Term onFalse) {
  return condition.owner->make(
      "Where", {condition, resolve(onTrue, onFalse), resolve(onFalse, onTrue)});
}

Expr Expansion::getParameter(StringRef name) {
  if (Expr operand = (*this)[getSchema(op)->findParameter(name)->operand])
    return operand;
  Tensor value = getTensor(op, name);
  return value ? wrap(constant(value)) : Expr();
}

Type Expansion::getDataType(StringRef name, Type fallback) const {
  Type type = fromDataType(op->getContext(), getInt(name));
  return type ? type : fallback;
}

Expr Expansion::make(StringRef name, ArrayRef<Expr> inputs,
                     ArrayRef<Setting> settings, Type type) {
  Operation *built = createOp(
      name, llvm::map_to_vector(inputs, [](Expr x) { return x.value; }),
      settings, type);
  Value result = built->getResult(0);
  if (isValidQuietly(built) && succeeded(inferTypes(built)))
    return wrap(result);
  // The rule runs to its end all the same, and needs a type to go on with.
  hasFailed = true;
  if (isa<UnknownType>(result.getType()))
    result.setType(UnrankedTensorType::get(builder.getF32Type()));
  return wrap(result);
}

Expr Expansion::list(ArrayRef<Size> sizes) {
  if (std::optional<Extents> numbers = getNumbers(sizes))
    return wrap(ints(*numbers));
  if (sizes.size() == 1)
    return sizes[0].tensor;
  return make("Concat",
              llvm::map_to_vector(sizes, [&](Size size) { return list(size); }),
              {{"axis", 0}});
}

Expr Expansion::iota(Size count) {
  Expr limit = list(count).reshape({});
  return make("Range", {limit.like(0), limit, limit.like(1)});
}

void Expansion::buildBody(
    Operation *parent, ArrayRef<Type> argumentTypes,
    function_ref<SmallVector<Expr>(ArrayRef<Expr>)> body) {
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&parent->getRegion(0));
  SmallVector<Expr> arguments;
  for (Type type : argumentTypes)
    arguments.push_back(wrap(block->addArgument(type, loc)));
  YieldOp::create(
      builder, loc,
      llvm::map_to_vector(body(arguments), [](Expr x) { return x.value; }));
}

std::optional<Extents> decompose::getAxesFrom(Expr x, int64_t first) {
  // The bound keeps a wild axis from making a long list.
  constexpr int64_t maxUnknownRank = 64;
  std::optional<int64_t> rank = x.getRank();
  if (!rank && first < 0 && first >= -maxUnknownRank &&
      x.owner->getOpset() >= 11)
    return llvm::to_vector<4>(llvm::seq<int64_t>(first, 0));
  if (!rank || first < -*rank || first > *rank)
    return std::nullopt;
  return llvm::to_vector<4>(
      llvm::seq(first < 0 ? first + *rank : first, *rank));
}
