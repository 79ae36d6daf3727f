// What happens once, when the library is loaded: the CPU is checked and the
// constants are mapped. Runs only read the outcome, so they need no lock.

#include "Runtime.h"

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __x86_64__
// glibc's header is C.
#define _Bool bool
#include <sys/platform/x86.h>
#endif

using namespace rewright;
using namespace rewright::runtime;

static bool isReady;
static RewrightError loadError;
static const char *constants;
static void *mapping;
static size_t mappedBytes;

bool runtime::refuse(RewrightError *error, const char *format, ...) {
  if (!error)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
  return false;
}

static bool checkCpu() {
#ifdef __x86_64__
  const struct {
    const char *name;
    bool isActive;
  } features[] = {
#define FEATURE(name, id) {name, CPU_FEATURE_ACTIVE(id)},
      REWRIGHT_CPU_FEATURES(FEATURE)
#undef FEATURE
  };
  uint64_t needed = rewrightModel.cpuFeatures;
  for (auto [name, isActive] : features) {
    if ((needed & 1) && !isActive)
      return refuse(&loadError,
                    "the model was compiled for a CPU with %s, which this "
                    "machine lacks; compile it here, or with another --cpu",
                    name);
    needed >>= 1;
  }
#endif
  return true;
}

/// Null if the file is the library's own.
static const char *findFault(const ConstantsHeader &header) {
  ConstantsHeader current;
  if (memcmp(header.magic, current.magic, sizeof current.magic) != 0)
    return "it is not a constants file";
  if (header.version != current.version)
    return "it has another version of the format than this library reads";
  if (header.size != rewrightModel.constantsSize ||
      memcmp(header.identity, rewrightModel.constantsIdentity,
             sizeof header.identity) != 0)
    return "it belongs to another library";
  if (mappedBytes - sizeof header != header.size)
    return "it is truncated or has grown";
  return nullptr;
}

/// Null on success.
static const char *mapConstants(int file) {
  struct stat status;
  if (file < 0 || fstat(file, &status) != 0)
    return strerror(errno);
  if (!S_ISREG(status.st_mode) ||
      size_t(status.st_size) < sizeof(ConstantsHeader))
    return "it is not a constants file";
  void *start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED)
    return strerror(errno);
  mapping = start;
  mappedBytes = status.st_size;
  constants = static_cast<const char *>(start) + sizeof(ConstantsHeader);
  return findFault(*static_cast<const ConstantsHeader *>(start));
}

static bool findConstants() {
  constants = rewrightModel.constants;
  const char *name = rewrightModel.constantsFile;
  if (!name)
    return true;
  Dl_info library;
  char folder[PATH_MAX], path[2 * PATH_MAX];
  if (!dladdr(&rewrightModel, &library) || !realpath(library.dli_fname, folder))
    return refuse(&loadError, "cannot find the folder that holds '%s'", name);
  *strrchr(folder, '/') = 0;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  const char *fault = mapConstants(file);
  if (file >= 0)
    close(file);
  return !fault || refuse(&loadError, "cannot use the constants in '%s': %s",
                          path, fault);
}

// With a priority, as a program that links the model statically may call it
// from its own constructors.
[[gnu::constructor(101)]] static void load() {
  isReady = checkCpu() && findConstants();
}

[[gnu::destructor(101)]] static void unload() {
  if (mapping)
    munmap(mapping, mappedBytes);
}

uint32_t rewrightGetAbiVersion() { return REWRIGHT_ABI_VERSION; }

const RewrightSignature *rewrightGetSignature() {
  return &rewrightModel.signature;
}

int rewrightCheck(RewrightError *error) {
  if (!isReady && error)
    *error = loadError;
  return !isReady;
}

const char *rewrightGetConstants() { return constants; }
