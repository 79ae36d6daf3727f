#include "Folder.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::constprop;

Tensor Node::operator[](unsigned index) const {
  return isNone(op->getOperand(index)) ? Tensor() : operands[index];
}

Tensor Node::getTensor(StringRef name) const {
  if (const Parameter *parameter = getSchema(op)->findParameter(name))
    if (Tensor operand = (*this)[parameter->operand])
      return operand;
  return onnx::getTensor(op, name);
}

std::optional<Extents> Node::getInts(StringRef name) const {
  Tensor tensor = getTensor(name);
  if (!tensor || tensor.getType().isFloat())
    return std::nullopt;
  return Extents(tensor.getInts());
}

int64_t Node::getInt(StringRef name, int64_t fallback) const {
  std::optional<Extents> values = getInts(name);
  return values && values->size() == 1 ? values->front() : fallback;
}

ElementType Node::getIndexType() const {
  return ElementType::get(IntegerType::get(op->getContext(), 64));
}

ElementType Node::getDataType(int64_t dataType) const {
  Type type = fromDataType(op->getContext(), dataType);
  return type ? ElementType::get(type) : ElementType();
}

bool Node::admitsElementwise(ElementType type) const {
  std::optional<Extents> shape = engine::getBroadcastShape(operands);
  return shape && admits(*shape, type);
}

static Rule findRule(Operation *op) {
  static const Rules rules = [] {
    Rules all;
    for (auto add :
         {addElementwiseRules, addMovementRules, addIndexRules, addReduceRules})
      add(all);
    return all;
  }();
  const Schema *schema = getSchema(op);
  return schema ? rules.lookup(schema->name) : nullptr;
}

bool Folder::hasRule(Operation *op) const {
  return isa<DequantizeLinearOp>(op) ? dequantizes
                                     : isa<SplitOp>(op) || findRule(op);
}

Tensor Folder::read(Value constant) {
  if (isNone(constant))
    return Tensor::allocate(
        ElementType::get(IntegerType::get(constant.getContext(), 8)), 0);
  // A line of IR can describe a splat that no memory holds.
  constexpr int64_t maxSplatElements = 1 << 27;
  Tensor tensor = readConstant(constant);
  return tensor && tensor.isSplat() &&
                 tensor.getNumElements() > maxSplatElements
             ? Tensor()
             : tensor;
}

int64_t Folder::getSize(const Tensor &tensor) const {
  return tensor ? countElements(
                      {tensor.getNumElements(), tensor.getType().getBytes()})
                : 0;
}

int64_t Folder::flush(RewriterBase &rewriter) {
  int64_t count = fold(batch.getArrayRef(), rewriter);
  batch.clear();
  shares.clear();
  return count;
}

/// What one user may turn an operand of `bytes` into. An operand that stays for
/// another user counts against that; two users that fold may each take all of
/// it, as in w / norm(w).
int64_t Folder::getShare(Value operand, int64_t bytes) {
  if (bytes <= smallBytes)
    return maxOpGrowth * bytes;
  auto [entry, isNew] = shares.try_emplace(operand, (maxOpGrowth - 1) * bytes);
  if (isNew && llvm::all_of(operand.getUsers(),
                            [&](Operation *user) { return isWaiting(user); })) {
    DenseSet<Operation *> users(operand.user_begin(), operand.user_end());
    entry->second =
        2 * maxOpGrowth * bytes / std::max<int64_t>(users.size(), 2);
  }
  return entry->second;
}

SmallVector<Tensor, 1> Folder::evaluate(const FoldRequest &request) {
  Node node{request};
  int64_t budget = 0;
  for (auto [value, tensor] :
       llvm::zip_equal(node.op->getOperands(), node.operands))
    budget += getShare(value, getSize(tensor));
  node.maxBytes = std::min(node.maxBytes, std::max(smallBytes, budget));
  SmallVector<Tensor, 1> results =
      isa<SplitOp>(node.op) ? evaluateSplit(node)
                            : SmallVector<Tensor, 1>{findRule(node.op)(node)};
  int64_t bytes = 0;
  for (const Tensor &result : results)
    bytes += getSize(result);
  if (results.empty() || bytes > node.maxBytes)
    return {Tensor()};
  return results;
}

Value Folder::materialize(OpBuilder &builder, OpResult result,
                          const Tensor &tensor) {
  // The constant is named after the output that it replaces.
  Location loc = result.getLoc();
  Origin origin = Origin::of(loc);
  if (result.getResultNumber() < origin.outputs.size())
    loc = Origin{
        builder.getStringAttr(""),
        {origin.outputs[result.getResultNumber()]},
        {}}.toLocation();
  return onnx::Builder(builder, loc).constant(tensor);
}
