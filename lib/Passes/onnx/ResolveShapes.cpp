#include "rewright/Passes/onnx/ResolveShapes.td.h"

#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Dialect/ONNX/ShapeInference.h"

#include <unordered_map>

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

namespace {
/// A tensor of static shape whose elements are all known.
struct Contents {
  Type type;
  Dims elements;

  bool operator==(const Contents &) const = default;
};

struct Hash {
  size_t operator()(const Dim &dim) const { return hash_value(dim); }
  size_t operator()(const Contents &contents) const {
    return llvm::hash_combine(contents.type,
                              llvm::hash_combine_range(contents.elements));
  }
};

/// Visits the ops of a function in order, and finds the cheapest way to compute
/// each result from those before it.
class Resolver {
public:
  /// A value that can replace the result of `op`, or null.
  Value resolve(Operation *op);

private:
  /// Null unless `key` has a value that `op` can use.
  template <typename Key>
  static Value lookup(const std::unordered_map<Key, Value, Hash> &table,
                      const Key &key, Operation *op) {
    auto found = table.find(key);
    Value value = found == table.end() ? nullptr : found->second;
    return value && value.getParentRegion()->isAncestor(op->getParentRegion())
               ? value
               : nullptr;
  }

  Value gatherFromShape(Operation *op, const Contents &contents);
  Value concatenateElements(Operation *op, const Contents &contents);

  std::unordered_map<Contents, Value, Hash> values;
  /// The result of a Shape that holds this extent.
  std::unordered_map<Dim, Value, Hash> shapes;
};
} // namespace

static bool isConstant(const Dim &dim) { return dim.getConstant().has_value(); }

/// Whether `op` reads the shape of a tensor that is needed anyway.
static bool isFreeShape(Operation *op) {
  return isa_and_present<ShapeOp>(op) &&
         (isa<BlockArgument>(op->getOperand(0)) ||
          !op->getOperand(0).hasOneUse());
}

static bool selectsFromShape(Operation *op) {
  return isa<GatherOp, SliceOp>(op) &&
         op->getOperand(0).getDefiningOp<ShapeOp>() &&
         llvm::all_of(op->getOperands().drop_front(), [](Value operand) {
           return isNone(operand) || getConstantAttr(operand);
         });
}

Value Resolver::gatherFromShape(Operation *op, const Contents &contents) {
  Value shape =
      lookup(shapes, *llvm::find_if_not(contents.elements, isConstant), op);
  if (!shape)
    return {};
  Dims extents = getContents(shape).value_or(Dims());
  SmallVector<int64_t> indices;
  for (const Dim &element : contents.elements) {
    indices.push_back(llvm::find(extents, element) - extents.begin());
    if (indices.back() == std::ssize(extents))
      return {};
  }
  OpBuilder inserter(op);
  onnx::Builder builder(inserter, op);
  Value positions = builder.constant(
      DenseIntElementsAttr::get(cast<ShapedType>(contents.type), indices));
  return builder.create<GatherOp>({shape, positions}, {}, contents.type);
}

Value Resolver::concatenateElements(Operation *op, const Contents &contents) {
  auto type = cast<RankedTensorType>(contents.type);
  if (isa<ConcatOp>(op) || type.getRank() != 1)
    return {};
  SmallVector<Value> known;
  for (const Dim &element : contents.elements) {
    known.push_back(lookup(values, {type.clone(1), {element}}, op));
    if (!known.back() && !isConstant(element))
      return {};
  }
  OpBuilder inserter(op);
  onnx::Builder builder(inserter, op);
  for (auto [part, element] : llvm::zip_equal(known, contents.elements))
    if (!part)
      part = builder.ints(*element.getConstant());
  return builder.create<ConcatOp>(known, Setting("axis", 0), type);
}

Value Resolver::resolve(Operation *op) {
  Value result = op->getResult(0);
  auto type = dyn_cast<RankedTensorType>(result.getType());
  if (!type || !type.getElementType().isInteger() || !type.hasStaticShape())
    return {};
  std::optional<Dims> elements = getContents(result);
  if (!elements || !llvm::all_of(*elements, std::mem_fn(&Dim::isKnown)))
    return {};

  if (llvm::all_of(*elements, isConstant)) {
    auto numbers = llvm::map_to_vector(
        *elements, [](const Dim &dim) { return *dim.getConstant(); });
    OpBuilder inserter(op);
    return onnx::Builder(inserter, op)
        .constant(Tensor::ofInts(ElementType::get(type.getElementType()),
                                 type.getShape(), numbers));
  }

  Contents contents{type, std::move(*elements)};
  if (Value earlier = lookup(values, contents, op))
    return earlier;
  Value rebuilt;
  if (type.getElementType().isSignlessInteger(64) && !isFreeShape(op) &&
      !selectsFromShape(op)) {
    rebuilt = gatherFromShape(op, contents);
    if (!rebuilt)
      rebuilt = concatenateElements(op, contents);
  }
  if (!rebuilt && isa<ShapeOp>(op))
    for (const Dim &extent : contents.elements)
      if (!lookup(shapes, extent, op))
        shapes[extent] = result;
  values[std::move(contents)] = rebuilt ? rebuilt : result;
  return rebuilt;
}

LogicalResult ResolveShapesOnnx::run(func::FuncOp function) {
  Resolver resolver;
  function.walk([&](Operation *op) {
    if (!getSchema(op) || op->getNumResults() != 1 || op->use_empty())
      return;
    if (Value replacement = resolver.resolve(op)) {
      op->getResult(0).replaceAllUsesWith(replacement);
      op->erase();
      ++numResolved;
    }
  });
  return success();
}
