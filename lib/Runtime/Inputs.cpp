// Checks a run's inputs, which generated code then trusts.

#include "Runtime.h"

#include <cinttypes>
#include <cstring>

using namespace rewright;
using namespace rewright::runtime;

/// The first of `count` ports or tensors with this name, or null.
template <typename T>
static const T *findNamed(const T *items, int64_t count, const char *name) {
  for (int64_t i = 0; i < count; ++i)
    if (strcmp(items[i].name, name) == 0)
      return &items[i];
  return nullptr;
}

static bool checkNames(const RewrightTensor *inputs, int64_t numInputs,
                       RewrightError *error) {
  const RewrightSignature &signature = rewrightModel.signature;
  for (int64_t i = 0; i < numInputs; ++i) {
    const char *name = inputs ? inputs[i].name : nullptr;
    if (!name)
      return refuse(error, "input %" PRId64 " has no name", i);
    if (!findNamed(signature.inputs, signature.numInputs, name))
      return refuse(error, "the model has no input '%s'", name);
    if (findNamed(inputs, i, name))
      return refuse(error, "input '%s' is given twice", name);
  }
  return true;
}

static bool checkShape(const RewrightTensor &input, const RewrightPort &port,
                       RewrightError *error) {
  if (input.rank != port.rank)
    return refuse(error, "input '%s' must have rank %d, not %d", port.name,
                  port.rank, input.rank);
  if (input.rank > 0 && !input.shape)
    return refuse(error, "input '%s' has no shape", port.name);
  for (int32_t axis = 0; axis < port.rank; ++axis)
    if (port.shape[axis] >= 0 && input.shape[axis] != port.shape[axis])
      return refuse(error,
                    "axis %d of input '%s' must have the extent %" PRId64
                    ", not %" PRId64,
                    axis, port.name, port.shape[axis], input.shape[axis]);
  return true;
}

static bool checkTensor(const RewrightTensor &input, const RewrightPort &port,
                        RewrightError *error) {
  const DataType &type = *findDataType(port.type);
  if (input.type != port.type) {
    const DataType *given = findDataType(input.type);
    return refuse(error, "input '%s' must be %s, not %s", port.name, type.name,
                  given ? given->name : "an unsupported type");
  }
  if (!checkShape(input, port, error))
    return false;
  int64_t bytes = countBytes(input);
  if (bytes < 0)
    return refuse(error, "input '%s' has a negative or too large extent",
                  port.name);
  if (bytes > 0 && (!input.data || uintptr_t(input.data) % type.bytes != 0))
    return refuse(error, "the data of input '%s' is null or not aligned",
                  port.name);
  // Any other byte could become an index that no check has seen.
  uint8_t bits = 0;
  for (int64_t i = 0; type.kind == 'b' && i < bytes; ++i)
    bits |= static_cast<const uint8_t *>(input.data)[i];
  return bits <= 1 ||
         refuse(error, "input '%s' has a bool that is neither 0 nor 1",
                port.name);
}

/// Compares an extent with the first one of its name. The ports up to `port`
/// are laid out in `words`.
static bool checkSymbol(const RewrightPort &port, int32_t axis, int64_t extent,
                        const int64_t *words, RewrightError *error) {
  const char *symbol = port.symbols[axis];
  if (!*symbol)
    return true;
  for (const RewrightPort *first = rewrightModel.signature.inputs;;
       words += 1 + first++->rank)
    for (int32_t i = 0; i < first->rank; ++i)
      if (strcmp(first->symbols[i], symbol) == 0)
        return words[1 + i] == extent ||
               refuse(error,
                      "'%s' is %" PRId64 " in input '%s', but %" PRId64
                      " in axis %d of input '%s'",
                      symbol, words[1 + i], first->name, extent, axis,
                      port.name);
}

bool runtime::bindInputs(const RewrightTensor *inputs, int64_t numInputs,
                         int64_t *words, RewrightError *error) {
  if (!checkNames(inputs, numInputs, error))
    return false;
  const RewrightSignature &signature = rewrightModel.signature;
  int64_t *next = words;
  for (int64_t i = 0; i < signature.numInputs; ++i) {
    const RewrightPort &port = signature.inputs[i];
    const RewrightTensor *input = findNamed(inputs, numInputs, port.name);
    if (!input)
      return refuse(error, "input '%s' is missing", port.name);
    if (!checkTensor(*input, port, error))
      return false;
    *next++ = intptr_t(input->data);
    for (int32_t axis = 0; axis < port.rank; ++axis) {
      *next++ = input->shape[axis];
      if (!checkSymbol(port, axis, input->shape[axis], words, error))
        return false;
    }
  }
  return true;
}
