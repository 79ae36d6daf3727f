#include "Library.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

/// The names with `::` in `code`, each cut after its first op class:
/// "arith::AddIOp::create" gives "arith::AddIOp". A bare op class is tried in
/// each namespace that the code uses.
static std::set<std::string> findQualifiedNames(StringRef code) {
  auto isPart = [](char c) { return isAlnum(c) || c == '_' || c == ':'; };
  std::set<std::string> names;
  SmallVector<StringRef> scopes;
  StringRef previous;
  while (!(code = code.drop_until(isPart)).empty()) {
    StringRef name = code.take_while(isPart);
    code = code.drop_front(name.size());
    name = name.trim(':');
    if (std::exchange(previous, name) == "namespace")
      scopes.push_back(name);
    if (size_t op = name.find("Op::"); op != StringRef::npos)
      name = name.take_front(op + 2);
    if (name.starts_with("std::") || name.starts_with("llvm::"))
      continue;
    if (name.contains("::"))
      names.emplace(name);
    else if (name.ends_with("Op"))
      for (StringRef scope : scopes)
        names.insert((scope + "::" + name).str());
  }
  return names;
}

namespace {
class Resolver {
public:
  Resolver(const Library &library, File &file) : library(library), file(file) {}

  void resolve();

private:
  void includeNamesIn(StringRef code);
  /// Adds the dialects of the ops that `code` names to `dialects`.
  void findDialects(StringRef code, std::set<std::string> &dialects) const;
  void scan(StringRef code, std::set<std::string> &dialects) {
    includeNamesIn(code);
    findDialects(code, dialects);
  }
  void includeRecordFile(StringRef path);
  std::set<std::string> resolve(std::vector<Pattern> &patterns);
  void resolve(Pass &pass);

  /// "::ns::" for what another of the library's files defines, or "".
  std::string getForeignScope(const Location &loc) const {
    const File *owner = library.findFile(loc.file);
    return owner && owner != &file ? "::" + owner->cppNamespace + "::" : "";
  }

  const Library &library;
  File &file;
};
} // namespace

void Resolver::includeNamesIn(StringRef code) {
  for (StringRef name : findQualifiedNames(code))
    if (StringRef header = library.catalog.findHeader(name); !header.empty())
      file.headers.insert(header.str());
}

void Resolver::findDialects(StringRef code,
                            std::set<std::string> &dialects) const {
  for (StringRef name : findQualifiedNames(code))
    if (std::string dialect = library.catalog.findDialectOfOp(name);
        !dialect.empty())
      dialects.insert(dialect);
}

void Resolver::includeRecordFile(StringRef path) {
  if (const File *included = library.findFile(path)) {
    file.headers.insert(included->stem + ".td.h");
    return;
  }
  for (const auto &[records, header] : library.catalog.headersByRecordFile)
    if (path.ends_with("/" + records))
      file.headers.insert(header);
}

std::set<std::string> Resolver::resolve(std::vector<Pattern> &patterns) {
  std::set<std::string> dialects;
  forEachPattern(patterns, [&](Pattern &pattern) {
    pattern.scope = pattern.kind == Pattern::Kind::Declarative
                        ? getRewriterNamespace(file) + "::"
                        : getForeignScope(pattern.loc);
    includeNamesIn(pattern.rootClass);
    scan(pattern.mentions, pattern.dialects);
    dialects.insert(pattern.dialects.begin(), pattern.dialects.end());
  });
  for (const std::string &dialect : dialects)
    includeNamesIn(dialect);
  return dialects;
}

void Resolver::resolve(Pass &pass) {
  includeNamesIn(pass.anchor);
  pass.dialects.merge(resolve(pass.patterns));
  scan(pass.body.text + "\n" + pass.materialize.text, pass.dialects);
  for (const std::string &dialect : pass.dialects)
    includeNamesIn(dialect);
  for (const TypeRule &rule : pass.typeRules)
    includeNamesIn(rule.cppType + "\n" + rule.body.text);

  std::vector<OpSet> sets = pass.eliminates;
  append_range(sets, pass.legal);
  append_range(sets, pass.illegal);
  for (const Need &need : pass.needs)
    append_range(sets, need.sets);
  for (const OpSet &set : sets)
    includeNamesIn(set.condition.text);

  for (Option &option : pass.options) {
    if (!StringRef(option.cppType).starts_with("::"))
      option.cppType.insert(0, getForeignScope(option.enumeration.loc));
    includeNamesIn(option.cppType);
  }
  if (pass.kind == Pass::Kind::Conversion)
    file.headers.insert("rewright/Support/Conversion.h");
}

void Resolver::resolve() {
  for (const std::string &path : file.directIncludes)
    includeRecordFile(path);
  for (const Code &code : make_second_range(file.declarations))
    includeNamesIn(code.text);
  for (const Code &code : file.snippets)
    includeNamesIn(code.text);
  // Building an op of a dialect that is not loaded crashes a release MLIR.
  std::set<std::string> builtByHand;
  findDialects(file.companion.text, builtByHand);
  for (const std::string &dialect : builtByHand)
    includeNamesIn(dialect);
  if (!file.dialects.empty() || !file.irEnums.empty() ||
      !file.interfaces.empty())
    file.headers.insert("rewright/Support/Dialect.h");
  for (Dialect &dialect : file.dialects) {
    for (const std::string &name :
         concat<std::string>(dialect.dependencies, file.visibleDialects))
      includeNamesIn(name);
    dialect.built = resolve(dialect.canonicalizations);
    dialect.built.insert(builtByHand.begin(), builtByHand.end());
    for (const Dialect &own : file.dialects)
      if (&own == &dialect || builtByHand.contains(own.cppClass))
        dialect.built.erase(own.cppClass);
  }
  resolve(file.patterns);
  if (any_of(file.patterns, std::mem_fn(&Pattern::converts)))
    file.headers.insert("rewright/Support/Conversion.h");
  for (Pass &pass : file.passes) {
    if (pass.isGenerated())
      pass.dialects.insert(builtByHand.begin(), builtByHand.end());
    resolve(pass);
  }
  file.headers.erase(file.stem + ".td.h");
}

void resolveDependencies(Library &library) {
  for (File &file : library.files)
    Resolver(library, file).resolve();
}

} // namespace rewright::gen
