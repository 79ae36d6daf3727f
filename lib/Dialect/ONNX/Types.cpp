#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

template <typename T>
static Type make(MLIRContext *context) {
  return T::get(context);
}
template <unsigned Width>
static Type makeSigned(MLIRContext *context) {
  return IntegerType::get(context, Width);
}
template <unsigned Width>
static Type makeUnsigned(MLIRContext *context) {
  return IntegerType::get(context, Width, IntegerType::Unsigned);
}
template <typename T>
static Type makeComplex(MLIRContext *context) {
  return ComplexType::get(T::get(context));
}

/// In the order of `TensorProto.DataType`, from 1 on.
constexpr Type (*dataTypeMakers[])(MLIRContext *) = {make<Float32Type>,
                                                     makeUnsigned<8>,
                                                     makeSigned<8>,
                                                     makeUnsigned<16>,
                                                     makeSigned<16>,
                                                     makeSigned<32>,
                                                     makeSigned<64>,
                                                     make<StringType>,
                                                     makeSigned<1>,
                                                     make<Float16Type>,
                                                     make<Float64Type>,
                                                     makeUnsigned<32>,
                                                     makeUnsigned<64>,
                                                     makeComplex<Float32Type>,
                                                     makeComplex<Float64Type>,
                                                     make<BFloat16Type>,
                                                     make<Float8E4M3FNType>,
                                                     make<Float8E4M3FNUZType>,
                                                     make<Float8E5M2Type>,
                                                     make<Float8E5M2FNUZType>,
                                                     makeUnsigned<4>,
                                                     makeSigned<4>,
                                                     make<Float4E2M1FNType>,
                                                     make<Float8E8M0FNUType>,
                                                     makeUnsigned<2>,
                                                     makeSigned<2>};

void ONNXDialect::listDataTypes() {
  for (auto maker : dataTypeMakers)
    dataTypes.push_back(maker(getContext()));
}

static ArrayRef<Type> getDataTypes(MLIRContext *context) {
  return context->getLoadedDialect<ONNXDialect>()->dataTypes;
}

Type onnx::fromDataType(MLIRContext *context, int64_t dataType) {
  ArrayRef<Type> types = getDataTypes(context);
  return dataType >= 1 && dataType <= std::ssize(types) ? types[dataType - 1]
                                                        : nullptr;
}

int64_t onnx::toDataType(Type elementType) {
  ArrayRef<Type> types = getDataTypes(elementType.getContext());
  const Type *found = llvm::find(types, elementType);
  return found == types.end() ? 0 : found - types.begin() + 1;
}

Type onnx::getElementType(Value value) {
  auto tensor = value ? dyn_cast<TensorType>(value.getType()) : nullptr;
  return tensor ? tensor.getElementType() : nullptr;
}

Type onnx::getUnrankedLike(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type))
    return UnrankedTensorType::get(tensor.getElementType());
  if (auto sequence = dyn_cast<SequenceType>(type))
    return SequenceType::get(type.getContext(),
                             getUnrankedLike(sequence.getElementType()));
  if (auto optional = dyn_cast<OptionalType>(type))
    return OptionalType::get(type.getContext(),
                             getUnrankedLike(optional.getElementType()));
  return type;
}

std::optional<Dims> onnx::getDims(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return std::nullopt;
  ArrayRef<Dim> symbolic;
  if (auto encoding = dyn_cast_if_present<DimsAttr>(tensor.getEncoding()))
    if (encoding.getDims().size() == tensor.getNumDynamicDims())
      symbolic = encoding.getDims();
  Dims dims;
  for (int64_t extent : tensor.getShape())
    dims.push_back(ShapedType::isStatic(extent) ? Dim(extent)
                   : symbolic.empty()           ? Dim()
                                                : symbolic.consume_front());
  return dims;
}

