// The C API of a library made by `rewright compile`. It is C99 and C++, and
// every function may be called from several threads at once. docs/compile.md is
// the manual.

#ifndef REWRIGHT_RUNTIME_MODEL_H
#define REWRIGHT_RUNTIME_MODEL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Changes whenever a struct or a function of this file does.
#define REWRIGHT_ABI_VERSION 1

/// An input or output as the model declares it.
struct RewrightPort {
  const char *name;
  /// A number of ONNX's `TensorProto.DataType`.
  int32_t type;
  int32_t rank;
  /// -1 for a dynamic extent.
  const int64_t *shape;
  /// The name of each extent, or "". Input extents of one name must be equal.
  const char *const *symbols;
};

struct RewrightSignature {
  int64_t numInputs;
  const struct RewrightPort *inputs;
  int64_t numOutputs;
  const struct RewrightPort *outputs;
};

struct RewrightTensor {
  const char *name;
  int32_t type;
  int32_t rank;
  const int64_t *shape;
  /// Row-major, and aligned for one element. A bool is a byte of 0 or 1.
  void *data;
};

struct RewrightError {
  char message[512];
};

#pragma GCC visibility push(default)

/// The version that the library was built with. Every version has this
/// function; compare before calling any other.
uint32_t rewrightGetAbiVersion(void);

/// Valid while the library is loaded.
const struct RewrightSignature *rewrightGetSignature(void);

/// Returns 0 if the library can run here: the CPU has its instructions, and its
/// constants file, if any, is in order. `error` may be null.
int rewrightCheck(struct RewrightError *error);

/// Takes the inputs by name, in any order, and only reads them. Returns 0 and
/// fills `outputs`, which has room for those of the signature, in that order.
/// After a failure there is nothing to release.
int rewrightRun(const struct RewrightTensor *inputs, int64_t numInputs,
                struct RewrightTensor *outputs, struct RewrightError *error);

/// Frees the shape and the data of one output, and clears it.
void rewrightRelease(struct RewrightTensor *output);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif // REWRIGHT_RUNTIME_MODEL_H
