#include "Command.h"

#include "rewright/Driver/Files.h"
#include "rewright/Driver/Programs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <map>

using namespace llvm;
using namespace rewright;
namespace fs = llvm::sys::fs;

/// Path -> text.
using Files = std::map<std::string, std::string>;

static Error run();
static Command command("new", "Start a pass, a dialect or a project", run);
static cl::opt<std::string> kind(cl::Positional, cl::Required, cl::sub(command),
                                 cl::desc("pass|dialect|project"));
static cl::opt<std::string> name(cl::Positional, cl::Required, cl::sub(command),
                                 cl::desc("NAME"));
static cl::opt<std::string> folder("o", cl::sub(command), cl::init("."),
                                   cl::value_desc("folder"),
                                   cl::desc("Where to write (default: here)"));
static cl::opt<bool> withCpp("cpp", cl::sub(command),
                             cl::desc("Give a pass a hand-written body"));

/// "drop-abs", "drop_abs" and "DropAbs" all give "drop_abs".
static std::string getSnakeName() {
  return convertToSnakeFromCamelCase(join(split(name, '-'), "_"));
}

/// Replaces the name's three spellings in a template's path or text.
static std::string fillIn(std::string text) {
  std::string snake = getSnakeName();
  text = join(split(text, "@snake@"), snake);
  text = join(split(text, "@kebab@"), join(split(snake, '_'), "-"));
  return join(split(text, "@Pascal@"),
              convertToCamelFromSnakeCase(snake, /*capitalizeFirst=*/true));
}

static Error addTemplates(StringRef set, const Twine &prefix, Files &files) {
  std::string root = getInstallDir() + "/share/rewright/templates/" + set.str();
  std::error_code code;
  for (fs::recursive_directory_iterator it(root, code), end; it != end && !code;
       it.increment(code)) {
    StringRef path = StringRef(it->path()).drop_front(root.size() + 1);
    if (!path.consume_back(".in"))
      continue;
    auto buffer = MemoryBuffer::getFile(it->path());
    if (!buffer)
      return createFileError(it->path(), buffer.getError());
    files[fillIn((prefix + path).str())] = fillIn((*buffer)->getBuffer().str());
  }
  return code ? createFileError(root, code) : Error::success();
}

static Error writeNew(const Files &files, const std::string &root) {
  for (const auto &[relative, text] : files) {
    std::string path = root + "/" + relative;
    std::error_code code = fs::create_directories(sys::path::parent_path(path));
    if (!code) {
      raw_fd_ostream os(path, code, fs::CD_CreateNew);
      if (!code) {
        (os << text).flush();
        code = os.error();
        os.clear_error();
      }
    }
    if (code)
      return createFileError(path, code);
  }
  return Error::success();
}

/// Finds a name that MLIR or C++ has taken before anything is written.
static Error check(const Files &files) {
  return withTemporaryFolder([&](const std::string &scratch) {
    std::vector<std::string> check = {getInstallDir() + "/bin/rewright-tblgen",
                                      "--check"};
    for (StringRef path : make_first_range(files))
      if (path.ends_with(".td"))
        check.push_back(scratch + "/" + path.str());
    if (Error error = writeNew(files, scratch))
      return error;
    return handleErrors(execute(check), [](const AlreadyReported &) {
      return createStringError("the name '" + name +
                               "' is taken; choose another");
    });
  });
}

static Error run() {
  if (kind != "pass" && kind != "dialect" && kind != "project")
    return createStringError("cannot make a '" + kind +
                             "'; the kinds are pass, dialect and project");
  if (name.empty() || !isAlpha(name.front()) || !isAlnum(name.back()) ||
      !all_of(name, [](char c) { return isAlnum(c) || c == '-' || c == '_'; }))
    return createStringError("'" + name +
                             "' is not a name: use words of "
                             "letters and digits, such as 'drop-casts'");
  if (withCpp && kind != "pass")
    return createStringError("--cpp goes with 'pass'");

  Files files;
  bool isProject = kind == "project";
  if (Error error = addTemplates(withCpp ? "cpp-pass" : StringRef(kind),
                                 isProject ? "@kebab@/" : "", files))
    return error;
  if (isProject)
    if (Error error = addTemplates("dialect", "@kebab@/records/", files))
      return error;
  for (StringRef path : make_first_range(files))
    if (fs::file_status status; !fs::status(folder + "/" + path, status, false))
      return createStringError("'" + folder + "/" + path +
                               "' exists; nothing was written");
  if (Error error = check(files))
    return error;
  if (Error error = writeNew(files, folder))
    return error;

  std::string prefix = folder == "." ? "" : folder + "/";
  for (StringRef path : make_first_range(files))
    outs() << "wrote " << prefix << path << "\n";
  outs() << "next: " << (isProject ? "see " : "rewright test ");
  sys::printArg(
      outs(), prefix + fillIn(isProject ? "@kebab@/README.md" : "@Pascal@.td"),
      /*Quote=*/false);
  outs() << "\n";
  return Error::success();
}
