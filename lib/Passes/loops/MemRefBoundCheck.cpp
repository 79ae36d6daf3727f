#include "rewright/Passes/loops/MemRefBoundCheck.td.h"

#include "Utils/Dependences.h"

using namespace mlir;
using namespace mlir::affine;
using namespace mlir::presburger;

/// Whether `relation` alone decides which elements `op` touches: no value is
/// left open, and only affine ops control whether `op` runs.
static bool isExact(Operation *op, const IntegerRelation &relation) {
  Operation *parent = op->getParentOp();
  for (; isa<AffineForOp, AffineIfOp>(parent); parent = parent->getParentOp())
    op = parent;
  unsigned first = relation.getVarKindOffset(VarKind::Symbol);
  return isa<func::FuncOp>(parent) && op->getBlock()->isEntryBlock() &&
         llvm::all_of(llvm::seq(first, first + relation.getNumSymbolVars()),
                      [&](unsigned symbol) {
                        return relation.getConstantBound(BoundType::EQ, symbol)
                            .has_value();
                      });
}

/// The number of elements that `op` covers along dimension `dim` of `rank`.
static int64_t getWidth(Operation *op, int64_t dim, int64_t rank) {
  ArrayRef<int64_t> shape;
  if (auto load = dyn_cast<AffineVectorLoadOp>(op))
    shape = load.getVectorType().getShape();
  else if (auto store = dyn_cast<AffineVectorStoreOp>(op))
    shape = store.getVectorType().getShape();
  int64_t position = dim - rank + static_cast<int64_t>(shape.size());
  return position < 0 ? 1 : shape[position];
}

static LogicalResult check(Operation *op) {
  MemRefAccess access(op);
  auto type = cast<MemRefType>(access.memref.getType());
  if (type.getRank() == 0)
    return success();
  IntegerRelation relation(PresburgerSpace::getRelationSpace());
  if (!rewright::loops::hasKnownDomain(op) ||
      failed(access.getAccessRelation(relation))) {
    emitWarning(op->getLoc()) << "cannot check the bounds of this access";
    return success();
  }

  bool exact = isExact(op, relation);
  bool valid = true;
  for (auto [dim, extent] : llvm::enumerate(type.getShape())) {
    unsigned subscript = relation.getVarKindOffset(VarKind::Range) + dim;
    auto reportBeyond = [&](BoundType side, int64_t limit, int64_t reach) {
      IntegerRelation outside = relation;
      outside.addBound(side, subscript, limit);
      auto sample = outside.findIntegerSample();
      if (!sample)
        return;
      std::string index;
      llvm::raw_string_ostream(index) << (*sample)[subscript] + reach;
      (exact ? emitError(op->getLoc()) : emitWarning(op->getLoc()))
          << "'" << op->getName() << "' " << (exact ? "is" : "may be")
          << " out of bounds: index " << index << " in dimension " << dim
          << " of " << type;
      valid &= !exact;
    };
    reportBeyond(BoundType::UB, -1, 0);
    int64_t reach = getWidth(op, dim, type.getRank()) - 1;
    if (ShapedType::isStatic(extent))
      reportBeyond(BoundType::LB, extent - reach, reach);
  }
  return success(valid);
}

LogicalResult rewright::MemRefBoundCheck::run(func::FuncOp function) {
  bool valid = true;
  function.walk([&](Operation *op) {
    if (isa<AffineReadOpInterface, AffineWriteOpInterface>(op))
      valid &= succeeded(check(op));
  });
  markAllAnalysesPreserved();
  return success(valid);
}
