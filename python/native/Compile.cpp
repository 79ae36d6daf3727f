#include "Convert.h"

#include "rewright/Compiler/Compile.h"
#include "rewright/Compiler/Library.h"
#include "rewright/Driver/Guard.h"
#include "rewright/Runtime/Internal.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

using namespace rewright;
using namespace rewright::python;
using llvm::ArrayRef;
using llvm::StringRef;

/// `model` is a path or a serialized model. Returns the warnings.
static nb::list compile(const nb::bytes &model, bool isPath,
                        const nb::bytes &output,
                        std::vector<std::string> inputShapes, std::string cpu,
                        bool constantsFile) {
  std::vector<std::string> warnings;
  CompileOptions options = {
      .model = {.inputShapes = std::move(inputShapes),
                .onWarning =
                    [&](StringRef text) { warnings.push_back(text.str()); }},
      .cpu = std::move(cpu),
      .constantsFile = constantsFile};
  StringRef input = view(model), path = view(output);
  callUnlocked([&] {
    return runGuarded([&](llvm::ThreadPoolInterface &) {
      return (isPath ? compileFile : compileBytes)(input, path, options);
    });
  });
  return toPython(warnings);
}

static nb::list getPorts(const CompiledLibrary &library, bool outputs) {
  nb::list ports;
  for (const RewrightPort &port :
       outputs ? library.getOutputs() : library.getInputs()) {
    nb::list shape;
    for (int32_t axis = 0; axis < port.rank; ++axis) {
      if (port.shape[axis] >= 0)
        shape.append(port.shape[axis]);
      else if (*port.symbols[axis])
        shape.append(decode(port.symbols[axis]));
      else
        shape.append(nb::none());
    }
    ports.append(nb::make_tuple(decode(port.name),
                                runtime::findDataType(port.type)->name, shape));
  }
  return ports;
}

/// A name, numpy's name of the type, the shape and the address.
using Feed =
    std::tuple<std::string, std::string, std::vector<int64_t>, uintptr_t>;

/// Returns the shape and the bytes of each output.
static nb::list run(const CompiledLibrary &library,
                    const std::vector<Feed> &feeds) {
  std::vector<RewrightTensor> inputs;
  for (const auto &[name, dtype, shape, address] : feeds) {
    int32_t number = 0;
    for (const runtime::DataType &type : runtime::dataTypes)
      number = dtype == type.name ? type.number : number;
    inputs.push_back({name.c_str(), number, int32_t(shape.size()), shape.data(),
                      reinterpret_cast<void *>(address)});
  }
  nb::list results;
  using Output = CompiledLibrary::Output;
  for (Output &output : callUnlocked([&] { return library.run(inputs); })) {
    nb::capsule owner(new Output(output), [](void *held) noexcept {
      delete static_cast<Output *>(held);
    });
    results.append(nb::make_tuple(
        ArrayRef(output->shape, output->rank).vec(),
        nb::ndarray<nb::numpy, uint8_t>(
            output->data, {size_t(runtime::countBytes(*output))}, owner)));
  }
  return results;
}

void python::bindCompile(nb::module_ &module) {
  module.def("compile", compile);
  nb::class_<CompiledLibrary>(module, "Library")
      .def("__init__",
           [](CompiledLibrary *self, const nb::bytes &path) {
             StringRef file = view(path);
             new (self) CompiledLibrary(
                 callUnlocked([&] { return CompiledLibrary::open(file); }));
           })
      .def("ports", getPorts)
      .def("run", run);
}
