//===- Registration.h - Our passes in MLIR's pass registry ------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_REGISTRATION_H
#define REWRIGHT_SUPPORT_REGISTRATION_H

#include "mlir/Pass/Pass.h"

namespace rewright {

using PassFactory = std::unique_ptr<mlir::Pass> (*)();

/// Registers MLIR's passes and pipelines, once. A flag that `replacePass` took
/// stays taken.
void registerUpstreamPasses();

/// Registers a pass. Doing so twice is harmless.
void registerPass(PassFactory create);

/// Registers a pass in place of the one that has its flag. It works before and
/// after `mlir::registerAllPasses()`.
void replacePass(PassFactory create);

/// The registered pass or pipeline with this flag, or null.
const mlir::PassRegistryEntry *lookupPassOrPipeline(llvm::StringRef flag);

/// Whether a pass manager for `op` may hold `pass`.
bool canRunOn(const mlir::Pass &pass, mlir::Operation *op);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_REGISTRATION_H
