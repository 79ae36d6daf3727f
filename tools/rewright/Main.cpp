#include "Command.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Programs.h"
#include "rewright/Support/Spelling.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

#include <map>

using namespace llvm;
using namespace rewright;

static std::map<StringRef, Command *> &getCommands() {
  static std::map<StringRef, Command *> commands;
  return commands;
}

Command::Command(StringRef name, StringRef description, Error (*run)())
    : SubCommand(name, description), run(run) {
  getCommands()[name] = this;
}

/// LLVM's own help would list the thousands of options of its libraries.
static void printUsage(raw_ostream &os) {
  os << "usage: rewright COMMAND [--help] ...\n       rewright --version | "
        "--prefix\n\n";
  for (const auto &[name, command] : getCommands())
    os << formatv("  {0,-10}{1}\n", name, command->getDescription());
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  StringRef name = argc > 1 ? argv[1] : "";
  if (name == "--version") {
    outs() << "rewright " REWRIGHT_VERSION "\n";
    return 0;
  }
  if (name == "--prefix") {
    outs() << getInstallDir() << "\n";
    return 0;
  }
  if (bool asked = name == "--help" || name == "-h"; asked || name.empty()) {
    printUsage(asked ? outs() : errs());
    return asked ? 0 : 1;
  }
  auto command = getCommands().find(name);
  if (command == getCommands().end())
    return reportOutcome(
        createStringError("unknown command '" + name + "'" +
                          didYouMean(name, make_first_range(getCommands()))),
        "rewright");
  cl::ParseCommandLineOptions(argc, argv);
  return reportOutcome(command->second->run(), "rewright");
}
