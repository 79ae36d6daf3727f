//===- IndexUpstream.cpp - The catalog of the installed MLIR --------------===//

#include "Catalog.h"
#include "Records.h"
#include "Toolchain.h"

#include "rewright/Gen/Generator.h"
#include "rewright/Support/Spelling.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

/// The paths of MLIR's files with a suffix, as `#include` spells them.
static Strings listFiles(StringRef suffix) {
  Strings files;
  std::string root = getMlirIncludeDir();
  std::error_code failure;
  for (sys::fs::recursive_directory_iterator it(root + "/mlir", failure), end;
       it != end && !failure; it.increment(failure))
    if (StringRef(it->path()).ends_with(suffix))
      files.push_back(it->path().substr(root.size() + 1));
  if (failure)
    error({root}, "cannot list MLIR's headers: " + failure.message());
  sort(files);
  return files;
}

static std::string readMlirFile(StringRef path) {
  return readFile(getMlirIncludeDir() + "/" + path).value_or("");
}

/// Finds the header that includes each of mlir-tblgen's outputs.
static void indexHeaders(Catalog &catalog) {
  Strings generated = listFiles(".h.inc");
  std::map<std::string, std::string> includers;
  for (const std::string &header : listFiles(".h")) {
    std::string text = readMlirFile(header);
    for (StringRef line : split(text, '\n'))
      if (line.consume_front("#include \"") && line.consume_back(".h.inc\""))
        includers.emplace(line, header);
  }
  for (const auto &[stem, header] : includers) {
    if (!binary_search(generated, stem + ".h.inc"))
      continue;
    std::string text = readMlirFile(stem + ".h.inc");
    if (StringRef(text).contains("GEN_PASS_DECL"))
      continue;
    catalog.headersByRecordFile[stem + ".td"] = header;
    for (StringRef line : split(text, '\n'))
      if (line.consume_front("MLIR_DECLARE_EXPLICIT_TYPE_ID(") &&
          line.consume_back(")"))
        catalog.addClass(header, line);
  }
}

static std::vector<Pass> readPassRecords() {
  std::vector<Pass> passes;
  for (const std::string &name : listFiles("Passes.td")) {
    File file = {.path = getMlirIncludeDir() + "/" + name};
    Records records(file, {getMlirIncludeDir()}, {});
    if (hadError())
      break;
    readPasses(records, file);
    StringRef folder = sys::path::parent_path(name);
    folder.consume_front("mlir/");
    if (folder.consume_front("Dialect/"))
      folder = folder.split('/').first;
    for (Pass &pass : file.passes) {
      pass.group = folder;
      passes.push_back(std::move(pass));
    }
  }
  return passes;
}

/// Upstream's pipelines have no records, only their `--help`.
static Pass readPipeline(const HelpEntry &entry) {
  Pass pass = {.kind = Pass::Kind::Pipeline,
               .flag = entry.flag,
               .summary = entry.summary,
               .group = "Pipelines"};
  for (const HelpEntry::Option &option : entry.options)
    pass.options.push_back({.flag = option.flag});
  return pass;
}

static json::Object toObject(const std::map<std::string, std::string> &map) {
  json::Object object;
  for (const auto &[key, value] : map)
    object[key] = value;
  return object;
}

bool indexUpstream(const Request &request) {
  Catalog catalog;
  indexHeaders(catalog);
  std::string help = Tool("mlir-opt", {"--help-hidden"}).wait();
  std::vector<HelpEntry> entries = parseHelp(help);
  std::vector<Pass> records = readPassRecords();
  if (hadError())
    return false;

  json::Array passes;
  catalog.toolFlags = catalog.testFlags = " ";
  size_t pipelinesStart = help.find("Pass Pipelines:");
  for (const HelpEntry &entry : entries) {
    auto record = find_if(
        records, [&](const Pass &pass) { return pass.flag == entry.flag; });
    if (record != records.end())
      passes.push_back(toJSON(*record));
    else if (!StringRef(entry.flag).contains("test") &&
             help.find("--" + entry.flag + " ") > pipelinesStart)
      passes.push_back(toJSON(readPipeline(entry)));
    else
      catalog.testFlags += entry.flag + " ";
  }
  for (StringRef line : split(help, '\n'))
    if (line.consume_front("  -"))
      catalog.toolFlags +=
          line.ltrim('-')
              .take_until([](char c) { return StringRef(" =[").contains(c); })
              .str() +
          " ";

  StringRef dialects =
      StringRef(help).split("Available Dialects:").second.split('\n').first;
  catalog.dialectNames = join(split(dialects, ','), "") + " ";

  json::Value index = json::Object{
      {"passes", std::move(passes)},
      {"classesByHeader", toObject(catalog.classesByHeader)},
      {"headersByRecordFile", toObject(catalog.headersByRecordFile)},
      {"dialectNames", catalog.dialectNames},
      {"toolFlags", catalog.toolFlags},
      {"testFlags", catalog.testFlags}};
  writeFile(request.output, formatv("{0}\n", index).str());
  return !hadError();
}

} // namespace rewright::gen
