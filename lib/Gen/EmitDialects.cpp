//===- EmitDialects.cpp - mlir-tblgen's outputs, and the hooks it leaves --===//

#include "Library.h"

using namespace llvm;

namespace rewright::gen {

static Strings getClasses(const Dialect &dialect, StringRef kind) {
  Strings classes;
  for (const Member &member : dialect.members)
    if (member.kind == kind)
      classes.push_back(member.cppClass);
  return classes;
}

/// mlir-tblgen prints every enum in sight, MLIR's too. This keeps the file's.
static std::string emitEnums(const File &file, const MlirTblgen &tblgen,
                             StringRef part) {
  if (file.irEnums.empty())
    return "";
  std::string output = tblgen.run({"-gen-enum-" + part.str()});
  // An enum's text starts with its namespaces and comments, before this line.
  auto getEnumName = [&](StringRef line) {
    bool starts = part == "decls"
                      ? line.consume_front("enum class ")
                      : line.consume_front("::llvm::StringRef stringify") ||
                            line.consume_front("std::string stringify");
    return starts ? line.substr(0, line.find_first_of(" (")) : "";
  };
  std::string text, pending;
  bool isOwn = false;
  for (StringRef line : splitLines(output)) {
    if (StringRef name = getEnumName(line); !name.empty())
      isOwn = any_of(file.irEnums, [&](const Member &own) {
        return own.name == name &&
               StringRef(pending).contains(StringRef(own.cppClass)
                                               .rsplit("::")
                                               .first.rsplit("::")
                                               .second);
      });
    pending += line.str() + "\n";
    if (line.empty() || line.starts_with("namespace ") ||
        line.starts_with("//"))
      continue;
    if (isOwn)
      text += pending;
    pending.clear();
  }
  return text;
}

static std::string emitInterfaces(const File &file, const MlirTblgen &tblgen,
                                  const std::string &kind, StringRef part) {
  if (!file.interfaces.contains(kind))
    return "";
  return tblgen.run({"-gen-" + kind + "-interface-" + part.str()});
}

/// The classes of one kind of member; `part` is "decls" or "defs".
static std::string emitMembers(const Dialect &dialect, const MlirTblgen &tblgen,
                               StringRef kind, StringRef part) {
  if (getClasses(dialect, kind).empty())
    return "";
  std::string word = kind == "op"     ? "op"
                     : kind == "type" ? "typedef"
                                      : "attrdef";
  std::string text =
      tblgen.run({"-gen-" + word + "-" + part.str(),
                  kind == "op" ? "-op-include-regex=^" + dialect.name + "\\."
                               : "-" + word + "s-dialect=" + dialect.name},
                 dialect.members);
  // These file-local names would clash between dialects in one source file.
  for (StringRef name : {"generatedType", "generatedAttribute", "_ods_local_"})
    text = join(split(text, name), (name + pascalCase(dialect.name)).str());
  return "#define GET_" + StringRef(word).upper() + "_CLASSES\n" + text;
}

/// All of a file's IR classes, in an order in which each sees what it needs.
static std::string emitClasses(const File &file, const MlirTblgen &tblgen,
                               StringRef part) {
  std::string text;
  for (const Dialect &dialect : file.dialects)
    text +=
        tblgen.run({"-gen-dialect-" + part.str(), "-dialect=" + dialect.name});
  text += emitEnums(file, tblgen, part);
  text += emitInterfaces(file, tblgen, "type", part);
  text += emitInterfaces(file, tblgen, "attr", part);
  for (StringRef kind : {"attribute", "type"})
    for (const Dialect &dialect : file.dialects)
      text += emitMembers(dialect, tblgen, kind, part);
  text += emitInterfaces(file, tblgen, "op", part);
  for (const Dialect &dialect : file.dialects)
    text += emitMembers(dialect, tblgen, "op", part);
  return text;
}

std::string emitDialectDeclarations(const File &file,
                                    const MlirTblgen &tblgen) {
  std::string text;
  for (const Dialect &dialect : file.dialects) {
    // An attribute may hold one of the dialect's types, which come after it.
    std::string names = "using namespace ::mlir;\n";
    for (StringRef type : getClasses(dialect, "type"))
      names += "class " + type.rsplit("::").second.str() + ";\n";
    text += inNamespace(dialect.cppNamespace, names);
  }
  return text + emitClasses(file, tblgen, "decls");
}

static std::string emitInitialize(const Dialect &dialect) {
  std::string text;
  for (auto [kind, method] : {std::pair("op", "addOperations"),
                              {"type", "addTypes"},
                              {"attribute", "addAttributes"}}) {
    // One call with hundreds of classes exceeds the compiler's nesting limit.
    for (const std::string &cppClass : getClasses(dialect, kind))
      text += "  " + std::string(method) + "<" + cppClass + ">();\n";
  }
  for (const std::string &other : dialect.built)
    text += "  getContext()->loadDialect<" + other + ">();\n";
  if (!dialect.extraInitialize.empty())
    text += atLine(dialect.extraInitialize);
  return text;
}

static std::string emitMaterializer(const Dialect &dialect) {
  return joinMapped(dialect.constants, "", [](const Dialect::Constant &op) {
    return expand(R"(
  if (::llvm::isa<@Attr@>(value)) {
    auto op = @Op@::create(builder, loc, ::mlir::TypeRange(type), ::mlir::ValueRange(),
        ::llvm::ArrayRef(builder.getNamedAttr(@name@, value)));
    if (::rewright::isValidQuietly(op))
      return op;
    op.erase();
  }
)",
                  {{"Op", op.cppClass},
                   {"Attr", op.attributeClass},
                   {"name", quote(op.attribute)}});
  });
}

