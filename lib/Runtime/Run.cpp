// One run. It keeps a list of its buffers, so generated code needs no paths for
// cleaning up: a failure jumps out of it, and what is on the list is freed.

#include "Runtime.h"

#include <cinttypes>
#include <csetjmp>
#include <cstdlib>
#include <cstring>

using namespace rewright::runtime;

namespace {
/// Stands before the data of a buffer, and links it into a ring.
struct alignas(alignment) Buffer {
  Buffer *previous, *next;

  static Buffer *of(void *data) { return static_cast<Buffer *>(data) - 1; }
  void unlink() {
    previous->next = next;
    next->previous = previous;
  }
};

struct Run {
  Buffer buffers;
  RewrightError *error;
  jmp_buf onFailure;
};
} // namespace

static thread_local Run *current;

void rewrightFail(const char *message) {
  refuse(current->error, "%s", message);
  longjmp(current->onFailure, 1);
}

void *rewrightAllocate(int64_t bytes) {
  if (bytes < 0)
    rewrightFail("a tensor has a negative or too large extent");
  void *memory;
  if (posix_memalign(&memory, alignment, sizeof(Buffer) + bytes) != 0) {
    refuse(current->error, "cannot allocate %" PRId64 " bytes", bytes);
    longjmp(current->onFailure, 1);
  }
  auto *buffer = static_cast<Buffer *>(memory);
  Buffer &ring = current->buffers;
  *buffer = {&ring, ring.next};
  ring.next = ring.next->previous = buffer;
  return buffer + 1;
}

void rewrightDeallocate(void *data) {
  Buffer::of(data)->unlink();
  free(Buffer::of(data));
}

static int64_t *allocateWords(const RewrightPort *ports, int64_t numPorts) {
  int64_t count = numPorts;
  for (int64_t i = 0; i < numPorts; ++i)
    count += ports[i].rank;
  return static_cast<int64_t *>(rewrightAllocate(count * sizeof(int64_t)));
}

static void *duplicate(const void *data, int64_t bytes) {
  void *copy = rewrightAllocate(bytes);
  return bytes == 0 ? copy : memcpy(copy, data, bytes);
}

/// Whether `data` starts a buffer of the run that none of `taken` has.
static bool canTake(const void *data, const RewrightTensor *taken,
                    int64_t numTaken) {
  for (int64_t i = 0; i < numTaken; ++i)
    if (taken[i].data == data)
      return false;
  const Buffer &ring = current->buffers;
  for (const Buffer *buffer = ring.next; buffer != &ring; buffer = buffer->next)
    if (buffer + 1 == data)
      return true;
  return false;
}

static void handOver(const int64_t *words, RewrightTensor *outputs) {
  const RewrightSignature &signature = rewrightModel.signature;
  for (int64_t i = 0; i < signature.numOutputs; ++i) {
    const RewrightPort &port = signature.outputs[i];
    auto *data = reinterpret_cast<void *>(*words++);
    void *shape = duplicate(words, port.rank * sizeof *words);
    words += port.rank;
    outputs[i] = {port.name, port.type, port.rank,
                  static_cast<int64_t *>(shape), data};
    if (!canTake(data, outputs, i))
      outputs[i].data = duplicate(data, countBytes(outputs[i]));
  }
  // Only now can nothing fail.
  for (int64_t i = 0; i < signature.numOutputs; ++i) {
    Buffer::of(const_cast<int64_t *>(outputs[i].shape))->unlink();
    Buffer::of(outputs[i].data)->unlink();
  }
}

// Not inlined, as `longjmp` may reset the locals of the caller of `setjmp`.
[[gnu::noinline]] static bool tryRun(const RewrightTensor *inputs,
                                     int64_t numInputs,
                                     RewrightTensor *outputs) {
  if (setjmp(current->onFailure))
    return false;
  const RewrightSignature &signature = rewrightModel.signature;
  int64_t *arguments = allocateWords(signature.inputs, signature.numInputs);
  if (!bindInputs(inputs, numInputs, arguments, current->error))
    return false;
  int64_t *results = allocateWords(signature.outputs, signature.numOutputs);
  rewrightEntry(arguments, results);
  handOver(results, outputs);
  return true;
}

int rewrightRun(const RewrightTensor *inputs, int64_t numInputs,
                RewrightTensor *outputs, RewrightError *error) {
  int64_t numOutputs = rewrightModel.signature.numOutputs;
  if (!outputs && numOutputs > 0)
    return !refuse(error, "there is no room for the outputs");
  Run run;
  run.buffers = {&run.buffers, &run.buffers};
  run.error = error;
  current = &run;
  bool succeeded =
      rewrightCheck(error) == 0 && tryRun(inputs, numInputs, outputs);
  while (run.buffers.next != &run.buffers)
    rewrightDeallocate(run.buffers.next + 1);
  current = nullptr;
  for (int64_t i = 0; !succeeded && i < numOutputs; ++i)
    outputs[i] = {};
  return !succeeded;
}

void rewrightRelease(RewrightTensor *output) {
  if (!output || !output->data)
    return;
  free(Buffer::of(const_cast<int64_t *>(output->shape)));
  free(Buffer::of(output->data));
  *output = {};
}
