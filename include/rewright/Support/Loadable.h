//===- Loadable.h - What `--load` precompiles -------------------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_LOADABLE_H
#define REWRIGHT_SUPPORT_LOADABLE_H

#include "rewright/Support/Conversion.h"
#include "rewright/Support/Dialect.h"
#include "rewright/Support/Pass.h"
#include "rewright/Support/Precompiled.h"

#endif // REWRIGHT_SUPPORT_LOADABLE_H
