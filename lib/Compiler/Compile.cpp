#include "rewright/Compiler/Compile.h"
#include "Backend.h"

#include "mlir/InitAllDialects.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "rewright/Dialect/Krnl/Krnl.td.h"
#include "rewright/Dialect/Krnl/Native.h"
#include "rewright/Driver/Files.h"
#include "rewright/Driver/Programs.h"
#include "rewright/OnnxDriver/ModelFile.h"
#include "rewright/OnnxIO/Errors.h"
#include "rewright/Passes/KrnlRegistration.h"
#include "rewright/Passes/RewrightRegistration.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace rewright;
using llvm::Error;
using llvm::Expected;
using onnx::ModelFile;

/// IR without ONNX's ops counts as Krnl until it is in the LLVM dialect, since
/// `--lower-krnl` may run twice.
static Stage findStage(ModuleOp module) {
  if (module->hasAttr(krnl::inputsAttrName))
    return Stage::LLVM;
  WalkResult result = module.walk([](Operation *op) {
    return op->getName().getDialectNamespace() == "onnx"
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted() ? Stage::OnnxIR : Stage::Krnl;
}

static Error lower(ModelFile &model, const CompileOptions &options) {
  Stage from = findStage(model.getModule()), to = options.stage;
  if (from > to)
    return llvm::createStringError(model.getName() +
                                   ": the IR is past the stage of --emit");
  if (from > Stage::OnnxIR && !options.model.inputShapes.empty())
    return llvm::createStringError(
        model.getName() + ": input shapes can be set only on an ONNX model");
  SmallVector<StringRef> passes;
  for (auto [stage, pipeline] : {std::pair(Stage::Krnl, "lower-onnx"),
                                 {Stage::Affine, "lower-krnl"},
                                 {Stage::LLVM, "lower-to-llvm"}})
    if (from < stage && stage <= to)
      passes.push_back(pipeline);
  if (options.elideConstants)
    passes.push_back(to == Stage::OnnxIR ? "elide-constants"
                                         : "elide-krnl-constants");
  onnx::SimplifyOptions steps = options.model;
  steps.passes = llvm::join(passes, ",");
  steps.freezeInitializers |= to > Stage::OnnxIR;
  return model.transform(steps);
}

static Expected<std::unique_ptr<llvm::Module>>
translate(const ModelFile &model, const Target &target,
          const std::string &scratch, llvm::LLVMContext &context) {
  ModuleOp module = model.getModule();
  std::unique_ptr<llvm::Module> code;
  auto work = [&]() -> LogicalResult {
    code = translateModuleToLLVMIR(module, context, "model");
    if (!code)
      return failure();
    code->setTargetTriple(target.machine->getTargetTriple());
    code->setDataLayout(target.machine->createDataLayout());
    if (Error error = describeModel(module, target, scratch, *code))
      return emitError(module.getLoc(), toString(std::move(error)));
    return success();
  };
  if (Error error =
          onnx::collectErrors(module.getContext(), model.getName(), work))
    return error;
  return code;
}

static Error install(const std::string &product, StringRef output) {
  auto file = llvm::MemoryBuffer::getFile(product, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return llvm::createFileError(product, file.getError());
  return writeAtomically(output, [&](raw_ostream &os) {
    os << (*file)->getBuffer();
    return Error::success();
  });
}

static Error checkOptions(StringRef output, const CompileOptions &options) {
  if (options.elideConstants && options.stage >= Stage::LLVM)
    return llvm::createStringError(
        "--elide-constants needs --emit=onnx-ir, krnl or affine");
  if (options.constantsFile && options.stage < Stage::LLVM)
    return llvm::createStringError(
        "--constants-file needs --emit=llvm, obj or so");
  if (output == "-" && (options.constantsFile || options.stage > Stage::LLVM))
    return llvm::createStringError("name the output file with -o");
  return Error::success();
}

using Loader = function_ref<Expected<ModelFile>(MLIRContext &)>;

/// The model lives, with its weights, only while `use` runs.
static Error withLowered(Loader load, StringRef output,
                         const CompileOptions &options,
                         function_ref<Error(const ModelFile &)> use) {
  static const DialectRegistry registry = [] {
    registerRewrightPasses();
    registerKrnlPasses();
    DialectRegistry dialects;
    registerAllDialects(dialects);
    dialects.insert<krnl::KrnlDialect>();
    registerBuiltinDialectTranslation(dialects);
    registerLLVMDialectTranslation(dialects);
    return dialects;
  }();
  MLIRContext context(registry);
  Expected<ModelFile> model = load(context);
  if (!model)
    return model.takeError();
  if (Error error = lower(*model, options))
    return error;
  if (options.constantsFile)
    if (Error error = onnx::collectErrors(&context, model->getName(), [&] {
          return krnl::moveConstantsToFile(model->getModule(),
                                           output.str() + ".constants");
        }))
      return error;
  return use(*model);
}

static Error compile(Loader load, StringRef output,
                     const CompileOptions &options) {
  if (Error error = checkOptions(output, options))
    return error;
  Expected<Target> target = Target::get(options.cpu);
  if (!target)
    return target.takeError();
  if (options.stage <= Stage::LLVM)
    return withLowered(load, output, options, [&](const ModelFile &model) {
      return model.saveIR(output);
    });
  return withTemporaryFolder([&](const std::string &folder) -> Error {
    std::string product = folder + "/model", object = product + ".o";
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> code;
    if (Error error =
            withLowered(load, output, options, [&](const ModelFile &model) {
              return translate(model, *target, product + ".bin", context)
                  .moveInto(code);
            }))
      return error;
    if (Error error = emitObject(*code, *target, object))
      return error;
    if (Error error = link(object, product, options.stage == Stage::Library))
      return error;
    return install(product, output);
  });
}

Error rewright::compileFile(StringRef input, StringRef output,
                            const CompileOptions &options) {
  return compile(
      [&](MLIRContext &context) { return ModelFile::load(context, input); },
      output, options);
}

Error rewright::compileBytes(StringRef input, StringRef output,
                             const CompileOptions &options) {
  return compile(
      [&](MLIRContext &context) {
        return ModelFile::loadBytes(context, input);
      },
      output, options);
}
