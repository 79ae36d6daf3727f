#include "Library.h"
#include "Records.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rewright::gen {

const File *Library::findFile(StringRef path) const {
  auto found =
      find_if(files, [&](const File &file) { return file.path == path; });
  return found == files.end() ? nullptr : &*found;
}

Strings Library::getIncludeDirs(const File &file) const {
  Strings dirs = {sys::path::parent_path(file.path).str()};
  append_range(dirs, request.roots);
  append_range(dirs, request.includeDirs);
  dirs.push_back(request.installDir + "/share/rewright/td");
  dirs.push_back(getMlirIncludeDir());
  return dirs;
}

static File locateFile(const Request &request, StringRef path) {
  File file = {.path = getRealPath(path),
               .library = request.name,
               .cppNamespace = request.cppNamespace};
  SmallString<128> stem = sys::path::filename(file.path);
  for (const std::string &root : request.roots) {
    StringRef relative = file.path;
    if (relative.consume_front(getRealPath(root) + "/")) {
      stem = relative;
      break;
    }
  }
  file.name = stem.str();
  sys::path::replace_extension(stem, "");
  file.group = sys::path::parent_path(stem);
  file.stem =
      (request.prefix + (request.prefix.empty() ? "" : "/") + stem).str();
  return file;
}

/// A user's library links only the general passes, but rewright-opt and Python
/// have all of Rewright's libraries.
static Strings listOwnCatalogs(const std::string &folder,
                               const Request &request) {
  if (!request.knowsAllLibraries)
    return {folder + "/RewrightPasses.json"};
  Strings paths;
  std::error_code failure;
  for (sys::fs::directory_iterator it(folder, failure), end;
       it != end && !failure; it.increment(failure))
    paths.push_back(it->path());
  if (failure)
    error({folder}, "cannot list the catalogs: " + failure.message());
  sort(paths);
  return paths;
}

/// Reads the files and runs every stage up to the emitters.
static bool analyze(Library &library) {
  const Request &request = library.request;
  std::string share = request.installDir + "/share/rewright";
  library.catalog.load(share + "/upstream.json");
  if (!request.standalone)
    for (const std::string &path :
         listOwnCatalogs(share + "/catalogs", request))
      library.catalog.load(path);
  for (const std::string &path : request.catalogs)
    library.catalog.load(path);

  Strings systemDirs = {getRealPath(share + "/td"),
                        getRealPath(share + "/td/rewright"),
                        getRealPath(getMlirIncludeDir())};
  Strings paths = request.files;
  for (size_t i = 0; i < paths.size() && !hadError(); ++i) {
    File file = locateFile(request, paths[i]);
    if (library.findFile(file.path))
      continue;
    Records records(file, library.getIncludeDirs(file), systemDirs);
    if (hadError())
      break;
    readPasses(records, file);
    readDialects(records, file);
    SmallString<256> companion(file.path);
    sys::path::replace_extension(companion, "cpp");
    if (sys::fs::exists(companion)) {
      file.companion = {readFile(companion).value_or(""),
                        {companion.c_str(), 1}};
      file.dependencies.emplace_back(companion);
    }
    for (Pass &pass : file.passes) {
      pass.cppNamespace = file.cppNamespace;
      pass.group = file.group;
      pass.header = file.stem + ".td.h";
      pass.registration = getPassRegistration(file);
    }
    // Without a build that lists them, included files are part of the request.
    if (request.plugin || request.output.empty())
      append_range(paths, file.usersIncludes);
    library.files.push_back(std::move(file));
  }
  if (hadError())
    return false;

  resolveDialects(library);
  resolvePipelines(library);
  checkRecords(library);
  if (hadError())
    return false;
  resolveDependencies(library);
  return true;
}

static void writeDepfile(const Library &library, StringRef target) {
  if (library.request.depfile.empty())
    return;
  auto escape = [](StringRef path) {
    std::string text;
    for (char c : path)
      text += c == ' ' || c == '#' ? std::string("\\") + c
              : c == '$'           ? "$$"
                                   : std::string(1, c);
    return text;
  };
  std::set<std::string> paths;
  for (const File &file : library.files) {
    paths.insert(file.path);
    paths.insert(file.dependencies.begin(), file.dependencies.end());
  }
  writeFile(library.request.depfile, escape(target) + ": " +
                                         joinMapped(paths, " \\\n  ", escape) +
                                         "\n");
}

/// Writes the examples' tests, and removes those of examples that are gone.
static void writeExamples(const Library &library, const std::string &folder) {
  std::map<std::string, std::string> files = emitExamples(library);
  for (const auto &[name, text] : files)
    writeFile(folder + "/" + name, text);
  std::error_code failure;
  for (sys::fs::directory_iterator it(folder, failure), end;
       it != end && !failure; it.increment(failure))
    if (is_contained({".test", ".mlir", ".checks"},
                     sys::path::extension(it->path())) &&
        !files.contains(sys::path::filename(it->path()).str()))
      failure = sys::fs::remove(it->path());
}

bool generateLibrary(const Request &request) {
  Library library = {request};
  if (!analyze(library))
    return false;

  std::map<std::string, std::string> sources;
  for (const File &file : library.files) {
    MlirTblgen tblgen(file, library.getIncludeDirs(file));
    sources[file.stem + ".h.inc"] = emitPassMacros(file, /*isInLibrary=*/true);
    sources[file.stem + ".td.h"] = emitHeader(file, tblgen);
    sources[file.stem + ".td.cpp"] = emitSource(file, tblgen);
  }
  std::string prefix =
      (request.prefix.empty() ? "" : request.prefix + "/") + request.name;
  sources[prefix + "Registration.h"] = emitRegistrationHeader(library);
  sources[prefix + "Registration.cpp"] = emitRegistrationSource(library);
  if (request.plugin)
    sources["Plugin.cpp"] = emitPluginSource(library);
  if (hadError() || request.output.empty())
    return !hadError();

  for (const auto &[name, text] : sources) {
    std::string path = request.output + "/include/" + name;
    writeFile(path, finishLines(text, path));
  }
  writeFile(request.output + "/catalog.json", emitCatalog(library));
  writeExamples(library, request.output + "/examples");
  writeDepfile(library, request.output + "/stamp");
  return !hadError();
}

bool generatePython(const Request &request) {
  Library library = {request};
  if (!analyze(library))
    return false;
  std::vector<const Pass *> passes;
  for (const Pass &pass : library.catalog.passes)
    if (library.catalog.findPass(pass.flag) == &pass)
      passes.push_back(&pass);
  writeFile(request.output, emitPython(passes, /*asStub=*/false));
  writeFile(request.output + "i", emitPython(passes, /*asStub=*/true));
  return !hadError();
}

bool generatePassMacros(const Request &request) {
  Library library = {request};
  if (!analyze(library))
    return false;
  writeFile(request.output, finishLines(emitPassMacros(library.files.front(),
                                                       /*isInLibrary=*/false),
                                        request.output));
  writeDepfile(library, request.output);
  return !hadError();
}

} // namespace rewright::gen
