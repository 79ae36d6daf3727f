//===- EmitPassMacros.cpp - GEN_PASS_DECL, _DEF and _REGISTRATION ---------===//
//
// The names and sections are those of `mlir-tblgen -gen-pass-decls`. A record
// that uses none of Rewright's classes needs none of Rewright's headers.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rewright::gen {

static std::string section(const Twine &macro, const Twine &text) {
  return ("#ifdef " + macro + "\n" + text + "#undef " + macro + "\n#endif // " +
          macro + "\n\n")
      .str();
}

/// Stem.td.h has already taken the text in, so asking again is harmless.
static std::string once(const Twine &name, const File &file,
                        const Twine &text) {
  std::string guard =
      ("REWRIGHT_" + name + "_" +
       utohexstr(xxh3_64bits(file.library + " " + file.cppNamespace + " " +
                             file.stem)))
          .str();
  return ("#ifndef " + guard + "\n#define " + guard + "\n" + text + "#endif\n")
      .str();
}

/// `pattern` for `createName()` and, if there are options, for its overload.
static std::string forEachCreator(const Pass &pass, StringRef pattern) {
  if (!pass.constructor.empty())
    return "";
  auto emit = [&](StringRef parameter, StringRef argument) {
    return expand(pattern, {{"create", "create" + pass.name},
                            {"parameter", parameter},
                            {"argument", argument}});
  };
  std::string text = emit("", "");
  if (!pass.options.empty())
    text += emit(pass.name + "Options options", "std::move(options)");
  return text;
}

static constexpr StringLiteral kCreator =
    "std::unique_ptr<::mlir::Pass> @create@(@parameter@);\n";

static std::string emitDeclarations(const Pass &pass, const File &file) {
  std::string text = pass.options.empty() ? "" : emitOptionsStruct(pass);
  text += forEachCreator(pass, kCreator);
  if (pass.isGenerated())
    text += "void register" + pass.name + "();\n";
  return once("DECL_" + pass.name, file, text);
}

static std::string emitBaseClass(const Pass &pass, StringRef friends) {
  std::string dialects;
  for (const std::string &dialect : pass.dialects)
    dialects += atLine(pass.loc, "    registry.insert<" + dialect + ">();");

  std::string statistics;
  for (const Statistic &statistic : pass.statistics)
    statistics += expand(
        pass.isGenerated()
            ? "  ::rewright::Counter @name@{@flag@, @label@, @text@};\n"
            : "  ::mlir::Pass::Statistic @name@{this, @label@, @text@};\n",
        {{"name", statistic.cppName},
         {"flag", quote(pass.flag)},
         {"label", quote(statistic.name)},
         {"text", quote(statistic.description)}});

  return expand(R"(
template <typename DerivedT>
class @Pass@Base : public @parent@{
  using Parent = @parent@;

public:
  using Base = @Pass@Base;
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(@Pass@Base<DerivedT>)

  @Pass@Base() : Parent(::mlir::TypeID::get<DerivedT>()) {}
  // The pass manager copies the options' values after cloning.
  @Pass@Base(const @Pass@Base &original) : Parent(original) {}
@methods@
  static constexpr ::llvm::StringLiteral getPassName() { return "@Pass@"; }
  static constexpr ::llvm::StringLiteral getArgumentName() { return @flag@; }
  ::llvm::StringRef getName() const override { return getPassName(); }
  ::llvm::StringRef getArgument() const override { return getArgumentName(); }
  ::llvm::StringRef getDescription() const override { return @summary@; }

  static bool classof(const ::mlir::Pass *candidate) {
    return ::mlir::TypeID::get<DerivedT>() == candidate->getTypeID();
  }

  std::unique_ptr<::mlir::Pass> clonePass() const override {
    return std::unique_ptr<::mlir::Pass>(new DerivedT(static_cast<const DerivedT &>(*this)));
  }

  void getDependentDialects([[maybe_unused]] ::mlir::DialectRegistry &registry) const override {
@dialects@  }

protected:
@options@@statistics@@friends@};
)",
                {{"Pass", pass.name},
                 {"parent", atLine(pass.loc, pass.baseClass)},
                 {"flag", quote(pass.flag)},
                 {"summary", quote(pass.summary)},
                 {"methods", emitOptionMethods(pass)},
                 {"dialects", dialects},
                 {"options", emitOptionMembers(pass)},
                 {"statistics", statistics},
                 {"friends", friends}});
}

static std::string emitDefinitions(const Pass &pass, const File &file) {
  std::string tables = emitOptionTables(pass);
  if (pass.isGenerated())
    return once("DEF_" + pass.name, file,
                inNamespace("impl", tables + emitBaseClass(pass, "")));

  // Only the base class knows the user's class, so its friends create it.
  std::string friends = forEachCreator(pass, R"(
  friend std::unique_ptr<::mlir::Pass> @create@(@parameter@) {
    return std::make_unique<DerivedT>(@argument@);
  }
)");
  return inNamespace("impl", tables + forEachCreator(pass, kCreator) +
                                 emitBaseClass(pass, friends)) +
         forEachCreator(pass, R"(
std::unique_ptr<::mlir::Pass> @create@(@parameter@) {
  return impl::@create@(@argument@);
}
)");
}

static std::string emitRegistration(const Pass &pass) {
  if (pass.isGenerated())
    return "void register" + pass.name + "();\n";
  return expand(
      R"(
inline void register@Pass@() {
  @register@([]() -> std::unique_ptr<::mlir::Pass> { return @create@; });
}
inline void register@Pass@Pass() { register@Pass@(); }
)",
      {{"Pass", pass.name},
       {"register", pass.replacesUpstream ? "::rewright::replacePass"
                                          : "::mlir::registerPass"},
       {"create", pass.constructor.empty() ? "create" + pass.name + "()"
                                           : atLine(pass.constructor)}});
}

std::string emitPassMacros(const File &file, bool isInLibrary) {
  std::string allDeclarations, allRegistrations, sections, calls;
  for (const Pass &pass : file.passes) {
    std::string suffix = "_" + StringRef(pass.name).upper();
    allDeclarations += "#define GEN_PASS_DECL" + suffix + "\n";
    allRegistrations += "#define GEN_PASS_REGISTRATION" + suffix + "\n";
    sections += section("GEN_PASS_DECL" + suffix, emitDeclarations(pass, file));
    sections += section("GEN_PASS_DEF" + suffix, emitDefinitions(pass, file));
    sections += section(
        "GEN_PASS_REGISTRATION" + suffix,
        once("REGISTRATION_" + pass.name, file, emitRegistration(pass)));
    calls += "  register" + pass.name + "();\n";
  }
  std::string all = "void register" + file.library + "Passes()";
  std::string text = kBanner.str();
  if (!file.enums.empty())
    text += once("ENUMS", file, joinMapped(file.enums, "", emitEnum)) + "\n";
  return text + section("GEN_PASS_DECL", allDeclarations) +
         "#ifdef GEN_PASS_REGISTRATION\n" + allRegistrations + "#endif\n\n" +
         sections +
         section("GEN_PASS_REGISTRATION",
                 isInLibrary ? all + ";\n"
                             : "inline " + all + " {\n" + calls + "}\n");
}

} // namespace rewright::gen
