// Tensors from attributes and back.

#ifndef REWRIGHT_TENSOR_ATTRIBUTES_H
#define REWRIGHT_TENSOR_ATTRIBUTES_H

#include "mlir/IR/BuiltinAttributeInterfaces.h"
#include "rewright/Tensor/Tensor.h"

namespace rewright::engine {

/// Results of this size and above become resource blobs.
constexpr int64_t minBlobBytes = 16 << 10;

/// Reads an inline, splat or `dense_resource` constant, without a copy if its
/// elements fill whole words. An integer or float attribute gives rank 0. Null
/// for anything else, and for a blob that is elided or has the wrong size.
Tensor fromAttribute(mlir::Attribute attribute);

/// Makes a splat, an inline constant or a blob. A blob shares the tensor's
/// memory if that is contiguous. Its name follows from its content and from
/// `scope`, the op that is to hold the constant, whatever other threads do.
mlir::ElementsAttr toAttribute(const Tensor &tensor, mlir::Operation *scope);

} // namespace rewright::engine

#endif // REWRIGHT_TENSOR_ATTRIBUTES_H
