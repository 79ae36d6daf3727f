//===- Generator.h - From record files to C++, tests and data ---*- C++ -*-===//
//
// Each function reports its errors on stderr and returns whether it succeeded.
// TableGen's parser keeps global state, so call them from one thread.
//
//===----------------------------------------------------------------------===//

#ifndef REWRIGHT_GEN_GENERATOR_H
#define REWRIGHT_GEN_GENERATOR_H

#include <string>
#include <vector>

namespace rewright::gen {

struct Request {
  /// Record files, and the folders that their outputs' paths are relative to.
  /// A file's folder below its root is its group.
  std::vector<std::string> files, roots;
  std::vector<std::string> includeDirs;
  /// The JSON files of other libraries, whose passes pipelines may run.
  std::vector<std::string> catalogs;
  /// The prefix that holds `include/rewright` and `share/rewright`.
  std::string installDir;

  /// The library's name, as in `register<name>Passes`.
  std::string name;
  std::string cppNamespace;
  /// The folder of the headers, as `#include` spells it.
  std::string prefix;
  /// A folder for `generateLibrary`, otherwise a file. Empty to only check.
  std::string output;
  std::string depfile;

  /// Whether Rewright's own passes are left out of the catalog.
  bool standalone = false;
  /// Whether the ONNX and Krnl dialects and their passes are in it too.
  bool knowsAllLibraries = false;
  /// Whether to write one source file for a plug-in as well, which takes in
  /// the included record files and each one's same-named .cpp.
  bool plugin = false;
};

/// Writes headers, bodies, registration, examples and a catalog. Nothing is
/// written if a record has an error, nor a file whose text has not changed.
bool generateLibrary(const Request &request);

/// Writes the `GEN_PASS_*` header of one file, as `mlir-tblgen` does.
bool generatePassMacros(const Request &request);

/// Writes the Python classes of MLIR's and Rewright's passes, and beside them
/// their type stub.
bool generatePython(const Request &request);

/// Writes the catalog of the installed MLIR: passes, flags and headers.
bool indexUpstream(const Request &request);

} // namespace rewright::gen

#endif // REWRIGHT_GEN_GENERATOR_H
