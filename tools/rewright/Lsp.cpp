#include "Command.h"

#include "rewright/Driver/Programs.h"

using namespace llvm;
using namespace rewright;

static Error run();
static Command command("lsp", "Be the language server for .td or .mlir files",
                       run);
static cl::opt<std::string> language(cl::Positional, cl::Required,
                                     cl::sub(command), cl::desc("td|mlir"));
static cl::list<std::string> arguments(cl::ConsumeAfter, cl::sub(command),
                                       cl::desc("<the server's options>"));

static Error run() {
  std::vector<std::string> server;
  if (language == "td")
    server = {getLlvmTool("tblgen-lsp-server"),
              "--tablegen-extra-dir=" + getInstallDir() + "/share/rewright/td",
              "--tablegen-extra-dir=" + getMlirIncludeDir()};
  else if (language == "mlir")
    server = {getInstallDir() + "/bin/rewright-opt", "--lsp"};
  else
    return createStringError("there is no server for '" + language +
                             "'; the languages are td and mlir");
  append_range(server, arguments);
  return execute(server);
}
