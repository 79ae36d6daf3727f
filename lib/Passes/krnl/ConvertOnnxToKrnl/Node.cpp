#include "Graph.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

static SmallVector<OpFoldResult> toExtents(OpBuilder &b, Index extents) {
  return llvm::map_to_vector(extents, [&](const Scalar &extent) {
    return extent.value ? OpFoldResult(extent.value)
                        : OpFoldResult(b.getIndexAttr(*extent.getConstant()));
  });
}

static SmallVector<Value> toValues(ImplicitLocOpBuilder &b, Index index) {
  return llvm::map_to_vector(index, [&](const Scalar &entry) {
    return entry.materialize(b, b.getIndexType()).value;
  });
}

static Scalars fromValues(ImplicitLocOpBuilder &b, ValueRange index) {
  return llvm::map_to_vector<4>(
      index, [&](Value entry) { return Scalar(b, entry, entry.getType()); });
}

//===----------------------------------------------------------------------===//
// Buffer
//===----------------------------------------------------------------------===//

Scalar Buffer::load(Index index) const {
  Value element =
      memref::LoadOp::create(*builder, memref, toValues(*builder, index));
  return Scalar(*builder, element, type).to(getComputeType(type));
}

void Buffer::store(Index index, const Scalar &element) const {
  Value stored = element.materialize(*builder, type).to(type).value;
  memref::StoreOp::create(*builder, stored, memref, toValues(*builder, index));
}

Scalar Buffer::broadcast(Index index, Index target) const {
  Scalars at;
  for (auto [extent, position, full] : llvm::zip_equal(
           extents, index.take_back(getRank()), target.take_back(getRank())))
    at.push_back(extent.isSame(full) ? position
                                     : where(equals(extent, 1), 0, position));
  return load(at);
}

