#include "Toolchain.h"
#include "Config.h"
#include "Text.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rewright::gen {

std::string getMlirIncludeDir() { return REWRIGHT_MLIR_INCLUDE_DIR; }

std::string getLlvmBinDir() { return REWRIGHT_LLVM_BIN_DIR; }

Tool::Tool(StringRef name, const Strings &arguments)
    : path(getLlvmBinDir() + "/" + name.str()) {
  if (std::error_code failure =
          sys::fs::createTemporaryFile("rewright", "txt", outputPath)) {
    error({}, "cannot create a temporary file: " + failure.message());
    return;
  }
  remover.setFile(outputPath);
  SmallVector<StringRef> command = {path};
  append_range(command, arguments);
  std::string message;
  process = sys::ExecuteNoWait(path, command, std::nullopt,
                               {std::nullopt, outputPath, std::nullopt},
                               /*MemoryLimit=*/0, &message);
  if (!process.Pid)
    error({}, "cannot run " + path + " (install mlir-22-tools): " + message);
}

std::string Tool::wait() {
  if (!process.Pid)
    return "";
  if (sys::Wait(process, std::nullopt).ReturnCode == 0)
    return readFile(outputPath).value_or("");
  error({}, sys::path::filename(path) + " failed");
  return "";
}

std::string MlirTblgen::runRaw(Strings arguments) const {
  if (hadError())
    return "";
  for (const std::string &dir : includeDirs)
    arguments.push_back("-I" + dir);

  // mlir-tblgen cannot read past a byte-order mark, so it gets a copy.
  SmallString<128> folder;
  scope_exit removeCopy([&] {
    if (!folder.empty())
      std::ignore = sys::fs::remove_directories(folder);
  });
  arguments.push_back(file.path);
  if (readFile(file.path) != file.text &&
      !sys::fs::createUniqueDirectory("rewright", folder)) {
    arguments.back() = (folder + "/" + sys::path::filename(file.path)).str();
    writeFile(arguments.back(), file.text);
  }
  std::string text = Tool("mlir-tblgen", arguments).wait();
  erase(text, '\r');
  return text;
}

namespace {
/// A line of the user's C++, split where mlir-tblgen fills in placeholders.
struct SnippetLine {
  bool occursIn(StringRef line) const {
    for (StringRef piece : pieces) {
      size_t start = line.find(piece);
      if (start == StringRef::npos)
        return false;
      line = line.drop_front(start + piece.size());
    }
    return true;
  }

  SmallVector<StringRef> pieces;
  size_t weight = 0;
  Location loc;
};
} // namespace

static std::vector<SnippetLine> splitSnippets(ArrayRef<Code> snippets) {
  static const Regex placeholder("\\$[A-Za-z0-9_]+(\\.\\.\\.)?");
  std::vector<SnippetLine> lines;
  for (const Code &snippet : snippets) {
    for (auto [index, text] : enumerate(splitLines(snippet.text))) {
      SnippetLine line = {
          .loc = {snippet.loc.file, snippet.loc.line + unsigned(index)}};
      StringRef rest = text.trim();
      for (SmallVector<StringRef> found; placeholder.match(rest, &found);
           rest = rest.drop_front(found[0].end() - rest.begin()))
        line.pieces.push_back(rest.take_front(found[0].begin() - rest.begin()));
      line.pieces.push_back(rest);
      for (StringRef piece : line.pieces)
        line.weight += piece.size();
      // Less than this, such as "}", is found all over the output.
      if (line.weight >= 4)
        lines.push_back(std::move(line));
    }
  }
  sort(lines, [](const auto &a, const auto &b) {
    return std::tie(b.weight, a.loc.line) < std::tie(a.weight, b.loc.line);
  });
  return lines;
}

/// The member whose code starts at `line`, such as "class AddOp : ..." or
/// "void AddOp::print(...) {"; or null.
static const Location *findOwner(StringRef line,
                                 const StringMap<Location> &owners) {
  if (line.starts_with(" ") || line.ends_with(";"))
    return nullptr;
  SmallVector<StringRef> words;
  SplitString(line.split('(').first, words, " :<>,*&");
  for (StringRef word : words) {
    for (StringRef suffix : {"Base", "Adaptor", "Generic", "Storage"})
      if (!owners.contains(word))
        word.consume_back(suffix);
    if (auto owner = owners.find(word); owner != owners.end())
      return &owner->second;
  }
  return nullptr;
}

/// Attributes each line to the snippet line in it, or else to the member of
/// `owners` that it belongs to, or else to `fallback`.
static std::string attribute(StringRef text, ArrayRef<SnippetLine> snippets,
                             Location fallback,
                             const StringMap<Location> &owners = {}) {
  std::string result;
  // A directive would change a continued line or a raw string.
  bool isContinued = false;
  std::string rawStringEnd;
  for (StringRef line : split(text, '\n')) {
    if (const Location *owner = findOwner(line, owners))
      fallback = *owner;
    bool isFree = !isContinued && rawStringEnd.empty();
    isContinued = line.ends_with("\\");
    if (auto [before, raw] = line.split("R\"");
        rawStringEnd.empty() && raw.take_front(17).contains('('))
      rawStringEnd = ")" + raw.split('(').first.str() + "\"";
    if (line.contains(rawStringEnd))
      rawStringEnd.clear();
    if (!isFree || isContinued || !rawStringEnd.empty() ||
        line.trim().empty()) {
      result += line.str() + "\n";
      continue;
    }
    const auto *snippet = find_if(snippets, [&](const SnippetLine &entry) {
      return entry.occursIn(line);
    });
    std::string placed =
        atLine(snippet == snippets.end() ? fallback : snippet->loc, line);
    result += StringRef(placed).trim('\n').str() + "\n";
  }
  return result;
}

std::string MlirTblgen::run(Strings arguments, ArrayRef<Member> members) const {
  // Generated records, in .td.inc files, are no place to send a user.
  StringMap<Location> owners;
  for (const Member &member : members)
    if (StringRef(member.loc.file).ends_with(".td"))
      owners[StringRef(member.cppClass).rsplit("::").second] = member.loc;
  return attribute(runRaw(std::move(arguments)), splitSnippets(file.snippets),
                   {}, owners);
}

std::string MlirTblgen::runRewriters(ArrayRef<const Pattern *> patterns) const {
  if (patterns.empty())
    return "";
  std::string output = runRaw({"-gen-rewriters"});
  // Shared helpers come first, then every pattern in sight, then a function
  // that adds them all.
  StringRef classes = StringRef(output)
                          .rsplit("[[maybe_unused]] void populateWithGenerated")
                          .first;
  SmallVector<StringRef> chunks(split(classes, "/* Generated from:"));
  std::vector<SnippetLine> snippets = splitSnippets(file.snippets);
  std::string text = attribute(chunks.front(), snippets, {});
  for (StringRef chunk : drop_begin(chunks)) {
    chunk = chunk.split("*/\n").second;
    const auto *pattern = find_if(patterns, [&](const Pattern *entry) {
      return chunk.starts_with("struct " + entry->cppName + " ");
    });
    if (pattern != patterns.end())
      text += attribute(chunk, snippets, (*pattern)->loc);
  }
  return text;
}

} // namespace rewright::gen
