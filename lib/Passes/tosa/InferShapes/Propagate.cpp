// An optimistic fixed point. Ops are visited once in the order of execution, a
// function at its first call. A flow starts with the shape of its first operand
// and only widens, and then the ops that depend on it are visited again. A
// shape can widen at most rank + 1 times, so the work is linear however loops
// nest.

#include "Inference.h"

using namespace mlir;
using namespace rewright::inference;

namespace {

class Propagation {
public:
  explicit Propagation(Inference &inference) : inference(inference) {}

  void run();

private:
  void traverse(Operation *start);
  void enter(Operation *op);
  void visit(Operation *op, bool again);
  void inferResults(Operation *op, bool again);
  void feed(Flow &flow, Type type);
  bool setType(Value value, Type type);
  void revisitUsers(Value value);

  Inference &inference;
  /// The rest of each block that has been entered, innermost last.
  SmallVector<llvm::iterator_range<Block::iterator>> stack;
  SmallVector<Operation *> deferredFunctions;
  DenseSet<Operation *> enteredFunctions;

  /// Visited ops move into the set only when it is consulted, which code
  /// without loops and calls never does.
  std::vector<Operation *> newlyVisited;
  /// The value tells whether the op is in `worklist`.
  DenseMap<Operation *, bool> visited;
  std::deque<Operation *> worklist;
};

} // namespace

bool Propagation::setType(Value value, Type type) {
  if (type == value.getType())
    return false;
  inference.declaredTypes.try_emplace(value, value.getType());
  value.setType(type);
  return true;
}

void Propagation::revisitUsers(Value value) {
  for (Operation *op : newlyVisited)
    visited.try_emplace(op, false);
  newlyVisited.clear();
  for (Operation *user : value.getUsers()) {
    auto entry = visited.find(user);
    if (entry != visited.end() && !std::exchange(entry->second, true))
      worklist.push_back(user);
  }
}

void Propagation::feed(Flow &flow, Type type) {
  Shape shape = getKnowledge(type);
  bool widens = std::exchange(flow.reached, true);
  if (widens) {
    widen(shape, flow.shape);
    if (shape == flow.shape)
      return;
  }
  auto refined = [&](Value target) {
    return refine(inference.getDeclaredType(target), shape);
  };
  if (!llvm::all_of(flow.targets, refined))
    shape.reset();
  flow.shape = shape;
  for (Value target : flow.targets)
    if (setType(target, refined(target)) && widens)
      revisitUsers(target);
}

/// `declared` with the given shape. Interning a type costs as much as a rule,
/// so an operand that has the type already lends it.
static Type withShape(Type declared, const Shape &shape, Operation *op) {
  if (!shape)
    return declared;
  auto tensor = cast<TensorType>(declared);
  auto ranked = dyn_cast<RankedTensorType>(declared);
  Attribute encoding = ranked ? ranked.getEncoding() : Attribute();
  for (Type type : op->getOperandTypes())
    if (auto other = dyn_cast<RankedTensorType>(type))
      if (other.getShape() == ArrayRef(*shape) &&
          other.getElementType() == tensor.getElementType() &&
          other.getEncoding() == encoding)
        return other;
  return tensor.clone(*shape);
}

void Propagation::inferResults(Operation *op, bool again) {
  SmallVector<Type, 2> declared;
  SmallVector<Shape, 2> shapes;
  bool open = false;
  for (Value result : op->getResults()) {
    Type type = again ? inference.getDeclaredType(result) : result.getType();
    if (!isa<TensorType>(type)) {
      if (again && inference.context.shapeValues.refresh(result))
        revisitUsers(result);
      return;
    }
    const Shape &shape = shapes.emplace_back(getShape(type));
    open |= !shape || llvm::is_contained(*shape, unknown);
    declared.push_back(type);
  }
  if (!open)
    return;

  bool consistent = succeeded(applyRule(op, inference.context, shapes));
  for (auto [result, type, shape] :
       llvm::zip_equal(op->getResults(), declared, shapes)) {
    if (again)
      widen(shape, getShape(result.getType()));
    if (setType(result, consistent ? withShape(type, shape, op) : type) &&
        again)
      revisitUsers(result);
  }
}

void Propagation::visit(Operation *op, bool again) {
  if (hasRule(op)) {
    if (!again && op->getNumOperands() != 0)
      inference.ruledOps.push_back(op);
    return inferResults(op, again);
  }
  for (OpOperand &operand : op->getOpOperands())
    if (Flow *flow = inference.flows.getFlow(operand))
      feed(*flow, operand.get().getType());
}

void Propagation::enter(Operation *op) {
  if (isa<func::FuncOp>(op) && !enteredFunctions.insert(op).second)
    return;
  for (Region &region : llvm::reverse(op->getRegions()))
    for (Block &block : llvm::reverse(region))
      stack.emplace_back(block);
}

void Propagation::traverse(Operation *start) {
  enter(start);
  while (!stack.empty()) {
    if (stack.back().empty()) {
      stack.pop_back();
      continue;
    }
    Operation *op = &*stack.back().begin();
    stack.back() = llvm::drop_begin(stack.back());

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
    if (op->getNumOperands() != 0)
      newlyVisited.push_back(op);
    visit(op, /*again=*/false);

    // Settle now, lest later ops meet shapes that hold for one trip only.
    while (!worklist.empty()) {
      Operation *user = worklist.front();
      worklist.pop_front();
      visited[user] = false;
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
