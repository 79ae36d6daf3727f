// Shape inference in two steps. `propagate` writes what is known of each value
// into its type, whether or not the ops around it accept that. `legalize` then
// makes the IR valid again with casts and reshapes.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H

#include "DeclaredTypes.h"
#include "Flows.h"
#include "Rules.h"
#include "llvm/ADT/SetVector.h"

namespace rewright::inference {

/// What the first step hands to the second.
struct Inference {
  Inference(mlir::Operation *root, bool refineSignatures)
      : root(root), flows(root, refineSignatures) {}

  mlir::Operation *root;
  Flows flows;
  RuleContext context;
  DeclaredTypes declaredTypes;
  /// The ops with a rule that may be invalid with refined types.
  llvm::SetVector<mlir::Operation *> uncheckedOps;
  /// The tensors that ops without a rule read.
  llvm::SetVector<mlir::Value> boundaryValues;
};

struct Changes {
  unsigned casts = 0;
  unsigned reshapes = 0;
};

void propagate(Inference &inference);
Changes legalize(Inference &inference);

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_INFERENCE_H
