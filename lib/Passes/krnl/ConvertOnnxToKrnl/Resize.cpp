// Resize and Upsample, one axis after another.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

namespace {
/// Coordinates are `f32`, since that decides a tie between two neighbours.
struct ResizedAxis {
  size_t axis;
  Scalar scale, from, to;
  /// `from * scale`, which need not be whole.
  Scalar width;
  Scalar roiBegin, roiEnd;
};
} // namespace

static Scalar toFloat(Node &n, const Scalar &x) {
  return x.materialize(n.b, n.b.getF32Type()).to(n.b.getF32Type());
}

/// The elements of a list of floats, which must be `count` many.
static Scalars readFloats(Node &n, StringRef name, unsigned operand,
                          size_t count) {
  Scalars entries;
  if (auto constants = getFloats(n.op, name)) {
    entries.assign(constants->begin(), constants->end());
  } else if (n.has(operand) && n.input(operand).getRank() == 1) {
    n.check(equals(n.input(operand).extents[0], count),
            "has '" + name + "' of the wrong length");
    for (size_t i : llvm::seq(count))
      entries.push_back(n.input(operand).load({i}));
  }
  n.check(entries.size() == count, "has '" + name + "' of the wrong length");
  entries.resize(count, 1);
  return entries;
}

/// Before opset 11, there is no choice of coordinates or of rounding.
static bool isLegacy(Node &n) {
  return isa<UpsampleOp>(n.op) || getOpset(n.op) < 11;
}

static StringRef getTransform(Node &n) {
  return isLegacy(n) ? "asymmetric"
                     : getString(n.op, "coordinate_transformation_mode");
}

/// Where position `x` of the result lies in the input.
static Scalar locate(Node &n, const ResizedAxis &a, const Scalar &x) {
  StringRef mode = getTransform(n);
  Scalar centered = (x + 0.5) / a.scale - 0.5, last = a.from - 1;
  if (mode == "asymmetric")
    return x / a.scale;
  if (mode == "align_corners")
    return where(a.to > 1, x * last / (a.width - 1), 0);
  if (mode == "pytorch_half_pixel")
    return where(a.to > 1, centered, 0);
  if (mode == "half_pixel_symmetric")
    return a.from / 2 * (1 - a.to / a.width) + centered;
  if (mode == "tf_crop_and_resize")
    return where(a.to > 1,
                 a.roiBegin * last +
                     x * (a.roiEnd - a.roiBegin) * last / (a.width - 1),
                 (a.roiBegin + a.roiEnd) * last / 2);
  if (mode != "half_pixel")
    n.refuse("has the coordinates '" + mode + "'");
  return centered;
}

static Scalar findNearest(Node &n, const ResizedAxis &a, const Scalar &x) {
  StringRef mode = getString(n.op, "nearest_mode");
  if (isLegacy(n))
    return where(a.scale < 1, x.call("math.ceil"), x.call("math.floor"));
  if (mode == "floor" || mode == "ceil")
    return x.call(("math." + mode).str());
  return mode == "round_prefer_ceil" ? (x + 0.5).call("math.floor")
                                     : (x - 0.5).call("math.ceil");
}

/// The weight of a sample at the distance `d`: a triangle, or Keys' cubic.
static Scalar weigh(Node &n, const Scalar &d) {
  if (getString(n.op, "mode") == "linear")
    return greatest(1 - d, 0);
  double a = *getFloat(n.op, "cubic_coeff_a");
  return where(d <= 1, (d * (a + 2) - (a + 3)) * d * d + 1,
               where(d < 2, (((d - 5) * d + 8) * d - 4) * a, 0));
}

