// What each op of the shape dialect computes, for the pass and for the
// patterns.

#ifndef REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_LOWERING_H
#define REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_LOWERING_H

#include "Queries.h"
#include "ShapeBuilder.h"

#include <variant>

namespace rewright::shapes {

/// The replacement of one result. A `Value` has the result's standard type.
using Lowered = std::variant<mlir::Value, Shape>;

/// Builds the results of a computation that has no obstacle. The body of a
/// `shape.reduce` is copied as it is, so the copies remain to be lowered.
void lower(ShapeBuilder &b, mlir::Operation *op,
           llvm::SmallVectorImpl<Lowered> &results);

/// Gives `lowered` as a value of the standard type for `type`.
mlir::Value materialize(ShapeBuilder &b, const Lowered &lowered,
                        mlir::Type type);

} // namespace rewright::shapes

#endif // REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_LOWERING_H
