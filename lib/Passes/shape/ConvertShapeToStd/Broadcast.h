// Broadcasting of any number of shapes, each of static or dynamic rank.

#ifndef REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_BROADCAST_H
#define REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_BROADCAST_H

#include "ShapeBuilder.h"

namespace rewright::shapes {

class Broadcast {
public:
  Broadcast(ShapeBuilder &b, llvm::SmallVector<Shape, 2> shapes);

  /// Whether, in each dimension, all extents other than 1 are equal.
  Scalar isValid();

  /// The result, which is arbitrary unless `isValid()`.
  Shape getShape();

private:
  llvm::SmallVector<Scalar, 4> getColumn(Scalar index);
  Scalar combine(llvm::ArrayRef<Scalar> column);

  ShapeBuilder &b;
  llvm::SmallVector<Shape, 2> inputs;
  Scalar rank;

  /// How many leading ones bring each input to `rank`.
  llvm::SmallVector<Scalar, 2> paddings;
};

} // namespace rewright::shapes

#endif // REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_BROADCAST_H
