#include "ModelFlags.h"
#include "Progress.h"

using namespace llvm;
using namespace rewright;

static Error run();
static Command command("simplify", "Simplify an ONNX model", run);
static ModelFlags flags(command);
static cl::opt<std::string>
    output("o", cl::Required, cl::sub(command), cl::value_desc("out.onnx"),
           cl::desc("The output, which may be the input"));
static cl::opt<std::string> passes("passes", cl::sub(command),
                                   cl::init(onnx::SimplifyOptions().passes),
                                   cl::desc("Run these passes instead"));
static cl::opt<bool> quiet("quiet", cl::sub(command),
                           cl::desc("Print no progress and no table"));

static Expected<onnx::SimplifyReport> simplify() {
  onnx::SimplifyOptions options = flags.getOptions(passes);
  std::optional<Progress> progress;
  if (!quiet) {
    progress.emplace();
    options.onStep = [&](StringRef step) { progress->start(step); };
  }
  return onnx::simplifyFile(flags.input, output, options);
}

static Error run() {
  Expected<onnx::SimplifyReport> report = simplify();
  if (!report || quiet)
    return report.takeError();
  report->print(output == "-" || output == "/dev/stdout" ? errs() : outs());
  if (report->after.overridable != 0)
    WithColor::note(errs(), "rewright")
        << report->after.overridable
        << " initializers are also inputs, so they were not folded; "
           "--freeze-initializers makes constants of them\n";
  return Error::success();
}
