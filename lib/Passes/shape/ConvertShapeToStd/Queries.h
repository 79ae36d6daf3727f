// Questions about ops of the shape dialect that change no IR.

#ifndef REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_QUERIES_H
#define REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_QUERIES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace rewright::shapes {

/// Whether `value`, a shape or a size in any form, is a shape.
bool isShape(mlir::Value value);

/// The value in a `!shape.value_shape`, or `value` itself if it is not one.
mlir::Value unwrap(mlir::Value value);

/// Whether `op` computes a size, a shape or a fact about them. Constraints,
/// terminators, functions and `shape.with_shape` do not.
bool isComputation(mlir::Operation *op);

/// The `shape.with_shape` ops that `value` comes through, nearest first.
llvm::SmallSetVector<mlir::Operation *, 2> getShapeClaims(mlir::Value value);

/// Why the computation `op` cannot be lowered; empty if it can.
llvm::StringRef getObstacle(mlir::Operation *op);

} // namespace rewright::shapes

#endif // REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_QUERIES_H
