// What the lowering of one op is written with.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_NODE_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_NODE_H

#include "Scalar.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Dialect/ONNX/ShapeRules.h"

namespace rewright::onnx::lowering {

/// A tensor in memory: contiguous, in row-major order.
struct Buffer {
  size_t getRank() const { return extents.size(); }
  Index getExtents() const { return extents; }

  /// Gives the compute type. `store` converts from any.
  Scalar load(Index index) const;
  void store(Index index, const Scalar &element) const;

  /// The element that broadcasting to `target` puts at `index`.
  Scalar broadcast(Index index, Index target) const;

  /// The same memory under other extents of the same product.
  Buffer view(Index extents) const;

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value memref;
  Type type;
  Scalars extents;
};

/// Beyond any extent, yet safe to compute with.
constexpr int64_t farAway = int64_t(1) << 60;

class Graph;

/// One op as its lowering sees it. The shape rule has passed, and what it
/// assumes is checked, so a lowering checks only what the rule leaves open.
/// After a refusal each method still gives a result of the promised size.
///
/// Buffers, lists and the extents of loops are made outside all loops.
class Node {
public:
  Node(mlir::Operation *op, Graph &graph, InferredResults inferred);

  bool has(unsigned operand) const;
  const Buffer &input(unsigned operand) const { return inputs[operand]; }

  /// The element of an operand that must have exactly one.
  Scalar scalar(unsigned operand);

  int64_t integer(StringRef name, int64_t fallback = 0) const;

  /// The attribute "axis", counted from the front.
  size_t axis(size_t rank);

  /// The integers of an attribute or a parameter, constant or not, clipped to
  /// `farAway`; empty if it is omitted. `axes` counts them from the front.
  Scalars list(StringRef name);
  Scalars axes(size_t rank, StringRef name = "axes");

  /// "axes", or the first `count` if it is omitted.
  Scalars axesOrFirst(size_t rank, size_t count);

  bool wants(unsigned result) const;
  size_t getRank(unsigned result) const;

  /// A new buffer for a result. `computed` fills in the extents that the rule
  /// leaves to the run, and must agree with the rest.
  Buffer allocate(unsigned result, std::optional<Index> computed = {});

  /// Makes a result share the memory of `source`, which must be as large.
  void alias(unsigned result, const Buffer &source,
             std::optional<Index> computed = {});
  Buffer scratch(Index extents, Type type);

  /// Visits the indices below `extents` in row-major order.
  void forEach(Index extents, llvm::function_ref<void(Index)> body);

  /// Stores `element` at each index of `target`.
  void fill(const Buffer &target, llvm::function_ref<Scalar(Index)> element);

  /// Starts with `first` as a `type`, and steps once for each index.
  Scalar fold(Index extents, Type type, const Scalar &first,
              llvm::function_ref<Scalar(Index, Scalar)> step);

  /// Ends the run with an error unless `condition` holds; refuses the op if it
  /// never does. `message` goes on from the op's name: "has a step of 0".
  void check(const Scalar &condition, const llvm::Twine &message);

  /// Checks an index in [-extent, extent), and counts it from the front.
  Scalar checkIndex(const Scalar &index, const Scalar &extent,
                    StringRef what = "an index");
  void checkBroadcast(const Buffer &source, Index target);

  void refuse(const llvm::Twine &reason);
  bool isRefused() const;

  mlir::Operation *op;
  mlir::ImplicitLocOpBuilder &b;

private:
  Dims getDims(unsigned result, std::optional<Index> computed);

  Graph &graph;
  InferredResults inferred;
  SmallVector<Buffer, 3> inputs;
};

/// Lowerings by the name of their op.
class Lowerings : public llvm::StringMap<std::function<void(Node &)>> {
public:
  /// `names` are separated by spaces.
  void add(StringRef names, const std::function<void(Node &)> &lowering) {
    for (StringRef name : llvm::split(names, ' '))
      (*this)[name] = lowering;
  }
};

void addElementwise(Lowerings &lowerings);
void addIndex(Lowerings &lowerings);
void addLinear(Lowerings &lowerings);
void addReduce(Lowerings &lowerings);
void addResize(Lowerings &lowerings);
void addShape(Lowerings &lowerings);
void addWindow(Lowerings &lowerings);

/// The entry of `values` that `axes` puts on `axis`, or `fallback`.
Scalar pick(Index axes, Index values, size_t axis, Scalar fallback);

/// Whether `axes` holds each of `rank` axes.
Scalars markAxes(Index axes, size_t rank);

/// The extents that are not marked, which must be `rank` many.
Scalars dropMarked(Node &n, Index extents, Index marks, size_t rank);

/// Copies a box of `extents` between the corners `from` and `to`.
void copyBox(Node &n, const Buffer &source, Index from, const Buffer &target,
             Index to, Index extents);

/// Lets `accumulate` add into a buffer of the compute type that ends up in
/// `target`, so that narrow floats round once.
void accumulateInto(Node &n, const Buffer &target,
                    llvm::function_ref<void(const Buffer &)> accumulate);

} // namespace rewright::onnx::lowering

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTONNXTOKRNL_NODE_H
