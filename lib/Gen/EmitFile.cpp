//===- EmitFile.cpp - The header and the source of one record file --------===//

#include "Library.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

static std::string includeMacros(const File &file,
                                 ArrayRef<std::string> macros) {
  return joinMapped(macros, "",
                    [](const std::string &macro) {
                      return "#define " + macro + "\n";
                    }) +
         "#include \"" + sys::path::filename(file.stem).str() + ".h.inc\"\n\n";
}

std::string emitHeader(const File &file, const MlirTblgen &tblgen) {
  std::string text =
      kBanner.str() + "#pragma once\n\n#include \"rewright/Support/Pass.h\"\n";
  for (const std::string &header : file.headers)
    text += "#include \"" + header + "\"\n";

  Strings bases, registrations;
  std::string classes;
  for (const Pass &pass : file.passes) {
    std::string suffix = "_" + StringRef(pass.name).upper();
    if (pass.isGenerated()) {
      bases.push_back("GEN_PASS_DEF" + suffix);
      classes += emitPassDeclaration(pass);
    } else {
      registrations.push_back("GEN_PASS_REGISTRATION" + suffix);
    }
  }
  std::string body = "\n" + includeMacros(file, {"GEN_PASS_DECL"});
  std::string elsewhere;
  for (const auto &[scope, code] : file.declarations)
    (scope.empty() ? body : elsewhere) +=
        inNamespace(scope, atLine(code) + "\n");
  append_range(bases, registrations);
  body += includeMacros(file, bases) +
          joinMapped(file.patterns, "", emitPatternDeclaration) + classes;
  // Upstream's records name ops and types as if they were in `mlir`.
  bool needsMlir = any_of(file.passes, [](const Pass &pass) {
    auto isRelative = [](StringRef name) {
      return !name.empty() && !name.ltrim(':').starts_with("mlir::");
    };
    return isRelative(pass.anchor) || any_of(pass.dialects, [](StringRef name) {
             return !name.starts_with("::") && !name.starts_with("mlir::");
           });
  });
  return text + "\n" + emitDialectDeclarations(file, tblgen) + elsewhere +
         inNamespace(file.cppNamespace,
                     (needsMlir ? "using namespace ::mlir;\n" : "") + body);
}

/// The DRR patterns that the file's own functions add.
static std::vector<const Pattern *> findDeclarativePatterns(const File &file) {
  std::vector<const Pattern *> found;
  auto collect = [&](ArrayRef<Pattern> patterns) {
    for (const Pattern &pattern : patterns)
      if (pattern.kind == Pattern::Kind::Declarative)
        found.push_back(&pattern);
  };
  for (const Pattern &set : file.patterns)
    collect(set.members);
  for (const Pass &pass : file.passes)
    collect(pass.patterns);
  for (const Dialect &dialect : file.dialects)
    collect(dialect.canonicalizations);
  return found;
}

std::string emitSource(const File &file, const MlirTblgen &tblgen) {
  // A hand-written header of the same name declares what the records call.
  std::string text = kBanner.str() + expand(R"(
#if __has_include("@stem@.h")
#include "@stem@.h"
#endif
#include "@stem@.td.h"

)",
                                            {{"stem", file.stem}});
  text += inNamespace(
      "rewright::files",
      joinMapped(file.stepRegistrations, "", [](const std::string &function) {
        return "void " + function + "();\n";
      }));

  text += "\n#pragma GCC diagnostic ignored \"-Wunused-function\"\n";
  std::string body = "using namespace ::mlir;\n\n";
  std::string rewriters = tblgen.runRewriters(findDeclarativePatterns(file));
  if (!rewriters.empty())
    body += "namespace {\n" +
            inNamespace(getRewriterNamespace(file), rewriters) +
            "} // namespace\n\n";
  body += joinMapped(file.patterns, "", emitPatternDefinition);

  std::string calls;
  for (const Pass &pass : file.passes) {
    if (pass.isGenerated())
      body += emitPassDefinition(pass, file);
    calls += "  ::" + file.cppNamespace + "::register" + pass.name + "();\n";
  }
  return text + "\n" + inNamespace(file.cppNamespace, body) + "\n" +
         emitDialectDefinitions(file, tblgen) +
         inNamespace("rewright::files", "void " + getPassRegistration(file) +
                                            "() {\n" + calls + "}\n");
}

} // namespace rewright::gen
