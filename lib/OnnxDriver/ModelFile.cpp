#include "rewright/OnnxDriver/ModelFile.h"
#include "Inputs.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "rewright/Dialect/ONNX/ONNX.h"
#include "rewright/Driver/Files.h"
#include "rewright/OnnxIO/Errors.h"
#include "rewright/OnnxIO/Export.h"
#include "rewright/OnnxIO/Import.h"
#include "rewright/Passes/OnnxRegistration.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

Expected<ModelFile> ModelFile::import(MLIRContext &context,
                                      std::unique_ptr<MemoryBuffer> bytes,
                                      StringRef path) {
  ModelFile file;
  file.name = bytes->getBufferIdentifier();
  file.size = bytes->getBufferSize();
  if (Error error = collectErrors(&context, file.name, [&] {
        file.module = importModel(&context, std::move(bytes), path);
        return success(bool(file.module));
      }))
    return error;
  for (const std::string &external : file.getExternalFiles())
    if (uint64_t size; !fs::file_size(external, size))
      file.size += size;
  return file;
}

Expected<ModelFile> ModelFile::loadBytes(MLIRContext &context,
                                         StringRef bytes) {
  return import(context,
                MemoryBuffer::getMemBuffer(bytes, "<model>",
                                           /*RequiresNullTerminator=*/false),
                "");
}

Expected<ModelFile> ModelFile::load(MLIRContext &context, StringRef path) {
  if (!path.ends_with(".mlir") && !path.ends_with(".mlirbc")) {
    auto bytes = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                              /*RequiresNullTerminator=*/false);
    if (!bytes)
      return llvm::createStringError(path + ": " + bytes.getError().message());
    return import(context, std::move(*bytes), path == "-" ? "" : path);
  }

  Expected<std::unique_ptr<MemoryBuffer>> text = readIR(path);
  if (!text)
    return text.takeError();
  ModelFile file;
  file.name = path;
  file.size = (*text)->getBufferSize();
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*text), SMLoc());
  context.loadDialect<ONNXDialect, func::FuncDialect>();
  if (Error error = collectErrors(&context, path, [&] {
        file.module = parseSourceFile<ModuleOp>(sources, &context);
        return success(file.module && succeeded(checkNotElided(*file.module)));
      }))
    return error;
  return file;
}

std::vector<std::string> ModelFile::getExternalFiles() const {
  std::vector<std::string> paths;
  if (auto files =
          getModule()->getAttrOfType<ArrayAttr>(externalDataAttrName)) {
    for (Attribute file :
         llvm::make_filter_range(files, llvm::IsaPred<StringAttr>)) {
      SmallString<256> path(llvm::sys::path::parent_path(name));
      llvm::sys::path::append(path, cast<StringAttr>(file).getValue());
      paths.emplace_back(path);
    }
  }
  return paths;
}

ModelSummary ModelFile::summarize() const {
  ModelSummary summary = {.bytes = size};
  DenseMap<OperationName, int64_t> counts;
  getModule().walk([&](Operation *op) {
    if (auto custom = dyn_cast<CustomOp>(op))
      ++summary.nodes[custom.getOpType().str()];
    else if (isa<ConstantOp>(op))
      ++summary.constants;
    else if (getSchema(op))
      ++counts[op->getName()];
    else if (auto function = dyn_cast<func::FuncOp>(op))
      for (unsigned i = 0; i < function.getNumArguments(); ++i)
        summary.overridable += bool(function.getArgAttr(i, defaultAttrName));
  });
  for (auto [op, count] : counts)
    summary.nodes[op.stripDialect().str()] += count;
  return summary;
}

//===----------------------------------------------------------------------===//
// Passes
//===----------------------------------------------------------------------===//

namespace {
struct StepReporter : PassInstrumentation {
  explicit StepReporter(function_ref<void(StringRef)> onStep)
      : onStep(onStep) {}

  void runBeforePass(Pass *pass, Operation *) override {
    if (!pass->getArgument().empty())
      onStep(pass->getArgument());
  }

  function_ref<void(StringRef)> onStep;
};
} // namespace

/// Takes the text before the first comma that is not in brackets.
static StringRef takeElement(StringRef &pipeline) {
  int depth = 0;
  StringRef element = pipeline.take_until([&](char c) {
    depth += (c == '(' || c == '{') - (c == ')' || c == '}');
    return c == ',' && depth == 0;
  });
  pipeline = pipeline.substr(element.size() + 1);
  return element.trim();
}

