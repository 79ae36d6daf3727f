// An optimistic fixed point. Ops are visited once in the order of execution, a
// function at its first call. A flow starts with the shape of its first operand
// and only widens, and then the ops that depend on it are visited again. A
// shape can widen at most rank + 1 times, so the work is linear however loops
// nest.

#include "Inference.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/RegionKindInterface.h"

using namespace mlir;
using namespace rewright::inference;

namespace {

struct Cursor {
  Block *block;
  Block::iterator next;
  /// Whether the uses of the block's values are visited after their
  /// definitions.
  bool inOrder;
};

class Propagation {
public:
  explicit Propagation(Inference &inference) : inference(inference) {}

  void run();

private:
  void traverse(Operation *start);
  void enter(Operation *op);
  void visit(Operation *op, bool again);
  void inferResults(Operation *op);
  void widenResults(Operation *op);
  void feed(Flow &flow, Type type);
  void retype(Value value, Type type);
  bool isVisited(Operation *op) const;
  void revisitUsers(Value value);

  Inference &inference;
  /// The blocks that have been entered, innermost last.
  SmallVector<Cursor> stack;
  /// `Cursor::inOrder` for the op that is visited for the first time.
  bool inOrder = true;
  SmallVector<Operation *> deferredFunctions;
  DenseSet<Operation *> enteredFunctions;

  /// The place in `stack` of each block that has been entered.
  DenseMap<Block *, size_t> depths;
  DenseSet<Operation *> queued;
  std::deque<Operation *> worklist;
};

} // namespace

void Propagation::retype(Value value, Type type) {
  if (type == value.getType())
    return;
  if (!inference.declaredTypes.find(value))
    inference.declaredTypes.add(value);
  value.setType(type);
  revisitUsers(value);
}

bool Propagation::isVisited(Operation *op) const {
  Block *block = op->getBlock();
  auto depth = depths.find(block);
  if (depth == depths.end())
    return false;
  if (depth->second >= stack.size() || stack[depth->second].block != block)
    return true;
  Block::iterator next = stack[depth->second].next;
  return next == block->end() || op->isBeforeInBlock(&*next);
}

void Propagation::revisitUsers(Value value) {
  for (Operation *user : value.getUsers())
    if (isVisited(user) && queued.insert(user).second)
      worklist.push_back(user);
}

void Propagation::feed(Flow &flow, Type type) {
  Shape shape = getKnowledge(type);
  if (std::exchange(flow.reached, true)) {
    widen(shape, flow.shape);
    if (shape == flow.shape)
      return;
  }
  auto refined = [&](Value target) {
    return refine(inference.declaredTypes.get(target), shape);
  };
  if (!llvm::all_of(flow.targets, refined))
    shape.reset();
  flow.shape = shape;
  for (Value target : flow.targets)
    retype(target, refined(target));
}

/// `declared` with the given shape. Interning a type costs as much as a rule,
/// so an operand that has the type already lends it.
static Type withShape(Type declared, const Shape &shape, Operation *op) {
  if (!shape)
    return declared;
  auto ranked = dyn_cast<RankedTensorType>(declared);
  if (ranked && ranked.getShape() == ArrayRef(*shape))
    return declared;
  Type element = cast<TensorType>(declared).getElementType();
  Attribute encoding = ranked ? ranked.getEncoding() : Attribute();
  for (Type type : op->getOperandTypes())
    if (auto other = dyn_cast<RankedTensorType>(type))
      if (other.getShape() == ArrayRef(*shape) &&
          other.getElementType() == element && other.getEncoding() == encoding)
        return other;
  return RankedTensorType::get(*shape, element, encoding);
}

void Propagation::inferResults(Operation *op) {
  // Constants are static already.
  if (op->getNumOperands() == 0 && !isa<tosa::VariableReadOp>(op))
    return;
  SmallVector<Shape, 2> shapes;
  for (Type type : op->getResultTypes())
    shapes.push_back(getShape(type));
  Verdict verdict = applyRule(op, inference.context, shapes);
  if (verdict != Verdict::Valid)
    inference.uncheckedOps.insert(op);
  if (verdict == Verdict::Contradiction)
    return;
  for (auto [result, shape] : llvm::zip(op->getResults(), shapes)) {
    Type type = withShape(result.getType(), shape, op);
    if (type == result.getType())
      continue;
    inference.declaredTypes.add(result);
    result.setType(type);
    if (!inOrder)
      revisitUsers(result);
  }
}

void Propagation::widenResults(Operation *op) {
  inference.uncheckedOps.insert(op);
  if (op->hasTrait<OpTrait::tosa::TosaShapeOperator>()) {
    if (inference.context.shapeValues.refresh(op->getResult(0)))
      revisitUsers(op->getResult(0));
    return;
  }
  SmallVector<Shape, 2> shapes;
  for (Value result : op->getResults())
    shapes.push_back(getShape(inference.declaredTypes.get(result)));
  Verdict verdict = applyRule(op, inference.context, shapes);
  for (auto [result, shape] : llvm::zip(op->getResults(), shapes)) {
    if (verdict == Verdict::Contradiction)
      shape.reset();
    widen(shape, getShape(result.getType()));
    retype(result, withShape(inference.declaredTypes.get(result), shape, op));
  }
}

void Propagation::visit(Operation *op, bool again) {
  if (hasRule(op))
    return again ? widenResults(op) : inferResults(op);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    inference.boundaryValues.insert(operand.get());
    if (Flow *flow = inference.flows.getFlow(operand))
      feed(*flow, operand.get().getType());
  }
}

void Propagation::enter(Operation *op) {
  if (isa<func::FuncOp>(op) && !enteredFunctions.insert(op).second)
    return;
  for (Region &region : llvm::reverse(op->getRegions()))
    for (Block &block : llvm::reverse(region)) {
      depths[&block] = stack.size();
      stack.push_back({&block, block.begin(),
                       region.hasOneBlock() && !mayBeGraphRegion(region)});
    }
}

void Propagation::traverse(Operation *start) {
  enter(start);
  while (!stack.empty()) {
    Cursor &cursor = stack.back();
    if (cursor.next == cursor.block->end()) {
      stack.pop_back();
      continue;
    }
    Operation *op = &*cursor.next++;
    inOrder = cursor.inOrder;

    if (op->getNumRegions() != 0) {
      if (inference.flows.hasOnlyKnownCallers(op)) {
        deferredFunctions.push_back(op);
        continue;
      }
      inference.flows.addRegionFlows(op);
      enter(op);
    } else if (func::FuncOp callee = inference.flows.getCallee(op)) {
      enter(callee);
    }
    visit(op, /*again=*/false);

    // Settle now, lest later ops meet shapes that hold for one trip only.
    while (!worklist.empty()) {
      Operation *user = worklist.front();
      worklist.pop_front();
      queued.erase(user);
      visit(user, /*again=*/true);
    }
  }
}

void Propagation::run() {
  traverse(inference.root);
  // What is left is only called by functions that never run.
  while (!deferredFunctions.empty())
    traverse(deferredFunctions.pop_back_val());
}

void rewright::inference::propagate(Inference &inference) {
  Propagation(inference).run();
}
