// Patterns written in C++, beside upstream's declarative `Pat` and `Pattern`.

#ifndef REWRIGHT_PATTERNS_TD
#define REWRIGHT_PATTERNS_TD

include "mlir/IR/OpBase.td"
include "mlir/IR/PatternBase.td"

// What can stand in a `cppPatterns` list.
class CppPatternSource {
  string summary = "";

  // The dialects whose ops, types or attributes the code builds. A pass that
  // uses it depends on them.
  list<Dialect> creates = [];
}

// A struct named like the def, derived from `OpRewritePattern<root>`. Without
// a `body`, the .cpp of the record file defines
//
//   LogicalResult Name::matchAndRewrite(RootOp op,
//                                       PatternRewriter &rewriter) const
//
// If a single pass of the file lists it, the pass's options are in `options`.
class CppPattern<Op rootOp, code bodyCode = ""> : CppPatternSource {
  Op root = rootOp;
  code body = bodyCode;
  int benefit = 1;
}

// Likewise from `OpConversionPattern<root>`, with the parameters `op`,
// `OpAdaptor adaptor` and `ConversionPatternRewriter &rewriter`.
class CppConversion<Op root, code body = ""> : CppPattern<root, body>;

// Statements that add patterns to `patterns`. They see `options` in a pass
// that has any, and `typeConverter` in a conversion.
class Populate<code statements, list<Dialect> created = []>
    : CppPatternSource {
  code body = statements;
  let creates = created;
}

class PatternLists {
  list<Pattern> patterns = [];
  list<CppPatternSource> cppPatterns = [];
}

// Exports `populate<def name>(patterns)`; with `converts`, the function takes
// the type converter first. A set that holds a `CppConversion` always does.
class PatternSet : CppPatternSource, PatternLists {
  bit converts = false;
}

// How a conversion maps the C++ type class `from`: statements over `type` that
// return the new type, or `std::nullopt` to leave it to the next rule.
class TypeRule<string from, code statements> {
  string cppType = from;
  code body = statements;
}

#endif // REWRIGHT_PATTERNS_TD
