#include "rewright/OnnxIO/Import.h"
#include "Importer.h"

#include "mlir/IR/Verifier.h"
#include "rewright/Dialect/ONNX/MappedFiles.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

DictionaryAttr onnx::importOpsets(ArrayRef<OperatorSetIdProto> opsets,
                                  Location loc) {
  mlir::Builder builder(loc.getContext());
  NamedAttrList versions;
  for (const OperatorSetIdProto &opset : opsets) {
    StringRef domain = opset.domain.empty() ? defaultDomain : opset.domain;
    int64_t version = opset.version.value_or(0),
            latest = getLatestOpset(domain);
    if (latest != 0 && (version < 1 || version > latest)) {
      emitError(loc) << "the model has opset " << version << " of " << domain
                     << ", but Rewright knows only those up to " << latest;
      return {};
    }
    // Of several versions of one domain, the highest counts.
    auto earlier = cast_if_present<IntegerAttr>(versions.get(domain));
    if (!earlier || earlier.getInt() < version)
      versions.set(domain, builder.getI64IntegerAttr(version));
  }
  return versions.getDictionary(loc.getContext());
}

/// Why `bytes` cannot be a model, judged by how they start.
static StringRef findOtherFormat(StringRef bytes) {
  if (bytes.empty())
    return "is empty";
  if (bytes.starts_with(lfsSignature))
    return lfsAdvice;
  if (bytes.starts_with("PK\3\4"))
    return "is a ZIP archive, such as a PyTorch checkpoint, not an ONNX model";
  if (bytes.starts_with("\x1F\x8B"))
    return "is compressed with gzip, not an ONNX model";
  // Protobuf writes fields in order, and the first, `ir_version`, is required.
  if (!bytes.starts_with("\x08") &&
      llvm::all_of(bytes.take_front(64),
                   [](char c) { return llvm::isPrint(c) || llvm::isSpace(c); }))
    return "is text, not a binary ONNX model";
  return "";
}

static LogicalResult decodeModel(StringRef bytes, ModelProto &model,
                                 Location loc) {
  if (StringRef cause = findOtherFormat(bytes); !cause.empty())
    return emitError(loc) << "the file " << cause;
  if (bytes.starts_with("\x08")) {
    if (failed(decode(Bytes(bytes), model, loc)))
      return failure();
  } else {
    ScopedDiagnosticHandler quiet(loc.getContext(), [](Diagnostic &) {});
    if (failed(decode(Bytes(bytes), model, loc)))
      model.irVersion.reset();
  }
  if (!model.irVersion)
    return emitError(loc, "the file is not an ONNX model");
  if (!model.graph || model.opsetImport.empty())
    return emitError(loc) << "the file is cut off or not an ONNX model: it has "
                          << (model.graph ? "no opset" : "no graph");
  if (*model.irVersion > latestIrVersion)
    return emitError(loc) << "the model has IR version " << *model.irVersion
                          << ", but Rewright knows only those up to "
                          << latestIrVersion;
  return success();
}

/// Takes away the functions that nothing left calls, until a cycle remains.
static LogicalResult checkNoRecursion(ModuleOp module) {
  DenseMap<StringAttr, SmallVector<StringAttr>> callees;
  DenseMap<StringAttr, unsigned> callers;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](CustomOp call) {
      if (FlatSymbolRefAttr callee = call.getCalleeAttr()) {
        callees[function.getSymNameAttr()].push_back(callee.getAttr());
        ++callers[callee.getAttr()];
      }
    });
  SmallVector<StringAttr> uncalled;
  for (auto function : module.getOps<func::FuncOp>())
    if (!callers.contains(function.getSymNameAttr()))
      uncalled.push_back(function.getSymNameAttr());
  while (!uncalled.empty())
    for (StringAttr callee : callees[uncalled.pop_back_val()])
      if (--callers[callee] == 0)
        uncalled.push_back(callee);
  for (auto function : module.getOps<func::FuncOp>())
    if (callers.lookup(function.getSymNameAttr()) != 0)
      return emitError(module.getLoc())
             << "the local functions have a cycle of calls, which reaches '"
             << function.getSymName() << "'";
  return success();
}

static LogicalResult importFunctions(std::vector<FunctionProto> protos,
                                     GraphImporter &importer, ModuleOp module) {
  auto getSymbol = [](const FunctionProto &proto) {
    return getSymbolName(proto.domain, proto.name, proto.overload);
  };
  for (const FunctionProto &proto : protos)
    if (!importer.localFunctions.insert(getSymbol(proto)).second)
      return emitError(module.getLoc())
             << "the function '" << getSymbol(proto) << "' is defined twice";

  // A body that is inlined needs its domains in the model.
  NamedAttrList opsets(module->getAttrOfType<DictionaryAttr>(opsetsAttrName));
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  for (FunctionProto &proto : protos) {
    auto function =
        func::FuncOp::create(builder, module.getLoc(), getSymbol(proto),
                             builder.getFunctionType({}, {}));
    function.setPrivate();
    if (failed(importer.importFunction(proto, function)))
      return failure();
    for (NamedAttribute opset :
         function->getAttrOfType<DictionaryAttr>(opsetsAttrName))
      if (!opsets.get(opset.getName()))
        opsets.append(opset);
  }
  module->setAttr(opsetsAttrName, opsets.getDictionary(module.getContext()));
  return protos.empty() ? success() : checkNoRecursion(module);
}

OwningOpRef<ModuleOp>
onnx::importModel(MLIRContext *context,
                  std::shared_ptr<llvm::MemoryBuffer> model, StringRef path) {
  context->loadDialect<ONNXDialect, func::FuncDialect>();
  OpBuilder builder(context);
  Location loc = builder.getUnknownLoc();
  trackMappedFile(model);
  ModelProto proto;
  if (failed(decodeModel(model->getBuffer(), proto, loc)))
    return {};
  DictionaryAttr opsets =
      importOpsets(std::exchange(proto.opsetImport, {}), loc);
  if (!opsets)
    return {};

  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module.get()->setAttr(opsetsAttrName, opsets);
  builder.setInsertionPointToStart(module->getBody());
  auto main = func::FuncOp::create(builder, loc, mainGraphName,
                                   builder.getFunctionType({}, {}));
  TensorReader tensors(std::move(model), path);
  GraphImporter importer(context, tensors);
  importer.inputsAreOverridable = *proto.irVersion >= freeInitializersIrVersion;
  if (failed(importFunctions(std::exchange(proto.functions, {}), importer,
                             *module)) ||
      failed(importer.importMain(*std::exchange(proto.graph, nullptr), main)))
    return {};
  module.get()->setAttr(modelAttrName, getFields(proto, context));
  if (SmallVector<StringRef> files = tensors.getExternalFiles(); !files.empty())
    module.get()->setAttr(externalDataAttrName, builder.getStrArrayAttr(files));
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}
