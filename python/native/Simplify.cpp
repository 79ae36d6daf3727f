#include "Convert.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Guard.h"
#include "rewright/OnnxDriver/Simplify.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

using namespace rewright;
using namespace rewright::python;
using llvm::StringRef;

/// `model` is a path or a serialized model. Without `output`, the result is
/// serialized too. Returns that, and the warnings.
static nb::tuple simplify(const nb::bytes &model, bool isPath,
                          const std::optional<nb::bytes> &output,
                          std::vector<std::string> inputShapes,
                          bool freezeInitializers) {
  std::vector<std::string> warnings;
  onnx::SimplifyOptions options = {
      .inputShapes = std::move(inputShapes),
      .freezeInitializers = freezeInitializers,
      .onWarning = [&](StringRef text) { warnings.push_back(text.str()); }};
  StringRef input = view(model), path = output ? view(*output) : "";
  std::string result;
  auto simplifyInto = [&](llvm::raw_ostream &os) {
    return onnx::simplifyBytes(input, os, options).takeError();
  };
  callUnlocked([&] {
    return runGuarded([&](llvm::ThreadPoolInterface &) {
      if (isPath)
        return onnx::simplifyFile(input, path, options).takeError();
      if (output)
        return writeAtomically(path, simplifyInto);
      result.reserve(input.size());
      llvm::raw_string_ostream os(result);
      return simplifyInto(os);
    });
  });
  return nb::make_tuple(nb::bytes(result.data(), result.size()),
                        toPython(warnings));
}

void python::bindSimplify(nb::module_ &module) {
  module.def("simplify", simplify, nb::arg("model"), nb::arg("is_path"),
             nb::arg("output").none(), nb::arg("input_shapes"),
             nb::arg("freeze_initializers"));
}
