//===- Records.h - A parsed record file, and its readers --------*- C++ -*-===//

#ifndef REWRIGHT_LIB_GEN_RECORDS_H
#define REWRIGHT_LIB_GEN_RECORDS_H

#include "Text.h"

#include "llvm/Support/SourceMgr.h"
#include "llvm/TableGen/Error.h"
#include "llvm/TableGen/Record.h"

namespace rewright::gen {

using llvm::Record;

/// The records of one file and of all that it includes.
class Records {
public:
  /// Parses `file.path` and fills in the file's text and includes. Files below
  /// `systemDirs` are not the user's. Errors are reported.
  Records(File &file, const Strings &includeDirs, const Strings &systemDirs);

  /// All records of a class, and those that the file itself defines in order.
  ArrayRef<const Record *> getAll(StringRef className) const;
  std::vector<const Record *> getOwn(StringRef className) const;

  /// Whether a file of the user's defines the record.
  bool isUsers(const Record *record) const;
  std::vector<const Record *> getUsers() const;

  /// Where the user wrote a record, or one of its fields.
  Location locate(const Record *record) const;
  Location locate(const Record *record, StringRef field) const;

  /// A text field with its place in the source. CRLF becomes LF.
  Code getCode(const Record *record, StringRef field) const;

private:
  Location locate(llvm::SMLoc loc) const;
  llvm::SMLoc findUserLoc(const Record *record) const;
  bool isUsers(llvm::SMLoc loc) const;

  /// TableGen reports through its global one, so one file is open at a time.
  llvm::SourceMgr &sources = llvm::SrcMgr;
  llvm::RecordKeeper keeper;
  /// By buffer number.
  Strings paths;
  std::vector<bool> usersBuffers;
};

/// A text field; "" if the record lacks it or leaves it unset.
std::string getText(const Record *record, StringRef field);
Strings getTexts(const Record *record, StringRef field);

/// The C++ class of a `Dialect` record.
std::string getDialectClass(const Record *dialect);

/// The name of an `Op` record in IR.
std::string getOpName(const Record *op);

Option readOption(const Records &records, const Record *record);
Enum readEnum(const Records &records, const Record *record);

/// Reads a DRR pattern or a `CppPatternSource`.
Pattern readPattern(const Records &records, const Record *record);

/// Reads the `patterns` and `cppPatterns` of a record.
std::vector<Pattern> readPatternLists(const Records &records,
                                      const Record *record);

/// Fill in `file`.
void readPasses(const Records &records, File &file);
void readDialects(const Records &records, File &file);

} // namespace rewright::gen

#endif // REWRIGHT_LIB_GEN_RECORDS_H
