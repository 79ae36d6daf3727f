// Ops that combine the elements along some axes.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

using Term = function_ref<Scalar(Index)>;

/// Sums in 64 bits: in `f32`, the error would grow with the number of terms.
static Scalar sum(Node &n, Index extents, Type type, Term term) {
  Type wide = isa<FloatType>(type)       ? Type(n.b.getF64Type())
              : type.isUnsignedInteger() ? n.b.getIntegerType(64, false)
                                         : n.b.getI64Type();
  return n.fold(extents, wide, 0, [&](Index i, Scalar total) {
    return total + term(i).to(wide);
  });
}

static Scalar mean(Node &n, Index extents, Type type, Term term) {
  Scalar total = sum(n, extents, type, term), count = product(extents);
  return total / (total.isFloat() ? count : greatest(count, 1)).to(total.type);
}

static Scalar maximum(Node &n, Index extents, Type type, Term term) {
  return n.fold(extents, type, getLowest(type),
                [&](Index i, Scalar best) { return greatest(best, term(i)); });
}

static Scalar minimum(Node &n, Index extents, Type type, Term term) {
  return n.fold(extents, type, getHighest(type),
                [&](Index i, Scalar best) { return least(best, term(i)); });
}

static Scalar multiply(Node &n, Index extents, Type type, Term term) {
  return n.fold(extents, type, 1,
                [&](Index i, Scalar total) { return total * term(i); });
}

using Reduction = Scalar (*)(Node &, Index, Type, Term);

/// Each axis runs in the outer loops or, if marked, in the inner ones, and has
/// one round in the others. So the marks may be known only at run time.
static void reduceMarked(Node &n, Index marks, bool keeps,
                         function_ref<Scalar(Index, Term)> combine) {
  const Buffer &x = n.input(0);
  Scalars outer, inner;
  for (auto [mark, extent] : llvm::zip_equal(marks, x.extents)) {
    outer.push_back(where(mark, 1, extent));
    inner.push_back(where(mark, extent, 1));
  }
  Buffer y =
      n.allocate(0, keeps ? outer : dropMarked(n, outer, marks, n.getRank(0)));
  n.fill(y.view(outer), [&](Index i) {
    return combine(inner, [&](Index j) { return x.load(shift(i, j)); });
  });
}

template <Reduction Combine>
static void reduce(Node &n) {
  size_t rank = n.input(0).getRank();
  Scalars axes = n.axes(rank), marks = markAxes(axes, rank);
  if (axes.empty() && !n.integer("noop_with_empty_axes"))
    marks.assign(rank, true);
  reduceMarked(n, marks, n.integer("keepdims"), [&](Index extents, Term term) {
    return Combine(n, extents, n.input(0).type, term);
  });
}

template <Reduction Combine>
static void globalPool(Node &n) {
  Scalars marks(n.input(0).getRank(), true);
  marks[0] = marks[1] = false;
  reduceMarked(n, marks, /*keeps=*/true, [&](Index extents, Term term) {
    return Combine(n, extents, n.input(0).type, term);
  });
}

/// The first or last position along `axis` of `wanted`, which may be NaN.
static Scalar locate(Node &n, Index extents, size_t axis, Term term,
                     const Scalar &wanted, bool isLast) {
  return n.fold(extents, n.b.getIndexType(), -1, [&](Index i, Scalar found) {
    Scalar x = term(i);
    Scalar isMatch = equals(x, wanted) | differs(x, x);
    return where(isMatch & ((found < 0) | isLast), i[axis], found);
  });
}

