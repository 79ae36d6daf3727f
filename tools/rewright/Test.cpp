#include "Command.h"

#include "rewright/Driver/Programs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace rewright;

static Error run();
static Command command("test", "Run the examples of record files", run);
static cl::list<std::string> files(cl::Positional, cl::OneOrMore,
                                   cl::sub(command),
                                   cl::desc("<record files>"));
static cl::list<std::string> includeDirs("I", cl::Prefix, cl::sub(command),
                                         cl::desc("Include folder"));

static std::string makeAbsolute(StringRef path) {
  SmallString<256> absolute(path);
  std::ignore = sys::fs::make_absolute(absolute);
  return std::string(absolute);
}

static Error run() {
  return withTemporaryFolder([](const std::string &work) -> Error {
    std::string bin = getInstallDir() + "/bin/";
    std::vector<std::string> generate = {bin + "rewright-tblgen", "--plugin",
                                         "-o", work};
    std::vector<std::string> opt = {bin + "rewright-opt"};
    for (const std::string &dir : includeDirs) {
      generate.push_back("-I" + dir);
      opt.push_back("-I" + makeAbsolute(dir));
    }
    for (const std::string &file : files) {
      generate.push_back(file);
      opt.push_back("--load=" + makeAbsolute(file));
    }
    if (Error error = execute(generate))
      return error;

    // Compile once, so that a compiler error shows once and in full.
    std::vector<std::string> compile = opt;
    append_values(compile, "/dev/null", "-o", "/dev/null");
    if (Error error = execute(compile))
      return error;
    return execute({getLlvmTool("lit"), "-v", "--allow-empty-runs",
                    "-Dopt=" + join(opt, "\n"), work + "/examples"});
  });
}
