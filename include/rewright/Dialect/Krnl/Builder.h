//===- Builder.h - Loop nests that read like loops --------------*- C++ -*-===//

#ifndef REWRIGHT_DIALECT_KRNL_BUILDER_H
#define REWRIGHT_DIALECT_KRNL_BUILDER_H

#include "mlir/IR/Builders.h"
#include "rewright/Dialect/Krnl/Krnl.td.h"

namespace rewright::krnl {

/// Builds Krnl ops and the arith and memref ops around them. While a body is
/// being built the same builder points into it, so a body captures it.
/// Any other op is made by `SomeOp::create(builder, operands...)`.
class Builder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// Numbers, as index attributes, or `index` values.
  using Extents = llvm::ArrayRef<mlir::OpFoldResult>;
  using Values = llvm::SmallVector<mlir::Value>;
  using Body = llvm::function_ref<void(mlir::ValueRange indices)>;
  /// Returns the next carried values.
  using CarryingBody = llvm::function_ref<Values(mlir::ValueRange indices,
                                                 mlir::ValueRange carried)>;

  mlir::Value index(int64_t number);
  mlir::Value index(mlir::OpFoldResult extent);

  /// A number if the type tells it, and a `krnl.dim` otherwise.
  mlir::OpFoldResult dim(mlir::Value buffer, int64_t axis);
  llvm::SmallVector<mlir::OpFoldResult> dims(mlir::Value buffer);

  /// A new buffer, static wherever an extent is a number. Unless it leaves its
  /// block, `--enable-memory-pool` frees it.
  mlir::Value alloc(Extents extents, mlir::Type element);
  /// A constant buffer of the value's shape, with integers made signless.
  mlir::Value global(mlir::ElementsAttr value);
  mlir::Value load(mlir::Value buffer, mlir::ValueRange indices = {});
  void store(mlir::Value value, mlir::Value buffer,
             mlir::ValueRange indices = {});

  /// Runs `body` at each point from zero to `extents`, with no schedule.
  void forEach(Extents extents, Body body);
  /// Likewise, carrying values that start as `inits`. Returns the last ones.
  Values reduce(Extents extents, mlir::ValueRange inits, CarryingBody body);

  /// Names for `iterate`, and for the schedule below.
  Values defineLoops(size_t count);
  void iterate(mlir::ValueRange loops, Extents extents, Body body);
  Values iterate(mlir::ValueRange loops, Extents lower, Extents upper,
                 mlir::ValueRange inits, CarryingBody body);

  /// Returns the loop over blocks and the loop within a block.
  std::pair<mlir::Value, mlir::Value> block(mlir::Value loop, int64_t size);
  void permute(mlir::ValueRange loops);
  /// Unrolls fully if there is no factor.
  void unroll(mlir::Value loop, std::optional<int64_t> factor = {});
  void parallel(mlir::Value loop);
  void vector(mlir::Value loop, int64_t width);
};

} // namespace rewright::krnl

#endif // REWRIGHT_DIALECT_KRNL_BUILDER_H
