// Shape inference in two steps. `propagate` writes what is known of each value
// into its type, whether or not the ops around it accept that. `legalize` then
// makes the IR valid again with casts and reshapes.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H

#include "Flows.h"
#include "Rules.h"
#include "llvm/ADT/MapVector.h"

namespace rewright::inference {

/// What the first step hands to the second.
struct Inference {
  Inference(mlir::Operation *root, bool refineSignatures)
      : root(root), flows(root, refineSignatures) {}

  mlir::Type getDeclaredType(mlir::Value value) const {
    mlir::Type type = declaredTypes.lookup(value);
    return type ? type : value.getType();
  }

  mlir::Operation *root;
  Flows flows;
  RuleContext context;
  /// The former types of the values that were refined.
  llvm::MapVector<mlir::Value, mlir::Type> declaredTypes;
  /// The ops for which `hasRule` holds and that have operands, in the order of
  /// their first visit.
  std::vector<mlir::Operation *> ruledOps;
};

struct Changes {
  unsigned refinedValues = 0;
  unsigned casts = 0;
  unsigned reshapes = 0;
};

void propagate(Inference &inference);
Changes legalize(Inference &inference);

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H
