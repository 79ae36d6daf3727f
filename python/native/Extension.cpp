#include "Convert.h"

using namespace rewright;
using namespace rewright::python;

static nb::object getErrorsMember(const char *name) {
  return nb::module_::import_("rewright._errors").attr(name);
}

nb::str python::decode(llvm::StringRef text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(
      text.data(), Py_ssize_t(text.size()), "backslashreplace"));
}

nb::list python::toPython(llvm::ArrayRef<Diagnostic> diagnostics) {
  nb::list list;
  for (const Diagnostic &entry : diagnostics)
    list.append(getErrorsMember("Diagnostic")(
        entry.severity, decode(entry.message), decode(entry.file), entry.line,
        entry.column));
  return list;
}

nb::list python::toPython(llvm::ArrayRef<std::string> texts) {
  nb::list list;
  for (const std::string &text : texts)
    list.append(decode(text));
  return list;
}

void python::check(llvm::Error error) {
  if (!error)
    return;
  nb::list diagnostics;
  llvm::visitErrors(error, [&](const llvm::ErrorInfoBase &info) {
    if (info.isA<DiagnosedError>())
      diagnostics =
          toPython(static_cast<const DiagnosedError &>(info).diagnostics);
  });
  nb::object type = getErrorsMember("Error");
  PyErr_SetObject(type.ptr(),
                  type(decode(toString(std::move(error))), diagnostics).ptr());
  nb::raise_python_error();
}

NB_MODULE(_native, module) {
  extendModules(registerLibraries);
  module.attr("version") = REWRIGHT_VERSION;
  bindCompile(module);
  bindPasses(module);
  bindSimplify(module);
}
