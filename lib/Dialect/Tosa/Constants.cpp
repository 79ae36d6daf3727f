#include "rewright/Dialect/Tosa/Constants.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Tensor/Attributes.h"
#include "rewright/Tensor/Folder.h"
#include "rewright/Tensor/Layout.h"

using namespace mlir;
using namespace rewright;

Type rewright::getStorageElementType(Type type) {
  Type element = getElementTypeOrSelf(type);
  auto quantized = dyn_cast<quant::QuantizedType>(element);
  if (!quantized)
    return element;
  if (quantized.isSigned())
    return quantized.getStorageType();
  return IntegerType::get(type.getContext(),
                          quantized.getStorageTypeIntegralWidth(),
                          IntegerType::Unsigned);
}

Tensor rewright::readConstant(Value value) {
  for (int casts = 0; casts < ConstantFolder::maxCasts; ++casts)
    if (auto cast = value.getDefiningOp<tensor::CastOp>())
      value = cast.getSource();
  Attribute attribute;
  if (!matchPattern(value, m_Constant(&attribute)))
    return {};
  return engine::fromAttribute(attribute).reinterpret(
      ElementType::get(getStorageElementType(value.getType())));
}

std::optional<int64_t> rewright::getConstantInt(Value value) {
  Tensor tensor = readConstant(value);
  if (tensor.getType().isFloat())
    return std::nullopt;
  SmallVector<int64_t> values = engine::unbroadcast(tensor).getInts();
  if (values.empty() || !llvm::all_equal(values))
    return std::nullopt;
  return values.front();
}

bool rewright::isConstantZero(Value value) {
  Tensor tensor = readConstant(value);
  return tensor && llvm::all_of(engine::unbroadcast(tensor).getFloats(),
                                [](double element) { return element == 0; });
}

Value rewright::createConstant(OpBuilder &builder, Location loc,
                               const Tensor &tensor, Type elementType) {
  Block *block = builder.getBlock();
  ElementsAttr values =
      engine::toAttribute(tensor, block ? block->getParentOp() : nullptr);
  ShapedType type = values.getShapedType();
  return tosa::ConstOp::create(
      builder, loc, elementType ? type.clone(elementType) : type, values);
}

Value rewright::createConstant(OpBuilder &builder, Location loc,
                               ArrayRef<int64_t> shape, Type elementType,
                               ArrayRef<int64_t> values) {
  ElementType storage = ElementType::get(getStorageElementType(elementType));
  return createConstant(builder, loc, Tensor::ofInts(storage, shape, values),
                        elementType);
}

Value rewright::createConstShape(OpBuilder &builder, Location loc,
                                 ArrayRef<int64_t> extents) {
  return tosa::ConstShapeOp::create(
      builder, loc, tosa::shapeType::get(builder.getContext(), extents.size()),
      builder.getIndexTensorAttr(extents));
}
