// Which buffers share space in an arena.

#ifndef REWRIGHT_LIB_PASSES_KRNL_BUNDLEMEMORYPOOLS_PLAN_H
#define REWRIGHT_LIB_PASSES_KRNL_BUNDLEMEMORYPOOLS_PLAN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace rewright::krnl {

/// `bytes`, which is positive, are needed from `first` to `last`, inclusive.
struct Demand {
  int64_t bytes, first, last;
};

/// A buffer starts at the highest end of those it rests on, or at zero.
struct Placement {
  size_t buffer;
  llvm::SmallVector<size_t, 2> restsOn;
};

/// Places each buffer, after those it rests on. Buffers that are live together
/// stay apart whatever their true sizes are; the sizes given only guide the
/// search for a small arena.
llvm::SmallVector<Placement> planArena(llvm::ArrayRef<Demand> demands);

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_BUNDLEMEMORYPOOLS_PLAN_H
