// After propagation each refined value has its best type. Where its definition
// cannot have that type, it gets its declared one back; where a use needs
// another type than the value ends up with, it reads a `tensor.cast`.
//
// A `tensor.cast` itself keeps its result type and is bypassed, so a second run
// finds the casts of the first and changes nothing.

#include "Inference.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "rewright/Dialect/Tosa/Broadcast.h"

#include <thread>

using namespace mlir;
using namespace rewright;
using namespace rewright::inference;

namespace {

class Legalization {
public:
  explicit Legalization(Inference &inference) : inference(inference) {}

  Changes run();

private:
  bool isRefined(Value value) const {
    return inference.declaredTypes.get(value) != value.getType();
  }
  void check(Operation *op);
  bool verifies(Operation *op);
  bool keepsDeclaredType(Value value) const;
  Type getWantedType(OpOperand &use, Type declared, Type actual) const;
  void castUses();
  Value buildCast(Value value, Type type);

  Inference &inference;
  Changes changes;
  /// The ops that are invalid with refined types.
  SetVector<Operation *> rejected;
  SmallVector<Operation *> unequalRanks;
  SmallVector<tensor::CastOp> refinedCasts;
  /// For the result of a refined cast, the start of its chain of such casts.
  DenseMap<Value, Value> origins;
  DenseMap<std::pair<Value, Type>, Value> builtCasts;
};

} // namespace

/// Runs the verifier of `op` alone, without its messages.
static bool verifiesSilently(Operation *op) {
  // Handlers belong to the context, which other threads are using.
  ScopedDiagnosticHandler handler(
      op->getContext(), [thread = std::this_thread::get_id()](Diagnostic &) {
        return success(std::this_thread::get_id() == thread);
      });
  // An error prints the op, which numbers all values of its function. So ops
  // that need no symbol table are taken out of the function meanwhile.
  Block *block = op->getBlock();
  Block::iterator next = std::next(op->getIterator());
  bool detach = !isa<tosa::VariableReadOp, tosa::VariableWriteOp>(op);
  if (detach)
    op->remove();
  bool valid = succeeded(op->getName().verifyInvariants(op)) &&
               succeeded(op->getName().verifyRegionInvariants(op));
  if (detach)
    block->getOperations().insert(next, op);
  return valid;
}

/// Whether `op`, whose rule holds, will be valid once casts are bypassed and
/// its ranks are equalized.
bool Legalization::verifies(Operation *op) {
  SmallVector<std::pair<OpOperand *, Value>, 2> bypassed;
  for (OpOperand &operand : op->getOpOperands()) {
    Value origin = origins.lookup(operand.get());
    if (origin && origin.getType() == operand.get().getType()) {
      bypassed.emplace_back(&operand, operand.get());
      operand.set(origin);
    }
  }

  MutableArrayRef<OpOperand> operands = getBroadcastOperands(op);
  int64_t rank = operands.empty() ? 0 : getBroadcastRank(op);
  SmallVector<std::pair<Value, Type>, 3> expanded;
  for (OpOperand &operand : operands) {
    Value value = operand.get();
    if (Type type = expandRank(value.getType(), rank);
        type != value.getType()) {
      expanded.emplace_back(value, value.getType());
      value.setType(type);
    }
  }

  bool valid = verifiesSilently(op);
  for (auto [value, type] : expanded)
    value.setType(type);
  for (auto [operand, value] : bypassed)
    operand->set(value);
  if (valid && !expanded.empty())
    unequalRanks.push_back(op);
  return valid;
}

void Legalization::check(Operation *op) {
  auto refined = [&](Value value) { return isRefined(value); };
  if (llvm::none_of(op->getResults(), refined) &&
      llvm::none_of(op->getOperands(), refined))
    return;

  // The rule goes first: some verifiers crash on shapes that it refuses.
  SmallVector<Shape, 2> shapes(llvm::map_range(op->getResultTypes(), getShape));
  Verdict verdict = applyRule(op, inference.context, shapes);
  if (verdict == Verdict::Valid)
    return;
  if (verdict == Verdict::Contradiction) {
    emitWarning(op->getLoc())
        << "'" << op->getName() << "' cannot run on the inferred types ("
        << op->getOperandTypes() << ") -> (" << op->getResultTypes()
        << "), so it keeps the declared ones";
    rejected.insert(op);
  } else if (!verifies(op)) {
    rejected.insert(op);
  } else if (auto cast = dyn_cast<tensor::CastOp>(op)) {
    refinedCasts.push_back(cast);
    if (isRefined(cast))
      origins[cast] = origins.lookup_or(cast.getSource(), cast.getSource());
  }
}

