#include "rewright/Dialect/ONNX/MappedFiles.h"

#include <atomic>
#include <mutex>
#include <sys/mman.h>

using namespace rewright;

constexpr uint64_t partBytes = 4 << 20;

static std::mutex mutex;
static std::vector<std::weak_ptr<llvm::MemoryBuffer>> files;
static std::atomic<uint64_t> readSinceRelease;

void onnx::trackMappedFile(const std::shared_ptr<llvm::MemoryBuffer> &file) {
  if (file->getBufferKind() != llvm::MemoryBuffer::MemoryBuffer_MMap)
    return;
  std::lock_guard lock(mutex);
  llvm::erase_if(files, [](const auto &known) { return known.expired(); });
  files.push_back(file);
}

void onnx::noteReading(uint64_t bytes) {
  if (readSinceRelease.fetch_add(bytes) + bytes < partBytes)
    return;
  readSinceRelease = 0;
  std::lock_guard lock(mutex);
  // MemoryBuffer::dontNeedIfMmap calls posix_madvise, which glibc ignores.
  for (const auto &known : files)
    if (std::shared_ptr file = known.lock())
      madvise(const_cast<char *>(file->getBufferStart()), file->getBufferSize(),
              MADV_DONTNEED);
}

void onnx::readInParts(llvm::StringRef bytes,
                       llvm::function_ref<void(llvm::StringRef)> read) {
  for (; !bytes.empty(); bytes = bytes.substr(partBytes)) {
    noteReading(std::min<uint64_t>(bytes.size(), partBytes));
    read(bytes.take_front(partBytes));
  }
}
