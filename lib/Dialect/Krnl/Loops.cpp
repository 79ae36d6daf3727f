// The syntax and the verifiers of the ops that make loop nests.

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "rewright/Dialect/Krnl/Krnl.td.h"

using namespace mlir;
using namespace rewright::krnl;

ParseResult DefineLoopsOp::parse(OpAsmParser &parser, OperationState &result) {
  size_t count = 0;
  if (parser.parseInteger(count))
    return failure();
  if (count != parser.getNumResults())
    return parser.emitError(parser.getNameLoc())
           << "defines " << count << " loops, but names "
           << parser.getNumResults();
  result.types.assign(count, LoopType::get(parser.getContext()));
  return parser.parseOptionalAttrDict(result.attributes);
}

void DefineLoopsOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getNumResults();
  printer.printOptionalAttrDict((*this)->getAttrs());
}

void IterateOp::build(OpBuilder &builder, OperationState &state,
                      ValueRange loops, ArrayRef<OpFoldResult> bounds,
                      ValueRange inits) {
  auto [numbers, values] = decomposeMixedValues(bounds);
  state.addOperands(loops);
  state.addOperands(values);
  state.addOperands(inits);
  auto &properties = state.getOrAddProperties<Properties>();
  properties.static_bounds = builder.getDenseI64ArrayAttr(numbers);
  properties.operandSegmentSizes = {static_cast<int32_t>(loops.size()),
                                    static_cast<int32_t>(values.size()),
                                    static_cast<int32_t>(inits.size())};
  Block &body = state.addRegion()->emplaceBlock();
  for (Value loop : loops)
    body.addArgument(builder.getIndexType(), loop.getLoc());
  for (Value init : inits) {
    body.addArgument(init.getType(), state.location);
    state.addTypes(init.getType());
  }
}

void YieldOp::build(OpBuilder &, OperationState &) {}

SmallVector<OpFoldResult> IterateOp::getBounds() {
  return getMixedValues(getStaticBounds(), getDynamicBounds(), getContext());
}

ParseResult IterateOp::parse(OpAsmParser &parser, OperationState &result) {
  Builder &builder = parser.getBuilder();
  SmallVector<OpAsmParser::UnresolvedOperand> loops, values, inits;
  SmallVector<OpAsmParser::Argument> arguments, carried;
  SmallVector<int64_t> numbers;
  auto parseBound = [&]() -> ParseResult {
    OpAsmParser::UnresolvedOperand value;
    numbers.push_back(ShapedType::kDynamic);
    OptionalParseResult parsed = parser.parseOptionalOperand(value);
    if (!parsed.has_value())
      return parser.parseInteger(numbers.back());
    values.push_back(value);
    return *parsed;
  };
  auto parseLoop = [&] {
    arguments.emplace_back().type = builder.getIndexType();
    return failure(
        parser.parseOperand(loops.emplace_back()) || parser.parseArrow() ||
        parser.parseArgument(arguments.back()) || parser.parseEqual() ||
        parseBound() || parser.parseKeyword("to") || parseBound());
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, parseLoop))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("iter_args")) &&
      (parser.parseAssignmentList(carried, inits) ||
       parser.parseArrowTypeList(result.types)))
    return failure();
  if (parser.resolveOperands(loops, builder.getType<LoopType>(),
                             result.operands) ||
      parser.resolveOperands(values, builder.getIndexType(), result.operands) ||
      parser.resolveOperands(inits, result.types, parser.getNameLoc(),
                             result.operands))
    return failure();
  for (auto [argument, type] : llvm::zip(carried, result.types)) {
    argument.type = type;
    arguments.push_back(argument);
  }

  auto &properties = result.getOrAddProperties<Properties>();
  properties.static_bounds = builder.getDenseI64ArrayAttr(numbers);
  properties.operandSegmentSizes = {static_cast<int32_t>(loops.size()),
                                    static_cast<int32_t>(values.size()),
                                    static_cast<int32_t>(inits.size())};
  Region &region = *result.addRegion();
  if (parser.parseRegion(region, arguments))
    return failure();
  ensureTerminator(region, builder, result.location);
  return parser.parseOptionalAttrDict(result.attributes);
}

void IterateOp::print(OpAsmPrinter &printer) {
  SmallVector<OpFoldResult> bounds = getBounds();
  auto printBound = [&](OpFoldResult bound) {
    if (auto value = dyn_cast<Value>(bound))
      printer << value;
    else
      printer << cast<IntegerAttr>(cast<Attribute>(bound)).getInt();
  };
  printer << " (";
  llvm::interleaveComma(llvm::seq(getLoops().size()), printer, [&](size_t i) {
    printer << getLoops()[i] << " -> " << getIndices()[i] << " = ";
    printBound(bounds[2 * i]);
    printer << " to ";
    printBound(bounds[2 * i + 1]);
  });
  printer << ") ";
  bool carries = !getInits().empty();
  if (carries) {
    printer << "iter_args(";
    llvm::interleaveComma(llvm::seq(getInits().size()), printer, [&](size_t i) {
      printer << getCarried()[i] << " = " << getInits()[i];
    });
    printer << ") -> (" << getResultTypes() << ") ";
  }
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false, carries);
  printer.printOptionalAttrDict(
      (*this)->getAttrs(),
      {getStaticBoundsAttrName(), getOperandSegmentSizeAttr()});
}

LogicalResult IterateOp::verifyRegions() {
  llvm::SmallDenseSet<Value> seen;
  for (Value loop : getLoops())
    if (!loop.getDefiningOp<DefineLoopsOp>() || !seen.insert(loop).second)
      return emitOpError("needs distinct results of 'krnl.define_loops'");
  size_t numDynamic = llvm::count(getStaticBounds(), ShapedType::kDynamic);
  if (getStaticBounds().size() != 2 * getLoops().size() ||
      numDynamic != getDynamicBounds().size())
    return emitOpError("needs a lower and an upper bound for each loop");

  SmallVector<Type> types(getLoops().size(), IndexType::get(getContext()));
  llvm::append_range(types, getResultTypes());
  if (!llvm::equal(types, getBody()->getArgumentTypes()))
    return emitOpError("needs a body with the arguments ") << types;
  if (!llvm::equal(getInits().getTypes(), getResultTypes()) ||
      !llvm::equal(getBody()->back().getOperandTypes(), getResultTypes()))
    return emitOpError("must start with, yield and return the same types");
  return success();
}
