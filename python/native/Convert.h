//===- Convert.h - Results and errors on their way to Python ----*- C++ -*-===//

#ifndef REWRIGHT_PYTHON_NATIVE_CONVERT_H
#define REWRIGHT_PYTHON_NATIVE_CONVERT_H

#include "rewright/Driver/Module.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>

namespace rewright::python {

namespace nb = nanobind;

inline llvm::StringRef view(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

/// IR and file names may hold any bytes, so invalid UTF-8 is escaped.
nb::str decode(llvm::StringRef text);

nb::list toPython(llvm::ArrayRef<Diagnostic> diagnostics);

/// Raises `rewright.Error` for a failure.
void check(llvm::Error error);

/// Calls `work` without the GIL, and raises its failure.
template <typename Work>
auto callUnlocked(Work work) {
  auto result = [&] {
    nb::gil_scoped_release unlocked;
    return work();
  }();
  if constexpr (std::is_same_v<decltype(result), llvm::Error>) {
    check(std::move(result));
  } else {
    check(result.takeError());
    return std::move(*result);
  }
}

void bindPasses(nb::module_ &module);

} // namespace rewright::python

#endif // REWRIGHT_PYTHON_NATIVE_CONVERT_H
