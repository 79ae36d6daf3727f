#include "Broadcast.h"

using namespace mlir;

namespace rewright::shapes {

Broadcast::Broadcast(ShapeBuilder &b, SmallVector<Shape, 2> shapes)
    : b(b), inputs(std::move(shapes)) {
  SmallVector<Scalar, 2> ranks;
  for (const Shape &input : inputs) {
    ranks.push_back(b.rank(input));
    rank = rank.is(0) ? ranks.back() : b.max(rank, ranks.back());
  }
  for (Scalar own : ranks)
    paddings.push_back(b.sub(rank, own));
}

/// Extent `index` of each padded input.
SmallVector<Scalar, 4> Broadcast::getColumn(Scalar index) {
  SmallVector<Scalar, 4> column;
  for (size_t i = 0; i < inputs.size(); ++i)
    column.push_back(b.ifElse(
        b.compare(ShapeBuilder::Predicate::sge, index, paddings[i]),
        b.getBuilder().getIndexType(),
        [&] { return b.extent(inputs[i], b.sub(index, paddings[i])); },
        [] { return 1; }));
  return column;
}

/// An extent other than 1, if there is one. It is not the maximum: 1 and 0
/// give 0.
Scalar Broadcast::combine(ArrayRef<Scalar> column) {
  for (Scalar extent : column)
    if (extent.isConstant() && !extent.is(1))
      return extent;
  Scalar result = 1;
  for (Scalar extent : column) {
    if (result.is(1))
      result = extent;
    else if (extent != result)
      result = b.select(b.equal(extent, 1), result, extent);
  }
  return result;
}

Scalar Broadcast::isValid() {
  return b.all(rank, [&](Scalar i) {
    SmallVector<Scalar, 4> column = getColumn(i);
    Scalar result = combine(column);
    Scalar fits = 1;
    for (Scalar extent : column)
      if (extent != result && !extent.is(1)) {
        Scalar isOne = b.equal(extent, 1);
        fits = b.both(fits, b.either(isOne, b.equal(extent, result)));
      }
    return fits;
  });
}

Shape Broadcast::getShape() {
  return b.generate(rank, [&](Scalar i) { return combine(getColumn(i)); });
}

} // namespace rewright::shapes
