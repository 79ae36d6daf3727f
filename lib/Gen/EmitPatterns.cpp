#include "Library.h"

using namespace llvm;

namespace rewright::gen {

using Kind = Pattern::Kind;

static std::string emitSetSignature(const Pattern &set) {
  return "void populate" + set.cppName + "(" +
         (set.converts
              ? "[[maybe_unused]] const ::mlir::TypeConverter &typeConverter, "
              : "") +
         "::mlir::RewritePatternSet &patterns)";
}

static std::string emitRewriteSignature(const Pattern &pattern,
                                        StringRef scope) {
  return expand(
      "::llvm::LogicalResult @scope@matchAndRewrite([[maybe_unused]] @Op@ op, "
      "@rewriter@ &rewriter) const",
      {{"scope", scope},
       {"Op", pattern.rootClass},
       {"rewriter", pattern.converts
                        ? "[[maybe_unused]] OpAdaptor adaptor, "
                          "[[maybe_unused]] ::mlir::ConversionPatternRewriter"
                        : "[[maybe_unused]] ::mlir::PatternRewriter"}});
}

std::string emitPatternDeclaration(const Pattern &pattern) {
  if (pattern.kind == Kind::Set)
    return emitSetSignature(pattern) + ";\n\n";
  bool hasOptions = !pattern.optionsOf.empty();
  std::string options = pattern.optionsOf + "Options options";
  return expand(
      R"(
struct @Name@ : ::mlir::@Base@<@Op@> {
  @Name@(@converterParameter@::mlir::MLIRContext *context@optionsParameter@)
      : @Base@(@converter@context, @benefit@)@initializer@ {}
  @signature@ override;
@member@};

)",
      {{"Name", pattern.cppName},
       {"Base", pattern.converts ? "OpConversionPattern" : "OpRewritePattern"},
       {"Op", pattern.rootClass},
       {"converterParameter",
        pattern.converts ? "const ::mlir::TypeConverter &types, " : ""},
       {"converter", pattern.converts ? "types, " : ""},
       {"optionsParameter", hasOptions ? ", " + options + " = {}" : ""},
       {"benefit", itostr(pattern.benefit)},
       {"initializer", hasOptions ? ", options(std::move(options))" : ""},
       {"signature", emitRewriteSignature(pattern, "")},
       {"member", hasOptions ? "  " + options + ";\n" : ""}});
}

std::string emitPatternDefinition(const Pattern &pattern) {
  if (pattern.kind == Kind::Set)
    return emitSetSignature(pattern) + " {\n" +
           emitPatternAdditions(pattern.members) + "}\n\n";
  if (pattern.body.empty())
    return "";
  return emitRewriteSignature(pattern, pattern.cppName + "::") + " {" +
         atLine(pattern.body.loc, pattern.body.text + "}") + "\n";
}

std::string emitPatternAdditions(ArrayRef<Pattern> patterns) {
  return joinMapped(patterns, "", [](const Pattern &pattern) -> std::string {
    if (pattern.kind == Kind::Populate)
      return "  {" + atLine(pattern.body.loc, pattern.body.text + "}");
    bool isOwn = pattern.scope.empty();
    return expand(
        pattern.kind == Kind::Set
            ? "  @scope@populate@Name@(@converter@patterns);\n"
            : "  ::rewright::adoptPattern(patterns, new @scope@@Name@("
              "@converter@patterns.getContext()@options@), @label@);\n",
        {{"scope", pattern.scope},
         {"Name", pattern.cppName},
         {"converter", pattern.converts ? "typeConverter, " : ""},
         {"options", isOwn && !pattern.optionsOf.empty() ? ", options" : ""},
         {"label", quote(pattern.name)}});
  });
}

} // namespace rewright::gen
