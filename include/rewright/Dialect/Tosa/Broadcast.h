// TOSA broadcasts extents of one but demands equal ranks. These functions make
// NumPy's rule, which aligns shapes at their last axis, explicit.

#ifndef REWRIGHT_DIALECT_TOSA_BROADCAST_H
#define REWRIGHT_DIALECT_TOSA_BROADCAST_H

#include "mlir/IR/Builders.h"

namespace rewright {

/// The operands of `op` that broadcast against each other: none unless it is a
/// TOSA elementwise op of several inputs.
llvm::MutableArrayRef<mlir::OpOperand>
getBroadcastOperands(mlir::Operation *op);

/// The rank to which `equalizeRanks` raises the operands of `op`.
int64_t getBroadcastRank(mlir::Operation *op);

/// `type` with extents of one prepended up to `rank`. A type that is unranked,
/// or of that rank or more, is returned as it is. A new type has no encoding,
/// as an encoding may hold for one rank only.
mlir::Type expandRank(mlir::Type type, int64_t rank);

/// Reshapes `value` to the type above, if it differs. One dynamic extent is
/// written as -1; several are read with `tosa.dim`, which needs EXT-SHAPE.
mlir::Value expandRank(mlir::OpBuilder &builder, mlir::Location loc,
                       mlir::Value value, int64_t rank);

/// Replaces each of `values` by one of their greatest rank. Front ends call
/// this before they build an elementwise op. Unranked values stay.
void equalizeRanks(mlir::OpBuilder &builder, mlir::Location loc,
                   llvm::MutableArrayRef<mlir::Value> values);

/// Does the same for the broadcast operands of an op that is already built, and
/// returns the number of reshapes inserted before it.
unsigned equalizeRanks(mlir::Operation *op);

} // namespace rewright

#endif // REWRIGHT_DIALECT_TOSA_BROADCAST_H
