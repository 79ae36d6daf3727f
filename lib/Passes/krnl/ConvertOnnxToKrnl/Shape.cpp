// Ops that read a shape, take one as an input or rearrange axes.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

static void shapeOf(Node &n) {
  Index extents = n.input(0).extents;
  int64_t rank = std::ssize(extents), start = n.integer("start");
  start = std::clamp<int64_t>(start < 0 ? start + rank : start, 0, rank);
  Buffer y = n.allocate(0);
  for (int64_t i : llvm::seq(*y.extents[0].getConstant()))
    y.store({i}, extents[start + i]);
}

static void reshape(Node &n) {
  const Buffer &x = n.input(0);
  Scalars extents = n.list("shape");
  Scalar others = 1, open = 0, count = product(x.extents);
  for (auto [i, entry] : llvm::enumerate(extents)) {
    if (!n.integer("allowzero") && i < x.getRank())
      entry = where(equals(entry, 0), x.extents[i], entry);
    others = others * where(equals(entry, -1), 1, entry);
    open = open + where(equals(entry, -1), 1, 0);
  }
  n.check(open <= 1, "has -1 twice in its shape");
  Scalar missing = count / greatest(others, 1);
  for (Scalar &entry : extents)
    entry = where(equals(entry, -1), missing, entry);
  n.alias(0, x, extents);
}

static void squeeze(Node &n) {
  const Buffer &x = n.input(0);
  Scalars axes = n.axes(x.getRank()), marks = markAxes(axes, x.getRank());
  for (auto [mark, extent] : llvm::zip_equal(marks, x.extents)) {
    if (axes.empty())
      mark = equals(extent, 1);
    n.check((!mark) | equals(extent, 1), "drops an extent that is not 1");
  }
  n.alias(0, x, dropMarked(n, x.extents, marks, n.getRank(0)));
}

static void unsqueeze(Node &n) {
  const Buffer &x = n.input(0);
  size_t rank = n.getRank(0);
  Scalars extents;
  Scalar taken = 0;
  for (const Scalar &isNew : markAxes(n.axes(rank), rank)) {
    Scalar extent = 1;
    for (auto [axis, old] : llvm::enumerate(x.extents))
      extent = where((!isNew) & equals(taken, axis), old, extent);
    extents.push_back(extent);
    taken = taken + where(isNew, 0, 1);
  }
  n.check(equals(taken, x.getRank()), "names an axis twice");
  n.alias(0, x, extents);
}

static void transpose(Node &n) {
  const Buffer &x = n.input(0);
  Scalars order = n.axes(x.getRank(), "perm");
  n.fill(n.allocate(0), [&](Index i) {
    Scalars from(llvm::reverse(i));
    for (auto [axis, position] : llvm::zip(order, i))
      from[*axis.getConstant()] = position;
    return x.load(from);
  });
}

static void depthToSpace(Node &n) {
  int64_t block = n.integer("blocksize");
  bool isDepthFirst = getString(n.op, "mode") == "CRD";
  Buffer y = n.allocate(0);
  n.fill(y, [&](Index i) {
    Scalar cell = i[2] % block * block + i[3] % block;
    Scalar channel =
        isDepthFirst ? i[1] * block * block + cell : cell * y.extents[1] + i[1];
    return n.input(0).load({i[0], channel, i[2] / block, i[3] / block});
  });
}

static void spaceToDepth(Node &n) {
  const Buffer &x = n.input(0);
  int64_t block = n.integer("blocksize");
  n.fill(n.allocate(0), [&](Index i) {
    Scalar cell = i[1] / x.extents[1];
    return x.load({i[0], i[1] % x.extents[1], i[2] * block + cell / block,
                   i[3] * block + cell % block});
  });
}

static void expand(Node &n) {
  Buffer y = n.allocate(0);
  n.fill(y, [&](Index i) { return n.input(0).broadcast(i, y.extents); });
}

static void tile(Node &n) {
  const Buffer &x = n.input(0);
  n.fill(n.allocate(0), [&](Index i) {
    Scalars from;
    for (auto [position, extent] : llvm::zip_equal(i, x.extents))
      from.push_back(position % extent);
    return x.load(from);
  });
}

static void constantOfShape(Node &n) {
  Scalar element = 0;
  if (Tensor value = getTensor(n.op, "value")) {
    if (value.getNumElements() != 1)
      return n.refuse("needs one element in 'value'");
    element = value.getType().isFloat() ? Scalar(value.getFloats()[0])
                                        : Scalar(value.getInts()[0]);
  }
  n.fill(n.allocate(0), [&](Index) { return element; });
}

static void range(Node &n) {
  Scalar start = n.scalar(0), limit = n.scalar(1), delta = n.scalar(2);
  n.check(differs(delta, 0), "has a step of 0");
  Type index = n.b.getIndexType(), f64 = n.b.getF64Type();
  Scalar count = 0;
  if (start.isFloat()) {
    count = ((limit.to(f64) - start.to(f64)) / delta.to(f64)).call("math.ceil");
  } else {
    Scalar sign = where(delta < 0, -1, 1);
    Scalar span = (limit.to(index) - start.to(index)) * sign;
    count = (span - 1) / greatest(delta.to(index) * sign, 1) + 1;
    count = where(span > 0, count, 0);
  }
  n.fill(n.allocate(0, {greatest(count.to(index), 0)}),
         [&](Index i) { return start + i[0].to(start.type) * delta; });
}

static void oneHot(Node &n) {
  const Buffer &indices = n.input(0);
  Type index = n.b.getIndexType();
  size_t axis = n.axis(indices.getRank() + 1);
  Scalar depth = n.scalar(1).to(index);
  n.check(equals(product(n.input(2).extents), 2), "needs two values");
  Buffer values = n.input(2).view({2});
  Index extents = indices.extents;
  Scalars shape =
      join({extents.take_front(axis), depth, extents.drop_front(axis)});
  n.fill(n.allocate(0, shape), [&](Index i) {
    Scalar hot =
        indices.load(join({i.take_front(axis), i.drop_front(axis + 1)}))
            .to(index);
    Scalar isHot = equals(hot, i[axis]) | equals(hot + depth, i[axis]);
    return values.load({where(isHot, 1, 0)});
  });
}

void lowering::addShape(Lowerings &lowerings) {
  lowerings.add("Shape", shapeOf);
  lowerings.add("Size", [](Node &n) {
    n.allocate(0).store({}, product(n.input(0).extents));
  });
  lowerings.add("Identity Flatten", [](Node &n) { n.alias(0, n.input(0)); });
  lowerings.add("Reshape", reshape);
  lowerings.add("Squeeze", squeeze);
  lowerings.add("Unsqueeze", unsqueeze);
  lowerings.add("Transpose", transpose);
  lowerings.add("DepthToSpace", depthToSpace);
  lowerings.add("SpaceToDepth", spaceToDepth);
  lowerings.add("Expand", expand);
  lowerings.add("Tile", tile);
  lowerings.add("ConstantOfShape", constantOfShape);
  lowerings.add("Range", range);
  lowerings.add("OneHot", oneHot);
}