/// Unlike MLIR's parser, this nests a pass under the ops that it runs on.
static LogicalResult addPasses(StringRef pipeline, PassManager &passes,
                               raw_ostream &errors) {
  auto complain = [&](const Twine &message) {
    errors << message;
    return failure();
  };
  while (!pipeline.empty()) {
    StringRef element = takeElement(pipeline);
    auto [flag, options] = element.split('{');
    const PassRegistryEntry *entry = lookupPassOrPipeline(flag.rtrim());
    bool isPlain = entry && (flag == element || options.consume_back("}"));
    if (failed(isPlain ? entry->addToPipeline(passes, options, complain)
                       : parsePassPipeline(element, passes, errors)))
      return failure();
  }
  return success();
}

Error ModelFile::transform(const SimplifyOptions &options) {
  static std::once_flag once;
  std::call_once(once, [] {
    registerUpstreamPasses();
    registerOnnxPasses();
  });

  MLIRContext *context = module->getContext();
  PassManager passes(context, ModuleOp::getOperationName(),
                     PassManager::Nesting::Implicit);
  std::string complaint;
  llvm::raw_string_ostream complaints(complaint);
  if (failed(addPasses(options.passes, passes, complaints)))
    return llvm::createStringError("cannot run the passes '" + options.passes +
                                   "': " + StringRef(complaint).trim());
  // Verifying once costs less than after each pass, and refuses as much.
  passes.enableVerifier(false);
  if (options.onStep)
    passes.addInstrumentation(std::make_unique<StepReporter>(options.onStep));
  return collectErrors(
      context, name,
      [&] {
        return success(succeeded(adjustInputs(*module, options)) &&
                       succeeded(passes.run(*module)) &&
                       succeeded(verify(*module)));
      },
      [&](StringRef warning) {
        if (options.onWarning)
          options.onWarning(warning);
      });
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

/// The input's own data is replaced only together with the input.
std::string ModelFile::chooseDataPath(StringRef output) const {
  std::string path = output.str() + ".data";
  if (fs::equivalent(name, output))
    return path;
  std::vector<std::string> inUse = getExternalFiles();
  inUse.push_back(name);
  auto isPath = [&](StringRef file) { return fs::equivalent(file, path); };
  for (int i = 1; llvm::any_of(inUse, isPath); ++i)
    path = (output + "." + Twine(i) + ".data").str();
  return path;
}

static Expected<ModelSummary>
exportWith(const ModelFile &file, StringRef name, StringRef dataFile,
           function_ref<Error(const ExportedModel &)> write) {
  FailureOr<ExportedModel> output;
  if (Error error = collectErrors(file.getModule().getContext(), name, [&] {
        output = exportModel(file.getModule(), dataFile);
        return success(succeeded(output));
      }))
    return error;
  if (Error error = write(*output))
    return error;
  ModelSummary summary = file.summarize();
  summary.bytes = output->model.size() + output->data.size();
  if (output->addedIdentities != 0)
    summary.nodes["Identity"] += output->addedIdentities;
  return summary;
}

Expected<ModelSummary> ModelFile::save(raw_ostream &os) const {
  return exportWith(*this, name, "", [&](const ExportedModel &output) {
    output.model.write(os);
    return Error::success();
  });
}

Expected<ModelSummary> ModelFile::save(StringRef path) const {
  bool isStream =
      path == "-" || (fs::exists(path) && !fs::is_regular_file(path));
  std::string dataPath = isStream ? "" : chooseDataPath(path);
  auto write = [&](const ExportedModel &output) {
    // Both files are complete before either takes the place of an old one.
    return writeAtomically(path, [&](raw_ostream &os) -> Error {
      output.model.write(os);
      os.flush();
      if (!output.data || static_cast<llvm::raw_fd_ostream &>(os).has_error())
        return Error::success();
      return writeAtomically(dataPath, [&](raw_ostream &data) {
        output.data.write(data);
        return Error::success();
      });
    });
  };
  return exportWith(*this, name, llvm::sys::path::filename(dataPath), write);
}

Error ModelFile::saveIR(StringRef path) const {
  return writeAtomically(path, [&](raw_ostream &os) {
    return collectErrors(getModule().getContext(), name, [&] {
      if (path.ends_with(".mlirbc"))
        return writeBytecodeToFile(getModule(), os);
      // Locations read better in place, but then MLIR prints no resources.
      auto flags = OpPrintingFlags().enableDebugInfo().assumeVerified();
      bool isLocal = !findResource(getModule(), std::not_fn(isElided));
      getModule().print(os, flags.useLocalScope(isLocal));
      os << (isLocal ? "\n" : "");
      return success();
    });
  });
}
