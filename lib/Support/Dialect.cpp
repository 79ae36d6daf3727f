#include "rewright/Support/Dialect.h"

#include <thread>

using namespace mlir;

bool rewright::isValidQuietly(Operation *op) {
  // Handlers belong to the context, so let other threads' diagnostics through.
  ScopedDiagnosticHandler quiet(
      op->getContext(), [self = std::this_thread::get_id()](Diagnostic &) {
        return success(std::this_thread::get_id() == self);
      });
  return succeeded(op->getName().verifyInvariants(op));
}
