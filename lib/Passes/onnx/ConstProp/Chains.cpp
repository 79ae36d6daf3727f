// (x + a) + b -> x + (a + b), also with other terms in between; Mul likewise.
// No op is added or moved, so a constant that meets no other stays beside the
// op that it may be fused with.

#include "Evaluate.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::onnx;

using enum BinaryOp;

static bool isAtMost(const Tensor &x, const Tensor &limit) {
  return allTrue(binary(GreaterEqual, limit, x));
}

/// Whether using `merged` for `a` and `b` changes results only by rounding.
static bool isHarmless(BinaryOp op, const Tensor &a, const Tensor &b,
                       const Tensor &merged) {
  ElementType type = merged.getType();
  if (!type.isFloat())
    return true;
  if (type.getBits() < 32)
    return false;
  auto real = [&](double value) { return Tensor::ofFloats(type, {}, value); };
  auto magnitude = [](const Tensor &x) { return unary(UnaryOp::Abs, x); };

  // Terms that cancel, as in (x + 2^23) - 2^23, round x on purpose.
  if (op == Add) {
    Tensor limit =
        binary(Multiply, binary(Maximum, magnitude(merged), real(1)), real(16));
    return isAtMost(limit, real(0x1p100)) && isAtMost(magnitude(a), limit);
  }
  // Extreme factors decide which x overflow or vanish.
  return llvm::all_of(std::array{a, b, merged}, [&](const Tensor &factor) {
    Tensor size =
        select(binary(Equal, factor, real(0)), real(1), magnitude(factor));
    return isAtMost(size, real(0x1p24)) && isAtMost(real(0x1p-24), size);
  });
}

static Value getOtherOperand(OpOperand *constant) {
  return constant->getOwner()->getOperand(1 - constant->getOperandNumber());
}

/// Folds the constant `from` into `into` and erases the op that used it. Both
/// feed `root` and nothing else.
static bool merge(OpOperand *from, OpOperand *into, Operation *root) {
  Operation *donor = from->getOwner(), *receiver = into->getOwner();
  Tensor a = readConstant(from->get()), b = readConstant(into->get());
  if (!broadcast(a, b.getShape()) ||
      (!into->get().hasOneUse() &&
       b.getNumElements() >
           ConstantFolder::smallBytes / b.getType().getBytes()))
    return false;
  // The ops between the donor and the root must keep their shapes.
  Value result = donor->getResult(0), rest = getOtherOperand(from);
  if (donor != root && *result.user_begin() != root && a.getRank() != 0 &&
      (rest.getType() != result.getType() ||
       !isa<RankedTensorType>(rest.getType())))
    return false;
  BinaryOp op = isa<AddOp>(root) ? Add : Multiply;
  Tensor merged = binary(op, a, b);
  if (!merged || !isHarmless(op, a, b, merged))
    return false;

  OpBuilder builder(root->getContext());
  llvm::SmallSetVector<Operation *, 2> old;
  old.insert(from->get().getDefiningOp());
  old.insert(into->get().getDefiningOp());
  into->set(onnx::Builder(builder, receiver).constant(merged));
  result.replaceAllUsesWith(rest);
  donor->erase();
  for (Operation *constant : old)
    if (constant->use_empty())
      constant->erase();
  return true;
}

int64_t constprop::mergeChainConstants(Operation *root) {
  SmallVector<Operation *> links;
  root->walk([&](Operation *op) {
    if (isa<AddOp, MulOp>(op))
      links.push_back(op);
  });

  // For each link, one constant of the tree that ends in it.
  DenseMap<Operation *, OpOperand *> carried;
  int64_t count = 0;
  for (Operation *link : links) {
    SmallVector<OpOperand *, 2> found;
    for (OpOperand &operand : link->getOpOperands()) {
      Operation *source = operand.get().getDefiningOp();
      if (getConstantAttr(operand.get())) {
        if (!getConstantAttr(getOtherOperand(&operand)))
          found.push_back(&operand);
      } else if (source && source->getName() == link->getName() &&
                 source->getBlock() == link->getBlock() &&
                 source->hasOneUse()) {
        if (OpOperand *constant = carried.lookup(source))
          found.push_back(constant);
      }
    }
    if (found.empty())
      continue;
    // The inner constant is the first choice to stay: it may meet a Conv.
    if (found.back()->getOwner() == link)
      std::swap(found.front(), found.back());
    bool hasOwn = found.front()->getOwner() == link;
    if (found.size() == 2 && merge(found[0], found[1], link)) {
      ++count;
      if (!hasOwn)
        carried[link] = found[1];
      continue;
    }
    count += found.size() == 2 && merge(found[1], found[0], link);
    carried[link] = found[0];
  }
  return count;
}
