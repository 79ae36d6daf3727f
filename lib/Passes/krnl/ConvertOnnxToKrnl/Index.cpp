// Ops that select, join or pad parts of tensors.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

static void slice(Node &n) {
  const Buffer &x = n.input(0);
  Scalars starts = n.list("starts"), ends = n.list("ends"),
          steps = n.list("steps");
  Scalars axes = n.axesOrFirst(x.getRank(), starts.size());
  if (axes.size() != starts.size() || axes.size() != ends.size())
    return n.refuse("needs as many starts and ends as axes");
  Scalars firsts, strides, counts;
  for (auto [axis, extent] : llvm::enumerate(x.extents)) {
    Scalar step = pick(axes, steps, axis, 1), isForward = step > 0;
    n.check(differs(step, 0), "has a step of 0");
    Scalar first = pick(axes, starts, axis, 0);
    Scalar end = pick(axes, ends, axis, extent);
    // ONNX Runtime takes the greatest integer for "to the end" in either
    // direction.
    Scalar isOpen = equals(end, INT32_MAX) | (end >= farAway);
    first = greatest(where(first < 0, first + extent, first), 0);
    end = where(end < 0, end + extent, end);
    first = where(isForward, first, least(first, extent - 1));
    Scalar span = where(isForward, least(end, extent) - first,
                        first - where(isOpen, -1, greatest(end, -1)));
    firsts.push_back(first);
    strides.push_back(step);
    counts.push_back(
        divideUp(greatest(span, 0), where(isForward, step, 0 - step)));
  }
  n.fill(n.allocate(0, counts), [&](Index i) {
    Scalars from;
    for (auto [position, first, stride] : llvm::zip_equal(i, firsts, strides))
      from.push_back(first + position * stride);
    return x.load(from);
  });
}

static void concatenate(Node &n) {
  Buffer y = n.allocate(0);
  size_t axis = n.axis(y.getRank());
  Scalars origin(y.getRank(), 0), to = origin;
  for (unsigned operand : llvm::seq(n.op->getNumOperands())) {
    const Buffer &x = n.input(operand);
    copyBox(n, x, origin, y, to, x.extents);
    to[axis] = to[axis] + x.extents[axis];
  }
}

static void split(Node &n) {
  const Buffer &x = n.input(0);
  size_t axis = n.axis(x.getRank());
  Scalars origin(x.getRank(), 0), from = origin;
  for (unsigned result : llvm::seq(n.op->getNumResults())) {
    if (!n.wants(result))
      return n.refuse("omits an output");
    Buffer y = n.allocate(result);
    copyBox(n, x, from, y, origin, y.extents);
    from[axis] = from[axis] + y.extents[axis];
  }
}

static void pad(Node &n) {
  const Buffer &x = n.input(0);
  Scalars axes = n.axesOrFirst(x.getRank(), x.getRank()), pads = n.list("pads");
  if (pads.size() != 2 * axes.size())
    return n.refuse("needs two pads for each axis");
  // Negative pads crop first: `kept` elements move from `from` to `to`.
  Scalars from, to, kept, extents;
  for (auto [axis, extent] : llvm::enumerate(x.extents)) {
    Scalar before = pick(axes, pads, axis, 0);
    Scalar after = pick(axes, Index(pads).drop_front(axes.size()), axis, 0);
    from.push_back(greatest(0 - before, 0));
    to.push_back(greatest(before, 0));
    kept.push_back(greatest(extent - from.back() + least(after, 0), 0));
    extents.push_back(extent + before + after);
  }
  Buffer y = n.allocate(0, extents);
  StringRef mode = getString(n.op, "mode");
  if (mode == "constant") {
    Scalar filler =
        n.has(2) ? n.scalar(2) : getFloat(n.op, "constant_value").value_or(0);
    n.fill(y, [&](Index) { return filler; });
    return copyBox(n, x, from, y, to, kept);
  }
  if (!llvm::is_contained({"edge", "reflect", "wrap"}, mode))
    return n.refuse("has the mode '" + mode + "'");
  n.check((product(kept) > 0) | equals(product(extents), 0),
          "has no elements to pad with");
  n.fill(y, [&](Index i) {
    Scalars source;
    for (auto [position, first, offset, count] :
         llvm::zip_equal(i, from, to, kept)) {
      Scalar at = position - offset;
      if (mode == "reflect") {
        Scalar period = greatest(2 * (count - 1), 1), phase = wrap(at, period);
        at = least(phase, period - phase);
      } else {
        at = mode == "edge" ? clip(at, 0, count - 1) : wrap(at, count);
      }
      source.push_back(first + at);
    }
    return x.load(source);
  });
}

