// Copies between strided views.

#ifndef REWRIGHT_LIB_TENSOR_COPY_H
#define REWRIGHT_LIB_TENSOR_COPY_H

#include "rewright/Tensor/Tensor.h"

namespace rewright::engine {

/// Copies `source` into `target`, a view of the same shape and element size.
void copy(const Tensor &source, const Tensor &target);

/// The same elements in the same order with as few axes as can be, at least
/// one.
Tensor mergeAxes(const Tensor &tensor);

/// Copies `count` elements in row-major order, from element `first` on.
void copyRange(const Tensor &source, int64_t first, int64_t count,
               void *target);

} // namespace rewright::engine

#endif // REWRIGHT_LIB_TENSOR_COPY_H
