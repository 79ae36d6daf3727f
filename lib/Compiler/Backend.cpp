#include "Backend.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Programs.h"
#include "rewright/Runtime/Internal.h"
#include "rewright/Support/Spelling.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;

/// The names of the x86 extensions that `cpu` has.
static StringMap<bool> getX86Features(StringRef cpu) {
  // A virtual machine may lack some of those that go with the host's name.
  if (cpu == "host")
    return sys::getHostCPUFeatures();
  SmallVector<StringRef> names;
  X86::getFeaturesForCPU(cpu, names);
  StringMap<bool> features;
  for (StringRef name : names)
    features[name] = true;
  return features;
}

Expected<rewright::Target> rewright::Target::get(StringRef cpu) {
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
  });
  Triple triple(sys::getProcessTriple());
  bool isX86 = triple.getArch() == Triple::x86_64;
  SmallVector<StringRef> known = {"host"};
  if (isX86)
    X86::fillValidCPUArchList(known, /*Only64Bit=*/true);
  if (!is_contained(known, cpu))
    return createStringError("unknown CPU '" + cpu + "'" +
                             didYouMean(cpu, known));

  Target target;
  target.cpu = cpu == "host" ? sys::getHostCPUName() : cpu;
  SmallVector<std::string> enabled;
  StringMap<bool> available = isX86 ? getX86Features(cpu) : StringMap<bool>();
#define FEATURE(name, id) name,
  const char *const checked[] = {REWRIGHT_CPU_FEATURES(FEATURE)};
#undef FEATURE
  for (auto [bit, name] : enumerate(checked)) {
    if (available.lookup(name)) {
      enabled.push_back(std::string("+") + name);
      target.features |= uint64_t(1) << bit;
    }
  }

  std::string problem;
  const llvm::Target *backend = TargetRegistry::lookupTarget(triple, problem);
  if (!backend)
    return createStringError(problem);
  target.machine.reset(backend->createTargetMachine(
      triple, isX86 ? "x86-64" : "generic", join(enabled, ","), TargetOptions(),
      Reloc::PIC_));
  return target;
}

/// Tells LLVM what rewright/Runtime/Internal.h promises.
static void annotate(Module &code, const rewright::Target &target) {
  for (Function &function : code) {
    StringRef name = function.getName();
    function.setDoesNotThrow();
    if (name == "rewrightAllocate" || name == "rewrightGetConstants")
      function.addRetAttr(Attribute::getWithAlignment(
          code.getContext(), Align(rewright::runtime::alignment)));
    if (name == "rewrightAllocate")
      function.setReturnDoesNotAlias();
    if (name == "rewrightGetConstants") {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
    }
    if (name == "rewrightFail")
      function.setDoesNotReturn();
    if (function.isDeclaration())
      continue;
    function.addFnAttr("tune-cpu", target.cpu);
    // Profilers and debuggers can then walk the stack.
    function.setUWTableKind(UWTableKind::Default);
    if (name == "rewrightEntry")
      function.setVisibility(GlobalValue::HiddenVisibility);
    else
      function.setLinkage(GlobalValue::InternalLinkage);
  }
}

static void optimize(Module &code, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2)
      .run(code, modules);
}

Error rewright::emitObject(Module &code, const Target &target, StringRef path) {
  // Without a handler, LLVM prints an error and exits.
  std::string problems;
  code.getContext().setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *info, void *text) {
        raw_string_ostream os(*static_cast<std::string *>(text));
        DiagnosticPrinterRawOStream printer(os);
        if (info->getSeverity() == DS_Error)
          info->print(printer);
      },
      &problems);
  annotate(code, target);
  optimize(code, *target.machine);

  std::error_code status;
  raw_fd_ostream os(path, status);
  if (!status) {
    legacy::PassManager passes;
    target.machine->addPassesToEmitFile(passes, os, nullptr,
                                        CodeGenFileType::ObjectFile);
    passes.run(code);
    os.close();
    status = os.error();
    os.clear_error();
  }
  if (status)
    return createFileError(path, status);
  return problems.empty() ? Error::success() : createStringError(problems);
}

Error rewright::link(const std::string &object, const std::string &output,
                     bool isShared) {
  std::vector<std::string> command = {getLlvmTool("ld.lld"),
                                      "--threads=1",
                                      "-o",
                                      output,
                                      object,
                                      "--whole-archive",
                                      getInstallDir() +
                                          "/lib/libRewrightRuntime.a",
                                      "--no-whole-archive"};
  if (isShared)
    // With -Bsymbolic, the models of one process do not call each other.
    command.insert(command.end(), {
                                      "-shared",
                                      "-Bsymbolic",
                                      "--no-undefined",
                                      "--gc-sections",
                                      "--eh-frame-hdr",
                                      "--as-needed",
                                      "-znow",
#include "SystemLibraries.inc"
                                  });
  else
    command.emplace_back("--relocatable");
  return executeQuietly(command, output + ".log");
}
