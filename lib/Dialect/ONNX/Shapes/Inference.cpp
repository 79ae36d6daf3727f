#include "Inference.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::shapes;

/// Deeper regions and calls are left as they are.
constexpr unsigned maxDepth = 64;

bool onnx::isAnonymous(const Dim &dim) {
  auto isPlaceholder = [](StringRef name) {
    return name.contains('?') ||
           llvm::is_contained({"", "None", "-1", "*", "unk", "unknown"}, name);
  };
  return llvm::any_of(dim.getTerms(), [&](const Dim::Term &term) {
    return llvm::any_of(term.symbols, isPlaceholder);
  });
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

static bool holdsSequence(Type type) {
  auto optional = dyn_cast<OptionalType>(type);
  return isa<SequenceType>(optional ? optional.getElementType() : type);
}

static Type getNamedType(Value value) {
  Type type = value.getType();
  auto argument = dyn_cast<BlockArgument>(value);
  auto function = dyn_cast_if_present<func::FuncOp>(
      argument ? argument.getOwner()->getParentOp() : nullptr);
  if (!function || function->hasAttr(functionAttrName))
    return type;
  return mapExtents(type, [&](const Dim &dim, size_t axis) {
    // Models give one name to an extent in which a sequence's elements differ.
    if (holdsSequence(type))
      return Dim();
    if (dim.isKnown() && !isAnonymous(dim))
      return dim;
    return Dim(StringAttr::get(type.getContext(),
                               "?arg" + Twine(argument.getArgNumber()) + "." +
                                   Twine(axis)));
  });
}

Type Reader::getType(Value value) { return getNamedType(value); }

bool Reader::isEmptySequence(Value value) {
  return value.getDefiningOp<SequenceEmptyOp>() ||
         emptyArguments.contains(value);
}

static bool hasContents(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type &&
         (type.getElementType().isSignlessInteger() ||
          isa<Float32Type, Float64Type>(type.getElementType())) &&
         countElements(type.getShape()) <= maxContents;
}

std::optional<Dims> Reader::getContents(Value value) {
  if (!hasContents(value))
    return std::nullopt;
  SmallVector<Value> stack = {value};
  while (!stack.empty()) {
    Value top = stack.back();
    auto result = dyn_cast<OpResult>(top);
    if (contents.contains(top)) {
      stack.pop_back();
    } else if (!result || contentsBudget-- <= 0) {
      contents[top].resize(cast<ShapedType>(top.getType()).getNumElements());
    } else {
      size_t height = stack.size();
      if (!isa<ShapeOp, SizeOp>(result.getOwner()))
        for (Value operand : result.getOwner()->getOperands())
          if (hasContents(operand) && !contents.contains(operand))
            stack.push_back(operand);
      if (stack.size() == height) {
        Dims elements = computeContents(result, *this);
        contents[top] = std::move(elements);
      }
    }
  }
  return Dims(ArrayRef(contents[value]));
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

std::string shapes::describe(ArrayRef<Dim> dims) {
  return "[" + llvm::join(llvm::map_range(dims, std::mem_fn(&Dim::str)), ", ") +
         "]";
}

std::string shapes::describe(Type type) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (Shape dims = getDims(type))
    os << cast<TensorType>(type).getElementType() << describe(*dims);
  else
    os << type;
  return text;
}

LogicalResult Inference::contradict(Operation *op, const Twine &message) {
  if (scope.reaction == Reaction::Report) {
    constexpr size_t maxShown = 8;
    auto inputs =
        llvm::filter_to_vector(op->getOperands(), std::not_fn(isNone));
    InFlightDiagnostic error = op->emitOpError(message);
    for (auto [i, input] :
         llvm::enumerate(ArrayRef(inputs).take_front(maxShown)))
      error << (i == 0 ? "; it reads " : ", ") << describe(getType(input));
    if (inputs.size() > maxShown)
      error << ", ...";
  }
  if (scope.reaction != Reaction::Ignore)
    return failure();
  for (Value result : op->getResults())
    define(result, {getUnrankedLike(getDeclaredType(result))});
  return success();
}

Type Inference::getDeclaredType(Value value) {
  if (!scope.declared)
    return value.getType();
  return scope.declared->try_emplace(value, value.getType()).first->second;
}

/// Whether a declared extent may stand where nothing was inferred. Models reuse
/// names carelessly, so a name that is taken counts only for an unknown op.
bool Inference::admit(const Dim &declared, bool isOpaque) {
  if (!isNaming && !scope.isRepeated)
    return true;
  if (isAnonymous(declared))
    return false;
  StringAttr symbol = declared.getSymbol();
  if (!symbol || isIntroduced(symbol))
    return symbol && isOpaque;
  if (!scope.isRepeated)
    introduce(symbol);
  return !scope.isRepeated;
}

/// Null if they contradict each other. A declared extent only fills a gap:
/// where it is a number and the inferred one a symbol, it is as a rule left
/// over from before the model's inputs were made dynamic.
Type Inference::reconcile(Type inferred, Type declared, bool isOpaque) {
  if (inferred == declared || isa<UnknownType>(declared))
    return inferred;
  Type both = refineType(inferred, declared);
  if (!both)
    return {};
  if (holdsSequence(inferred))
    return getUnrankedLike(both) == getUnrankedLike(inferred)
               ? inferred
               : getUnrankedLike(both);
  if (auto optional = dyn_cast<OptionalType>(inferred);
      optional && isa<OptionalType>(declared))
    return OptionalType::get(context, reconcile(optional.getElementType(),
                                                getHeld(declared), isOpaque));

  Shape known = getDims(inferred), offered = getDims(declared);
  if (!known)
    return mapExtents(both, [&](const Dim &dim, size_t) {
      return !holdsSequence(both) && admit(dim, isOpaque) ? dim : Dim();
    });
  if (!offered)
    return inferred;
  for (auto [dim, offer] : llvm::zip_equal(*known, *offered))
    if (offer.getConstant()
            ? !dim.isKnown() || gapSymbols.contains(dim.getSymbol())
            : !dim.isKnown() && admit(offer, isOpaque))
      dim = offer;
  return getTensorType(*known, cast<TensorType>(both).getElementType());
}

void Inference::define(Value value, const Fact &fact) {
  Type type = fact.type;
  if (isNaming && isa<TensorType>(type))
    type = mapExtents(type, [&](const Dim &dim, size_t) {
      if (dim.isKnown())
        return dim;
      auto symbol = StringAttr::get(context, "?" + Twine(getLastNumber()));
      introduce(symbol);
      if (isa<OpResult>(value))
        gapSymbols.insert(symbol);
      return Dim(symbol);
    });
  value.setType(type);
  if (fact.isEmptySequence)
    emptyArguments.insert(value);
  else
    emptyArguments.erase(value);
  if (fact.contents && hasContents(value) &&
      std::ssize(*fact.contents) == cast<ShapedType>(type).getNumElements())
    contents[value].assign(*fact.contents);
  else
    contents.erase(value);
}

LogicalResult Inference::setResults(Operation *op, ArrayRef<Fact> facts) {
  for (auto [result, fact] : llvm::zip(op->getResults(), facts)) {
    Type declared = getDeclaredType(result);
    if (isa<NoneType>(declared))
      continue;
    Type type = reconcile(fact.type, declared, isa<CustomOp>(op));
    if (!type)
      return contradict(op, "gives " + describe(fact.type) +
                                ", but the model declares " +
                                describe(declared));
    define(result, {type, fact.contents});
  }
  return success();
}

LogicalResult Inference::inferByRule(Operation *op) {
  InferredResults inferred = applyShapeRule(op, *this);
  if (!inferred.contradiction.empty())
    return contradict(op, inferred.contradiction);

  // `inferElementTypes` only fills in what is unknown.
  Type unknown = UnknownType::get(context);
  SmallVector<Type, 2> declared;
  for (auto [result, said] :
       llvm::zip_equal(op->getResults(), inferred.results)) {
    declared.push_back(getDeclaredType(result));
    result.setType(said.type ? said.type : unknown);
  }
  inferElementTypes(op);

  Facts facts;
  for (auto [result, said, old] :
       llvm::zip_equal(op->getResults(), inferred.results, declared)) {
    Type type = result.getType();
    result.setType(old);
    auto tensor = dyn_cast<TensorType>(type == unknown ? old : type);
    if (tensor && said.shape)
      type = getTensorType(*said.shape, tensor.getElementType());
    facts.push_back({type});
  }
  return setResults(op, facts);
}

LogicalResult Inference::inferOp(Operation *op) {
  if (scope.isRepeated)
    --repeatBudget;
  // The type of an op of another dialect is not ours to change.
  if (isa<ConstantOp, NoneOp, YieldOp>(op) ||
      !isa_and_present<ONNXDialect>(op->getDialect())) {
    for (Value result : op->getResults())
      contents.erase(result);
    return success();
  }
  auto custom = dyn_cast<CustomOp>(op);
  if (scope.depth == maxDepth ||
      (op->getNumRegions() == 0 && !(custom && custom.getCallee())))
    return inferByRule(op);
  Context outer = scope;
  ++scope.depth;
  LogicalResult result = inferControlFlow(op);
  scope = outer;
  return result;
}

LogicalResult Inference::inferBlock(Block &block) {
  for (Operation &op : block)
    if (failed(inferOp(&op)))
      return failure();
  return success();
}

LogicalResult Inference::inferFunction(func::FuncOp function,
                                       Inliner inlineBody) {
  // The types in a function that ends otherwise are bound by its signature.
  if (function.isExternal() || function.front().empty() ||
      !isa<YieldOp>(function.front().back()))
    return success();
  root = function;
  inliner = inlineBody;
  scope.reaction = Reaction::Report;
  contentsBudget = INT64_MAX;
  function.walk([&](Operation *) { repeatBudget += 8; });
  // Each inlined copy of a local function would need symbols of its own.
  isNaming = !function->hasAttr(functionAttrName);
  for (Value argument : function.getArguments())
    mapExtents(getType(argument), [&](const Dim &dim, size_t) {
      for (const Dim::Term &term : dim.getTerms())
        for (StringAttr symbol : term.symbols)
          introduce(symbol);
      return dim;
    });
  if (failed(inferBlock(function.front())))
    return failure();
  if (!isNaming)
    return success();

  Operation *yield = &function.front().back();
  SmallVector<Type> results(function.getResultTypes());
  for (auto [i, declared, output] :
       llvm::enumerate(results, yield->getOperands())) {
    Type inferred = mapExtents(getType(output), [](const Dim &dim, size_t) {
      return isAnonymous(dim) ? Dim() : dim;
    });
    Type both = refineType(declared, inferred);
    if (!both)
      return emitError(output.getLoc())
             << "output " << i << " is " << describe(inferred)
             << ", but the model declares " << describe(declared);
    declared = both;
  }
  function.setType(
      FunctionType::get(context, function.getArgumentTypes(), results));
  return success();
}

//===----------------------------------------------------------------------===//
// The public functions
//===----------------------------------------------------------------------===//

LogicalResult onnx::inferTypes(Operation *op) {
  return Inference(op->getContext()).inferOp(op);
}

LogicalResult onnx::inferFunctionTypes(func::FuncOp function, Inliner inliner) {
  return Inference(function.getContext()).inferFunction(function, inliner);
}

std::optional<Dims> onnx::getExtents(Value value) {
  return getDims(getNamedType(value));
}

std::optional<Dims> onnx::getContents(Value value) {
  if (!isa_and_present<IntegerType>(getElementType(value)))
    return std::nullopt;
  return Reader(value.getContext()).getContents(value);
}
