#include "rewright/Passes/onnx/ElideConstants.td.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "rewright/Dialect/ONNX/Constants.h"

using namespace mlir;

/// The resource without data that MLIR's printer also uses.
static DenseResourceElementsHandle getElidedHandle(MLIRContext *context) {
  constexpr StringLiteral name = "__elided__";
  auto &manager = DenseResourceElementsHandle::getManagerInterface(context);
  if (auto *entry = manager.getBlobManager().lookup(name))
    return {entry, context->getLoadedDialect<BuiltinDialect>()};
  return manager.insert(name);
}

LogicalResult rewright::ElideConstants::run(ModuleOp module) {
  DenseResourceElementsHandle elided = getElidedHandle(&getContext());
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ElementsAttr value) -> std::optional<Attribute> {
    if (!isa<DenseElementsAttr, DenseResourceElementsAttr>(value) ||
        value.size() <= maxElements || isa<SplatElementsAttr>(value) ||
        onnx::isElided(value))
      return std::nullopt;
    ++numElided;
    return DenseResourceElementsAttr::get(value.getShapedType(), elided);
  });
  replacer.recursivelyReplaceElementsIn(module);
  return success();
}