bool Legalization::keepsDeclaredType(Value value) const {
  Operation *op = value.getDefiningOp();
  return (op && (isa<tensor::CastOp>(op) || rejected.contains(op))) ||
         inference.flows.isFixed(value);
}

/// Whether `use` is the condition of a TOSA branch or loop and `type` fits it.
static bool isValidCondition(OpOperand &use, Type type) {
  Operation *op = use.getOwner();
  auto loop = dyn_cast_if_present<tosa::WhileOp>(op->getParentOp());
  bool isCondition = isa<tosa::IfOp>(op)
                         ? use.getOperandNumber() == 0
                         : isa<tosa::YieldOp>(op) && loop &&
                               op->getParentRegion() == &loop.getCondGraph();
  return isCondition &&
         llvm::all_of(getShape(type).value_or(Extents()), [](int64_t extent) {
           return extent == 1 || extent == unknown;
         });
}

/// The type that `use` needs of a value that will have the type `actual`.
Type Legalization::getWantedType(OpOperand &use, Type declared,
                                 Type actual) const {
  Operation *op = use.getOwner();
  Type best = use.get().getType();
  if (hasRule(op)) {
    if (rejected.contains(op))
      return declared;
    return isa<tensor::CastOp>(op) ? actual : best;
  }
  if (Flow *flow = inference.flows.getFlow(use))
    return flow->fixed ? declared : refine(declared, flow->shape);
  return isValidCondition(use, best) ? best : declared;
}

Value Legalization::buildCast(Value value, Type type) {
  Value source = origins.lookup_or(value, value);
  if (source.getType() == type)
    return source;
  Value &cast = builtCasts[{value, type}];
  if (!cast) {
    OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    cast = tensor::CastOp::create(builder, value.getLoc(), type, source);
    ++changes.casts;
  }
  return cast;
}

void Legalization::castUses() {
  SmallVector<std::pair<OpOperand *, Type>> mismatches;
  // All other values are defined and used by ops that accept their best type.
  SetVector<Value> &values = inference.boundaryValues;
  values.insert_range(inference.flows.getFixedValues());
  values.insert_range(refinedCasts);
  for (Operation *op : rejected) {
    values.insert_range(op->getOperands());
    values.insert_range(op->getResults());
  }

  for (Value value : values) {
    Type declared = inference.declaredTypes.get(value);
    if (value.getType() == declared)
      continue;
    Type actual = keepsDeclaredType(value) ? declared : value.getType();
    for (OpOperand &use : value.getUses())
      if (Type wanted = getWantedType(use, declared, actual); wanted != actual)
        mismatches.emplace_back(&use, wanted);
    value.setType(actual);
  }
  for (auto [use, wanted] : mismatches)
    use->set(buildCast(use->get(), wanted));

  for (tensor::CastOp cast : llvm::reverse(refinedCasts)) {
    if (cast.getSource().getType() == cast.getType() &&
        cast.getSource() != cast)
      cast.replaceAllUsesWith(cast.getSource());
    if (cast.use_empty())
      cast.erase();
  }
}

/// Reads the signature off the body, whose returns agree by now.
static void updateSignature(func::FuncOp function) {
  TypeRange results = function.getResultTypes();
  for (Block &block : function.getBody())
    if (isa<func::ReturnOp>(block.back()))
      results = block.back().getOperandTypes();
  function.setType(FunctionType::get(
      function.getContext(), function.front().getArgumentTypes(), results));
}

Changes Legalization::run() {
  if (inference.declaredTypes.empty())
    return changes;
  // Casts go first, as `verifies` looks through them.
  for (bool casts : {true, false})
    for (Operation *op : inference.uncheckedOps)
      if (isa<tensor::CastOp>(op) == casts)
        check(op);
  castUses();
  for (Operation *op : unequalRanks)
    changes.reshapes += equalizeRanks(op);
  for (func::FuncOp function : inference.flows.getRefinableFunctions())
    updateSignature(function);
  return changes;
}

Changes rewright::inference::legalize(Inference &inference) {
  return Legalization(inference).run();
}
