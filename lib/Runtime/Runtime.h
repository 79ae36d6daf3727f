// What the files of the runtime share.

#ifndef REWRIGHT_LIB_RUNTIME_RUNTIME_H
#define REWRIGHT_LIB_RUNTIME_RUNTIME_H

#include "rewright/Runtime/Internal.h"

namespace rewright::runtime {

/// Writes the message to `error`, if there is one, and returns false.
[[gnu::format(printf, 2, 3)]] bool refuse(RewrightError *error,
                                          const char *format, ...);

/// Checks `inputs` against the signature, and lays them out in `words` as
/// `rewrightEntry` takes them.
bool bindInputs(const RewrightTensor *inputs, int64_t numInputs, int64_t *words,
                RewrightError *error);

} // namespace rewright::runtime

#endif // REWRIGHT_LIB_RUNTIME_RUNTIME_H