//===----------------------------------------------------------------------===//
// Gathering and scattering
//===----------------------------------------------------------------------===//

static void gather(Node &n) {
  const Buffer &x = n.input(0), &indices = n.input(1);
  Buffer y = n.allocate(0);
  size_t axis = n.axis(x.getRank());
  n.forEach(y.getExtents().take_front(axis + indices.getRank()), [&](Index i) {
    Scalar row =
        n.checkIndex(indices.load(i.drop_front(axis)), x.extents[axis]);
    n.forEach(x.getExtents().drop_front(axis + 1), [&](Index j) {
      y.store(join({i, j}), x.load(join({i.take_front(axis), row, j})));
    });
  });
}

/// Is given an index among the selected elements, and its index in the data.
using Visitor = function_ref<void(Index, Index)>;

/// Visits what operand 1 selects by positions along one axis.
static void visitElements(Node &n, Index selected, Visitor visit) {
  const Buffer &x = n.input(0), &indices = n.input(1);
  size_t axis = n.axis(x.getRank());
  if (indices.getRank() != x.getRank() || selected.size() != x.getRank())
    return n.refuse("needs inputs of one rank");
  if (n.isRefused())
    return;
  for (auto [i, extent] : llvm::enumerate(indices.extents))
    n.check(equals(extent, selected[i]) &
                ((extent <= x.extents[i]) | (i == axis)),
            "has indices whose shape does not fit");
  n.forEach(selected, [&](Index i) {
    visit(i, with(i, axis, n.checkIndex(indices.load(i), x.extents[axis])));
  });
}

/// Visits the slices that operand 1 selects by tuples of positions.
static void visitSlices(Node &n, Index selected, Visitor visit) {
  const Buffer &x = n.input(0), &indices = n.input(1);
  if (indices.getRank() == 0 || !indices.extents.back().getConstant())
    return n.refuse("needs index tuples of a static length");
  size_t batch = n.integer("batch_dims");
  size_t length = *indices.extents.back().getConstant();
  Index tuples = indices.getExtents().drop_back();
  if (batch > tuples.size() || batch + length > x.getRank() ||
      selected.size() != tuples.size() + x.getRank() - batch - length)
    return n.refuse("has inputs whose ranks do not fit");
  Index rest = x.getExtents().drop_front(batch + length);
  Scalars given = join({selected, tuples.take_front(batch)});
  Scalars needed = join({tuples, rest, x.getExtents().take_front(batch)});
  for (auto [lhs, rhs] : llvm::zip_equal(given, needed))
    n.check(equals(lhs, rhs), "has indices whose shape does not fit");
  n.forEach(tuples, [&](Index i) {
    Scalars at(i.take_front(batch));
    for (size_t k : llvm::seq(length))
      at.push_back(n.checkIndex(indices.load(join({i, Scalar(k)})),
                                x.extents[batch + k]));
    n.forEach(rest, [&](Index j) { visit(join({i, j}), join({at, j})); });
  });
}

template <void (*Visit)(Node &, Index, Visitor)>
static void gatherBy(Node &n) {
  Buffer y = n.allocate(0);
  Visit(n, y.extents,
        [&](Index i, Index at) { y.store(i, n.input(0).load(at)); });
}

template <void (*Visit)(Node &, Index, Visitor)>
static void scatterBy(Node &n) {
  const Buffer &updates = n.input(2);
  StringRef reduction = getString(n.op, "reduction");
  if (!llvm::is_contained({"", "none", "add", "mul", "max", "min"}, reduction))
    return n.refuse("has the reduction '" + reduction + "'");
  if (reduction == "add" && updates.type.isInteger(1))
    reduction = "max";
  Buffer y = n.allocate(0);
  n.fill(y, [&](Index i) { return n.input(0).load(i); });
  Visit(n, updates.extents, [&](Index i, Index at) {
    Scalar old = y.load(at), update = updates.load(i);
    y.store(at, reduction == "add"   ? old + update
                : reduction == "mul" ? old * update
                : reduction == "max" ? greatest(old, update)
                : reduction == "min" ? least(old, update)
                                     : update);
  });
}

void lowering::addIndex(Lowerings &lowerings) {
  lowerings.add("Slice", slice);
  lowerings.add("Concat", concatenate);
  lowerings.add("Split", split);
  lowerings.add("Pad", pad);
  lowerings.add("Gather", gather);
  lowerings.add("GatherElements", gatherBy<visitElements>);
  lowerings.add("GatherND", gatherBy<visitSlices>);
  lowerings.add("Scatter ScatterElements", scatterBy<visitElements>);
  lowerings.add("ScatterND", scatterBy<visitSlices>);
}
