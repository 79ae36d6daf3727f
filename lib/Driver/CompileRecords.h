//===- CompileRecords.h - From record files to a shared library -*- C++ -*-===//

#ifndef REWRIGHT_LIB_DRIVER_COMPILERECORDS_H
#define REWRIGHT_LIB_DRIVER_COMPILERECORDS_H

#include "Cache.h"

#include "rewright/Driver/Load.h"

namespace rewright {

/// The path in `cache` of the library for `request`, whose paths are absolute.
/// It exports `rewrightRegister` and `rewrightPython`.
llvm::Expected<std::string> compileRecords(const LoadRequest &request,
                                           const Cache &cache);

} // namespace rewright

#endif // REWRIGHT_LIB_DRIVER_COMPILERECORDS_H
