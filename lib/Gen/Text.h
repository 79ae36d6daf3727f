//===- Text.h - Diagnostics, and helpers for writing text -------*- C++ -*-===//

#ifndef REWRIGHT_LIB_GEN_TEXT_H
#define REWRIGHT_LIB_GEN_TEXT_H

#include "Model.h"

#include "llvm/ADT/StringExtras.h"

namespace rewright::gen {

void error(const Location &loc, const Twine &message);
void warning(const Location &loc, const Twine &message);
void note(const Location &loc, const Twine &message);
bool hadError();

/// `path` without links and dots; unchanged if there is no such file.
std::string getRealPath(StringRef path);

/// The file's contents. A failure is reported.
std::optional<std::string> readFile(const Twine &path);

/// Replaces the file atomically, unless it has this text already.
void writeFile(const Twine &path, StringRef text);

/// `pattern` with each `@name@` replaced. Values are not searched again.
using Substitutions = std::initializer_list<std::pair<StringRef, StringRef>>;
std::string expand(StringRef pattern, Substitutions values);

/// The C++ string literal for `text`.
std::string quote(StringRef text);

/// "tile-size" gives "TileSize".
std::string pascalCase(StringRef text);

/// Whether C++ accepts `name` for a variable or class.
bool isIdentifier(StringRef name);

/// Never empty.
inline llvm::SmallVector<StringRef> splitLines(StringRef text) {
  llvm::SmallVector<StringRef> lines;
  text.split(lines, '\n');
  return lines;
}

/// `text` without its common indentation and its blank first and last lines.
std::string dedent(StringRef text);

/// `name`, in the namespace `scope`, from the global namespace.
std::string qualify(StringRef scope, StringRef name);

/// `text` in `namespace name { }`.
std::string inNamespace(StringRef name, const Twine &text);

/// `text` on lines of its own that the compiler attributes to `loc` onwards.
/// The whole output must then go through `finishLines`.
std::string atLine(const Location &loc, StringRef text);
inline std::string atLine(const Code &code) {
  return atLine(code.loc, code.text);
}

/// Points the lines after each `atLine` back at the generated file `path`.
std::string finishLines(StringRef text, StringRef path);

/// The results of `print` for each element, with `separator` between them.
template <typename Range, typename Print>
std::string joinMapped(const Range &range, StringRef separator, Print print) {
  Strings pieces;
  for (const auto &element : range)
    pieces.emplace_back(print(element));
  return llvm::join(pieces, separator);
}

/// The type, range and default in words: "int from 1 to 8; default: 4".
std::string describeType(const Option &option);
std::string describeDefault(const Option &option);

/// The ops in words: "tosa.abs, ops of 'scf' that have results".
std::string describe(ArrayRef<OpSet> sets);

} // namespace rewright::gen

#endif // REWRIGHT_LIB_GEN_TEXT_H
