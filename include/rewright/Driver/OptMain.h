//===- OptMain.h - The main function of an opt tool -------------*- C++ -*-===//

#ifndef REWRIGHT_DRIVER_OPTMAIN_H
#define REWRIGHT_DRIVER_OPTMAIN_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace rewright {

/// Runs a tool like `mlir-opt`, with all of MLIR's dialects, extensions and
/// passes, and returns its exit status. `registerOwn` adds the tool's own.
int optMain(int argc, char **argv,
            void (*registerOwn)(mlir::DialectRegistry &registry));

} // namespace rewright

#endif // REWRIGHT_DRIVER_OPTMAIN_H
