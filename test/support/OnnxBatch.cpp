// Sends many models through passes in one process; see support/onnx_models.py.
//
// usage: onnx-batch PASSES INPUT OUTPUT [INPUT OUTPUT]...
//
// An output named *.onnx is a model, and any other is IR. A failure goes to
// OUTPUT.error.

#include "rewright/OnnxDriver/ModelFile.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

using namespace llvm;
using namespace rewright;

static Error process(mlir::MLIRContext &context, StringRef passes,
                     StringRef input, StringRef output) {
  Expected<onnx::ModelFile> model = onnx::ModelFile::load(context, input);
  if (!model)
    return model.takeError();
  if (Error error = model->transform({.passes = passes.str()}))
    return error;
  return output.ends_with(".onnx") ? model->save(output).takeError()
                                   : model->saveIR(output);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);

  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  for (int i = 2; i + 1 < argc; i += 2) {
    PrettyStackTraceString current(argv[i]);
    if (Error error = process(context, argv[1], argv[i], argv[i + 1])) {
      std::error_code code;
      raw_fd_ostream(std::string(argv[i + 1]) + ".error", code)
          << toString(std::move(error));
    }
  }
}
