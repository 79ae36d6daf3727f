#include "rewright/Tensor/Folder.h"

#include "mlir/IR/TypeUtilities.h"
#include "rewright/Tensor/Attributes.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Parallel.h"

using namespace mlir;
using namespace rewright;

static bool hasShape(Value value, ArrayRef<int64_t> shape) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? succeeded(verifyCompatibleShape(type.getShape(), shape))
              : !isa<VectorType, NoneType>(value.getType());
}

static bool isConstant(Operation *op) {
  return op && op->hasTrait<OpTrait::ConstantLike>();
}

bool FoldRequest::admits(ArrayRef<int64_t> shape, ElementType type,
                         bool isSplat) const {
  return type && hasShape(op->getResult(0), shape) &&
         (isSplat || countElements(shape) <= maxBytes / type.getBytes());
}

bool FoldRequest::admitsBroadcast(ArrayRef<Tensor> inputs,
                                  ElementType type) const {
  std::optional<Extents> shape = engine::getBroadcastShape(inputs);
  bool isSplat = llvm::all_of(inputs, std::mem_fn(&Tensor::isSplat));
  return shape && admits(*shape, type, isSplat);
}

/// One call of `fold`. The IR stays as it is until `commit`.
class ConstantFolder::Sweep {
public:
  Sweep(ConstantFolder &folder, ArrayRef<Operation *> ops)
      : folder(folder), known(ops.size()) {
    for (Operation *op : ops)
      maxUses += op->getNumOperands();
  }

  void visit(Operation *op);
  int64_t commit(RewriterBase &rewriter);

private:
  struct Known {
    /// Null if the value could not be read, and after its last use.
    Tensor tensor;
    /// By ops that are not folded.
    int64_t uses;
    /// An op that waits to be the last user.
    Operation *waiting = nullptr;
  };

  Value getOrigin(Value value);
  Known &add(Value value, Tensor tensor);
  Known &lookUp(Value value);
  bool tryFold(Operation *op);
  void eraseUnused(Value value, RewriterBase &rewriter);

  /// Small constants are free, however many there are.
  int64_t getCost(const Tensor &tensor) const {
    int64_t bytes = folder.getSize(tensor);
    return bytes > smallBytes ? bytes : 0;
  }

  ConstantFolder &folder;
  DenseMap<Value, Known *> known;
  llvm::SpecificBumpPtrAllocator<Known> storage;
  SmallVector<Operation *> folded, retries;
  /// The results that will be blobs if anything still uses them at the end.
  SmallVector<Known *> large;
  /// How many bytes the constants may still grow by.
  int64_t allowance = 0;
  /// With this many uses, a value keeps two whatever folds. Counting no further
  /// keeps a small sweep from walking all uses of a popular constant.
  int64_t maxUses = 2;
};

/// The known value or constant that `value` is, casts aside; else null.
Value ConstantFolder::Sweep::getOrigin(Value value) {
  for (int casts = 0; value && casts <= maxCasts; ++casts) {
    if (known.contains(value) || isConstant(value.getDefiningOp()))
      return value;
    value = folder.getCastSource(value);
  }
  return {};
}

auto ConstantFolder::Sweep::add(Value value, Tensor tensor) -> Known & {
  int64_t uses = 0;
  for (auto use = value.use_begin(); use != value.use_end() && uses < maxUses;
       ++use)
    ++uses;
  auto *entry = new (storage.Allocate()) Known{std::move(tensor), uses};
  allowance -= getCost(entry->tensor);
  return *(known[value] = entry);
}

auto ConstantFolder::Sweep::lookUp(Value value) -> Known & {
  if (Known *entry = known.lookup(value))
    return *entry;
  Value origin = getOrigin(value);
  Tensor tensor = origin == value ? folder.read(value) : lookUp(origin).tensor;
  // A cast shares the memory of its origin.
  allowance += origin == value ? folder.maxGrowth * folder.getSize(tensor)
                               : getCost(tensor);
  return add(value, std::move(tensor));
}

