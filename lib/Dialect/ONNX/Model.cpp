#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright::onnx;

Origin Origin::of(Location loc) {
  auto named = dyn_cast<NameLoc>(loc);
  if (!named && !(named = loc->findInstanceOf<NameLoc>()))
    return {};
  Origin origin = {named.getName()};
  Location child = named.getChildLoc();
  auto addOutput = [&](Location output) {
    if (auto name = dyn_cast<NameLoc>(output))
      origin.outputs.push_back(name.getName());
  };
  addOutput(child);
  if (auto fused = dyn_cast<FusedLoc>(child)) {
    llvm::for_each(fused.getLocations(), addOutput);
    origin.fields = dyn_cast_if_present<DictionaryAttr>(fused.getMetadata());
  }
  return origin;
}

Location Origin::toLocation() const {
  auto children = llvm::map_to_vector<2>(outputs, [](StringAttr output) {
    return Location(NameLoc::get(output));
  });
  if (children.empty() && !fields)
    return NameLoc::get(name);
  if (children.size() == 1 && !fields)
    return NameLoc::get(name, children[0]);
  return NameLoc::get(name, FusedLoc::get(children, fields, name.getContext()));
}

std::string Origin::describe() const {
  if (name && !name.empty())
    return "node '" + name.str() + "'";
  return outputs.empty() ? "" : "value '" + outputs[0].str() + "'";
}
