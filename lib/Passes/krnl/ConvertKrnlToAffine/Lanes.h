// Several iterations of a body at once.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_LANES_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_LANES_H

#include "rewright/Dialect/Krnl/Builder.h"

namespace rewright::krnl {

/// Emits `width` independent iterations of `body`, in which its argument
/// `index` counts up. `first` maps the arguments to those of the first one.
void emitLanes(Builder &builder, mlir::Block &body, mlir::Value index,
               mlir::IRMapping &first, int64_t width);

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_LANES_H
