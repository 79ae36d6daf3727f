// The microscaling formats, in which a block of values shares one scale.

#include "Evaluate.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "rewright/Tensor/Attributes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::engine;
using namespace rewright::tosa_fold;

bool tosa_fold::isMxInt8(Type type) {
  return isa<tosa::mxint8Type>(getElementTypeOrSelf(type));
}

Tensor tosa_fold::readMxInt8(ElementsAttr values) {
  ShapedType type =
      values.getShapedType().clone(IntegerType::get(values.getContext(), 8));
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(values))
    return fromAttribute(
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));
  auto strings = dyn_cast<DenseStringElementsAttr>(values);
  if (!strings)
    return {};
  SmallVector<int64_t> codes;
  for (StringRef text : strings.getRawStringData())
    if (!text.consume_front("0x") || text.size() != 2 ||
        text.getAsInteger(16, codes.emplace_back()))
      return {};
  return Tensor::ofInts(ElementType::get(type.getElementType()),
                        type.getShape(), codes);
}

ElementsAttr tosa_fold::writeMxInt8(ShapedType type, const Tensor &tensor) {
  SmallVector<std::string> strings;
  for (int64_t code : (tensor.isSplat() ? front(tensor) : tensor).getInts())
    strings.push_back("0x" + llvm::utohexstr(uint8_t(code), false, 2));
  return DenseStringElementsAttr::get(type,
                                      llvm::to_vector_of<StringRef>(strings));
}

/// data * scale in f64, where that is exact.
static Tensor dequantize(const Tensor &data, const Tensor &scale,
                         tosa::BlockSize blockSize) {
  if (!canExpand(data) || scale.getRank() == 0)
    return {};
  Extents shape(scale.getShape()), blocks(scale.getShape());
  shape.back() = countElements({shape.back(), int64_t(blockSize)});
  if (data.getShape() != ArrayRef(shape))
    return {};
  ElementType f64 = scale.getType().getWidest();
  blocks.push_back(1);
  Tensor factors = reshape(convert(scale, f64), blocks);
  // An mxint8 has six fraction bits.
  if (!data.getType().isFloat())
    factors = binary(BinaryOp::Divide, factors, scalarLike(factors, 64));
  blocks.back() = int64_t(blockSize);
  return reshape(
      binary(BinaryOp::Multiply, reshape(convert(data, f64), blocks), factors),
      shape);
}

Tensor tosa_fold::evaluateBlockScaled(const FoldRequest &request) {
  ArrayRef<Tensor> in = request.operands;
  if (auto op = dyn_cast<tosa::CastFromBlockScaledOp>(request.op))
    return convert(dequantize(in[0], in[1], op.getBlockSize()),
                   getResultType(request));

  auto op = dyn_cast<tosa::MatmulTBlockScaledOp>(request.op);
  if (!op || in[0].getRank() != 3 || in[2].getRank() != 3)
    return {};
  ArrayRef<int64_t> left = in[0].getShape();
  int64_t columns = in[2].getShape()[1];
  Extents right{left[0], left[2], columns};
  ElementType type = getResultType(request);
  if (!request.admits({left[0], left[1], columns}, type) || !fitsScratch(right))
    return {};
  Tensor rhs = dequantize(in[2], in[3], op.getBlockSize());
  return convert(multiplyMatrices(dequantize(in[0], in[1], op.getBlockSize()),
                                  broadcast(transpose(rhs, {0, 2, 1}), right)),
                 type);
}