/// The hooks that the dialect's class declares. `classes` is the code so far.
static std::string emitHooks(const Dialect &dialect, const File &file,
                             StringRef classes) {
  StringRef name = StringRef(dialect.cppClass).rsplit("::").second;
  std::string text =
      expand("void @Dialect@::initialize() {\n@body@}\n\n",
             {{"Dialect", name}, {"body", emitInitialize(dialect)}});
  if (dialect.hasCanonicalizer)
    text += expand(
        R"(
void @Dialect@::getCanonicalizationPatterns([[maybe_unused]] ::mlir::RewritePatternSet &patterns) const {
  using namespace ::@scope@;
  size_t first = patterns.getNativePatterns().size();
@body@  ::rewright::logPatternsFrom(patterns, first);
}

)",
        {{"Dialect", name},
         {"scope", file.cppNamespace},
         {"body", emitPatternAdditions(dialect.canonicalizations)}});
  if (dialect.materializesConstants)
    text += expand(R"(
::mlir::Operation *@Dialect@::materializeConstant(::mlir::OpBuilder &builder,
    ::mlir::Attribute value, ::mlir::Type type, ::mlir::Location loc) {
  (void)builder, (void)value, (void)type, (void)loc;
@body@  return nullptr;
}

)",
                   {{"Dialect", name}, {"body", emitMaterializer(dialect)}});

  // mlir-tblgen defines these only if there is something to parse.
  for (auto [wanted, kind] : {std::pair(dialect.parsesTypes, StringRef("Type")),
                              {dialect.parsesAttributes, "Attribute"}})
    if (wanted && !classes.contains((name + "::parse" + kind).str()))
      text += expand(
          R"(
::mlir::@Kind@ @Dialect@::parse@Kind@(::mlir::DialectAsmParser &parser@extra@) const {
  parser.emitError(parser.getNameLoc(), @message@);
  return {};
}
void @Dialect@::print@Kind@(::mlir::@Kind@, ::mlir::DialectAsmPrinter &) const {}

)",
          {{"Dialect", name},
           {"Kind", kind},
           {"extra", kind == "Type" ? "" : ", ::mlir::Type"},
           {"message", quote("the dialect '" + dialect.name + "' has no " +
                             kind.lower() + " with a mnemonic")}});
  return inNamespace(dialect.cppNamespace, text);
}

std::string emitDialectDefinitions(const File &file, const MlirTblgen &tblgen) {
  std::string classes = emitClasses(file, tblgen, "defs");
  if (file.dialects.empty())
    return classes;
  std::string hooks, insertions;
  for (const Dialect &dialect : file.dialects) {
    hooks += emitHooks(dialect, file, classes);
    insertions += "  registry.insert<" + dialect.cppClass + ">();\n";
  }
  return classes + hooks +
         inNamespace("rewright::files",
                     "void " + getDialectRegistration(file) +
                         "(::mlir::DialectRegistry &registry) {\n" +
                         insertions + "}\n");
}

} // namespace rewright::gen
