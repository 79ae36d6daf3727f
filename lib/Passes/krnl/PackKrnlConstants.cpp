#include "rewright/Passes/krnl/PackKrnlConstants.td.h"

#include "rewright/Dialect/Krnl/Native.h"
#include "rewright/Runtime/Internal.h"
#include "rewright/Tensor/Attributes.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::krnl;

constexpr int64_t maxBytes = int64_t(16) << 30;

/// The size of the blob if no value repeats another.
static FailureOr<int64_t> boundSize(ArrayRef<GlobalOp> globals) {
  int64_t size = 0;
  for (GlobalOp global : globals) {
    auto element = ElementType::get(global.getValueAttr().getElementType());
    int64_t bytes = countElements({countElements(global.getType().getShape()),
                                   element ? element.getBytes() : 0});
    if (bytes > maxBytes - size)
      return global.emitError("the constants take more than 16 GiB");
    size += llvm::alignTo(bytes, runtime::alignment);
  }
  return size;
}

static LogicalResult pack(ModuleOp module, ArrayRef<GlobalOp> globals,
                          Counter &numShared) {
  if (module->hasAttr(constantsAttrName) ||
      module->hasAttr(constantsFileAttrName))
    return globals.front()->emitError(
        "the module's constants were packed without this one");
  FailureOr<int64_t> bound = boundSize(globals);
  if (failed(bound))
    return failure();
  Type byte = Builder(module).getIntegerType(8, /*isSigned=*/false);
  Tensor blob = Tensor::allocate(ElementType::get(byte), {*bound});
  char *start = blob.getMutableData();
  int64_t size = 0;
  DenseMap<StringRef, int64_t> offsets;
  for (GlobalOp global : globals) {
    Tensor elements = readElements(global.getValueAttr(), global);
    if (!elements)
      return failure();
    StringRef bytes = getBytes(elements);
    int64_t offset = llvm::alignTo(size, runtime::alignment);
    if (auto known = offsets.find(bytes); known != offsets.end()) {
      offset = known->second;
      ++numShared;
    } else {
      std::fill(start + size, start + offset, 0);
      size = llvm::copy(bytes, start + offset) - start;
      offsets[{start + offset, bytes.size()}] = offset;
    }
    global.removeValueAttr();
    global.setOffset(offset);
  }
  module->setAttr(constantsAttrName,
                  engine::toAttribute(blob.view({size}, {1}), module));
  return success();
}

LogicalResult PackKrnlConstants::run(ModuleOp module) {
  SmallVector<GlobalOp> globals;
  module.walk([&](GlobalOp global) {
    if (global.getValue() &&
        countElements(global.getType().getShape()) > elisionThreshold)
      globals.push_back(global);
  });
  if (!globals.empty() && failed(pack(module, globals, numShared)))
    return failure();
  return moveToFile ? moveConstantsToFile(module, filename) : success();
}
