// Evaluates the shape rules over a graph.

#ifndef REWRIGHT_LIB_DIALECT_ONNX_SHAPES_INFERENCE_H
#define REWRIGHT_LIB_DIALECT_ONNX_SHAPES_INFERENCE_H

#include "Node.h"

namespace rewright::onnx::shapes {

/// Reads extents from the types in the IR, and computes contents on demand.
class Reader : public ShapeBuilder {
public:
  using ShapeBuilder::ShapeBuilder;

  Type getType(mlir::Value value) override;
  std::optional<Dims> getContents(mlir::Value value) override;
  bool isEmptySequence(mlir::Value value) override;

protected:
  /// Once this many values are computed, the contents of others are unknown.
  int64_t contentsBudget = 512;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Dim, 1>> contents;
  llvm::DenseSet<mlir::Value> emptyArguments;
};

/// What is known of a value that enters or leaves a region.
struct Fact {
  Type type;
  std::optional<Dims> contents = std::nullopt;
  bool isEmptySequence = false;
};
using Facts = SmallVector<Fact, 2>;

/// Writes what it infers into the types in the IR.
class Inference : public Reader {
public:
  using Reader::Reader;

  mlir::LogicalResult inferFunction(mlir::func::FuncOp function,
                                    Inliner inlineBody);
  mlir::LogicalResult inferOp(mlir::Operation *op);

private:
  /// What a contradiction in an op leads to.
  enum class Reaction : uint8_t { Fail, Report, Ignore };

  /// Where in the graph the inference is.
  struct Context {
    Reaction reaction = Reaction::Fail;
    /// In a loop or a call, where a symbol has another value each time.
    bool isRepeated = false;
    unsigned depth = 0;
    /// The types from before the first round of a loop.
    llvm::DenseMap<mlir::Value, Type> *declared = nullptr;
  };

  // Inference.cpp
  mlir::LogicalResult inferBlock(mlir::Block &block);
  mlir::LogicalResult inferByRule(mlir::Operation *op);
  mlir::LogicalResult setResults(mlir::Operation *op, ArrayRef<Fact> facts);
  Type getDeclaredType(mlir::Value value);
  Type reconcile(Type inferred, Type declared, bool isOpaque);
  bool admit(const Dim &declared, bool isOpaque);
  void define(mlir::Value value, const Fact &fact);
  mlir::LogicalResult contradict(mlir::Operation *op,
                                 const llvm::Twine &message);

  // ControlFlow.cpp
  mlir::LogicalResult inferControlFlow(mlir::Operation *op);
  mlir::LogicalResult inferIf(IfOp op);
  mlir::LogicalResult inferLoop(LoopOp op);
  mlir::LogicalResult inferScan(mlir::Operation *op, int64_t scanned,
                                bool isBatched);
  mlir::LogicalResult inferSequenceMap(SequenceMapOp op);
  mlir::LogicalResult inferCall(CustomOp call);
  mlir::LogicalResult inferOpaque(mlir::Operation *op);
  mlir::FailureOr<Facts> inferBody(mlir::Block &body, Facts &arguments,
                                   size_t numCarried = 0);
  Facts getFacts(mlir::ValueRange values);

  Context scope;
  /// Whether this covers a whole graph, and so can give out symbols.
  bool isNaming = false;
  /// Those made for an unknown extent of a result.
  llvm::DenseSet<mlir::StringAttr> gapSymbols;
  /// How many ops may still be visited in calls and in further rounds of loops.
  int64_t repeatBudget = 200'000;
  Inliner inliner;
  mlir::func::FuncOp root;
  mlir::SymbolTableCollection symbolTables;
};

} // namespace rewright::onnx::shapes

#endif // REWRIGHT_LIB_DIALECT_ONNX_SHAPES_INFERENCE_H
