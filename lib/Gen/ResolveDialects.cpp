#include "Library.h"

#include <dlfcn.h>

using namespace llvm;

namespace rewright::gen {

static size_t countParts(const Dialect &dialect) {
  return dialect.members.size() + dialect.canonicalizations.size();
}

/// Reports what `other` has of a dialect and `whole` has not.
static void checkSeesAll(const Dialect &whole, const File &owner,
                         const Dialect &other) {
  if (whole.loc.file != other.loc.file || whole.loc.line != other.loc.line) {
    error(other.loc, "the dialect '" + other.name + "' is defined twice");
    return note(whole.loc, "the other definition is here");
  }
  auto check = [&](const auto &parts, const auto &known) {
    for (const auto &part : parts) {
      if (any_of(known,
                 [&](const auto &seen) { return seen.name == part.name; }))
        continue;
      error(part.loc, "one file must see all of the dialect '" + whole.name +
                          "'; include this file from " + owner.path);
      return;
    }
  };
  check(other.members, whole.members);
  check(other.canonicalizations, whole.canonicalizations);
}

void resolveDialects(Library &library) {
  // Several files may add to a dialect. The one that sees most generates it.
  std::map<std::string, std::pair<File *, Dialect>> owners;
  for (File &file : library.files) {
    for (const Dialect &dialect : file.dialects) {
      auto &[owner, best] = owners[dialect.name];
      if (!owner || countParts(dialect) > countParts(best))
        std::tie(owner, best) = std::pair(&file, dialect);
    }
  }
  for (File &file : library.files) {
    for (const Dialect &dialect : std::exchange(file.dialects, {})) {
      const auto &[owner, best] = owners[dialect.name];
      checkSeesAll(best, *owner, dialect);
    }
  }

  for (auto &[name, entry] : owners) {
    auto &[file, dialect] = entry;
    if (hasWord(library.catalog.dialectNames, name))
      error(dialect.loc,
            "the name '" + name + "' belongs to one of MLIR's dialects");
    else if (!library.findFile(dialect.loc.file))
      error(dialect.loc, "the dialect '" + name +
                             "' belongs to another "
                             "library, so " +
                             file->path + " cannot add to it");
    else if (!all_of(split(StringRef(dialect.cppClass).ltrim(':'), "::"),
                     isIdentifier))
      error(dialect.loc,
            "'" + dialect.cppClass + "' is not a C++ name; set `cppNamespace`");
    else if (StringRef scope =
                 StringRef(dialect.cppClass).ltrim(':').split("::").first;
             dlsym(RTLD_DEFAULT, scope.str().c_str()))
      error(dialect.loc,
            "the C library has a function '" + scope +
                "', so no namespace can have that name; set `cppNamespace`");
    for (const Member &member : file->irEnums)
      if (member.cppClass == "::" + member.name)
        error(member.loc, "the enum needs `let cppNamespace = \"" +
                              dialect.cppNamespace + "\";`");
    std::map<std::string, Location> seen;
    std::string header = file->stem + ".td.h";
    library.catalog.addClass(header, dialect.cppClass);
    for (const Member &member : dialect.members) {
      library.catalog.addClass(header, member.cppClass);
      if (auto [first, isNew] = seen.emplace(member.name, member.loc); !isNew) {
        error(member.loc, "'" + member.name + "' is defined twice");
        note(first->second, "the first definition is here");
      }
    }
    file->dialects.push_back(std::move(dialect));
  }
}

} // namespace rewright::gen
