// The verifiers of the ops on buffers, and of the entry point.

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "rewright/Dialect/Krnl/Krnl.td.h"

using namespace mlir;
using namespace rewright::krnl;

LogicalResult GlobalOp::verify() {
  if (getValue().has_value() == getOffset().has_value())
    return emitOpError("needs either a value or an offset");
  MemRefType type = getType();
  if (!type.hasStaticShape())
    return emitOpError("needs a static shape, but has ") << type;
  ElementsAttr value = getValueAttr();
  if (!value)
    return success();
  Type given = value.getElementType(), wanted = type.getElementType();
  bool sameWidth =
      given == wanted ||
      (given.isIntOrFloat() && wanted.isIntOrFloat() &&
       given.getIntOrFloatBitWidth() == wanted.getIntOrFloatBitWidth());
  if (!sameWidth || value.getNumElements() != type.getNumElements())
    return emitOpError("cannot fill ") << type << " with " << value.getType();
  return success();
}

Value GetRefOp::getViewSource() { return getPool(); }

LogicalResult GetRefOp::verify() {
  MemRefType pool = getPool().getType();
  if (!pool.getLayout().isIdentity() ||
      pool.getMemorySpace() != getType().getMemorySpace())
    return emitOpError("needs a contiguous pool in the result's memory space");
  if (getSizes().size() != getType().getNumDynamicDims())
    return emitOpError("needs one size for each dynamic extent of ")
           << getType() << ", but has " << getSizes().size();
  return success();
}

LogicalResult DimOp::verify() {
  MemRefType type = getBuffer().getType();
  if (getAxis() >= type.getShape().size())
    return emitOpError("asks for axis ")
           << getAxisAttr().getInt() << " of " << type;
  return success();
}

LogicalResult ShapeOp::verify() {
  int64_t rank = getBuffer().getType().getRank();
  if (getType().getDimSize(0) != rank)
    return emitOpError("must return ") << rank << " extents";
  return success();
}

LogicalResult EntryPointOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto function = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      *this, getFunctionAttr());
  if (!function || function.isExternal())
    return emitOpError("finds no body of a function ") << getFunctionAttr();
  if (getInputNames().size() != function.getNumArguments() ||
      getOutputNames().size() != function.getNumResults())
    return emitOpError("needs a name for each argument and result of ")
           << function.getFunctionType();
  return success();
}
