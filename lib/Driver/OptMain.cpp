#include "rewright/Driver/OptMain.h"
#include "Explain.h"
#include "PipelineText.h"
#include "Reach.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Load.h"
#include "rewright/Support/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace rewright;
namespace cl = llvm::cl;

/// The values of an option, read ahead of the parser: what they load adds
/// flags.
static std::vector<std::string> peekOption(ArrayRef<const char *> arguments,
                                           StringRef name) {
  std::vector<std::string> values;
  for (size_t i = 1; i < arguments.size(); ++i) {
    StringRef word = arguments[i];
    if (!word.consume_front("-"))
      continue;
    word.consume_front("-");
    if (word == name && i + 1 < arguments.size())
      values.emplace_back(arguments[++i]);
    else if (word.consume_front(name) && !word.empty() &&
             (word.consume_front("=") || name.size() == 1))
      values.push_back(word.str());
  }
  return values;
}

static llvm::Error loadExtensions(ArrayRef<const char *> arguments,
                                  DialectRegistry &registry) {
  LoadRequest request = {.includeDirs = peekOption(arguments, "I")};
  std::vector<std::string> plugins = peekOption(arguments, "load-pass-plugin");
  for (std::string &path : peekOption(arguments, "load"))
    (StringRef(path).ends_with(".so") ? plugins : request.files)
        .push_back(std::move(path));
  for (const std::string &path : plugins)
    if (llvm::Error error = loadPlugin(path, registry))
      return error;
  if (request.files.empty())
    return llvm::Error::success();
  llvm::Expected<LoadedRecords> records = loadRecords(request);
  if (records)
    records->registerAll(registry);
  return records.takeError();
}

static bool isGiven(StringRef flag) {
  cl::Option *option = cl::getRegisteredOptions().lookup(flag);
  return option && option->getNumOccurrences() > 0;
}

static llvm::Error run(ArrayRef<const char *> arguments, StringRef tool,
                       DialectRegistry &registry) {
  static cl::list<std::string> load(
      "load", cl::value_desc("file"),
      cl::desc("Compile and load a .td file, with the .cpp of the same name; "
               "or load a plug-in (.so)"));
  static cl::list<std::string> includeDirs(
      "I", cl::Prefix, cl::value_desc("folder"),
      cl::desc("Search this folder for the includes of loaded files"));
  static cl::opt<bool> explain(
      "explain", cl::desc("Report what each pass and pattern did, and why "
                          "patterns did not match"));

  static cl::opt<bool> lsp("lsp",
                           cl::desc("Be a language server for .mlir files"));

  if (llvm::Error error = loadExtensions(arguments, registry))
    return error;
  if (llvm::is_contained(arguments, StringRef("--lsp")))
    return succeeded(MlirLspServerMain(int(arguments.size()),
                                       const_cast<char **>(arguments.data()),
                                       registry))
               ? llvm::Error::success()
               : llvm::make_error<AlreadyReported>();
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      int(arguments.size()), const_cast<char **>(arguments.data()),
      (tool + ": MLIR's passes and those generated from records\n").str(),
      registry);

  const MlirOptMainConfig given = MlirOptMainConfig::createFromCLOptions();
  Explanation explanation(/*withDetails=*/explain);
  bool reports = explain || isGiven("mlir-pass-statistics");
  Reach reach;
  MlirOptMainConfig config = given;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    if (failed(given.setupPassPipeline(manager))) {
      suggestSpellings(arguments, tool);
      return failure();
    }
    reach.watch(manager);
    if (reports)
      explanation.watch(manager);
    return success();
  });

  std::unique_ptr<llvm::MemoryBuffer> input =
      llvm::MemoryBuffer::getMemBuffer("");
  if (config.shouldShowDialects() || config.shouldListPasses()) {
    outputPath = "-";
  } else {
    if (inputPath == "-" && llvm::sys::Process::StandardInIsUserInput())
      llvm::errs() << "Reading IR from the terminal; end it with Ctrl-D.\n";
    if (llvm::Error error = readIR(inputPath).moveInto(input))
      return error;
  }
  llvm::Error error = writeAtomically(outputPath, [&](raw_ostream &os) {
    return succeeded(MlirOptMain(os, std::move(input), registry, config))
               ? llvm::Error::success()
               : llvm::make_error<AlreadyReported>();
  });
  if (!error)
    reach.warn(tool);
  explanation.print(llvm::errs());
  return error;
}

int rewright::optMain(int argc, char **argv,
                      void (*registerOwn)(DialectRegistry &registry)) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerUpstreamPasses();
  registerOwn(registry);

  StringRef tool = llvm::sys::path::filename(argv[0]);
  llvm::BumpPtrAllocator allocator;
  SmallVector<const char *> arguments(argv, argv + argc);
  llvm::Error error =
      cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
          .expandResponseFiles(arguments);
  return reportOutcome(
      error ? std::move(error) : run(arguments, tool, registry), tool);
}
