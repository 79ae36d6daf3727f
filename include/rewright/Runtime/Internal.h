// What the compiler and the runtime agree on. Each library has its own copy of
// the runtime, so only the constants file has to be the same between releases.

#ifndef REWRIGHT_RUNTIME_INTERNAL_H
#define REWRIGHT_RUNTIME_INTERNAL_H

#include "rewright/Runtime/Model.h"

/// The x86-64 extensions that generated code may use, by LLVM's name and by
/// glibc's. The compiler uses no others, so the runtime can check them all.
#define REWRIGHT_CPU_FEATURES(FEATURE)                                         \
  FEATURE("sse3", SSE3)                                                        \
  FEATURE("ssse3", SSSE3)                                                      \
  FEATURE("sse4.1", SSE4_1)                                                    \
  FEATURE("sse4.2", SSE4_2)                                                    \
  FEATURE("popcnt", POPCNT)                                                    \
  FEATURE("bmi", BMI1)                                                         \
  FEATURE("bmi2", BMI2)                                                        \
  FEATURE("avx", AVX)                                                          \
  FEATURE("avx2", AVX2)                                                        \
  FEATURE("fma", FMA)                                                          \
  FEATURE("f16c", F16C)                                                        \
  FEATURE("avxvnni", AVX_VNNI)                                                 \
  FEATURE("avx512f", AVX512F)                                                  \
  FEATURE("avx512bw", AVX512BW)                                                \
  FEATURE("avx512cd", AVX512CD)                                                \
  FEATURE("avx512dq", AVX512DQ)                                                \
  FEATURE("avx512vl", AVX512VL)                                                \
  FEATURE("avx512vnni", AVX512_VNNI)

namespace rewright::runtime {

/// Of every buffer and packed constant.
constexpr int64_t alignment = 64;

struct DataType {
  /// In `TensorProto.DataType`.
  int32_t number;
  /// As numpy has them; `kind` is 0 if `.npy` files lack the type.
  const char *name;
  char kind;
  int64_t bytes;
};

inline constexpr DataType dataTypes[] = {
    {1, "float32", 'f', 4},  {2, "uint8", 'u', 1},   {3, "int8", 'i', 1},
    {4, "uint16", 'u', 2},   {5, "int16", 'i', 2},   {6, "int32", 'i', 4},
    {7, "int64", 'i', 8},    {9, "bool", 'b', 1},    {10, "float16", 'f', 2},
    {11, "float64", 'f', 8}, {12, "uint32", 'u', 4}, {13, "uint64", 'u', 8},
    {16, "bfloat16", 0, 2}};

/// Null if inputs and outputs cannot have the type.
inline const DataType *findDataType(int64_t number) {
  for (const DataType &type : dataTypes)
    if (type.number == number)
      return &type;
  return nullptr;
}

/// The size of a tensor of a known type, or -1 if an extent is negative or the
/// size overflows.
inline int64_t countBytes(const RewrightTensor &tensor) {
  int64_t bytes = findDataType(tensor.type)->bytes;
  for (int32_t axis = 0; axis < tensor.rank; ++axis)
    if (tensor.shape[axis] < 0 ||
        __builtin_mul_overflow(bytes, tensor.shape[axis], &bytes))
      return -1;
  return bytes;
}

/// The start of a constants file, little-endian. The constants follow. Every
/// version keeps `magic` and `version` where they are.
struct ConstantsHeader {
  char magic[8] = {'R', 'W', 'C', 'O', 'N', 'S', 'T', 0};
  uint64_t version = 1;
  uint64_t size = 0;
  /// The 128-bit XXH3 hash of the constants, low half first.
  uint64_t identity[2] = {};
  uint64_t reserved[3] = {};
};
static_assert(sizeof(ConstantsHeader) == alignment);

/// What the compiler says of a model, in the symbol `rewrightModel`.
struct Model {
  RewrightSignature signature;
  /// Bit `i` stands for entry `i` of `REWRIGHT_CPU_FEATURES`.
  uint64_t cpuFeatures;
  /// The packed constants, or the name of their file; both null without any.
  const char *constants;
  const char *constantsFile;
  uint64_t constantsSize;
  uint64_t constantsIdentity[2];
};

} // namespace rewright::runtime

extern "C" {
// The compiler defines these two.
extern const rewright::runtime::Model rewrightModel;

/// Each array has, for one tensor after another, its address and its extents.
void rewrightEntry(const int64_t *inputs, int64_t *outputs);

// Generated code calls these, on the thread of the run.
void *rewrightAllocate(int64_t bytes);
void rewrightDeallocate(void *data);
const char *rewrightGetConstants();
[[noreturn]] void rewrightFail(const char *message);
}

#endif // REWRIGHT_RUNTIME_INTERNAL_H
