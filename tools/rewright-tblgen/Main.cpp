#include "rewright/Gen/Generator.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace rewright::gen;

namespace {
enum class Action : uint8_t {
  Library,
  Check,
  PassMacros,
  Python,
  IndexUpstream
};
} // namespace

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  cl::opt<Action> action(
      cl::desc("Action (default: write a library into the folder -o):"),
      cl::values(
          clEnumValN(Action::Check, "check", "Only validate the records"),
          clEnumValN(Action::PassMacros, "gen-pass-decls",
                     "Write one GEN_PASS_* header, as mlir-tblgen does"),
          clEnumValN(Action::Python, "gen-python",
                     "Write the Python classes of all known passes"),
          clEnumValN(Action::IndexUpstream, "index-upstream",
                     "Write the catalog of the installed MLIR")));
  cl::list<std::string> files(cl::Positional, cl::desc("<record files>"));
  cl::opt<std::string> output("o", cl::desc("Output folder or file"));
  cl::opt<std::string> depfile("d", cl::desc("Dependency file to write"));
  cl::list<std::string> includeDirs("I", cl::Prefix,
                                    cl::desc("Include folder"));
  cl::list<std::string> roots(
      "root", cl::desc("Folder that output paths and groups are relative to"));
  cl::list<std::string> catalogs(
      "catalog", cl::desc("catalog.json of a library that pipelines may use"));
  cl::opt<std::string> name("name", cl::desc("The Name in registerNamePasses"));
  cl::opt<std::string> cppNamespace(
      "namespace", cl::init("passes"),
      cl::desc("C++ namespace (default: passes)"));
  cl::opt<std::string> prefix("prefix",
                              cl::desc("Folder of the headers in #include"));
  cl::opt<bool> standalone("standalone",
                           cl::desc("Do not know Rewright's own passes"));
  cl::opt<bool> plugin("plugin", cl::desc("Also write a plug-in's source"));
  cl::ParseCommandLineOptions(argc, argv, "Rewright's generator\n");

  StringRef problem;
  if (action <= Action::PassMacros && files.empty() && roots.empty())
    problem = "no record file given";
  else if (action == Action::PassMacros && files.size() != 1)
    problem = "--gen-pass-decls takes one record file";
  else if ((action == Action::Library || action == Action::Python) &&
           output.empty())
    problem = "give --check, or an output with -o";
  if (!problem.empty()) {
    WithColor::error(errs(), "rewright-tblgen") << problem << "\n";
    return 1;
  }

  std::string self = sys::fs::getMainExecutable(argv[0], nullptr);
  Request request = {
      .files = files,
      .roots = roots,
      .includeDirs = includeDirs,
      .catalogs = catalogs,
      .installDir = sys::path::parent_path(sys::path::parent_path(self)).str(),
      .name = name,
      .cppNamespace = StringRef(cppNamespace).ltrim(':').str(),
      .prefix = prefix,
      .output = action == Action::Check ? ""
                : output.empty()        ? "-"
                                        : output.getValue(),
      .depfile = depfile,
      .standalone = standalone,
      .knowsAllLibraries =
          plugin || action == Action::Check || action == Action::Python,
      .plugin = plugin};
  auto *run = action == Action::IndexUpstream ? indexUpstream
              : action == Action::PassMacros  ? generatePassMacros
              : action == Action::Python      ? generatePython
                                              : generateLibrary;
  return run(request) ? 0 : 1;
}
