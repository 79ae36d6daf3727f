#include "Exporter.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

Operation *onnx::findResource(ModuleOp module,
                              function_ref<bool(Attribute)> isWanted) {
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr value) {
    return isWanted(value) ? WalkResult::interrupt() : WalkResult::skip();
  });
  Operation *found = nullptr;
  module.walk([&](Operation *op) {
    WalkResult result = walker.walk(op->getAttrDictionary());
    if (result.wasInterrupted())
      found = op;
    return result;
  });
  return found;
}

LogicalResult onnx::checkNotElided(ModuleOp module) {
  Operation *op = findResource(module, isElided);
  return op ? emitError(op->getLoc(),
                        "a constant's value was elided, so this IR is only for "
                        "reading; start again from the model")
            : success();
}

/// The opsets that hold in `function`, with a version for each domain in use.
/// Export `addsNodes` of the default domain for constants and copies.
static std::vector<OperatorSetIdProto>
exportOpsets(func::FuncOp function, bool inherits, bool addsNodes) {
  llvm::MapVector<StringRef, int64_t> versions;
  auto add = [&](StringRef domain) {
    if (auto [entry, isNew] =
            versions.try_emplace(domain == defaultDomain ? "" : domain);
        isNew)
      entry->second = std::max<int64_t>(getOpset(function, domain), 1);
  };
  for (Operation *op = function; op;
       op = inherits ? op->getParentOp() : nullptr)
    for (NamedAttribute entry :
         NamedAttrList(op->getAttrOfType<DictionaryAttr>(opsetsAttrName)))
      add(entry.getName());
  function.walk([&](Operation *op) {
    if (const Schema *schema = getSchema(op))
      add(schema->domain);
    else if (auto custom = dyn_cast<CustomOp>(op))
      add(custom.getDomain());
  });

  if (versions.empty() || addsNodes)
    add("");
  std::vector<OperatorSetIdProto> opsets;
  for (auto [domain, version] : versions)
    opsets.push_back({domain.empty() ? "" : domain, version});
  return opsets;
}

static FailureOr<ExportedModel> encodeModel(ModuleOp module,
                                            StringRef dataFile) {
  ExportedModel output;
  TensorWriter tensors(output, dataFile);
  auto model = Codec<ModelProto>::fromAttribute(module->getAttr(modelAttrName));
  model.graph = nullptr;
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<func::FuncOp>(op);
    bool isLocal = op.hasAttr(functionAttrName);
    if (!function || !function.getBody().hasOneBlock() ||
        (!isLocal && model.graph))
      return op.emitOpError(
          "cannot be exported: a model is one function of one "
          "block, and the local functions that it calls");
    if (isLocal) {
      FunctionProto &proto = model.functions.emplace_back();
      if (failed(exportFunction(function, proto, tensors, output)))
        return failure();
      proto.opsetImport =
          exportOpsets(function, /*inherits=*/false, /*addsNodes=*/true);
    } else {
      model.graph = std::make_unique<GraphProto>();
      if (failed(exportMain(function, *model.graph, tensors, output)))
        return failure();
      model.opsetImport = exportOpsets(function, /*inherits=*/true,
                                       output.addedIdentities != 0);
    }
  }
  if (!model.graph)
    return emitError(module.getLoc(), "the module has no graph to export");
  model.irVersion = std::max(model.irVersion.value_or(latestIrVersion),
                             freeInitializersIrVersion);
  output.model = encode(model, output.storage);
  return output;
}

FailureOr<ExportedModel> onnx::exportModel(ModuleOp module,
                                           StringRef dataFile) {
  if (failed(checkNotElided(module)))
    return failure();
  constexpr uint64_t maxMessageBytes = INT32_MAX;
  // Encoding copies no weights, so a first attempt costs little.
  bool wasExternal = module->hasAttr(externalDataAttrName);
  for (StringRef file : {wasExternal ? dataFile : "", dataFile}) {
    FailureOr<ExportedModel> output = encodeModel(module, file);
    if (failed(output) || output->model.size() <= maxMessageBytes)
      return output;
  }
  return emitError(
      module.getLoc(),
      dataFile.empty()
          ? "the model exceeds 2 GB, so it needs a file for its "
            "external data; write it to a path"
          : "the model exceeds 2 GB even without its initializers");
}
