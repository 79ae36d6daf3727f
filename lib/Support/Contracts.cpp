#include "rewright/Support/Contracts.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"

using namespace mlir;
using namespace rewright;

OpSet::Match OpSet::match(OperationName name) const {
  if (llvm::is_contained(exceptions, name.getStringRef()))
    return Match::None;
  if (llvm::is_contained(ops, name.getStringRef()))
    return Match::Op;
  if (llvm::is_contained(dialects, name.getDialectNamespace()))
    return Match::Dialect;
  return std::empty(ops) && std::empty(dialects) ? Match::Any : Match::None;
}

LogicalResult rewright::checkContract(Operation *root, StringRef pass,
                                      Contract contract, ArrayRef<OpSet> sets,
                                      StringRef text) {
  // Names are compared once for each kind of op, not once for each op.
  llvm::SmallDenseMap<OperationName, SmallVector<const OpSet *, 2>, 16> byName;
  auto isInASet = [&](Operation *op) {
    auto [entry, isNew] = byName.try_emplace(op->getName());
    if (isNew)
      for (const OpSet &set : sets)
        if (set.match(op->getName()) != OpSet::Match::None)
          entry->second.push_back(&set);
    return llvm::any_of(entry->second, [&](const OpSet *set) {
      return !set->condition || set->condition(op);
    });
  };

  WalkResult result = root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root || isInASet(op) == (contract == Contract::NeedsOnly))
      return WalkResult::advance();
    InFlightDiagnostic error = op->emitOpError();
    if (contract == Contract::Eliminates)
      error << "is left after '" << pass << "', which eliminates " << text;
    else
      error << "cannot enter '" << pass << "', which needs "
            << (contract == Contract::NeedsOnly ? "only " : "no ") << text;
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

static bool hasShape(Operation *op, function_ref<bool(ShapedType)> predicate) {
  auto holds = [&](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && predicate(shaped);
  };
  return llvm::any_of(op->getOperandTypes(), holds) ||
         llvm::any_of(op->getResultTypes(), holds);
}

bool rewright::hasDynamicShape(Operation *op) {
  return hasShape(op, [](ShapedType type) { return !type.hasStaticShape(); });
}

bool rewright::hasUnrankedShape(Operation *op) {
  return hasShape(op, [](ShapedType type) { return !type.hasRank(); });
}