RankedTensorType onnx::getTensorType(ArrayRef<Dim> dims, Type elementType) {
  SmallVector<int64_t> shape;
  Dims symbolic;
  for (const Dim &dim : dims) {
    std::optional<int64_t> extent = dim.getConstant();
    shape.push_back(extent >= 0 ? *extent : ShapedType::kDynamic);
    if (ShapedType::isDynamic(shape.back()))
      symbolic.push_back(extent ? Dim() : dim);
  }
  Attribute encoding;
  if (llvm::any_of(symbolic, std::mem_fn(&Dim::isKnown)))
    encoding = DimsAttr::get(elementType.getContext(), std::move(symbolic));
  return RankedTensorType::get(shape, elementType, encoding);
}

static Type refineTensor(TensorType preferred, TensorType other) {
  if (preferred.getElementType() != other.getElementType())
    return {};
  if (!preferred.hasRank() || !other.hasRank())
    return preferred.hasRank() ? preferred : other;
  if (failed(verifyCompatibleShape(preferred.getShape(), other.getShape())))
    return {};
  Dims dims = *getDims(preferred), others = *getDims(other);
  for (auto [dim, alternative] : llvm::zip_equal(dims, others))
    if (!dim.isKnown() || alternative.getConstant())
      dim = alternative;
  return getTensorType(dims, preferred.getElementType());
}

template <typename Container>
static Type refineContainer(Container preferred, Type other) {
  auto same = dyn_cast<Container>(other);
  Type element =
      same ? refineType(preferred.getElementType(), same.getElementType())
           : nullptr;
  return element ? Container::get(other.getContext(), element) : nullptr;
}

Type onnx::refineType(Type preferred, Type other) {
  if (preferred == other || isa<UnknownType>(other))
    return preferred;
  if (isa<UnknownType>(preferred))
    return other;
  if (isa<TensorType>(preferred) && isa<TensorType>(other))
    return refineTensor(cast<TensorType>(preferred), cast<TensorType>(other));
  if (auto map = dyn_cast<MapType>(preferred)) {
    auto same = dyn_cast<MapType>(other);
    Type value = same && same.getKeyType() == map.getKeyType()
                     ? refineType(map.getValueType(), same.getValueType())
                     : nullptr;
    return value ? MapType::get(map.getContext(), map.getKeyType(), value)
                 : nullptr;
  }
  return TypeSwitch<Type, Type>(preferred)
      .Case<SequenceType, OptionalType, SparseType>(
          [&](auto container) { return refineContainer(container, other); })
      .Default(Type());
}

static Type inferResultType(Operation *op, const Version &version,
                            const Formal &output) {
  auto tensorOf = [&](int64_t dataType) -> Type {
    Type element = fromDataType(op->getContext(), dataType);
    return element ? UnrankedTensorType::get(element) : nullptr;
  };
  if (output.variable >= 0)
    for (OpOperand &operand : op->getOpOperands())
      if (const Formal *input = version.findInput(operand.getOperandNumber());
          input && input->variable == output.variable &&
          !isa<UnknownType, NoneType>(operand.get().getType()))
        return getUnrankedLike(operand.get());

  const auto &[tensors, sequences, optionals, optionalSequences] =
      output.types.elements;
  if (sequences || optionals || optionalSequences || output.types.hasMaps)
    return {};
  if (llvm::has_single_bit(tensors))
    return tensorOf(llvm::countr_zero(tensors));
  for (StringRef name : {"to", "dtype", "output_dtype", "output_datatype"})
    if (version.findAttribute(name))
      return tensorOf(getInt(op, name).value_or(0));
  return {};
}

void onnx::inferElementTypes(Operation *op) {
  const Version *version = getVersion(op);
  if (!version)
    return;
  for (OpResult result : op->getResults())
    if (isa<UnknownType>(result.getType()))
      if (const Formal *output = version->findOutput(result.getResultNumber()))
        if (Type type = inferResultType(op, *version, *output))
          result.setType(type);
}
