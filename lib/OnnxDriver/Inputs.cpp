#include "Inputs.h"

#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

static StringRef getName(func::FuncOp function, BlockArgument input) {
  auto name =
      function.getArgAttrOfType<StringAttr>(input.getArgNumber(), nameAttrName);
  return name ? name.getValue() : "";
}

static ElementsAttr getDefault(func::FuncOp function, BlockArgument input) {
  return function.getArgAttrOfType<ElementsAttr>(input.getArgNumber(),
                                                 defaultAttrName);
}

static void freezeInitializers(func::FuncOp function) {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  BitVector frozen(function.getNumArguments());
  for (BlockArgument input : function.getArguments()) {
    if (ElementsAttr value = getDefault(function, input)) {
      input.replaceAllUsesWith(
          ConstantOp::create(builder, input.getLoc(), value));
      frozen.set(input.getArgNumber());
    }
  }
  std::ignore = function.eraseArguments(frozen);
}

static std::optional<Dims> parseDims(StringRef text, MLIRContext *context) {
  Dims dims;
  if (text.empty())
    return dims;
  for (StringRef word : llvm::split(text, ',')) {
    word = word.trim();
    int64_t extent;
    if (word == "?")
      dims.emplace_back();
    else if (!word.getAsInteger(10, extent) && extent >= 0)
      dims.emplace_back(extent);
    else if (!word.empty() && (llvm::isAlpha(word[0]) || word[0] == '_'))
      dims.emplace_back(StringAttr::get(context, word));
    else
      return std::nullopt;
  }
  return dims;
}

static std::string formatDims(ArrayRef<Dim> dims) {
  return "[" + llvm::join(llvm::map_range(dims, std::mem_fn(&Dim::str)), ", ") +
         "]";
}

static LogicalResult setInputShape(func::FuncOp function, StringRef option) {
  auto refuse = [&] {
    return emitError(UnknownLoc::get(function.getContext()))
           << "input shape '" << option << "': ";
  };
  // A name may hold colons, as TensorFlow's "input:0" does.
  bool isNamed = option.contains(':');
  auto [name, text] =
      isNamed ? option.rsplit(':') : std::pair(StringRef(), option);
  SmallVector<StringRef> required;
  BlockArgument input;
  for (BlockArgument argument : function.getArguments()) {
    bool isRequired = !getDefault(function, argument);
    if (isRequired)
      required.push_back(getName(function, argument));
    if (isNamed ? getName(function, argument) == name : isRequired)
      input = argument;
  }
  if (!input || (!isNamed && required.size() > 1))
    return refuse() << "write NAME:EXTENTS with one of the inputs '"
                    << llvm::join(required, "', '") << "'";

  std::optional<Dims> dims = parseDims(text, function.getContext());
  if (!dims)
    return refuse() << "each extent must be a number, a name or '?', with "
                       "commas between them";
  Type element = getElementType(input);
  if (!element)
    return refuse() << "the input is not a tensor, but " << input.getType();
  Type type = refineType(getTensorType(*dims, element), input.getType());
  if (!type)
    return refuse() << "the model declares the shape "
                    << formatDims(*getDims(input.getType()));
  if (ElementsAttr value = getDefault(function, input);
      value && !refineType(type, value.getType()))
    return refuse() << "the input's initializer has " << value.getType();
  input.setType(type);
  function.setType(FunctionType::get(function.getContext(),
                                     function.getBody().getArgumentTypes(),
                                     function.getResultTypes()));
  return success();
}

LogicalResult onnx::adjustInputs(ModuleOp module,
                                 const SimplifyOptions &options) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function->hasAttr(functionAttrName) || function.isExternal())
      continue;
    if (options.freezeInitializers)
      freezeInitializers(function);
    for (StringRef option : options.inputShapes)
      if (failed(setInputShape(function, option)))
        return failure();
  }
  return success();
}
