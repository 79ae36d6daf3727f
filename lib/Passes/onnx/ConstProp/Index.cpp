// Ops that pick or place elements by their positions.

#include "Evaluate.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

using enum BinaryOp;

Tensor constprop::getPositions(const Node &node, ArrayRef<int64_t> shape,
                               int64_t axis) {
  Extents line(shape.size(), 1);
  line[axis] = shape[axis];
  // An empty tensor may have any other extents.
  if (countElements(shape) == 0)
    return broadcast(Tensor::ofInts(node.getIndexType(), {}, 0), line);
  return reshape(iota(node.getIndexType(), shape[axis]), line);
}

/// The permutation that moves the first `count` axes to `position`.
static Extents moveFront(int64_t rank, int64_t count, int64_t position) {
  auto order = llvm::to_vector<4>(llvm::seq(rank));
  std::rotate(order.begin(), order.begin() + count,
              order.begin() + count + position);
  return order;
}

Tensor constprop::takeAlong(const Tensor &input, const Tensor &indices,
                            int64_t axis) {
  if (!input.hasAxis(axis))
    return {};
  Tensor picked =
      take(transpose(input, moveFront(input.getRank(), axis, 1)), indices);
  return picked ? transpose(picked, moveFront(picked.getRank(),
                                              indices.getRank(), axis))
                : Tensor();
}

/// As `i64`, with negative indices counted from the end.
static Tensor wrapIndices(const Node &node, const Tensor &indices,
                          int64_t extent) {
  Tensor wide = convert(indices, node.getIndexType());
  return select(binary(Greater, scalarLike(wide, 0), wide),
                binary(Add, wide, scalarLike(wide, extent)), wide);
}

static Tensor evaluateGather(const Node &node) {
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), node[0].getRank());
  if (!axis)
    return {};
  Extents shape(node[0].getShape());
  int64_t extent = shape[*axis];
  shape.insert(shape.erase(shape.begin() + *axis),
               node.operands[1].getShape().begin(),
               node.operands[1].getShape().end());
  return node.admits(shape, node[0].getType())
             ? takeAlong(node[0], wrapIndices(node, node[1], extent), *axis)
             : Tensor();
}

/// The row-major positions of `coordinates` in the leading axes of the data.
/// Null if one is out of range.
static Tensor linearize(const Node &node, ArrayRef<Tensor> coordinates) {
  Tensor flat = Tensor::ofInts(node.getIndexType(), {}, 0);
  for (auto [coordinate, extent] :
       llvm::zip(coordinates, node.operands[0].getShape())) {
    Tensor index = wrapIndices(node, coordinate, extent);
    Tensor limit = scalarLike(index, extent);
    if (!index ||
        !allTrue(binary(Greater, asUnsigned(limit), asUnsigned(index))))
      return {};
    flat = binary(Add, binary(Multiply, flat, limit), index);
  }
  return flat;
}

namespace {
/// Some rows of the data, which is seen with its first `depth` axes as one.
struct Rows {
  Tensor indices;
  int64_t depth = 0;
};
} // namespace

static Rows findElements(const Node &node) {
  Tensor indices = node[1];
  int64_t rank = node[0].getRank();
  std::optional<int64_t> axis = normalizeAxis(node.getInt("axis"), rank);
  if (!axis || indices.getRank() != rank)
    return {};
  SmallVector<Tensor> coordinates;
  for (int64_t i = 0; i < rank; ++i)
    coordinates.push_back(
        i == *axis ? indices : getPositions(node, indices.getShape(), i));
  return {linearize(node, coordinates), rank};
}

static Rows findTuples(const Node &node) {
  Tensor indices = node[1];
  int64_t batches = node.getInt("batch_dims");
  if (batches < 0 || batches >= indices.getRank() ||
      indices.getNumElements() == 0 ||
      indices.getShape().back() > node[0].getRank() - batches)
    return {};
  ArrayRef<int64_t> shape = indices.getShape().drop_back();
  SmallVector<Tensor> coordinates;
  for (int64_t i = 0; i < batches; ++i)
    coordinates.push_back(getPositions(node, shape, i));
  for (int64_t i = 0; i < indices.getShape().back(); ++i)
    coordinates.push_back(indices.view(shape, indices.getStrides().drop_back(),
                                       i * indices.getStrides().back()));
  return {linearize(node, coordinates), std::ssize(coordinates)};
}

static Tensor mergeFront(const Tensor &data, int64_t depth) {
  Extents shape{countElements(data.getShape().take_front(depth))};
  llvm::append_range(shape, data.getShape().drop_front(depth));
  return reshape(data, shape);
}

template <Rows (*Find)(const Node &)>
static Tensor gatherRows(const Node &node) {
  auto [indices, depth] = Find(node);
  Extents shape(indices.getShape());
  llvm::append_range(shape, node[0].getShape().drop_front(depth));
  return indices && node.admits(shape, node[0].getType())
             ? take(mergeFront(node[0], depth), indices)
             : Tensor();
}

