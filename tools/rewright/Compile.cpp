#include "ModelFlags.h"

#include "rewright/Compiler/Compile.h"

using namespace llvm;
using namespace rewright;

static Error run();
static Command command("compile", "Compile an ONNX model to a native library",
                       run);
static ModelFlags flags(command);
static cl::opt<std::string>
    output("o", cl::init("-"), cl::sub(command), cl::value_desc("file"),
           cl::desc("The output; for IR, .mlirbc gives bytecode"));
static cl::opt<Stage> stage(
    "emit", cl::init(Stage::Library), cl::sub(command),
    cl::desc("What to write"),
    cl::values(
        clEnumValN(Stage::OnnxIR, "onnx-ir", "The model in the ONNX dialect"),
        clEnumValN(Stage::Krnl, "krnl", "Buffers and Krnl's loop nests"),
        clEnumValN(Stage::Affine, "affine", "Scheduled loops and one arena"),
        clEnumValN(Stage::LLVM, "llvm", "The LLVM dialect"),
        clEnumValN(Stage::Object, "obj", "An object file with the runtime"),
        clEnumValN(Stage::Library, "so", "A shared library (the default)")));
static cl::opt<std::string>
    cpu("cpu", cl::init(CompileOptions().cpu), cl::sub(command),
        cl::value_desc("name"),
        cl::desc("The CPU to run on, such as x86-64-v3; by default this one"));
static cl::opt<bool>
    constantsFile("constants-file", cl::sub(command),
                  cl::desc("Write the weights to <output>.constants"));
static cl::opt<bool> elide("elide-constants", cl::sub(command),
                           cl::desc("Drop large values, for reading"));

static Error run() {
  return compileFile(flags.input, output,
                     {.model = flags.getOptions(""),
                      .stage = stage,
                      .cpu = cpu,
                      .constantsFile = constantsFile,
                      .elideConstants = elide});
}
