#include "Exporter.h"

#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace rewright::onnx;

void Names::claim(Value value, StringAttr name) {
  if (!name.empty() && !values.contains(value) && taken.insert(name).second)
    values[value] = name;
}

Names::Names(func::FuncOp function, ArrayRef<StringRef> inputs,
             ArrayRef<StringRef> outputs, llvm::BumpPtrAllocator &storage)
    : saver(storage) {
  for (auto [name, argument] : llvm::zip(inputs, function.getArguments()))
    values[argument] = name;
  taken.insert_range(inputs);
  for (auto [name, value] :
       llvm::zip(outputs, function.front().back().getOperands()))
    if (taken.insert(name).second)
      values.try_emplace(value, name);

  // Of the ops that a rewrite gave one location, the last has the old value.
  DenseSet<std::pair<Block *, StringAttr>> nodeNames;
  function.getBody().walk<WalkOrder::PostOrder, ReverseIterator>(
      [&](Operation *op) {
        if (op->hasTrait<OpTrait::IsTerminator>())
          return;
        Origin origin = Origin::of(op->getLoc());
        ArrayRef<StringAttr> left = origin.outputs;
        for (Value result : op->getResults())
          if (!isNone(result) && !left.empty())
            claim(result, left.consume_front());
        for (Region &region : op->getRegions())
          for (BlockArgument argument : region.getArguments())
            for (StringAttr name : Origin::of(argument.getLoc()).outputs)
              claim(argument, name);
        if (origin.name && !origin.name.empty() &&
            !isa<ConstantOp, NoneOp>(op) &&
            nodeNames.insert({op->getBlock(), origin.name}).second)
          nodes[op] = origin.name;
      });
}

StringRef Names::makeFresh(StringRef stem) {
  StringRef name;
  do
    name = saver.save(stem + "_" + Twine(++counter));
  while (!taken.insert(name).second);
  return name;
}

StringRef Names::get(Value value) {
  if (isNone(value))
    return "";
  StringRef &name = values[value];
  if (name.empty()) {
    Origin origin = Origin::of(value.getLoc());
    name = makeFresh(origin.outputs.empty() ? "v" : origin.outputs[0].strref());
  }
  return name;
}