/// A repeated index does not fold, so a reduction meets each element once.
template <Rows (*Find)(const Node &)>
static Tensor scatterRows(const Node &node) {
  auto [indices, depth] = Find(node);
  if (!indices || node[0].getNumElements() == 0)
    return {};
  Tensor rows = mergeFront(node[0], depth), updates = node[2];
  Tensor result = put(rows, indices, updates);
  StringRef reduction = getString(node.op, "reduction");
  for (auto [name, op] : {std::pair("add", Add),
                          {"mul", Multiply},
                          {"max", Maximum},
                          {"min", Minimum}})
    if (result && reduction == name)
      result = put(rows, indices, binary(op, take(rows, indices), updates));
  return reshape(result, node[0].getShape());
}

/// Column - row, for the last two axes of the data.
static Tensor getDiagonals(const Node &node) {
  ArrayRef<int64_t> shape = node.operands[0].getShape();
  if (shape.size() < 2 || countElements(shape) == 0)
    return {};
  return binary(Subtract, getPositions(node, shape.take_back(2), 1),
                getPositions(node, shape.take_back(2), 0));
}

static Tensor evaluateTrilu(const Node &node) {
  if (node[0].getNumElements() == 0)
    return node[0];
  Tensor diagonals = getDiagonals(node);
  Tensor k = scalarLike(diagonals, node.getInt("k"));
  return select(node.getInt("upper") ? binary(GreaterEqual, diagonals, k)
                                     : binary(GreaterEqual, k, diagonals),
                node[0], scalarLike(node[0], 0));
}

static Tensor evaluateEyeLike(const Node &node) {
  Tensor diagonals = getDiagonals(node);
  return convert(
      binary(Equal, diagonals, scalarLike(diagonals, node.getInt("k"))),
      isGiven(node.op, "dtype") ? node.getDataType(node.getInt("dtype"))
                                : node[0].getType());
}

static Tensor evaluateOneHot(const Node &node) {
  Tensor depth = reshape(convert(node[1], node.getIndexType()), {});
  Tensor values = node[2];
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), node[0].getRank() + 1);
  if (!axis || !depth || values.getShape() != ArrayRef<int64_t>(2))
    return {};
  Extents column(node[0].getShape());
  column.insert(column.begin() + *axis, 1);
  Extents shape = column;
  shape[*axis] = depth.getInts()[0];
  if (!node.admits(shape, values.getType()))
    return {};
  // Negative indices count from the end only since opset 11.
  Tensor indices = wrapIndices(node, reshape(node[0], column),
                               getOpset(node.op) >= 11 ? shape[*axis] : 0);
  return select(binary(Equal, indices, getPositions(node, shape, *axis)),
                values.view({}, {}, values.getStrides()[0]), front(values));
}

/// The row-major positions of the elements that are not zero.
static Tensor findNonZero(const Node &node, const Tensor &input) {
  Tensor flags = convert(input, input.getType().getBool());
  SmallVector<int64_t> found;
  for (auto [position, flag] : llvm::enumerate(flags.getInts()))
    if (flag)
      found.push_back(int64_t(position));
  return Tensor::ofInts(node.getIndexType(), std::ssize(found), found);
}

static Tensor evaluateNonZero(const Node &node) {
  ArrayRef<int64_t> shape = node.operands[0].getShape();
  Tensor found = findNonZero(node, node[0]);
  int64_t rank = std::ssize(shape);
  if (rank == 0 ||
      !node.admits({rank, found.getNumElements()}, found.getType()))
    return {};
  auto column = [&](ArrayRef<int64_t> values) {
    return Tensor::ofInts(found.getType(), {rank, 1}, values);
  };
  return binary(Remainder,
                binary(Divide, found, column(getRowMajorStrides(shape))),
                column(shape));
}

static Tensor evaluateCompress(const Node &node) {
  Tensor input = isGiven(node.op, "axis")
                     ? node[0]
                     : reshape(node[0], node[0].getNumElements());
  std::optional<int64_t> axis =
      normalizeAxis(node.getInt("axis"), input.getRank());
  return axis ? takeAlong(input, findNonZero(node, node[1]), *axis) : Tensor();
}

void constprop::addIndexRules(Rules &rules) {
  rules["Gather"] = evaluateGather;
  rules["GatherElements"] = gatherRows<findElements>;
  rules["GatherND"] = gatherRows<findTuples>;
  rules["Scatter"] = rules["ScatterElements"] = scatterRows<findElements>;
  rules["ScatterND"] = scatterRows<findTuples>;
  rules["Trilu"] = evaluateTrilu;
  rules["EyeLike"] = evaluateEyeLike;
  rules["OneHot"] = evaluateOneHot;
  rules["NonZero"] = evaluateNonZero;
  rules["Compress"] = evaluateCompress;
}
