#include "Command.h"
#include "Npy.h"

#include "rewright/Compiler/Library.h"
#include "rewright/Runtime/Internal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>

using namespace llvm;
using namespace rewright;

static Error run();
static Command command("run", "Run a compiled model on .npy files", run);
static cl::opt<std::string> path(cl::Positional, cl::Required, cl::sub(command),
                                 cl::desc("<model.so>"));
static cl::list<std::string> inputs("input", cl::sub(command),
                                    cl::value_desc("name=file.npy"),
                                    cl::desc("An input; repeatable"));
static cl::opt<std::string>
    folder("o", cl::Required, cl::sub(command), cl::value_desc("folder"),
           cl::desc("Where to write one .npy file for each output"));

/// An output's name may hold slashes, and two may then come out alike.
static std::string chooseFile(StringRef output, StringSet<> &taken) {
  std::string stem = output.take_front(200).str();
  for (char &c : stem)
    c = isAlnum(c) || c == '-' || c == '.' ? c : '_';
  std::string name = stem;
  for (int i = 2; !taken.insert(name).second; ++i)
    name = stem + "-" + std::to_string(i);
  return folder + "/" + name + ".npy";
}

static Error run() {
  Expected<CompiledLibrary> library = CompiledLibrary::open(path);
  if (!library)
    return library.takeError();
  std::deque<std::pair<std::string, NpyFile>> arrays;
  std::vector<RewrightTensor> tensors;
  for (StringRef input : inputs) {
    auto [name, file] = input.split('=');
    if (file.empty())
      return createStringError("write --input NAME=FILE.npy, not '" + input +
                               "'");
    auto &[heldName, array] = arrays.emplace_back(name, NpyFile());
    if (Error error = NpyFile::read(file).moveInto(array))
      return error;
    tensors.push_back(array.view(heldName.c_str()));
  }
  auto outputs = library->run(tensors);
  if (!outputs)
    return outputs.takeError();
  if (std::error_code code = sys::fs::create_directories(folder))
    return createFileError(folder, code);
  StringSet<> taken;
  for (const CompiledLibrary::Output &output : *outputs) {
    std::string file = chooseFile(output->name, taken);
    if (Error error = NpyFile::write(file, *output))
      return error;
    outs() << formatv("{0}: {1}[{2:$[, ]}] in {3}\n", output->name,
                      runtime::findDataType(output->type)->name,
                      make_range(output->shape, output->shape + output->rank),
                      file);
  }
  return Error::success();
}