Buffer Buffer::view(Index shape) const {
  if (llvm::equal(extents, shape, std::mem_fn(&Scalar::isSame)))
    return *this;
  Scalars strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  auto sizes = llvm::map_to_vector(shape, [](const Scalar &extent) {
    return extent.getConstant().value_or(ShapedType::kDynamic);
  });
  Value cast = memref::ReinterpretCastOp::create(
      *builder, MemRefType::get(sizes, getSignless(type)), memref,
      OpFoldResult(builder->getIndexAttr(0)), toExtents(*builder, shape),
      toExtents(*builder, strides));
  return {builder, cast, type, Scalars(shape)};
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

Node::Node(Operation *op, Graph &graph, InferredResults inferred)
    : op(op), b(graph.b), graph(graph), inferred(std::move(inferred)) {
  for (Value operand : op->getOperands())
    inputs.push_back(isNone(operand) ? Buffer() : *graph.find(operand));
}

bool Node::has(unsigned operand) const {
  return operand < inputs.size() && inputs[operand].memref;
}

Scalar Node::scalar(unsigned operand) {
  const Buffer &x = input(operand);
  check(equals(product(x.extents), 1),
        "needs one element in input " + Twine(operand));
  return x.load(Scalars(x.getRank(), 0));
}

int64_t Node::integer(StringRef name, int64_t fallback) const {
  return getInt(op, name).value_or(fallback);
}

size_t Node::axis(size_t rank) {
  Scalar axis = checkIndex(integer("axis"), rank, "an axis");
  return isRefused() ? 0 : *axis.getConstant();
}

Scalars Node::list(StringRef name) {
  Scalars entries;
  if (auto constants = getInts(op, name)) {
    entries.assign(constants->begin(), constants->end());
  } else if (const Parameter *parameter = getSchema(op)->findParameter(name);
             parameter && has(parameter->operand)) {
    if (auto dims = graph.getContents(op->getOperand(parameter->operand)))
      entries = graph.emit(*dims);
    else
      refuse("needs a short '" + name + "' of static length");
  }
  for (Scalar &entry : entries)
    if (!entry.value)
      entry = clip(entry, -farAway, farAway);
  return entries;
}

Scalars Node::axesOrFirst(size_t rank, size_t count) {
  return isGiven(op, "axes") ? axes(rank)
                             : llvm::to_vector_of<Scalar, 4>(llvm::seq(count));
}

Scalars Node::axes(size_t rank, StringRef name) {
  return llvm::map_to_vector<4>(list(name), [&](const Scalar &axis) {
    return checkIndex(axis, rank, "an axis");
  });
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

bool Node::wants(unsigned result) const {
  return result < op->getNumResults() && !isNone(op->getResult(result));
}

size_t Node::getRank(unsigned result) const {
  const std::optional<Dims> &shape = inferred.results[result].shape;
  return shape ? shape->size()
               : cast<ShapedType>(op->getResult(result).getType()).getRank();
}

Dims Node::getDims(unsigned result, std::optional<Index> computed) {
  size_t rank = getRank(result);
  if (computed && computed->size() != rank) {
    refuse("gives a result of another rank than is declared");
    return Dims(computed->size(), 1);
  }
  Dims dims = inferred.results[result].shape.value_or(Dims(rank));
  Dims declared =
      onnx::getDims(op->getResult(result).getType()).value_or(Dims());
  for (auto [axis, dim] : llvm::enumerate(dims)) {
    if (!dim.isKnown() && !computed)
      refuse("has extents that cannot be computed ahead of its result");
    if (!dim.isKnown())
      dim = computed ? graph.name((*computed)[axis]) : 1;
    if (declared.size() == rank && declared[axis].getConstant()) {
      check(equals(graph.emit(dim), graph.emit(declared[axis])),
            "gives another extent than is declared");
      dim = declared[axis];
    }
  }
  graph.checkExtents(dims);
  return dims;
}

Buffer Node::allocate(unsigned result, std::optional<Index> computed) {
  Dims dims = getDims(result, computed);
  Scalars extents = graph.emit(dims);
  for (auto [extent, own] : llvm::zip(extents, computed.value_or(Index())))
    check(equals(extent, own), "has extents that do not match");
  Value value = op->getResult(result);
  graph.define(
      value,
      graph.b.alloc(toExtents(b, extents), getSignless(getElementType(value))),
      dims);
  return *graph.find(value);
}

void Node::alias(unsigned result, const Buffer &source,
                 std::optional<Index> computed) {
  Dims dims = getDims(result, computed);
  Buffer view = source.view(graph.emit(dims));
  check(equals(product(view.extents), product(source.extents)),
        "has a shape that does not fit the number of elements");
  graph.define(op->getResult(result), view.memref, dims);
}

Buffer Node::scratch(Index extents, Type type) {
  graph.checkExtents(llvm::map_to_vector<4>(
      extents, [&](const Scalar &extent) { return graph.name(extent); }));
  return {&b, graph.b.alloc(toExtents(b, extents), getSignless(type)), type,
          Scalars(extents)};
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Node::forEach(Index extents, function_ref<void(Index)> body) {
  if (extents.empty())
    return body({});
  graph.b.forEach(toExtents(b, extents),
                  [&](ValueRange index) { body(fromValues(b, index)); });
}

void Node::fill(const Buffer &target, function_ref<Scalar(Index)> element) {
  if (!isRefused())
    forEach(target.extents, [&](Index i) { target.store(i, element(i)); });
}

Scalar Node::fold(Index extents, Type type, const Scalar &first,
                  function_ref<Scalar(Index, Scalar)> step) {
  type = getComputeType(type);
  krnl::Builder::Values last = graph.b.reduce(
      toExtents(b, extents), first.materialize(b, type).value,
      [&](ValueRange index, ValueRange carried) -> krnl::Builder::Values {
        return {step(fromValues(b, index), {b, carried[0], type})
                    .materialize(b, type)
                    .value};
      });
  return {b, last[0], type};
}

void lowering::copyBox(Node &n, const Buffer &source, Index from,
                       const Buffer &target, Index to, Index extents) {
  n.forEach(extents, [&](Index i) {
    target.store(shift(i, to), source.load(shift(i, from)));
  });
}

void lowering::accumulateInto(Node &n, const Buffer &target,
                              function_ref<void(const Buffer &)> accumulate) {
  Type type = getComputeType(target.type);
  if (n.isRefused())
    return;
  if (type == target.type)
    return accumulate(target);
  Buffer sums = n.scratch(target.extents, type);
  accumulate(sums);
  n.fill(target, [&](Index i) { return sums.load(i); });
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

void Node::check(const Scalar &condition, const Twine &message) {
  graph.check(condition, message);
}

Scalar Node::checkIndex(const Scalar &index, const Scalar &extent,
                        StringRef what) {
  Scalar i = index.to(b.getIndexType());
  check((i >= 0 - extent) & (i < extent), "has " + what + " out of range");
  return where(i < 0, i + extent, i);
}

void Node::checkBroadcast(const Buffer &source, Index target) {
  Scalar fits = source.getRank() <= target.size();
  for (auto [extent, full] :
       llvm::zip(llvm::reverse(source.extents), llvm::reverse(target)))
    fits = fits & (equals(extent, full) | equals(extent, 1));
  check(fits, "has extents that do not broadcast");
}

void Node::refuse(const Twine &reason) { graph.refuse(reason); }

bool Node::isRefused() const { return !graph.refusal.empty(); }

//===----------------------------------------------------------------------===//
// Axes that may be known only at run time
//===----------------------------------------------------------------------===//

Scalar lowering::pick(Index axes, Index values, size_t axis, Scalar fallback) {
  for (auto [named, value] : llvm::zip(axes, values))
    fallback = where(equals(named, axis), value, fallback);
  return fallback;
}

Scalars lowering::markAxes(Index axes, size_t rank) {
  Scalars marks(rank, false);
  for (auto [axis, mark] : llvm::enumerate(marks))
    for (const Scalar &named : axes)
      mark = mark | equals(named, axis);
  return marks;
}

Scalars lowering::dropMarked(Node &n, Index extents, Index marks, size_t rank) {
  Scalars kept(rank, 1);
  Scalar count = 0;
  for (auto [extent, mark] : llvm::zip_equal(extents, marks)) {
    for (auto [axis, slot] : llvm::enumerate(kept))
      slot = where((!mark) & equals(count, axis), extent, slot);
    count = count + where(mark, 0, 1);
  }
  n.check(equals(count, rank),
          "gives a result of another rank than is declared");
  return kept;
}
