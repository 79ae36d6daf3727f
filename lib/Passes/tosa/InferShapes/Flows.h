// How tensors travel through regions and calls.

#ifndef REWRIGHT_PASSES_TOSA_INFERSHAPES_FLOWS_H
#define REWRIGHT_PASSES_TOSA_INFERSHAPES_FLOWS_H

#include "Shape.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

#include <deque>

namespace rewright::inference {

/// Any of several operands may become any of several values: a loop's initial
/// and yielded values become its block arguments and its result, for example.
/// All get the same shape, so types that had to be equal stay equal.
struct Flow {
  llvm::SmallVector<mlir::Value, 3> targets;
  /// What holds for all operands seen so far, once `reached`.
  Shape shape;
  bool reached = false;
  /// Whether a function signature holds the types as they are declared.
  bool fixed = false;
};

/// The flows under one op.
class Flows {
public:
  /// Finds the flows through the functions under `root`, whose signatures may
  /// change only if `refineSignatures`.
  Flows(mlir::Operation *root, bool refineSignatures);

  /// Adds the flows through the regions of `op`, if its kind is known.
  void addRegionFlows(mlir::Operation *op);

  /// The flow that `operand` feeds, or null.
  Flow *getFlow(mlir::OpOperand &operand) const {
    return sources.lookup(&operand);
  }

  /// Whether `value` is a target of a fixed flow.
  bool isFixed(mlir::Value value) const { return fixedValues.contains(value); }

  llvm::ArrayRef<mlir::Value> getFixedValues() const {
    return fixedValues.getArrayRef();
  }

  /// The function with a body that `op` calls, or null.
  mlir::func::FuncOp getCallee(mlir::Operation *op) const {
    return callees.lookup(op);
  }

  /// Whether `op` is a function that runs only through the calls under `root`.
  bool hasOnlyKnownCallers(mlir::Operation *op) const {
    return internalFunctions.contains(op);
  }

  /// The functions whose signatures may change.
  llvm::ArrayRef<mlir::func::FuncOp> getRefinableFunctions() const {
    return refinableFunctions;
  }

private:
  using Operands = llvm::MutableArrayRef<mlir::OpOperand>;

  /// Adds one flow for each position in the lists.
  void connect(llvm::ArrayRef<Operands> from,
               llvm::ArrayRef<mlir::ValueRange> to, bool fixed = false);
  void addFunctionFlows(mlir::func::FuncOp function,
                        llvm::ArrayRef<mlir::func::CallOp> calls, bool escapes,
                        bool refineSignature);

  std::deque<Flow> flows;
  llvm::DenseMap<mlir::OpOperand *, Flow *> sources;
  llvm::DenseMap<mlir::Operation *, mlir::func::FuncOp> callees;
  llvm::SetVector<mlir::Value> fixedValues;
  llvm::SmallPtrSet<mlir::Operation *, 8> internalFunctions;
  llvm::SmallVector<mlir::func::FuncOp> refinableFunctions;
};

} // namespace rewright::inference

#endif // REWRIGHT_PASSES_TOSA_INFERSHAPES_FLOWS_H
