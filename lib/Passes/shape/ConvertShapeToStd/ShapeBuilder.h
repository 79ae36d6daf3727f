// Builds arithmetic on sizes and shapes. What is known at compile time is
// computed at once, so one formula gives straight-line code for a static rank
// and a loop for a dynamic one.

#ifndef REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_SHAPEBUILDER_H
#define REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_SHAPEBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace rewright::shapes {

/// Ranks above this are treated as dynamic, which bounds the code per op.
constexpr int64_t maxStraightLineRank = 64;

/// An `index` or `i1`: a constant that has no op yet, or a run-time value.
struct Scalar {
  Scalar(int64_t constant = 0) : constant(constant) {}
  Scalar(mlir::Value value);

  bool isConstant() const { return !value; }
  bool is(int64_t number) const { return !value && constant == number; }
  bool operator==(const Scalar &) const = default;

  mlir::Value value;
  int64_t constant = 0;
};

/// An extent tensor of dynamic rank or, if `tensor` is null, a list of extents.
struct Shape {
  bool hasStaticRank() const { return !tensor; }

  mlir::Value tensor;
  llvm::SmallVector<Scalar, 4> extents;
};

/// `!shape.size` gives `index`, `!shape.shape` gives `tensor<?xindex>`, and any
/// other type stays.
mlir::Type getStandardType(mlir::Type type);

class ShapeBuilder {
public:
  using Predicate = mlir::arith::CmpIPredicate;
  using ScalarFn = llvm::function_ref<Scalar()>;
  using IndexedFn = llvm::function_ref<Scalar(Scalar)>;

  /// With `retyping`, the caller replaces the shape dialect's types throughout
  /// the IR. Without, values cross to and from them by unrealized casts.
  ShapeBuilder(mlir::OpBuilder &builder, bool retyping)
      : builder(builder), loc(builder.getUnknownLoc()), retyping(retyping) {}

  /// Builds before `op` from now on, with its location.
  void moveTo(mlir::Operation *op);

  template <typename Op, typename... Args>
  Op create(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }
  mlir::OpBuilder &getBuilder() { return builder; }

  // From and to values of the IR.
  Scalar getSize(mlir::Value value) { return toStandard(value); }
  Shape getShape(mlir::Value value);
  mlir::Value toStandard(mlir::Value value);
  mlir::Value fromStandard(mlir::Value value, mlir::Type type);
  mlir::Value toIndex(Scalar scalar);
  mlir::Value toBool(Scalar scalar);
  mlir::Value toTensor(const Shape &shape);
  mlir::Value castTensor(mlir::Value tensor, mlir::Type type);

  /// Makes `getShape(value)` return `shape`, whose rank is static.
  void remember(mlir::Value value, Shape shape);

  Scalar add(Scalar a, Scalar b);
  Scalar sub(Scalar a, Scalar b);
  Scalar mul(Scalar a, Scalar b);
  Scalar floorDiv(Scalar a, Scalar b);
  Scalar min(Scalar a, Scalar b);
  Scalar max(Scalar a, Scalar b);
  Scalar compare(Predicate predicate, Scalar a, Scalar b);
  Scalar equal(Scalar a, Scalar b) { return compare(Predicate::eq, a, b); }
  Scalar both(Scalar a, Scalar b);
  Scalar either(Scalar a, Scalar b);
  Scalar select(Scalar condition, Scalar a, Scalar b);

  /// `condition ? body() : otherwise()`, of which only one side runs.
  Scalar ifElse(Scalar condition, mlir::Type type, ScalarFn body,
                ScalarFn otherwise);

  /// Stops the program with `message` unless `condition` holds.
  void require(Scalar condition, const llvm::Twine &message);

  Scalar rank(const Shape &shape);

  /// The result is arbitrary if `index` is out of range.
  Scalar extent(const Shape &shape, Scalar index);

  /// [element(0), ..., element(rank - 1)]
  Shape generate(Scalar rank, IndexedFn element);

  /// shape[start : start + size]; arbitrary if that is out of range.
  Shape slice(const Shape &shape, Scalar start, Scalar size);

  /// `state = step(i, state)` for each `i` below `count`.
  Scalar accumulate(Scalar count, mlir::Type type, Scalar state,
                    llvm::function_ref<Scalar(Scalar, Scalar)> step);

  /// Whether `holds(i)` for each `i` below `count`.
  Scalar all(Scalar count, IndexedFn holds);

  /// An `scf.for` over 0 to `count` that carries `state` through `step`.
  mlir::ValueRange
  loop(Scalar count, mlir::ValueRange state,
       llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::Value,
                                                         mlir::ValueRange)>
           step);

  static bool isUnrolled(Scalar count) {
    return count.isConstant() && count.constant <= maxStraightLineRank;
  }

private:
  mlir::Value toValue(Scalar scalar, mlir::Type type);
  template <typename Op>
  Scalar binary(Scalar a, Scalar b);

  mlir::OpBuilder &builder;
  mlir::Location loc;
  bool retyping;

  /// Constants are shared, at the start of the block of the op being lowered.
  mlir::Block *block = nullptr;
  llvm::DenseMap<std::pair<mlir::Block *, int64_t>, mlir::Value> constants;

  llvm::DenseMap<mlir::Value, unsigned> knownShapeIndex;
  std::vector<Shape> knownShapes;

  /// The ranks of the tensors that `generate` built.
  llvm::DenseMap<mlir::Value, Scalar> knownRanks;
};

} // namespace rewright::shapes

#endif // REWRIGHT_LIB_PASSES_SHAPE_CONVERTSHAPETOSTD_SHAPEBUILDER_H
