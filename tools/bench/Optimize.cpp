//===- Optimize.cpp - `rewright.optimize` in plain MLIR C++ ---------------===//
//
// usage: rewright-bench-optimize FILE PIPELINE CALLS
//
// Prints the median seconds of a call that makes a context, parses the file and
// runs the pipeline.
//
//===----------------------------------------------------------------------===//

#include "rewright/Passes/RewrightRegistration.h"
#include "rewright/Support/Registration.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

#include <chrono>

using namespace mlir;

static LogicalResult optimize(const DialectRegistry &registry, StringRef path,
                              StringRef pipeline) {
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(path, &context);
  PassManager manager(&context, "builtin.module");
  return success(module && succeeded(parsePassPipeline(pipeline, manager)) &&
                 succeeded(manager.run(*module)));
}

int main(int argc, char **argv) {
  size_t calls = 0;
  if (argc != 4 || StringRef(argv[3]).getAsInteger(10, calls) || !calls)
    return 2;
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  rewright::registerUpstreamPasses();
  rewright::registerRewrightPasses();

  std::vector<std::chrono::duration<double>> times(calls);
  for (auto &time : times) {
    auto start = std::chrono::steady_clock::now();
    if (failed(optimize(registry, argv[1], argv[2])))
      return 1;
    time = std::chrono::steady_clock::now() - start;
  }
  llvm::sort(times);
  llvm::outs() << times[calls / 2].count() << "\n";
}
