//===- EmitPlugin.cpp - A library as one plug-in source file --------------===//

#include "Library.h"

using namespace llvm;

namespace rewright::gen {

std::string emitPluginSource(const Library &library) {
  // One translation unit reads the precompiled header only once.
  std::string generated, bodies, passes;
  std::vector<const Pass *> all;
  for (const File &file : library.files) {
    // An edited file may be loaded into a process that has its last version.
    for (const Pass &pass : file.passes) {
      all.push_back(&pass);
      passes += expand(R"(
  ::rewright::replacePass([]() -> std::unique_ptr<::mlir::Pass> {
    using namespace ::@scope@;
    return @create@;
  });
)",
                       {{"scope", file.cppNamespace},
                        {"create", pass.constructor.empty()
                                       ? "::" + file.cppNamespace + "::create" +
                                             pass.name + "()"
                                       : atLine(pass.constructor)}});
    }
    generated += "#include <" + file.stem + ".td.cpp>\n";
    if (!file.companion.empty())
      bodies += "#include \"" + file.companion.loc.file + "\"\n";
  }
  return kBanner.str() + generated + "#include <" + library.request.name +
         "Registration.cpp>\n" + bodies +
         expand(R"(

extern "C" __attribute__((visibility("default"))) void
rewrightRegister(::mlir::DialectRegistry &registry) {
  ::@scope@::register@Name@Dialects(registry);
@passes@}

extern "C" __attribute__((visibility("default"))) const char rewrightPython[] = @python@;
)",
                {{"scope", library.request.cppNamespace},
                 {"Name", library.request.name},
                 {"passes", passes},
                 {"python", quote(emitPython(all, /*asStub=*/false))}});
}

} // namespace rewright::gen
