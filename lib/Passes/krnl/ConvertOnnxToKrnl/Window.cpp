// Ops that move a window over images. They read a padded copy of their input,
// so that their loops test no bounds.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

namespace {
struct Window {
  /// Only reads the attributes.
  Window(Node &n, Index kernel);
  /// Also pads the input with `filler`, as far as `result` needs.
  Window(Node &n, Index kernel, const Buffer &result, const Scalar &filler);

  /// The extent that `count` windows cover.
  Scalar getReach(size_t axis, const Scalar &count) const {
    return (count - 1) * strides[axis] + (kernel[axis] - 1) * dilations[axis] +
           1;
  }

  /// Where tap `k` of the window of output `i` lies in `padded`.
  Scalars locate(Index i, Index k) const {
    Scalars at;
    for (size_t axis : llvm::seq(kernel.size()))
      at.push_back(i[axis] * strides[axis] + k[axis] * dilations[axis]);
    return at;
  }

  /// For a pool, `i` is a whole index of the result.
  Scalar read(Index i, Index k) const {
    return padded.load(join({i.take_front(2), locate(i.drop_front(2), k)}));
  }

  /// One entry for each spatial axis.
  Scalars kernel, strides, dilations, before, after;
  Buffer padded;
};
} // namespace

static Scalars perAxis(Node &n, StringRef name, size_t count, int64_t least) {
  Scalars values = n.list(name);
  values.resize(count, least);
  for (const Scalar &value : values)
    n.check((value >= least) & (value <= INT32_MAX),
            "has '" + name + "' out of range");
  return values;
}

Window::Window(Node &n, Index kernel)
    : kernel(kernel), strides(perAxis(n, "strides", kernel.size(), 1)),
      dilations(perAxis(n, "dilations", kernel.size(), 1)), padded(n.input(0)) {
  size_t rank = kernel.size();
  Scalars pads = getString(n.op, "auto_pad") == "VALID"
                     ? Scalars(2 * rank, 0)
                     : perAxis(n, "pads", 2 * rank, 0);
  before.assign(Index(pads).take_front(rank));
  after.assign(Index(pads).drop_front(rank));
  for (const Scalar &taps : kernel)
    n.check((taps > 0) & (taps <= INT32_MAX), "has a kernel out of range");
}

Window::Window(Node &n, Index kernel, const Buffer &result,
               const Scalar &filler)
    : Window(n, kernel) {
  const Buffer &x = n.input(0);
  size_t rank = kernel.size();
  StringRef mode = getString(n.op, "auto_pad");
  Scalars extents = x.extents;
  bool isPadded = false;
  for (size_t axis : llvm::seq(rank)) {
    Scalar &extent = extents[axis + 2];
    Scalar reach = getReach(axis, result.extents[axis + 2]);
    if (mode.starts_with("SAME")) {
      Scalar total = greatest(reach - extent, 0);
      before[axis] = (total + (mode == "SAME_LOWER")) / 2;
      after[axis] = total - before[axis];
    }
    // Only a pool's window may overhang the padding.
    bool staysInside = isa<ConvOp, ConvIntegerOp>(n.op) && after[axis].is(0);
    extent = staysInside ? extent + before[axis]
                         : greatest(extent + before[axis], reach);
    isPadded |= !extent.isSame(x.extents[axis + 2]);
  }
  if (!isPadded || n.isRefused())
    return;
  padded = n.scratch(extents, x.type);
  n.fill(padded, [&](Index) { return filler; });
  copyBox(n, x, Scalars(rank + 2, 0), padded, join({{0, 0}, before}),
          x.extents);
}

/// Conv, and ConvInteger with its zero points. Each weight is added into a
/// whole plane, so the innermost loop carries no dependence.
static void convolve(Node &n) {
  const Buffer &weights = n.input(1);
  bool isInteger = isa<ConvIntegerOp>(n.op);
  Buffer y = n.allocate(0);
  Type type = getComputeType(y.type);
  int64_t groups = n.integer("group");
  if (groups < 1)
    return n.refuse("needs a positive 'group'");
  n.check(equals(y.extents[1] % groups, 0),
          "has filters that do not divide into its groups");
  Scalar filters = y.extents[1] / groups, channels = weights.extents[1];
  Scalar zero = isInteger && n.has(2) ? n.scalar(2) : 0;
  Buffer perFilter;
  if (unsigned operand = isInteger ? 3 : 2; n.has(operand)) {
    perFilter = n.input(operand).view({product(n.input(operand).extents)});
    n.checkBroadcast(perFilter, {y.extents[1]});
  }
  Window window(n, weights.getExtents().drop_front(2), y, zero);
  Index plane = y.getExtents().drop_front(2);

  accumulateInto(n, y, [&](const Buffer &sums) {
    n.forEach({y.extents[0], groups, filters}, [&](Index outer) {
      Scalar filter = outer[1] * filters + outer[2];
      Scalar offset =
          perFilter.memref
              ? perFilter.broadcast({filter}, {y.extents[1]}).to(type)
              : 0;
      n.forEach(plane, [&](Index i) {
        sums.store(join({outer[0], filter, i}), isInteger ? 0 : offset);
      });
      n.forEach(weights.getExtents().drop_front(), [&](Index k) {
        Scalar weight =
            weights.load(join({filter, k})).to(type) - (isInteger ? offset : 0);
        Scalar channel = outer[1] * channels + k[0];
        n.forEach(plane, [&](Index i) {
          Scalar x = window.read(join({outer[0], channel, i}), k.drop_front());
          Scalars at = join({outer[0], filter, i});
          sums.store(at, sums.load(at) + weight * (x.to(type) - zero.to(type)));
        });
      });
    });
  });
}

