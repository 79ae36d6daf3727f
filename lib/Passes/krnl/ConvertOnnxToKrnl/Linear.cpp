// Products of matrices.

#include "Node.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::lowering;

using Factor = function_ref<Scalar(Index)>;

/// sums[..., i, j] = sum over k of lhs[..., i, k] * rhs[..., k, j]. The
/// innermost loop runs along a row of `rhs` and carries no dependence.
static void multiply(Node &n, const Buffer &sums, const Scalar &depth,
                     Factor lhs, Factor rhs) {
  Scalar columns = sums.extents.back();
  n.forEach(sums.getExtents().drop_back(), [&](Index row) {
    n.forEach({columns}, [&](Index j) { sums.store(join({row, j}), 0); });
    n.forEach({depth}, [&](Index k) {
      Scalar factor = lhs(join({row, k}));
      n.forEach({columns}, [&](Index j) {
        Scalars at = join({row, j});
        sums.store(at,
                   sums.load(at) + factor * rhs(join({row.drop_back(), k, j})));
      });
    });
  });
}

/// MatMul, and MatMulInteger with its zero points.
static void matMul(Node &n) {
  Buffer lhs = n.input(0), rhs = n.input(1), y = n.allocate(0);
  // A vector is one row or one column.
  Index batch =
      y.getExtents().drop_back((lhs.getRank() > 1) + (rhs.getRank() > 1));
  if (lhs.getRank() == 1)
    lhs = lhs.view({1, lhs.extents[0]});
  if (rhs.getRank() == 1)
    rhs = rhs.view({rhs.extents[0], 1});
  Scalar rows = lhs.extents.end()[-2], depth = lhs.extents.back();
  Scalar columns = rhs.extents.back();
  Scalars targets[] = {join({batch, rows, depth}),
                       join({batch, depth, columns})};

  Buffer zeros[2];
  for (unsigned side : {0, 1}) {
    if (!n.has(side + 2))
      continue;
    Buffer &zero = zeros[side] = n.input(side + 2);
    if (side == 0 && zero.getRank() == 1)
      zero = zero.view({zero.extents[0], 1});
    n.checkBroadcast(zero, targets[side]);
  }
  if (n.isRefused())
    return;
  auto read = [&](const Buffer &matrix, unsigned side, Index i) {
    Type type = getComputeType(y.type);
    Scalar zero = n.has(side + 2) ? zeros[side].broadcast(i, targets[side]) : 0;
    // The depth is never broadcast.
    Scalars target = join({batch, matrix.getExtents().take_back(2)});
    return matrix.broadcast(i, target).to(type) - zero.to(type);
  };
  accumulateInto(n, y.view(join({batch, rows, columns})),
                 [&](const Buffer &sums) {
                   multiply(
                       n, sums, depth, [&](Index i) { return read(lhs, 0, i); },
                       [&](Index i) { return read(rhs, 1, i); });
                 });
}

static void gemm(Node &n) {
  Buffer y = n.allocate(0);
  bool transA = n.integer("transA"), transB = n.integer("transB");
  double alpha = *getFloat(n.op, "alpha"), beta = *getFloat(n.op, "beta");
  if (!isa<FloatType>(y.type) && (alpha != 1 || beta != 1))
    return n.refuse("scales integers");
  if (n.has(2))
    n.checkBroadcast(n.input(2), y.extents);
  if (n.isRefused())
    return;
  Scalar depth = n.input(0).extents[transA ? 0 : 1];
  auto lhs = [&](Index i) { return n.input(0).load({i[transA], i[!transA]}); };
  auto rhs = [&](Index i) { return n.input(1).load({i[transB], i[!transB]}); };
  accumulateInto(n, y, [&](const Buffer &sums) {
    if (!transB)
      multiply(n, sums, depth, lhs, rhs);
    n.fill(sums, [&](Index i) {
      // Transposed, `rhs` is contiguous along the depth.
      Scalar total = !transB
                         ? sums.load(i)
                         : n.fold({depth}, y.type, 0, [&](Index k, Scalar sum) {
                             return sum + lhs({i[0], k[0]}) * rhs({k[0], i[1]});
                           });
      bool hasBias = n.has(2) && beta != 0;
      return total * alpha +
             (hasBias ? n.input(2).broadcast(i, y.extents) * beta : 0);
    });
  });
}

void lowering::addLinear(Lowerings &lowerings) {
  lowerings.add("MatMul MatMulInteger", matMul);
  lowerings.add("Gemm", gemm);
}
