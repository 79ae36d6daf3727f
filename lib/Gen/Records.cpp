#include "Records.h"

#include "mlir/TableGen/Dialect.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TableGen/Parser.h"

using namespace llvm;

namespace rewright::gen {

static constexpr StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

Records::Records(File &file, const Strings &includeDirs,
                 const Strings &systemDirs) {
  std::optional<std::string> contents = readFile(file.path);
  if (!contents)
    return;
  StringRef text = *contents;
  text.consume_front(kByteOrderMark);
  if (size_t offset = 0; !json::isUTF8(text, &offset)) {
    error({file.path, unsigned(text.take_front(offset).count('\n') + 1)},
          "the file is not UTF-8; save it with that encoding");
    return;
  }
  file.text = text;

  SourceMgr input;
  input.setVirtualFileSystem(vfs::getRealFileSystem());
  input.setIncludeDirs(includeDirs);
  input.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text, file.path),
                           SMLoc());
  bool failed = TableGenParseFile(input, keeper);
  sources = std::move(input);
  if (failed && !hadError())
    error({file.path}, "cannot parse the file");
  if (failed) {
    for (unsigned id = 2; id <= sources.getNumBuffers(); ++id)
      if (const MemoryBuffer *buffer = sources.getMemoryBuffer(id);
          buffer->getBuffer().starts_with(kByteOrderMark))
        note({buffer->getBufferIdentifier().str()},
             "an included file cannot start with a byte-order mark; save it "
             "as plain UTF-8");
    return;
  }

  paths.emplace_back();
  usersBuffers.push_back(false);
  for (unsigned id = 1; id <= sources.getNumBuffers(); ++id) {
    std::string path =
        getRealPath(sources.getMemoryBuffer(id)->getBufferIdentifier());
    paths.push_back(id == 1 ? file.path : path);
    usersBuffers.push_back(id == 1 || none_of(systemDirs, [&](StringRef dir) {
                             return path.starts_with((dir + "/").str());
                           }));
    if (id == 1)
      continue;
    if (!is_contained(file.dependencies, path))
      file.dependencies.push_back(path);
    if (isUsers(sources.getParentIncludeLoc(id)))
      file.directIncludes.push_back(path);
    if (usersBuffers.back())
      file.usersIncludes.push_back(path);
  }
}

ArrayRef<const Record *> Records::getAll(StringRef className) const {
  return keeper.getAllDerivedDefinitionsIfDefined(className);
}

std::vector<const Record *> Records::getOwn(StringRef className) const {
  std::vector<const Record *> own;
  copy_if(getAll(className), std::back_inserter(own), [&](const Record *r) {
    return sources.FindBufferContainingLoc(r->getLoc().back()) == 1;
  });
  sort(own, LessRecordByID());
  return own;
}

bool Records::isUsers(SMLoc loc) const {
  return usersBuffers[sources.FindBufferContainingLoc(loc)];
}

bool Records::isUsers(const Record *record) const {
  return isUsers(findUserLoc(record));
}

std::vector<const Record *> Records::getUsers() const {
  std::vector<const Record *> users;
  for (const auto &[name, record] : keeper.getDefs())
    if (isUsers(record.get()))
      users.push_back(record.get());
  return users;
}

SMLoc Records::findUserLoc(const Record *record) const {
  for (SMLoc loc : reverse(record->getLoc()))
    if (isUsers(loc))
      return loc;
  return record->getLoc().empty() ? SMLoc() : record->getLoc().front();
}

Location Records::locate(SMLoc loc) const {
  unsigned id = sources.FindBufferContainingLoc(loc);
  if (!id)
    return {paths[1]};
  auto [line, column] = sources.getLineAndColumn(loc, id);
  const char *start = loc.getPointer() - (column - 1);
  return {paths[id], line, column, {start, std::strcspn(start, "\r\n")}};
}

Location Records::locate(const Record *record) const {
  return locate(findUserLoc(record));
}

Location Records::locate(const Record *record, StringRef field) const {
  const RecordVal *value = record->getValue(field);
  return value && isUsers(value->getLoc()) ? locate(value->getLoc())
                                           : locate(record);
}

Code Records::getCode(const Record *record, StringRef field) const {
  Code code = {getText(record, field), {}};
  if (code.empty())
    return code;
  // TableGen keeps no place for a value, so look for the text: from the record
  // onwards, and then from the start, where a class may have given it.
  StringRef raw = record->getValueAsString(field);
  SMLoc start = findUserLoc(record);
  if (unsigned id = sources.FindBufferContainingLoc(start)) {
    StringRef buffer = sources.getMemoryBuffer(id)->getBuffer();
    size_t found = buffer.find(raw, start.getPointer() - buffer.data());
    if (found == StringRef::npos)
      found = buffer.find(raw);
    if (found != StringRef::npos) {
      code.loc = locate(SMLoc::getFromPointer(buffer.data() + found));
      return code;
    }
  }
  code.loc = locate(record, field);
  return code;
}

std::string getText(const Record *record, StringRef field) {
  const RecordVal *value = record->getValue(field);
  const auto *text = value ? dyn_cast<StringInit>(value->getValue()) : nullptr;
  return text ? join(split(text->getValue(), "\r\n"), "\n") : "";
}

Strings getTexts(const Record *record, StringRef field) {
  std::vector<StringRef> texts = record->getValueAsListOfStrings(field);
  return {texts.begin(), texts.end()};
}

std::string getDialectClass(const Record *dialect) {
  mlir::tblgen::Dialect wrapper(dialect);
  return qualify(wrapper.getCppNamespace(), wrapper.getCppClassName());
}

std::string getOpName(const Record *op) {
  return getText(op->getValueAsDef("opDialect"), "name") + "." +
         getText(op, "opName");
}

} // namespace rewright::gen
