#include "ModelFlags.h"

#include "llvm/Support/FormatVariadic.h"

#include <chrono>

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
static cl::opt<double> progressAfter(
    "progress-after", cl::sub(command), cl::init(1), cl::value_desc("seconds"),
    cl::desc("Name each step that starts this long after the last one named"));
static cl::opt<bool> quiet("quiet", cl::sub(command),
                           cl::desc("Print no progress and no table"));

static Error run() {
  using Clock = std::chrono::steady_clock;
  onnx::SimplifyOptions options = flags.getOptions(passes);
  if (!quiet)
    options.onStep = [start = Clock::now(),
                      last = 0.0](StringRef step) mutable {
      double now = std::chrono::duration<double>(Clock::now() - start).count();
      if (now - last < progressAfter)
        return;
      last = now;
      errs() << formatv("[{0,6:F1} s] {1}\n", now, step);
    };
  Expected<onnx::SimplifyReport> report =
      onnx::simplifyFile(flags.input, output, options);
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
