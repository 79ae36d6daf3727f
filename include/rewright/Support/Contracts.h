//===- Contracts.h - What a pass needs and eliminates -----------*- C++ -*-===//

#ifndef REWRIGHT_SUPPORT_CONTRACTS_H
#define REWRIGHT_SUPPORT_CONTRACTS_H

#include "mlir/IR/Operation.h"

#include <initializer_list>

namespace rewright {

/// An `OpSet` record. It refers to its arguments, so build it in the call.
struct OpSet {
  /// How closely a set names an op; the closer of two sets decides.
  enum class Match : uint8_t { None, Any, Dialect, Op };

  /// Whether the set holds ops of this name, `condition` aside.
  Match match(mlir::OperationName name) const;

  std::initializer_list<llvm::StringRef> dialects, ops, exceptions;
  llvm::function_ref<bool(mlir::Operation *)> condition;
};

enum class Contract : uint8_t { NeedsNo, NeedsOnly, Eliminates };

/// Reports the first op nested in `root` that breaks the contract. `text` is
/// the sets in words.
llvm::LogicalResult checkContract(mlir::Operation *root, llvm::StringRef pass,
                                  Contract contract, llvm::ArrayRef<OpSet> sets,
                                  llvm::StringRef text);

/// Whether an operand or a result has such a shape.
bool hasDynamicShape(mlir::Operation *op);
bool hasUnrankedShape(mlir::Operation *op);

} // namespace rewright

#endif // REWRIGHT_SUPPORT_CONTRACTS_H
