#include "ModelFlags.h"

#include "rewright/OnnxDriver/ModelFile.h"

using namespace llvm;
using namespace rewright;

namespace {
enum class Stage { OnnxIR };
} // namespace

static Error run();
static Command command("compile", "Translate an ONNX model to MLIR", run);
static ModelFlags flags(command);
static cl::opt<std::string>
    output("o", cl::init("-"), cl::sub(command), cl::value_desc("file"),
           cl::desc("The output; .mlirbc gives bytecode"));
static cl::opt<Stage>
    stage("emit", cl::Required, cl::sub(command), cl::desc("What to write"),
          cl::values(clEnumValN(Stage::OnnxIR, "onnx-ir",
                                "The model in the ONNX dialect")));
static cl::opt<bool> elide("elide-constants", cl::sub(command),
                           cl::desc("Drop large values, for reading"));

static Error run() {
  mlir::MLIRContext context;
  Expected<onnx::ModelFile> model = onnx::ModelFile::load(context, flags.input);
  if (!model)
    return model.takeError();
  if (Error error =
          model->transform(flags.getOptions(elide ? "elide-constants" : "")))
    return error;
  return model->saveIR(output);
}
