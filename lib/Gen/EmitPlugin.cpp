//===- EmitPlugin.cpp - A library as one plug-in source file --------------===//

#include "Library.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

std::string emitPluginSource(const Library &library) {
  // One translation unit reads the precompiled header only once.
  std::string generated, bodies;
  for (const File &file : library.files) {
    generated += "#include <" + file.stem + ".td.cpp>\n";
    SmallString<256> body(file.path);
    sys::path::replace_extension(body, "cpp");
    if (sys::fs::exists(body))
      bodies += ("#include \"" + body + "\"\n").str();
  }
  return kBanner.str() + generated + "#include <Registration.cpp>\n" + bodies +
         expand(R"(

extern "C" __attribute__((visibility("default"))) void
rewrightRegister(::mlir::DialectRegistry &registry) {
  ::@scope@::register@Name@Dialects(registry);
  ::@scope@::register@Name@Passes();
}
)",
                {{"scope", library.request.cppNamespace},
                 {"Name", library.request.name}});
}

} // namespace rewright::gen
