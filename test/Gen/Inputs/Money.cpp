#include "Money.td.h"

using namespace mlir;

OpFoldResult money::AddOp::fold(FoldAdaptor adaptor) {
  auto lhs = dyn_cast_if_present<IntegerAttr>(adaptor.getLhs());
  auto rhs = dyn_cast_if_present<IntegerAttr>(adaptor.getRhs());
  if (!lhs || !rhs)
    return {};
  return IntegerAttr::get(lhs.getType(), lhs.getValue() + rhs.getValue());
}

LogicalResult audit::NoteOp::verify() {
  return getText().empty() ? emitOpError("says nothing") : success();
}
