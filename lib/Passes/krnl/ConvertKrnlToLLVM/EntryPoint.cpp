#include "Lowering.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "rewright/Dialect/Krnl/Native.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::krnl;

static FailureOr<Attribute> describePort(EntryPointOp entry, StringAttr name,
                                         Type type, DictionaryAttr given) {
  Builder builder(entry);
  NamedAttrList attributes(given);
  auto refuse = [&] { return entry.emitError() << name << " "; };
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !buffer.getLayout().isIdentity() || buffer.getMemorySpace() ||
      !buffer.getElementType().isIntOrFloat())
    return refuse() << "must be a row-major memref of numbers, not " << type;

  Type element = buffer.getElementType();
  if (Attribute attribute = attributes.get(elementTypeAttrName)) {
    auto declared = dyn_cast<TypeAttr>(attribute);
    if (!declared || !declared.getValue().isIntOrFloat() ||
        declared.getValue().getIntOrFloatBitWidth() !=
            element.getIntOrFloatBitWidth())
      return refuse() << "cannot hold elements of " << attribute;
    element = declared.getValue();
  }
  Attribute symbols = attributes.get(symbolsAttrName);
  if (!symbols)
    symbols = builder.getStrArrayAttr(SmallVector<StringRef>(buffer.getRank()));
  auto tensor = RankedTensorType::get(buffer.getShape(), element);
  return Attribute(
      builder.getArrayAttr({name, TypeAttr::get(tensor), symbols}));
}

static LogicalResult
describePorts(EntryPointOp entry, StringRef attrName, ArrayAttr names,
              TypeRange types,
              function_ref<DictionaryAttr(unsigned)> getAttributes) {
  SmallVector<Attribute> ports;
  for (auto [i, name] : llvm::enumerate(names.getAsRange<StringAttr>())) {
    FailureOr<Attribute> port =
        describePort(entry, name, types[i], getAttributes(i));
    if (failed(port))
      return failure();
    ports.push_back(*port);
  }
  entry->getParentOp()->setAttr(attrName,
                                ArrayAttr::get(entry.getContext(), ports));
  return success();
}

/// Builds `rewrightEntry`, as rewright/Runtime/Internal.h declares it.
static void buildWrapper(EntryPointOp entry, func::FuncOp function,
                         const LLVMTypeConverter &converter) {
  ImplicitLocOpBuilder b(entry.getLoc(), entry);
  Location loc = entry.getLoc();
  Type pointer = b.getType<LLVM::LLVMPointerType>(), word = b.getI64Type();
  auto wrapper = func::FuncOp::create(
      b, "rewrightEntry", b.getFunctionType({pointer, pointer}, {}));
  b.setInsertionPointToStart(wrapper.addEntryBlock());
  Value words = wrapper.getArgument(0);
  int32_t position = 0;
  auto nextWord = [&]() -> Value {
    return LLVM::GEPOp::create(b, pointer, word, words,
                               ArrayRef<LLVM::GEPArg>{position++});
  };
  auto castTo = [&](Type type, Value value) {
    return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
  };

  SmallVector<Value> arguments;
  for (Type argument : function.getArgumentTypes()) {
    auto type = cast<MemRefType>(argument);
    Value data = LLVM::LoadOp::create(b, pointer, nextWord());
    SmallVector<Value> extents;
    for (int64_t extent : type.getShape())
      if (Value address = nextWord(); ShapedType::isDynamic(extent))
        extents.push_back(LLVM::LoadOp::create(b, word, address));
    arguments.push_back(
        castTo(type, describeBuffer(b, loc, converter, type, data, extents)));
  }
  auto call = func::CallOp::create(b, function, arguments);

  words = wrapper.getArgument(1);
  position = 0;
  auto store = [&](Value value) {
    LLVM::StoreOp::create(b, value, nextWord());
  };
  for (Value result : call.getResults()) {
    auto type = cast<MemRefType>(result.getType());
    MemRefDescriptor buffer(castTo(converter.convertType(type), result));
    store(buffer.alignedPtr(b, loc));
    for (unsigned axis = 0; axis < type.getRank(); ++axis)
      store(buffer.size(b, loc, axis));
  }
  func::ReturnOp::create(b);
}

LogicalResult krnl::lowerEntryPoint(EntryPointOp entry,
                                    const LLVMTypeConverter &converter) {
  Operation *module = entry->getParentOp();
  if (SymbolTable::lookupSymbolIn(module, "rewrightEntry"))
    return entry.emitError("a module can have only one entry point");
  auto function = dyn_cast_if_present<func::FuncOp>(
      SymbolTable::lookupSymbolIn(module, entry.getFunction()));
  if (!function || function.isExternal())
    return entry.emitError("the entry point must be a func.func with a body");
  if (failed(describePorts(
          entry, inputsAttrName, entry.getInputNames(),
          function.getArgumentTypes(),
          [&](unsigned i) { return function.getArgAttrDict(i); })) ||
      failed(describePorts(entry, outputsAttrName, entry.getOutputNames(),
                           function.getResultTypes(), [&](unsigned i) {
                             return function.getResultAttrDict(i);
                           })))
    return failure();
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  buildWrapper(entry, function, converter);
  entry.erase();
  return success();
}
