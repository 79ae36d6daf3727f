// Reductions and matrix products. The order of a float sum follows from the
// shape alone.

#ifndef REWRIGHT_TENSOR_REDUCE_H
#define REWRIGHT_TENSOR_REDUCE_H

#include "rewright/Tensor/Elementwise.h"

namespace rewright::engine {

/// Combines along `axis`, which stays with extent 1. `op` is commutative and
/// associative. Sums and products accumulate in 64 bits and are converted once.
/// An empty axis has a sum and a product only.
Tensor reduce(BinaryOp op, const Tensor &input, int64_t axis);

/// The first position along `axis` of what `reduce` gives for `op`, a maximum
/// or minimum.
Tensor argReduce(BinaryOp op, const Tensor &input, int64_t axis,
                 ElementType indexType);

/// Whether no element is zero.
bool allTrue(const Tensor &input);

/// [B, M, K] x [B, K, N], computed and returned in the widest type of the
/// operands' kind. Integers wrap.
Tensor matmul(const Tensor &lhs, const Tensor &rhs);

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_REDUCE_H
