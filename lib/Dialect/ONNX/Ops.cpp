#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

void onnx::buildSchemaOp(OperationState &state, TypeRange types,
                         ValueRange operands,
                         ArrayRef<NamedAttribute> attributes,
                         unsigned numRegions) {
  state.addTypes(types);
  state.addOperands(operands);
  state.addAttributes(attributes);
  while (state.regions.size() < numRegions)
    state.addRegion();
}

void onnx::addFreshResults(Operation *op, Effects &effects) {
  if (auto dropout = dyn_cast<DropoutOp>(op);
      dropout && isNone(dropout.getTrainingMode()))
    return;
  for (OpResult result : op->getResults())
    effects.emplace_back(MemoryEffects::Allocate::get(), result);
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

OpFoldResult NoneOp::fold(FoldAdaptor) { return UnitAttr::get(getContext()); }

LogicalResult YieldOp::verify() {
  auto function = dyn_cast<func::FuncOp>((*this)->getParentOp());
  if (function && function.getNumResults() != getNumOperands())
    return emitOpError() << "gives " << getNumOperands()
                         << " values, but the function has "
                         << function.getNumResults() << " results";
  return success();
}

LogicalResult CustomOp::verify() {
  size_t names = getGraphs() ? getGraphs()->size() : 0;
  if (names != getNumRegions())
    return emitOpError() << "has " << getNumRegions() << " regions, but "
                         << names << " names in 'graphs'";
  return success();
}
