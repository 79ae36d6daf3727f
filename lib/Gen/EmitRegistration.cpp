//===- EmitRegistration.cpp - Registering a whole library -----------------===//
//
// Registration is by calls, not static constructors, which a linker would drop
// from a static library. It includes no pass's header, so it compiles at once.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rewright::gen {

/// A name that no other file of any library has.
static std::string getSymbol(const File &file) {
  return pascalCase(sys::path::filename(file.stem)) + "_" +
         utohexstr(uint32_t(xxh3_64bits(file.library + " " + file.cppNamespace +
                                        " " + file.stem)));
}

std::string getPassRegistration(const File &file) {
  return "registerPassesOf" + getSymbol(file);
}

std::string getDialectRegistration(const File &file) {
  return "registerDialectsOf" + getSymbol(file);
}

std::string getRewriterNamespace(const File &file) {
  return "rewritersOf" + getSymbol(file);
}

/// Signature -> body.
static std::map<std::string, std::string>
listFunctions(const Library &library) {
  std::string all = "void register" + library.request.name + "Passes()";
  std::string dialects = "void register" + library.request.name +
                         "Dialects([[maybe_unused]] ::mlir::DialectRegistry "
                         "&registry)";
  std::map<std::string, std::string> functions = {{all, ""}, {dialects, ""}};
  for (const File &file : library.files) {
    if (!file.dialects.empty())
      functions[dialects] +=
          "  ::rewright::files::" + getDialectRegistration(file) +
          "(registry);\n";
    if (file.passes.empty())
      continue;
    std::string call =
        "  ::rewright::files::" + getPassRegistration(file) + "();\n";
    functions[all] += call;
    std::string group = "void register" + pascalCase(file.group) + "Passes()";
    if (!file.group.empty() && group != all)
      functions[group] += call;
  }
  return functions;
}

std::string emitRegistrationHeader(const Library &library) {
  std::string declarations;
  for (const auto &[signature, body] : listFunctions(library))
    declarations += signature + ";\n";
  return kBanner.str() + "#pragma once\n\n" +
         inNamespace("mlir", "class DialectRegistry;\n") + "\n" +
         inNamespace(library.request.cppNamespace, declarations);
}

std::string emitRegistrationSource(const Library &library) {
  std::string declarations, definitions;
  for (const File &file : library.files) {
    declarations += "void " + getPassRegistration(file) + "();\n";
    if (!file.dialects.empty())
      declarations += "void " + getDialectRegistration(file) +
                      "(::mlir::DialectRegistry &registry);\n";
  }
  for (const auto &[signature, body] : listFunctions(library))
    definitions += signature + " {\n" + body + "}\n";
  return kBanner.str() + "#include \"" + library.request.name +
         "Registration.h\"\n\n" + inNamespace("rewright::files", declarations) +
         "\n" + inNamespace(library.request.cppNamespace, definitions);
}

} // namespace rewright::gen
