// Upstream's dependence analysis, fenced in by what it takes for granted: that
// only affine.load and affine.store touch memory, and that memrefs do not
// alias. Every answer here errs on the side of "there may be a dependence".

#ifndef REWRIGHT_LIB_PASSES_LOOPS_UTILS_DEPENDENCES_H
#define REWRIGHT_LIB_PASSES_LOOPS_UTILS_DEPENDENCES_H

#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace rewright::loops {

using mlir::affine::AffineForOp;
using Distances = llvm::SmallVector<mlir::affine::DependenceComponent, 2>;

/// Whether two memrefs may overlap. Different arguments of a function are taken
/// not to.
bool mayAlias(mlir::Value a, mlir::Value b);

/// Whether upstream's analyses know the iterations in which `op` runs. They
/// read an `else` branch as if it were the `then` branch.
bool hasKnownDomain(mlir::Operation *op);

/// The loads and stores in `loop`, if upstream's analysis can see all that the
/// loop does to memory.
std::optional<llvm::SmallVector<mlir::affine::MemRefAccess>>
getAccesses(AffineForOp loop);

/// Whether `isHarmless` holds for each dependence that `loop` carries. It gets
/// the distances along `loop` and the common loops inside it.
bool allCarriedDependences(
    AffineForOp loop,
    llvm::function_ref<bool(llvm::ArrayRef<mlir::affine::DependenceComponent>)>
        isHarmless);

/// Whether no iteration of `loop` depends on another through memory.
bool isIndependent(AffineForOp loop);

/// Whether the iterations of the perfect nest `band` may be reordered in
/// blocks, that is, whether no dependence runs backwards along one of its
/// loops.
bool isPermutable(llvm::ArrayRef<AffineForOp> band);

/// Whether the bounds of the loops inside `loop` are the same in each of its
/// iterations.
bool hasInvariantInnerBounds(AffineForOp loop);

} // namespace rewright::loops

#endif // REWRIGHT_LIB_PASSES_LOOPS_UTILS_DEPENDENCES_H
