// What the checks of --tosa-validate share. They take verified ops, and leave
// out what the verifier has checked.

#ifndef REWRIGHT_PASSES_TOSA_VALIDATE_CHECKER_H
#define REWRIGHT_PASSES_TOSA_VALIDATE_CHECKER_H

#include "Number.h"
#include "TypeTable.h"
#include "rewright/Dialect/Tosa/ShapeValues.h"

#include "mlir/Dialect/Tosa/IR/TargetEnv.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/DenseSet.h"

namespace rewright::validation {

/// What a module is checked against.
struct Rules {
  mlir::tosa::TargetEnv target;
  bool enforceProfiles;
  bool checkLevel;
  bool checkTypeCombinations;
  /// Whether to refuse what the dialect gives a meaning to, or leaves to run
  /// time, but the specification forbids.
  bool strict;
};

struct Window;

class Checker {
public:
  explicit Checker(Rules rules) : rules(std::move(rules)) {}

  /// Reports every violation of one TOSA op, not of the ops nested in it.
  void check(mlir::Operation *tosaOp);

  int64_t getViolationCount() const { return violations; }

private:
  // Checker.cpp: reporting on `op`.
  mlir::InFlightDiagnostic error();
  void expectEqual(const llvm::Twine &name, const Number &value,
                   const llvm::Twine &otherName, const Number &other);
  /// Returns false if `value` is outside the inclusive range. An unknown bound
  /// is no bound.
  bool expectInRange(const llvm::Twine &name, const Number &value,
                     const Number &min, const Number &max = {});
  /// Compares the result's extent on `axis` with what `source` gives.
  void expectResultExtent(size_t axis, const llvm::Twine &source,
                          const Number &expected);
  Number entryOf(mlir::Value shape, size_t index);

  // Types.cpp: element types, profiles and extensions.
  void checkTypes();
  bool checkElementTypes();
  void checkTypeTable(const TypeTable &table);
  void checkAvailability();
  void requireExtension(const llvm::Twine &feature,
                        mlir::tosa::Extension extension);

  // Levels.cpp
  void checkLevel();
  void checkTensorLevel(mlir::Type type, const llvm::Twine &name,
                        bool limitRank);
  void checkTensorLevels();
  void checkWindowLevel();
  bool expectWithinLevel(const llvm::Twine &name, const Number &value,
                         llvm::StringRef limitName, int64_t limit);

  // Window.cpp: ops that slide over images.
  void checkWindow();
  void checkSlidingWindow(const Window &window);
  void checkResize(mlir::tosa::ResizeOp resize);

  // Shapes.cpp: the extents of all other ops.
  void checkShapes();
  void checkSameShape();
  void checkMatMul(mlir::tosa::MatMulOp matmul);
  void checkMulShape(mlir::tosa::MulOp mul);
  void checkConcat(mlir::tosa::ConcatOp concat);
  void checkPad(mlir::tosa::PadOp pad);
  void checkReshape(mlir::tosa::ReshapeOp reshape);
  void checkSlice(mlir::tosa::SliceOp slice);
  void checkTile(mlir::tosa::TileOp tile);
  void checkShapeOperands(int64_t min, const Number &max = {});
  bool isPlaceholder(const Number &entry);
  Number readSize(llvm::StringRef name, mlir::Value shape, size_t index);

  // Operands.cpp: the values of constant operands and of attributes.
  void checkOperands();
  void requireConstant(llvm::StringRef name, mlir::Value operand);
  void expectElementsInRange(llvm::StringRef name, mlir::Value operand,
                             const Number &min, const Number &max = {});
  void checkRescale(mlir::tosa::RescaleOp rescale);
  void checkUniqueIndices(mlir::tosa::ScatterOp scatter);

  // Scopes.cpp: variables and regions.
  void checkScopes();
  void checkVariableAccess(mlir::StringAttr name, mlir::Type type);
  void checkIsolated(llvm::StringRef name, mlir::Region &region);

  Rules rules;
  mlir::Operation *op = nullptr;
  int64_t violations = 0;

  ShapeEvaluator shapes;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::OperationName, TypeTable> typeTables;
  // Modules have few distinct types; these are the ones found in order.
  llvm::DenseSet<mlir::Type> typesOfKnownElements, typesWithinLevel;
};

} // namespace rewright::validation

#endif // REWRIGHT_PASSES_TOSA_VALIDATE_CHECKER_H
