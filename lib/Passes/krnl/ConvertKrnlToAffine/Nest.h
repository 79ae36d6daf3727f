// From a scheduled nest to loops.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_NEST_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_NEST_H

#include "rewright/Dialect/Krnl/Krnl.td.h"

namespace rewright::krnl {

/// Replaces `nest` by loops. The nests in its body are copied, not lowered.
/// Those around it must be lowered, or no bound that they give counts as
/// affine.
mlir::LogicalResult lowerNest(IterateOp nest);

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_NEST_H