template <Reduction Extremum>
static void argExtremum(Node &n) {
  const Buffer &x = n.input(0);
  size_t axis = n.axis(x.getRank());
  n.check(x.extents[axis] > 0, "has an empty axis");
  reduceMarked(n, markAxes({axis}, x.getRank()), n.integer("keepdims"),
               [&](Index extents, Term term) {
                 return locate(n, extents, axis, term,
                               Extremum(n, extents, x.type, term),
                               n.integer("select_last_index"));
               });
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

using Setter = function_ref<void(Index, const Scalar &)>;

/// Calls `body` for each row along the axis; before opset 13, a row takes in
/// the later axes too.
static void mapRows(Node &n, function_ref<void(Index, Term, Setter)> body) {
  Index extents = n.input(0).extents;
  size_t axis = n.axis(extents.size());
  if (n.isRefused())
    return;
  size_t end = getOpset(n.op) < 13 ? extents.size() : axis + 1;
  Scalars shape = {product(extents.take_front(axis)),
                   product(extents.slice(axis, end - axis)),
                   product(extents.drop_front(end))};
  Buffer x = n.input(0).view(shape), y = n.allocate(0).view(shape);
  n.forEach({shape[0], shape[2]}, [&](Index i) {
    body(
        {shape[1]}, [&](Index j) { return x.load({i[0], j[0], i[1]}); },
        [&](Index j, const Scalar &value) {
          y.store({i[0], j[0], i[1]}, value);
        });
  });
}

template <bool IsLog>
static void softmax(Node &n) {
  Type type = getComputeType(n.input(0).type);
  mapRows(n, [&](Index length, Term x, Setter set) {
    Scalar peak = maximum(n, length, type, x);
    auto weight = [&](Index j) { return (x(j) - peak).call("math.exp"); };
    Scalar total = sum(n, length, type, weight).to(type);
    Scalar logTotal = total.call("math.log");
    n.forEach(length, [&](Index j) {
      set(j, IsLog ? x(j) - peak - logTotal : weight(j) / total);
    });
  });
}

static void hardmax(Node &n) {
  mapRows(n, [&](Index length, Term x, Setter set) {
    Scalar peak = maximum(n, length, n.input(0).type, x);
    Scalar first = locate(n, length, 0, x, peak, /*isLast=*/false);
    n.forEach(length, [&](Index j) { set(j, equals(j[0], first)); });
  });
}

static void layerNormalization(Node &n) {
  const Buffer &x = n.input(0);
  Type type = getComputeType(x.type);
  size_t axis = n.axis(x.getRank());
  for (unsigned operand : {1, 2})
    if (n.has(operand))
      n.checkBroadcast(n.input(operand), x.extents);
  if (n.isRefused())
    return;
  Index rows = x.getExtents().take_front(axis);
  Index row = x.getExtents().drop_front(axis);
  Buffer y = n.allocate(0), statistics[2];
  for (unsigned k : {0, 1})
    if (n.wants(k + 1))
      statistics[k] = n.allocate(k + 1).view(rows);

  n.forEach(rows, [&](Index i) {
    auto element = [&](Index j) { return x.load(join({i, j})); };
    Scalar center = mean(n, row, type, element).to(type);
    Scalar variance = mean(n, row, type, [&](Index j) {
      Scalar deviation = (element(j) - center).to(n.b.getF64Type());
      return deviation * deviation;
    });
    Scalar factor =
        (1 / (variance + *getFloat(n.op, "epsilon")).call("math.sqrt"))
            .to(type);
    n.forEach(row, [&](Index j) {
      Scalars at = join({i, j});
      Scalar scaled =
          (element(j) - center) * factor * n.input(1).broadcast(at, x.extents);
      y.store(at,
              scaled + (n.has(2) ? n.input(2).broadcast(at, x.extents) : 0));
    });
    for (unsigned k : {0, 1})
      if (n.wants(k + 1))
        statistics[k].store(i, k == 0 ? center : factor);
  });
}

template <bool IsProduct>
static void cumulate(Node &n) {
  const Buffer &input = n.input(0);
  Scalars axes = n.axes(input.getRank(), "axis"), shape(3, 1);
  if (axes.size() != 1)
    return n.refuse("needs one axis");
  for (auto [axis, extent] : llvm::enumerate(input.extents)) {
    shape[0] = shape[0] * where(axis < axes[0], extent, 1);
    shape[1] = shape[1] * where(equals(axis, axes[0]), extent, 1);
    shape[2] = shape[2] * where(axis > axes[0], extent, 1);
  }
  Buffer x = input.view(shape), y = n.allocate(0).view(shape);
  n.forEach({shape[0], shape[2]}, [&](Index i) {
    n.fold({shape[1]}, x.type, IsProduct, [&](Index j, Scalar before) {
      Scalars at = {i[0], n.integer("reverse") ? shape[1] - 1 - j[0] : j[0],
                    i[1]};
      Scalar after = IsProduct ? before * x.load(at) : before + x.load(at);
      y.store(at, n.integer("exclusive") ? before : after);
      return after;
    });
  });
}

void lowering::addReduce(Lowerings &lowerings) {
  lowerings.add("ReduceSum", reduce<sum>);
  lowerings.add("ReduceMean", reduce<mean>);
  lowerings.add("ReduceMax", reduce<maximum>);
  lowerings.add("ReduceMin", reduce<minimum>);
  lowerings.add("ReduceProd", reduce<multiply>);
  lowerings.add("GlobalAveragePool", globalPool<mean>);
  lowerings.add("GlobalMaxPool", globalPool<maximum>);
  lowerings.add("ArgMax", argExtremum<maximum>);
  lowerings.add("ArgMin", argExtremum<minimum>);
  lowerings.add("Softmax", softmax<false>);
  lowerings.add("LogSoftmax", softmax<true>);
  lowerings.add("Hardmax", hardmax);
  lowerings.add("LayerNormalization", layerNormalization);
  lowerings.add("CumSum", cumulate<false>);
  lowerings.add("CumProd", cumulate<true>);
}
