// The loops that a nest has once its schedule is applied.

#ifndef REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_SCHEDULE_H
#define REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_SCHEDULE_H

#include "rewright/Dialect/Krnl/Krnl.td.h"

namespace rewright::krnl {

/// A loop from `lower` to the least of `uppers`. The expressions' dimensions
/// are slots: first the nest's dynamic bounds, then one for each loop's index.
struct ScheduledLoop {
  enum class Kind : uint8_t { Plain, Unrolled, Parallel, Vector };

  mlir::Value name;
  mlir::AffineExpr lower;
  llvm::SmallVector<mlir::AffineExpr, 2> uppers;
  int64_t step = 1;
  /// The most iterations, and whether the loop always has that many.
  std::optional<int64_t> maxTrips;
  bool exact = false;

  unsigned slot = 0;
  Kind kind = Kind::Plain;
  /// Iterations in one round of an unrolled or a vector loop.
  int64_t factor = 1;
};

struct Schedule {
  /// From the outermost. A loop's bounds use only the loops before it.
  llvm::SmallVector<ScheduledLoop> loops;
  /// The slot that holds each index of the body.
  llvm::SmallVector<unsigned> indexSlots;
};

/// Whether `op` only names or schedules loops.
bool isScheduleOp(mlir::Operation *op);

/// Reports an error if the schedule contradicts itself or is too large.
mlir::FailureOr<Schedule> readSchedule(IterateOp nest);

} // namespace rewright::krnl

#endif // REWRIGHT_LIB_PASSES_KRNL_CONVERTKRNLTOAFFINE_SCHEDULE_H
