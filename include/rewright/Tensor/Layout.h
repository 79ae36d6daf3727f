// Operations that move elements and keep their bits.

#ifndef REWRIGHT_TENSOR_LAYOUT_H
#define REWRIGHT_TENSOR_LAYOUT_H

#include "rewright/Tensor/Tensor.h"

#include <optional>

namespace rewright::engine {

/// The shape that numpy's rules give to an elementwise result.
std::optional<Extents> getBroadcastShape(llvm::ArrayRef<Tensor> tensors);

// These are views: they take constant time.

Tensor broadcast(const Tensor &input, llvm::ArrayRef<int64_t> shape);

/// Undoes a broadcast: every axis with stride 0 shrinks to one element.
Tensor unbroadcast(const Tensor &input);

/// Axis `i` of the result is axis `permutation[i]` of the input.
Tensor transpose(const Tensor &input, llvm::ArrayRef<int64_t> permutation);

/// `sizes[i]` elements from `starts[i]` on, `steps[i]` apart (1 if empty).
Tensor slice(const Tensor &input, llvm::ArrayRef<int64_t> starts,
             llvm::ArrayRef<int64_t> sizes, llvm::ArrayRef<int64_t> steps = {});

Tensor reverse(const Tensor &input, int64_t axis);

/// The first element, with rank 0.
Tensor front(const Tensor &input);

// These copy unless a view will do. Splats of one value give a splat.

Tensor contiguous(Tensor input);
Tensor reshape(const Tensor &input, llvm::ArrayRef<int64_t> shape);
Tensor tile(const Tensor &input, llvm::ArrayRef<int64_t> multiples);
Tensor concat(llvm::ArrayRef<Tensor> inputs, int64_t axis);
Tensor pad(const Tensor &input, llvm::ArrayRef<int64_t> before,
           llvm::ArrayRef<int64_t> after, const Tensor &value);

/// Whether all are splats of the same bits.
bool areSameSplat(llvm::ArrayRef<Tensor> tensors);

/// result[i..., j...] = input[indices[i...], j...], for indices in range.
Tensor take(const Tensor &input, const Tensor &indices);

/// `input`, except that result[indices[i...], j...] = updates[i..., j...]. An
/// index that is out of range or repeated is undefined.
Tensor put(const Tensor &input, const Tensor &indices, const Tensor &updates);

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_LAYOUT_H
