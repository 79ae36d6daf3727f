#include "CompileRecords.h"

#include "rewright/Driver/Programs.h"

#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace rewright;
namespace fs = llvm::sys::fs;
using Strings = std::vector<std::string>;

static std::string readText(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

static Strings listFolder(const Twine &folder) {
  Strings paths;
  std::error_code code;
  for (fs::directory_iterator it(folder, code), end; it != end && !code;
       it.increment(code))
    paths.push_back(it->path());
  sort(paths);
  return paths;
}

/// The prerequisites in a Makefile rule.
static Strings readDepfile(const Twine &path) {
  std::string contents = readText(path);
  StringRef text = StringRef(contents).split(": ").second;
  Strings paths = {""};
  while (!text.empty()) {
    if (text.consume_front("\\\n") || text.consume_front(" ") ||
        text.consume_front("\n")) {
      paths.emplace_back();
      continue;
    }
    if (is_contained({"\\ ", "\\#", "$$"}, text.take_front(2)))
      text = text.drop_front();
    paths.back() += text.front();
    text = text.drop_front();
  }
  erase(paths, "");
  return paths;
}

namespace {
class Build {
public:
  Build(const LoadRequest &request, const Cache &cache);

  Expected<std::string> run();

private:
  Error build(const std::string &key, const std::string &name) const;
  Error execute(const Strings &command) const {
    return request.capturesErrors ? executeQuietly(command, work + "/log")
                                  : rewright::execute(command);
  }
  Error generate() const;
  Expected<std::string> precompile() const;
  Error compile(StringRef library) const;
  std::set<std::string> listInputs() const;

  /// The folders of the user's in which an include is looked for.
  Strings getUserDirs() const;

  const LoadRequest &request;
  const Cache &cache;
  std::string prefix, work;
  /// The library that this code is in; empty if it is in the program itself.
  std::string host;
  Strings flags;
  /// Changes with the compiler, its flags, MLIR, or Rewright's headers.
  std::string toolchain;
};
} // namespace

/// Changes when an installed program or library is replaced.
static std::string getStamp(const std::string &path) {
  fs::file_status status;
  std::ignore = fs::status(path, status);
  return path + " " + utostr(status.getSize()) + " " +
         itostr(status.getLastModificationTime().time_since_epoch().count());
}

Build::Build(const LoadRequest &request, const Cache &cache)
    : request(request), cache(cache), prefix(getInstallDir()) {
  host = findLibraryOf(reinterpret_cast<const void *>(&compileRecords));
  if (!StringRef(host).ends_with(".so"))
    host.clear();
  flags = {getLlvmTool("clang++"),
           "-std=c++20",
           "-fPIC",
           "-DNDEBUG",
           "-fno-exceptions",
           "-Werror=return-type",

           "-fvisibility-inlines-hidden",
           "-isystem",
           getMlirIncludeDir(),
           "-I" + prefix + "/include"};
  for (const std::string &folder :
       listFolder(prefix + "/share/rewright/generated"))
    flags.push_back("-I" + folder);
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> extra;
  cl::TokenizeGNUCommandLine(
      sys::Process::GetEnv("REWRIGHT_CXXFLAGS").value_or(""), saver, extra);
  append_range(flags, extra);

  Strings parts = flags;
  for (const char *variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    parts.push_back(sys::Process::GetEnv(variable).value_or(""));
  parts.push_back(getStamp(flags.front()));
  parts.push_back(getStamp(
      findLibraryOf(reinterpret_cast<const void *>(&mlir::registerPass))));
  for (const std::string &header :
       listFolder(prefix + "/include/rewright/Support"))
    parts.push_back(digestFile(header));
  toolchain = digest(parts);
}

Strings Build::getUserDirs() const {
  Strings dirs;
  for (const std::string &file : request.files)
    dirs.push_back(sys::path::parent_path(file).str());
  append_range(dirs, request.includeDirs);
  return dirs;
}

Error Build::generate() const {
  // TableGen looks for includes in the current folder first.
  Strings command = {"/usr/bin/env", "-C",
                     work,           prefix + "/bin/rewright-tblgen",
                     "--plugin",     "--name=Loaded",
                     "-o",           work,
                     "-d",           work + "/records.d"};
  for (const std::string &dir : getUserDirs())
    command.push_back("--root=" + dir);
  append_range(command, request.files);
  return execute(command);
}

Expected<std::string> Build::precompile() const {
  // Each further dialect's header takes seconds, so it is precompiled too.
  std::string common =
      readText(prefix + "/include/rewright/Support/Precompiled.h");
  std::set<std::string> dialects;
  for (const std::string &path : listFolder(work + "/include")) {
    std::string text = StringRef(path).ends_with(".td.h") ? readText(path) : "";
    for (StringRef line : split(text, '\n'))
      if (line.starts_with("#include \"mlir/Dialect/") &&
          !StringRef(common).contains(line))
        dialects.insert(line.split('"').second.rtrim('"').str());
  }
  std::string name = digest({toolchain, join(dialects, " ")}) + ".pch";
  if (cache.has(name))
    return cache.getPath(name);

  // Runs that start together wait for one to do the work.
  std::error_code code;
  raw_fd_ostream lockFile(cache.getPath("lock"), code, fs::CD_OpenAlways);
  if (code)
    return createFileError(cache.getPath("lock"), code);
  Expected<fs::FileLocker> lock = lockFile.lock();
  if (!lock)
    return lock.takeError();
  if (cache.has(name))
    return cache.getPath(name);

  if (sys::Process::StandardErrIsDisplayed())
    errs() << "Precompiling MLIR's headers; later runs skip this.\n";
  if (Error error = cache.add(name, [&](StringRef output) {
        Strings command = flags;
        for (const std::string &header : dialects)
          append_values(command, "-include", header);
        append_values(command, "-fpch-instantiate-templates", "-Xclang",
                      "-fno-pch-timestamp", "-xc++-header",
                      prefix + "/include/rewright/Support/Loadable.h", "-o",
                      output.str());
        return execute(command);
      }))
    return error;
  return cache.getPath(name);
}

Error Build::compile(StringRef library) const {
  Expected<std::string> header = precompile();
  if (!header)
    return header.takeError();
  Strings command = flags;
  append_values(command, "-include-pch", *header, "-I" + work + "/include");
  for (const std::string &dir : getUserDirs())
    command.push_back("-I" + dir);
  append_values(command, "-MMD", "-MF", work + "/code.d", "-MT", "plugin", "-c",
                work + "/include/Plugin.cpp", "-o", work + "/plugin.o");
  if (Error error = execute(command))
    return error;
  // The running tool has every library, so the linker need read none. It would
  // get `__dso_handle` from the C run-time's start files.
  command = {getLlvmTool("ld.lld"), "-shared",
             "--eh-frame-hdr",      "-Bsymbolic-functions",
             "--threads=1",         "--defsym=__dso_handle=rewrightRegister",
             work + "/plugin.o",    "-o",
             library.str()};
  // A library's symbols, unlike a program's, reach only those that name it.
  if (!host.empty())
    command.push_back(host);
  return execute(command);
}

std::set<std::string> Build::listInputs() const {
  Strings read = readDepfile(work + "/records.d");
  Strings userDirs = getUserDirs();
  std::set<std::string> inputs;
  for (const std::string &path : read) {
    // The hand-written companions count even while they do not exist.
    if (StringRef stem = path; stem.consume_back(".td"))
      inputs.insert({stem.str() + ".cpp", stem.str() + ".h"});
  }
  append_range(read, readDepfile(work + "/code.d"));
  for (StringRef path : read) {
    if (path.starts_with(work) || path.starts_with(cache.getPath("")))
      continue;
    inputs.emplace(path);
    // A new file of the same name in another folder could be found first.
    for (const std::string &found : userDirs)
      if (StringRef name = path; name.consume_front(found + "/"))
        for (const std::string &dir : userDirs)
          inputs.insert(dir + "/" + name.str());
  }
  return inputs;
}

/// Makes the entry `name`, and notes its inputs under `key`.
Error Build::build(const std::string &key, const std::string &name) const {
  fs::file_status started;
  std::ignore = fs::status(work, started);
  if (Error error = generate())
    return error;
  if (Error error =
          cache.add(name, [&](StringRef path) { return compile(path); }))
    return error;

  // If a file was saved meanwhile, its digest may not be of what was compiled.
  std::set<std::string> inputs = listInputs();
  auto isUnsettled = [&](const std::string &path) {
    fs::file_status status;
    return !fs::status(path, status) &&
           status.getLastModificationTime() >=
               started.getLastModificationTime() &&
           status.getLastModificationTime() <= std::chrono::system_clock::now();
  };
  return any_of(inputs, isUnsettled) ? Error::success()
                                     : cache.addResult(key, name, inputs);
}

Expected<std::string> Build::run() {
  Strings parts = {toolchain, host, getStamp(prefix + "/bin/rewright-tblgen"),
                   digest(request.files), digest(request.includeDirs)};
  for (const std::string &catalog :
       listFolder(prefix + "/share/rewright/catalogs"))
    parts.push_back(getStamp(catalog));
  std::string key = digest(parts);
  std::string name = cache.findResult(key);
  if (name.empty()) {
    if (Error error = withTemporaryFolder([&](const std::string &folder) {
          work = folder;
          name = digest({key, getStamp(work)}) + ".so";
          return build(key, name);
        }))
      return error;
  }
  return cache.getPath(name);
}

Expected<std::string> rewright::compileRecords(const LoadRequest &request,
                                               const Cache &cache) {
  return Build(request, cache).run();
}
