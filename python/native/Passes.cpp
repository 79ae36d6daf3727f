#include "Convert.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Load.h"
#include "rewright/Support/Options.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/vector.h>

using namespace rewright;
using namespace rewright::python;
using Strings = std::vector<std::string>;

static std::string write(const Module &module, bool asBytecode) {
  std::string text;
  llvm::raw_string_ostream os(text);
  callUnlocked([&] { return module.write(os, asBytecode); });
  return text;
}

static void bindModule(nb::module_ &module) {
  nb::class_<Module>(module, "Module", "IR that `optimize` returned.")
      .def("__str__",
           [](const Module &self) { return decode(write(self, false)); })
      .def("to_bytecode",
           [](const Module &self) {
             std::string bytecode = write(self, true);
             return nb::bytes(bytecode.data(), bytecode.size());
           })
      .def(
          "save",
          [](const Module &self, const std::filesystem::path &path) {
            callUnlocked([&] {
              return writeAtomically(path.native(), [&](llvm::raw_ostream &os) {
                return self.write(os, path.extension() == ".mlirbc");
              });
            });
          },
          nb::arg("path"))
      .def("count_ops", &Module::countOps,
           nb::call_guard<nb::gil_scoped_release>())
      .def_prop_ro("diagnostics", [](const Module &self) {
        return toPython(self.getDiagnostics());
      });
}

/// Binds `Module::optimize` on what `read` makes of a `bytes` argument.
template <typename Read>
static void bindOptimize(nb::module_ &module, const char *name, Read read) {
  module.def(name, [read](const nb::bytes &input, const Strings &passes,
                          bool allowUnregistered) {
    return callUnlocked([&, bytes = view(input)]() -> llvm::Expected<Module> {
      auto buffer = read(bytes);
      if (!buffer)
        return buffer.takeError();
      return Module::optimize(std::move(*buffer), passes, allowUnregistered);
    });
  });
}

static std::string load(const std::vector<nb::bytes> &files,
                        const std::vector<nb::bytes> &includeDirs) {
  LoadRequest request = {.capturesErrors = true};
  for (const nb::bytes &file : files)
    request.files.push_back(view(file).str());
  for (const nb::bytes &dir : includeDirs)
    request.includeDirs.push_back(view(dir).str());
  return callUnlocked([&]() -> llvm::Expected<std::string> {
    llvm::Expected<LoadedRecords> records = loadRecords(request);
    if (!records)
      return records.takeError();
    extendModules(records->registerAll);
    return records->pythonSource;
  });
}

void python::bindPasses(nb::module_ &module) {
  bindModule(module);
  bindOptimize(module, "optimize_file", readIR);
  bindOptimize(module, "optimize_bytes",
               [](llvm::StringRef bytes) { return copyIR(bytes, "<string>"); });
  module.def("optimize_module", [](const Module &input, const Strings &passes) {
    return callUnlocked([&] { return input.optimize(passes); });
  });
  module.def("load", load);

  module.def("spell", nb::overload_cast<bool>(spellValue));
  module.def("spell", nb::overload_cast<int64_t>(spellValue));
  module.def("spell", nb::overload_cast<double>(spellValue));
  module.def("spell", [](const std::string &value) {
    std::string text = spellValue(value);
    // The text must stay one value, whatever follows it.
    if (text.front() == '{' && value.find_first_of("{}") != std::string::npos)
      throw nb::value_error("MLIR cannot take an option value with braces and "
                            "both kinds of quotes");
    return text;
  });
  module.def("check_pass",
             [](const std::string &flag, const std::string &options) {
               llvm::Error error = [&] {
                 nb::gil_scoped_release unlocked;
                 return checkPass(flag, options);
               }();
               if (error)
                 throw nb::value_error(toString(std::move(error)).c_str());
             });
}
