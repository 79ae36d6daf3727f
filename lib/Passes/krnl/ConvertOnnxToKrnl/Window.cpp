// Ops that move a window over images. They read a padded copy of their input,
// so that their loops test no bounds.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

namespace {
struct Window {
  Window(Node &n, Index kernel, const Buffer &result, const Scalar &filler);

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

Window::Window(Node &n, Index kernel, const Buffer &result,
               const Scalar &filler)
    : kernel(kernel), strides(perAxis(n, "strides", kernel.size(), 1)),
      dilations(perAxis(n, "dilations", kernel.size(), 1)), padded(n.input(0)) {
  const Buffer &x = n.input(0);
  size_t rank = kernel.size();
  StringRef mode = getString(n.op, "auto_pad");
  Scalars pads =
      mode == "VALID" ? Scalars(2 * rank, 0) : perAxis(n, "pads", 2 * rank, 0);
  Scalars extents = x.extents;
  bool isPadded = false;
  for (size_t axis : llvm::seq(rank)) {
    n.check((kernel[axis] > 0) & (kernel[axis] <= INT32_MAX),
            "has a kernel out of range");
    Scalar &extent = extents[axis + 2];
    Scalar reach = (result.extents[axis + 2] - 1) * strides[axis] +
                   (kernel[axis] - 1) * dilations[axis] + 1;
    if (mode.starts_with("SAME")) {
      Scalar total = greatest(reach - extent, 0);
      pads[axis] = (total + (mode == "SAME_LOWER")) / 2;
      pads[axis + rank] = total - pads[axis];
    }
    before.push_back(pads[axis]);
    after.push_back(pads[axis + rank]);
    // Only a pool's window may overhang the padding.
    bool staysInside = isa<ConvOp, ConvIntegerOp>(n.op) && after.back().is(0);
    extent = staysInside ? extent + before.back()
                         : greatest(extent + before.back(), reach);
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
  lowerings.add("MaxPool", maxPool);
  lowerings.add("AveragePool", averagePool);
  lowerings.add("LpPool", lpPool);
}