/// Spreads each input over a whole window, and then crops the padding.
static void convTranspose(Node &n) {
  const Buffer &x = n.input(0), &weights = n.input(1);
  Buffer y = n.allocate(0);
  int64_t groups = n.integer("group");
  if (groups < 1)
    return n.refuse("needs a positive 'group'");
  n.check(equals(x.extents[1] % groups, 0),
          "has channels that do not divide into its groups");
  if (n.has(2))
    n.checkBroadcast(n.input(2), {y.extents[1]});
  size_t rank = x.getRank() - 2;
  Window window(n, weights.getExtents().drop_front(2));
  Scalars extra = perAxis(n, "output_padding", rank, 0), extents = y.extents;
  StringRef mode = getString(n.op, "auto_pad");
  for (size_t axis : llvm::seq(rank)) {
    Scalar reach = window.getReach(axis, x.extents[axis + 2]);
    Scalar &before = window.before[axis], &extent = extents[axis + 2];
    if (mode.starts_with("SAME") || isGiven(n.op, "output_shape"))
      before =
          (greatest(reach + extra[axis] - extent, 0) + (mode != "SAME_UPPER")) /
          2;
    extent = greatest(reach, before + extent);
  }
  Buffer sums = n.scratch(extents, getComputeType(y.type));
  n.fill(sums, [&](Index i) {
    return n.has(2) ? n.input(2).broadcast({i[1]}, {y.extents[1]}) : 0;
  });
  Scalar channels = x.extents[1] / groups;
  n.forEach(join({x.extents[0], weights.extents}), [&](Index k) {
    Scalar weight = weights.load(k.drop_front());
    Scalar filter = k[1] / channels * weights.extents[1] + k[2];
    n.forEach(x.getExtents().drop_front(2), [&](Index i) {
      Scalars at = join({k[0], filter, window.locate(i, k.drop_front(3))});
      sums.store(at,
                 sums.load(at) + weight * x.load(join({k.take_front(2), i})));
    });
  });
  copyBox(n, sums, join({{0, 0}, window.before}), y, Scalars(rank + 2, 0),
          y.extents);
}

//===----------------------------------------------------------------------===//
// Pools
//===----------------------------------------------------------------------===//

/// The offset in the input of the first tap that holds each maximum.
static void locateMaxima(Node &n, const Window &window, const Buffer &maxima) {
  Index extents = n.input(0).extents;
  auto axes = llvm::to_vector(llvm::seq(window.kernel.size()));
  if (n.integer("storage_order"))
    std::reverse(axes.begin(), axes.end());
  n.fill(n.allocate(1), [&](Index i) {
    return n.fold(
        window.kernel, n.b.getIndexType(), -1, [&](Index k, Scalar found) {
          Scalar x = window.read(i, k), offset = i[0] * extents[1] + i[1];
          Scalar isFirst =
              (found < 0) & (equals(x, maxima.load(i)) | differs(x, x));
          Scalars at = window.locate(i.drop_front(2), k);
          for (size_t axis : axes) {
            Scalar position = at[axis] - window.before[axis];
            isFirst =
                isFirst & (position >= 0) & (position < extents[axis + 2]);
            offset = offset * extents[axis + 2] + position;
          }
          return where(isFirst, offset, found);
        });
  });
}

static void maxPool(Node &n) {
  Buffer y = n.allocate(0);
  Window window(n, n.list("kernel_shape"), y, getLowest(y.type));
  n.fill(y, [&](Index i) {
    return n.fold(window.kernel, y.type, getLowest(y.type),
                  [&](Index k, Scalar best) {
                    return greatest(best, window.read(i, k));
                  });
  });
  if (n.wants(1))
    locateMaxima(n, window, y);
}

static void averagePool(Node &n) {
  Buffer y = n.allocate(0);
  Window window(n, n.list("kernel_shape"), y, 0);
  n.fill(y, [&](Index i) {
    Scalar count = 1;
    for (auto [axis, taps] : llvm::enumerate(window.kernel)) {
      auto countBefore = [&](const Scalar &bound) {
        Scalar room = greatest(bound - i[axis + 2] * window.strides[axis], 0);
        return least(divideUp(room, window.dilations[axis]), taps);
      };
      Scalar end = window.before[axis] + n.input(0).extents[axis + 2];
      count =
          count * (n.integer("count_include_pad")
                       ? countBefore(end + window.after[axis])
                       : countBefore(end) - countBefore(window.before[axis]));
    }
    Scalar total = n.fold(window.kernel, y.type, 0, [&](Index k, Scalar sum) {
      return sum + window.read(i, k);
    });
    return total / greatest(count, 1).to(total.type);
  });
}

static void lpPool(Node &n) {
  Buffer y = n.allocate(0);
  Window window(n, n.list("kernel_shape"), y, 0);
  auto p = double(n.integer("p"));
  n.check(p > 0, "needs a positive 'p'");
  n.fill(y, [&](Index i) {
    Scalar total = n.fold(window.kernel, y.type, 0, [&](Index k, Scalar sum) {
      return sum + window.read(i, k).call("math.absf").call("math.powf", p);
    });
    return total.call("math.powf", 1 / p);
  });
}

void lowering::addWindow(Lowerings &lowerings) {
  lowerings.add("Conv ConvInteger", convolve);
  lowerings.add("ConvTranspose", convTranspose);
  lowerings.add("MaxPool", maxPool);
  lowerings.add("AveragePool", averagePool);
  lowerings.add("LpPool", lpPool);
}
