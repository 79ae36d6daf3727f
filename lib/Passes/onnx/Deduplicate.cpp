#include "rewright/Passes/onnx/Deduplicate.td.h"

#include "rewright/Dialect/ONNX/ONNX.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

static llvm::hash_code hashBytes(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(StringRef(bytes.data(), bytes.size()));
}

namespace {
/// Maps equal constants to one attribute. MLIR does that only for inline ones.
class BlobTable {
public:
  Attribute getCanonical(ElementsAttr value) {
    if (!isa<DenseResourceElementsAttr>(value) || isElided(value))
      return value;
    // Most weights differ at once, and the rest of them is never read.
    constexpr size_t sampleBytes = 256;
    ArrayRef<char> bytes = getStoredBytes(value);
    auto [first, isNew] = bySample.try_emplace(
        {value.getType(), hashBytes(bytes.take_front(sampleBytes))}, value);
    if (isNew || first->second == value)
      return value;
    if (first->second)
      findEqual(std::exchange(first->second, nullptr));
    return findEqual(value);
  }

private:
  ElementsAttr findEqual(ElementsAttr value) {
    ArrayRef<char> bytes = getStoredBytes(value);
    ElementsAttr known =
        byContent.try_emplace({value.getType(), hashBytes(bytes)}, value)
            .first->second;
    return getStoredBytes(known) == bytes ? known : value;
  }

  /// A sample that two blobs share maps to null.
  DenseMap<std::pair<Type, llvm::hash_code>, ElementsAttr> bySample, byContent;
};

/// Ops that compute the same. Result types do not count, as two such ops may
/// have different symbols for an extent.
struct SameComputation : DenseMapInfo<Operation *> {
  static SmallVector<Value, 6> getInputs(Operation *op) {
    SmallVector<Value, 6> inputs(op->getOperands());
    if (isa<AddOp, AndOp, EqualOp, MulOp, OrOp, XorOp>(op) &&
        inputs[1].getImpl() < inputs[0].getImpl())
      std::swap(inputs[0], inputs[1]);
    return inputs;
  }

  static unsigned getHashValue(Operation *op) {
    return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(),
                              llvm::hash_combine_range(getInputs(op)));
  }

  static bool isEqual(Operation *lhs, Operation *rhs) {
    if (lhs == rhs)
      return true;
    for (Operation *special : {getEmptyKey(), getTombstoneKey()})
      if (lhs == special || rhs == special)
        return false;
    return lhs->getName() == rhs->getName() &&
           lhs->getRawDictionaryAttrs() == rhs->getRawDictionaryAttrs() &&
           getInputs(lhs) == getInputs(rhs) &&
           llvm::equal(lhs->getResults(), rhs->getResults(),
                       [](Value a, Value b) { return isNone(a) == isNone(b); });
  }
};
} // namespace

LogicalResult DeduplicateOnnx::run(func::FuncOp function) {
  BlobTable blobs;
  DenseSet<Operation *, SameComputation> seen;
  function.walk([&](Operation *op) {
    auto constant = dyn_cast<ConstantOp>(op);
    if (constant)
      constant->setAttr(constant.getValueAttrName(),
                        blobs.getCanonical(constant.getValue()));
    else if (!isa<NoneOp>(op) && (!getSchema(op) || op->getNumRegions() != 0 ||
                                  !isMemoryEffectFree(op)))
      return;

    auto [entry, isNew] = seen.insert(op);
    if (isNew)
      return;
    // The walk has left the subgraph of an op that is not visible from here.
    if (!(*entry)->getParentRegion()->isAncestor(op->getParentRegion())) {
      *entry = op;
      return;
    }
    ++(constant ? numConstants : numNodes);
    op->replaceAllUsesWith(*entry);
    op->erase();
  });
  return success();
}
