//===- Catalog.h - What exists outside the files being read -----*- C++ -*-===//

#ifndef REWRIGHT_LIB_GEN_CATALOG_H
#define REWRIGHT_LIB_GEN_CATALOG_H

#include "Model.h"

#include "llvm/Support/JSON.h"

#include <map>

namespace rewright::gen {

/// The passes, flags and headers of MLIR and of other libraries.
struct Catalog {
  /// Adds a JSON file that `emitCatalog` or `indexUpstream` wrote.
  void load(StringRef path);

  /// The pass with this flag; one that replaces another wins. Or null.
  const Pass *findPass(StringRef flag) const;

  /// The header that declares a class, whose name may omit `mlir::`; failing
  /// that, the header of the dialect in the class's namespace; or "".
  StringRef findHeader(StringRef cppClass) const;

  /// The dialect class of the op class `cppClass`, or "" for any other name.
  std::string findDialectOfOp(StringRef cppClass) const;

  /// The op class that `name`, a class or an op name, is most likely meant as.
  std::string suggestOpClass(StringRef name) const;

  void addClass(StringRef header, StringRef cppClass);

  std::vector<Pass> passes;
  /// These are sets of words, each with a space before and after it: a run
  /// looks up few of the thousands, and so need not build a table.
  std::map<std::string, std::string> classesByHeader;
  std::string toolFlags, testFlags, dialectNames;
  /// "mlir/Dialect/Arith/IR/ArithOps.td" -> "mlir/Dialect/Arith/IR/Arith.h"
  std::map<std::string, std::string> headersByRecordFile;

private:
  /// The header and the full name of a class, and of a dialect in `scope`.
  std::pair<StringRef, StringRef> findClass(StringRef cppClass) const;
  std::pair<StringRef, StringRef> findDialect(StringRef scope) const;
};

inline bool hasWord(StringRef words, StringRef word) {
  return words.contains((" " + word + " ").str());
}

llvm::json::Value toJSON(const Pass &pass);
llvm::json::Value toJSON(const Dialect &dialect);

} // namespace rewright::gen

#endif // REWRIGHT_LIB_GEN_CATALOG_H