static void resizeAxis(Node &n, const ResizedAxis &a, const Buffer &x,
                       const Buffer &y) {
  Type index = n.b.getIndexType(), type = getComputeType(x.type);
  StringRef mode = getString(n.op, "mode");
  Scalar extent = x.extents[a.axis];
  n.check((extent > 0) | equals(y.extents[a.axis], 0), "has an empty axis");
  // Against aliasing, the filter widens as the image shrinks.
  Scalar squeeze = toFloat(n, n.integer("antialias") ? least(a.scale, 1) : 1);
  Scalar radius = (mode == "cubic" ? 2 : 1) / squeeze;
  Scalar taps = (radius * 2).call("math.ceil").to(index);

  n.fill(y, [&](Index i) {
    Scalar at = locate(n, a, toFloat(n, i[a.axis]));
    auto read = [&](const Scalar &j) {
      return x.load(with(i, a.axis, clip(j, 0, extent - 1)));
    };
    auto interpolate = [&] {
      Scalar first = (at - radius).call("math.floor").to(index) + 1;
      auto weight = [&](const Scalar &j) {
        Scalar isOutside = (j < 0) | (j >= extent);
        return where(isOutside & (n.integer("exclude_outside") != 0), 0,
                     weigh(n, (toFloat(n, j) - at).call("math.absf") * squeeze))
            .to(type);
      };
      Scalar total = n.fold({taps}, type, 0, [&](Index k, Scalar sum) {
        return sum + weight(first + k[0]);
      });
      return n.fold({taps}, type, 0, [&](Index k, Scalar sum) {
        Scalar w = weight(first + k[0]);
        return where(equals(w, 0), sum, sum + w / total * read(first + k[0]));
      });
    };
    Scalar value = mode == "nearest" ? read(findNearest(n, a, at).to(index))
                                     : interpolate();
    if (getTransform(n) != "tf_crop_and_resize")
      return value;
    return where((at < 0) | (at > a.from - 1),
                 *getFloat(n.op, "extrapolation_value"), value);
  });
}

static void resize(Node &n) {
  Buffer x = n.input(0);
  StringRef mode = getString(n.op, "mode");
  if (mode != "nearest" &&
      !((mode == "linear" || mode == "cubic") && isa<FloatType>(x.type)))
    return n.refuse("has the mode '" + mode + "' for this type");
  Scalars axes = n.axesOrFirst(x.getRank(), x.getRank());
  Scalars sizes = n.list("sizes"), scales, roi(2 * axes.size(), 0);
  bool crops = getTransform(n) == "tf_crop_and_resize";
  if (crops)
    roi = readFloats(n, "roi", 1, 2 * axes.size());
  auto getFrom = [&](size_t k) { return x.extents[*axes[k].getConstant()]; };

  StringRef policy = getString(n.op, "keep_aspect_ratio_policy");
  bool isStretched = !sizes.empty() && !policy.starts_with("not_");
  for (auto [k, size] : llvm::enumerate(sizes))
    scales.push_back(toFloat(n, size) / toFloat(n, getFrom(k)));
  if (sizes.empty())
    scales =
        readFloats(n, "scales", isa<UpsampleOp>(n.op) ? 1 : 2, axes.size());
  else if (!isStretched)
    llvm::fill(scales,
               llvm::accumulate(scales, scales[0],
                                policy == "not_larger" ? least : greatest));

  Scalars extents = x.extents;
  SmallVector<ResizedAxis, 2> resized;
  for (auto [k, given] : llvm::enumerate(scales)) {
    if (!crops &&
        (isStretched ? sizes[k].isSame(getFrom(k)) : given.isSame(1.0)))
      continue;
    size_t axis = *axes[k].getConstant();
    Scalar scale = toFloat(n, given), from = toFloat(n, getFrom(k));
    if (sizes.empty())
      n.check(scale > 0, "has a scale that is not positive");
    Scalar width = isStretched ? toFloat(n, sizes[k]) : from * scale;
    extents[axis] =
        isStretched
            ? sizes[k]
            : (sizes.empty() ? width : width + 0.5).to(n.b.getIndexType());
    resized.push_back({axis, scale, from, toFloat(n, extents[axis]), width,
                       toFloat(n, roi[k]), toFloat(n, roi[k + axes.size()])});
  }
  if (resized.empty())
    return n.alias(0, x, extents);
  Buffer y = n.allocate(0, extents);
  for (const ResizedAxis &a : resized) {
    Buffer next = &a == &resized.back()
                      ? y
                      : n.scratch(with(x.extents, a.axis, y.extents[a.axis]),
                                  getComputeType(x.type));
    resizeAxis(n, a, x, next);
    x = next;
  }
}

void lowering::addResize(Lowerings &lowerings) {
  lowerings.add("Resize Upsample", resize);
}
