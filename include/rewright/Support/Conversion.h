//===- Conversion.h - The driver of a ConversionPass ------------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_CONVERSION_H
#define REWRIGHT_SUPPORT_CONVERSION_H

#include "rewright/Support/Contracts.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"

namespace rewright {

/// Keeps every type, and bridges changed ones with unrealized casts. Rules
/// added afterwards come first.
void addDefaultTypeRules(mlir::TypeConverter &typeConverter);

/// The fields of a `ConversionPass` record.
struct ConversionSpec {
  llvm::ArrayRef<OpSet> legal, illegal;
  bool convertsSignatures;
  bool rollback;
};

/// Runs a partial conversion in which no folder runs. Ops in none of the sets
/// are legal if `pass` depends on their dialect and no pattern is for them.
llvm::LogicalResult applyConversion(mlir::Operation *root,
                                    const mlir::Pass &pass,
                                    const mlir::TypeConverter &typeConverter,
                                    mlir::RewritePatternSet &patterns,
                                    const ConversionSpec &spec);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_CONVERSION_H