bool ConstantFolder::Sweep::tryFold(Operation *op) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0 ||
      !llvm::all_of(op->getOperands(), [&](Value v) { return getOrigin(v); }) ||
      known.contains(op->getResult(0)))
    return false;
  SmallVector<Known *> entries;
  for (Value value : op->getOperands())
    if (!entries.emplace_back(&lookUp(value))->tensor)
      return false;
  if (entries[0]->uses > 1 && folder.needsSoleUse(op)) {
    entries[0]->waiting = op;
    return false;
  }

  // The last use takes the tensor along, which may make it unique.
  SmallVector<Tensor, 4> operands;
  int64_t operandBytes = 0, freedBytes = 0;
  for (Known *entry : entries) {
    operandBytes += folder.getSize(entry->tensor);
    bool last = --entry->uses == 0;
    freedBytes += last ? getCost(entry->tensor) : 0;
    operands.push_back(last ? std::exchange(entry->tensor, {}) : entry->tensor);
  }
  int64_t maxBytes =
      std::max(smallBytes, std::min(folder.maxGrowth * operandBytes,
                                    allowance + freedBytes));

  SmallVector<Tensor, 1> results = folder.evaluate({op, operands, maxBytes});
  auto isAdmitted = [&](OpResult result) {
    const Tensor &tensor = results[result.getResultNumber()];
    return tensor && folder.getSize(tensor) <= maxBytes &&
           hasShape(result, tensor.getShape());
  };
  if (results.size() != op->getNumResults() ||
      !llvm::all_of(op->getOpResults(), isAdmitted)) {
    for (auto [entry, operand] : llvm::zip_equal(entries, operands)) {
      ++entry->uses;
      entry->tensor = std::move(operand);
    }
    return false;
  }

  allowance += freedBytes;
  for (auto [result, tensor] : llvm::zip_equal(op->getResults(), results)) {
    Known &entry =
        add(result, result.use_empty() ? Tensor() : std::move(tensor));
    if (entry.tensor.getStoredBytes() >= engine::minBlobBytes)
      large.push_back(&entry);
  }
  for (Known *entry : entries)
    if (entry->uses == 1 && entry->waiting)
      retries.push_back(std::exchange(entry->waiting, nullptr));
  folded.push_back(op);
  return true;
}

void ConstantFolder::Sweep::visit(Operation *op) {
  tryFold(op);
  while (!retries.empty()) {
    Operation *retry = retries.pop_back_val();
    bool isCast = retry->getNumResults() == 1 &&
                  folder.getCastSource(retry->getResult(0));
    if (isCast || tryFold(retry))
      llvm::append_range(retries, retry->getUsers());
  }
}

/// Erases the casts and the constant behind `value` as far as they are unused.
void ConstantFolder::Sweep::eraseUnused(Value value, RewriterBase &rewriter) {
  while (value && value.use_empty()) {
    Operation *op = value.getDefiningOp();
    value = folder.getCastSource(value);
    if (value || isConstant(op))
      rewriter.eraseOp(op);
  }
}

int64_t ConstantFolder::Sweep::commit(RewriterBase &rewriter) {
  // Views that become blobs are copied out side by side, as most are too small
  // to share among threads.
  SmallVector<Tensor *> views;
  int64_t elements = 0;
  for (Known *entry : large) {
    if (entry->tensor && !entry->tensor.isContiguous()) {
      views.push_back(&entry->tensor);
      elements += entry->tensor.getNumElements();
    }
  }
  if (!views.empty())
    engine::parallelFor(rewriter.getContext(), views.size(),
                        elements / std::ssize(views),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i)
                            *views[i] = engine::contiguous(*views[i]);
                          return true;
                        });

  // Users go first, so the uses that a result still has are the real ones.
  OpBuilder::InsertionGuard guard(rewriter);
  for (Operation *op : llvm::reverse(folded)) {
    rewriter.setInsertionPoint(op);
    for (OpResult result : op->getResults())
      if (!result.use_empty())
        rewriter.replaceAllUsesWith(
            result,
            folder.materialize(rewriter, result, known.at(result)->tensor));
    llvm::SmallSetVector<Value, 4> operands(llvm::from_range,
                                            op->getOperands());
    rewriter.eraseOp(op);
    // Erasing one operand may erase another that it is a cast of.
    operands.remove_if([](Value value) { return !value.use_empty(); });
    for (Value operand : operands)
      eraseUnused(operand, rewriter);
  }
  return std::ssize(folded);
}

int64_t ConstantFolder::fold(ArrayRef<Operation *> ops,
                             RewriterBase &rewriter) {
  Sweep sweep(*this, ops);
  for (Operation *op : ops)
    sweep.visit(op);
  return sweep.commit(rewriter);
}
