// Builds `rewrightModel`, field by field as rewright/Runtime/Internal.h has it.

#include "Backend.h"

#include "rewright/Dialect/Krnl/Native.h"
#include "rewright/Dialect/ONNX/Types.h"
#include "rewright/Driver/Files.h"
#include "rewright/Runtime/Internal.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace rewright;
using mlir::ArrayAttr;
using mlir::StringAttr;

/// Code reaches the library's own data by offsets of 32 bits.
constexpr size_t maxEmbeddedBytes = size_t(1792) << 20;

/// Element `index` of an array, or null if there is none of this kind.
template <typename T>
static T getField(mlir::Attribute fields, size_t index) {
  auto array = dyn_cast<ArrayAttr>(fields);
  return array && index < array.size() ? dyn_cast<T>(array[index]) : nullptr;
}

static Error refuseAttribute(StringRef name) {
  return createStringError("the module's '" + name + "' is malformed");
}

namespace {
class Describer {
public:
  Describer(mlir::ModuleOp module, Module &code)
      : module(module), code(code), context(code.getContext()) {}

  Error addPorts(StringRef attrName);
  Error addConstants(const std::string &scratch);
  void addWord(uint64_t value) { fields.push_back(getInt(64, value)); }

  void finish() {
    GlobalVariable *model = define(ConstantStruct::getAnon(fields));
    model->setName("rewrightModel");
    model->setLinkage(GlobalValue::ExternalLinkage);
    model->setVisibility(GlobalValue::HiddenVisibility);
  }

private:
  Expected<Constant *> describePort(StringRef name, mlir::RankedTensorType type,
                                    ArrayAttr symbols);
  Expected<Constant *> embed(mlir::Attribute value, const std::string &scratch);

  Constant *getInt(unsigned bits, uint64_t value) {
    return ConstantInt::get(context, APInt(bits, value));
  }
  GlobalVariable *define(Constant *value) {
    return new GlobalVariable(code, value->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, value);
  }
  Constant *define(StringRef text) {
    return define(ConstantDataArray::getString(context, text));
  }
  /// A struct of equal fields is laid out like an array, and may be empty.
  Constant *define(ArrayRef<Constant *> items) {
    return define(ConstantStruct::getAnon(context, items));
  }

  mlir::ModuleOp module;
  Module &code;
  LLVMContext &context;
  SmallVector<Constant *> fields;
};
} // namespace

Expected<Constant *> Describer::describePort(StringRef name,
                                             mlir::RankedTensorType type,
                                             ArrayAttr symbols) {
  int64_t number = onnx::toDataType(type.getElementType());
  if (!runtime::findDataType(number))
    return createStringError(
        formatv("'{0}': an input or output cannot have elements of {1}", name,
                type.getElementType())
            .str());
  if (std::ssize(symbols) != type.getRank() ||
      !all_of(symbols, IsaPred<StringAttr>))
    return createStringError("'" + name + "' needs a string for each axis in " +
                             krnl::symbolsAttrName);
  SmallVector<Constant *> extents, names;
  for (auto [extent, symbol] :
       zip(type.getShape(), symbols.getAsValueRange<StringAttr>())) {
    extents.push_back(getInt(64, std::max<int64_t>(extent, -1)));
    names.push_back(define(symbol));
  }
  return ConstantStruct::getAnon({define(name), getInt(32, number),
                                  getInt(32, type.getRank()), define(extents),
                                  define(names)});
}

Error Describer::addPorts(StringRef attrName) {
  auto list = module->getAttrOfType<ArrayAttr>(attrName);
  if (!list)
    return createStringError("the module has no krnl.entry_point");
  SmallVector<Constant *> ports;
  StringSet<> seen;
  for (mlir::Attribute port : list) {
    auto name = getField<StringAttr>(port, 0);
    auto type = getField<mlir::TypeAttr>(port, 1);
    auto symbols = getField<ArrayAttr>(port, 2);
    if (!name || !type || !symbols ||
        !isa<mlir::RankedTensorType>(type.getValue()))
      return refuseAttribute(attrName);
    if (attrName == krnl::inputsAttrName && !seen.insert(name).second)
      return createStringError("two inputs are called '" + name.str() + "'");
    if (Error error =
            describePort(name, cast<mlir::RankedTensorType>(type.getValue()),
                         symbols)
                .moveInto(ports.emplace_back()))
      return error;
  }
  addWord(ports.size());
  fields.push_back(define(ports));
  return Error::success();
}

/// The assembler includes the bytes, so no pass of LLVM sees them.
Expected<Constant *> Describer::embed(mlir::Attribute value,
                                      const std::string &scratch) {
  Tensor elements = krnl::readElements(value, module);
  if (!elements)
    return refuseAttribute(krnl::constantsAttrName);
  StringRef bytes = krnl::getBytes(elements);
  if (bytes.size() > maxEmbeddedBytes)
    return createStringError("constants of over 1.75 GiB do not fit in a "
                             "library; pass --constants-file");
  if (Error error = writeAtomically(scratch, [&](raw_ostream &os) {
        os << bytes;
        return Error::success();
      }))
    return error;
  std::string assembly;
  raw_string_ostream os(assembly);
  os << ".pushsection .rodata.constants, \"a\"\n.balign " << runtime::alignment
     << "\nrewrightConstants:\n.incbin \"";
  os.write_escaped(scratch) << "\"\n.popsection\n";
  code.appendModuleInlineAsm(assembly);
  GlobalVariable *start =
      code.getOrInsertGlobal("rewrightConstants", Type::getInt8Ty(context));
  start->setVisibility(GlobalValue::HiddenVisibility);
  return start;
}

Error Describer::addConstants(const std::string &scratch) {
  Constant *null = ConstantPointerNull::get(PointerType::getUnqual(context));
  Constant *data = null, *file = null;
  SmallVector<int64_t, 3> words(3);
  if (mlir::Attribute moved = module->getAttr(krnl::constantsFileAttrName)) {
    auto name = getField<StringAttr>(moved, 0);
    auto identity = getField<mlir::DenseI64ArrayAttr>(moved, 1);
    if (!name || !identity || identity.size() != 3)
      return refuseAttribute(krnl::constantsFileAttrName);
    file = define(name.getValue());
    words = to_vector<3>(identity.asArrayRef());
  } else if (mlir::Attribute value = module->getAttr(krnl::constantsAttrName)) {
    if (Error error = embed(value, scratch).moveInto(data))
      return error;
  }
  fields.append({data, file});
  for (int64_t word : words)
    addWord(word);
  return Error::success();
}

Error rewright::describeModel(mlir::ModuleOp module, const Target &target,
                              const std::string &scratch, Module &code) {
  Describer describer(module, code);
  for (StringRef name : {krnl::inputsAttrName, krnl::outputsAttrName})
    if (Error error = describer.addPorts(name))
      return error;
  describer.addWord(target.features);
  if (Error error = describer.addConstants(scratch))
    return error;
  describer.finish();
  return Error::success();
}
