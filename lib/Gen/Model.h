//===- Model.h - Records as plain data --------------------------*- C++ -*-===//
//
// The readers fill this model, the checks go over it, and each emitter prints
// one output from it.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_LIB_GEN_MODEL_H
#define REWRIGHT_LIB_GEN_MODEL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <limits>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace rewright::gen {

using llvm::ArrayRef;
using llvm::StringLiteral;
using llvm::StringRef;
using llvm::Twine;
using Strings = std::vector<std::string>;

struct Location {
  std::string file;
  unsigned line = 0, column = 0;
  /// The source line, for diagnostics.
  std::string text;
};

/// Embedded text, with the place of its first line.
struct Code {
  bool empty() const { return StringRef(text).trim().empty(); }

  std::string text;
  Location loc;
};

struct Enum {
  struct Choice {
    std::string spelling, cppName, description;
  };

  std::string cppType;
  std::vector<Choice> choices;
  std::vector<std::pair<std::string, std::string>> retired;
  Location loc;
};

struct Option {
  enum class Kind : uint8_t { Bool, Int, Float, String, Enum, Other };

  bool hasMinimum() const {
    return minimum != std::numeric_limits<int64_t>::min();
  }
  bool hasMaximum() const {
    return maximum != std::numeric_limits<int64_t>::max();
  }

  std::string flag, cppName, cppType, description;
  Kind kind = Kind::Other;
  bool isList = false;
  /// Declared with a class from Options.td, not with upstream's `Option`.
  bool isTyped = false;
  /// Taken over from a pipeline's step, and passed on only when it is given.
  bool isAdopted = false;
  /// The default as the command line spells it, where that is known.
  Strings defaults;
  /// An upstream `Option`'s C++.
  Code cppDefault, cppFlags;
  int64_t minimum = std::numeric_limits<int64_t>::min();
  int64_t maximum = std::numeric_limits<int64_t>::max();
  Enum enumeration;
  Location loc;
};

struct Statistic {
  std::string cppName, name, description;
};

struct OpSet {
  Strings dialects, ops, exceptions;
  Code condition;
  std::string conditionSummary;
};

struct Need {
  std::vector<OpSet> sets;
  bool only = false;
};

struct Pattern {
  enum class Kind : uint8_t { Declarative, Cpp, Conversion, Populate, Set };

  Kind kind = Kind::Declarative;
  /// What users see: the def's name, or file:line.
  std::string name;
  /// The class, or what follows "populate" in a set's function.
  std::string cppName;
  /// What goes before `cppName`; empty in the file's own namespace.
  std::string scope;
  std::string summary, rootClass;
  /// A DRR pattern's two sides, as TableGen prints them.
  std::string source, result;
  /// The names of the ops that it matches and builds.
  Strings matches, builds;
  Code body;
  int64_t benefit = 1;
  /// Whether it takes a type converter.
  bool converts = false;
  /// The pass whose options it takes.
  std::string optionsOf;
  std::vector<Pattern> members;
  /// The C++ classes of the dialects that it builds.
  std::set<std::string> dialects;
  /// All its embedded C++, in which further ops are looked for.
  std::string mentions;
  Location loc;
};

struct TypeRule {
  std::string cppType;
  Code body;
  Location loc;
};

struct Step {
  struct Argument {
    std::string flag, value;
    /// The pipeline's option that gives the value, if `value` does not.
    std::string option;
  };

  /// Empty for `UntilStable`.
  std::string flag;
  std::vector<Argument> arguments;
  Strings forwarded;
  std::vector<Step> body;
  int64_t maxRounds = 0;
  bool mustSettle = true;
  Location loc;
};

struct Example {
  Code input, checks;
  std::string options;
  bool expectsFailure = false;
  Strings toolFlags;
  Location loc;
};

struct Pass {
  enum class Kind : uint8_t { Plain, Cpp, Rewrite, Conversion, Pipeline };

  bool isGenerated() const { return kind != Kind::Plain; }

  Kind kind = Kind::Plain;
  std::string name, flag, summary, description, baseClass;
  /// The C++ class of the op or interface that it runs on; empty for any op.
  std::string anchor;
  Code constructor;
  std::set<std::string> dialects;
  std::vector<Option> options;
  std::vector<Statistic> statistics;
  bool replacesUpstream = false;
  std::vector<Example> examples;
  std::vector<Need> needs;
  std::vector<OpSet> eliminates;
  Location loc;

  /// Where it is declared, and the function that registers its file's passes.
  /// Both are empty for MLIR's passes.
  std::string header, registration;
  std::string cppNamespace, group;

  Code body;

  std::vector<Pattern> patterns;
  bool fold = false;
  int64_t maxRewrites = 0;

  std::vector<OpSet> legal, illegal;
  std::vector<TypeRule> typeRules;
  Code materialize;
  bool convertsSignatures = false, rollback = true;

  std::vector<Step> steps;
};

/// An op, type, attribute or enum of a dialect, for the docs.
struct Member {
  struct Part {
    /// "operand", "attribute", "result", "region", "parameter" or "case".
    std::string role;
    std::string name, description;
  };

  /// "op", "type", "attribute" or "enum".
  std::string kind;
  std::string name, cppClass, summary, description, assemblyFormat;
  Strings traits;
  std::vector<Part> parts;
  Location loc;
};

struct Dialect {
  /// A `ConstantLike` op with one attribute.
  struct Constant {
    std::string cppClass, attribute, attributeClass;
  };

  std::string name, cppNamespace, cppClass, summary, description;
  Strings dependencies;
  /// The other dialects that its patterns and its .cpp build.
  std::set<std::string> built;
  Code extraInitialize;
  std::vector<Member> members;
  std::vector<Pattern> canonicalizations;
  std::vector<Constant> constants;
  /// The hooks to generate.
  bool hasCanonicalizer = false, materializesConstants = false;
  bool parsesTypes = false, parsesAttributes = false;
  Location loc;
};

/// One record file, and what is generated for it.
struct File {
  std::string path;
  /// The outputs' path without a suffix, relative to the include folder.
  std::string stem;
  /// The name of the library that it is in.
  std::string library;
  /// Its path below the record root, as `include` spells it.
  std::string name;
  /// The folder below the record root; "" for none.
  std::string group;
  std::string cppNamespace;
  /// The file's text, without a byte-order mark.
  std::string text;
  /// The .cpp of the same name beside it, if there is one.
  Code companion;

  /// Every file that it includes; those that one of the user's files names;
  /// those that are the user's.
  Strings dependencies, directIncludes, usersIncludes;
  std::set<std::string> headers;
  /// The functions that register the steps of its pipelines.
  std::set<std::string> stepRegistrations;

  /// By namespace.
  std::vector<std::pair<std::string, Code>> declarations;
  std::vector<Enum> enums;
  /// The named C++ patterns and pattern sets that it defines.
  std::vector<Pattern> patterns;
  /// The DRR patterns that it defines.
  std::vector<Pattern> rules;
  std::vector<Pass> passes;
  std::vector<Dialect> dialects;
  /// The classes of other dialects, whose types its ops may use.
  Strings visibleDialects;
  /// Its `EnumInfo` records.
  std::vector<Member> irEnums;
  /// The kinds of interface that it defines: "op", "type", "attr".
  std::set<std::string> interfaces;
  /// The C++ that mlir-tblgen copies into its output.
  std::vector<Code> snippets;
};

} // namespace rewright::gen

#endif // REWRIGHT_LIB_GEN_MODEL_H
