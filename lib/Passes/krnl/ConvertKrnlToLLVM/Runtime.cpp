// Buffers and failures, as calls of what rewright/Runtime/Internal.h declares.

#include "Lowering.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "rewright/Dialect/Krnl/Native.h"
#include "rewright/Runtime/Internal.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::krnl;

Value krnl::describeBuffer(OpBuilder &builder, Location loc,
                           const LLVMTypeConverter &converter, MemRefType type,
                           Value data, ValueRange dynamicExtents) {
  auto buffer =
      MemRefDescriptor::poison(builder, loc, converter.convertType(type));
  buffer.setAllocatedPtr(builder, loc, data);
  buffer.setAlignedPtr(builder, loc, data);
  buffer.setConstantOffset(builder, loc, 0);
  Value stride = createWord(builder, loc, 1);
  size_t numLeft = dynamicExtents.size();
  for (unsigned axis = type.getRank(); axis-- > 0;) {
    Value extent = type.isDynamicDim(axis)
                       ? dynamicExtents[--numLeft]
                       : createWord(builder, loc, type.getDimSize(axis));
    buffer.setSize(builder, loc, axis, extent);
    buffer.setStride(builder, loc, axis, stride);
    if (axis > 0)
      stride = LLVM::MulOp::create(builder, loc, stride, extent);
  }
  return buffer;
}

namespace {
/// What the patterns build with, at one op.
struct Emitter : ImplicitLocOpBuilder {
  Emitter(Location loc, ConversionPatternRewriter &rewriter,
          const LLVMTypeConverter &converter, SymbolTable &symbols)
      : ImplicitLocOpBuilder(loc, rewriter), rewriter(rewriter),
        converter(converter), symbols(symbols) {}

  Value word(int64_t value) { return createWord(*this, getLoc(), value); }

  Value advance(Value address, Type element, Value count) {
    return LLVM::GEPOp::create(*this, pointer, element, address, count);
  }

  Value getData(Value buffer) {
    return MemRefDescriptor(buffer).alignedPtr(*this, getLoc());
  }

  Value describe(MemRefType type, Value data, ValueRange extents = {}) {
    return describeBuffer(*this, getLoc(), converter, type, data, extents);
  }

  Type getElement(MemRefType type) {
    return converter.convertType(type.getElementType());
  }

  /// The size of `count` elements.
  Value countBytes(MemRefType type, Value count) {
    Value null = LLVM::ZeroOp::create(*this, pointer);
    return LLVM::PtrToIntOp::create(*this, getI64Type(),
                                    advance(null, getElement(type), count));
  }

  /// Returns a pointer, or nothing.
  Value call(StringRef name, ValueRange arguments, bool hasResult) {
    auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (!function) {
      OpBuilder detached(getContext());
      function = LLVM::LLVMFuncOp::create(
          detached, symbols.getOp()->getLoc(), name,
          LLVM::LLVMFunctionType::get(hasResult ? pointer
                                                : getType<LLVM::LLVMVoidType>(),
                                      llvm::to_vector(arguments.getTypes())));
      symbols.insert(function);
    }
    auto op = LLVM::CallOp::create(*this, function, arguments);
    return hasResult ? op.getResult() : Value();
  }

  /// The address of constant bytes.
  Value intern(StringRef bytes, uint64_t alignment) {
    OpBuilder detached(getContext());
    auto global = LLVM::GlobalOp::create(
        detached, getLoc(), LLVM::LLVMArrayType::get(getI8Type(), bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, "bytes",
        getStringAttr(bytes), alignment);
    symbols.insert(global);
    return LLVM::AddressOfOp::create(*this, global);
  }

  ConversionPatternRewriter &rewriter;
  const LLVMTypeConverter &converter;
  SymbolTable &symbols;
  Type pointer = getType<LLVM::LLVMPointerType>();
};
} // namespace

/// The size is -1, which the runtime refuses, if it is negative or overflows.
static LogicalResult lower(Emitter &e, memref::AllocOp op,
                           memref::AllocOp::Adaptor adaptor) {
  MemRefType type = op.getType();
  SmallVector<Value> factors = adaptor.getDynamicSizes();
  factors.push_back(e.word(countElements(
      llvm::filter_to_vector(type.getShape(), ShapedType::isStatic))));
  Value size = e.countBytes(type, e.word(1));
  Value isBad = LLVM::ConstantOp::create(e, e.getI1Type(), 0);
  auto pair = LLVM::LLVMStructType::getLiteral(e.getContext(),
                                               {e.getI64Type(), e.getI1Type()});
  for (Value factor : factors) {
    Value product = LLVM::SMulWithOverflowOp::create(e, pair, size, factor);
    size = LLVM::ExtractValueOp::create(e, product, 0);
    isBad = LLVM::OrOp::create(e, isBad,
                               LLVM::ExtractValueOp::create(e, product, 1));
    isBad = LLVM::OrOp::create(
        e, isBad,
        LLVM::ICmpOp::create(e, LLVM::ICmpPredicate::slt, factor, e.word(0)));
  }
  size = LLVM::SelectOp::create(e, isBad, e.word(-1), size);
  Value data = e.call("rewrightAllocate", size, /*hasResult=*/true);
  e.rewriter.replaceOp(op, e.describe(type, data, adaptor.getDynamicSizes()));
  return success();
}

static LogicalResult lower(Emitter &e, memref::DeallocOp op,
                           memref::DeallocOp::Adaptor adaptor) {
  e.call("rewrightDeallocate",
         MemRefDescriptor(adaptor.getMemref()).allocatedPtr(e, op.getLoc()),
         /*hasResult=*/false);
  e.rewriter.eraseOp(op);
  return success();
}

static LogicalResult lower(Emitter &e, cf::AssertOp op,
                           cf::AssertOp::Adaptor adaptor) {
  Block *before = op->getBlock();
  Block *after = e.rewriter.splitBlock(before, op->getIterator());
  Block *onFailure = e.createBlock(after);
  e.call("rewrightFail", e.intern(op.getMsg().str() + '\0', 1),
         /*hasResult=*/false);
  LLVM::UnreachableOp::create(e);
  e.setInsertionPointToEnd(before);
  LLVM::CondBrOp::create(e, adaptor.getArg(), after, onFailure);
  e.rewriter.eraseOp(op);
  return success();
}

static LogicalResult lower(Emitter &e, GlobalOp op, GlobalOp::Adaptor) {
  Value data;
  if (std::optional<uint64_t> offset = op.getOffset()) {
    Operation *module = e.symbols.getOp();
    if (!module->hasAttr(constantsAttrName) &&
        !module->hasAttr(constantsFileAttrName))
      return op.emitError("the module has no packed constants");
    data = e.advance(e.call("rewrightGetConstants", {}, /*hasResult=*/true),
                     e.getI8Type(), e.word(*offset));
  } else {
    Tensor elements = readElements(op.getValueAttr(), op);
    if (!elements)
      return failure();
    data = e.intern(getBytes(elements), runtime::alignment);
  }
  e.rewriter.replaceOp(op, e.describe(op.getType(), data));
  return success();
}

static LogicalResult lower(Emitter &e, GetRefOp op, GetRefOp::Adaptor adaptor) {
  Value data = e.advance(e.getData(adaptor.getPool()), e.getI8Type(),
                         adaptor.getOffset());
  e.rewriter.replaceOp(op, e.describe(op.getType(), data, adaptor.getSizes()));
  return success();
}

static LogicalResult lower(Emitter &e, MemcpyOp op, MemcpyOp::Adaptor adaptor) {
  MemRefType type = op.getTarget().getType();
  Value target = e.advance(e.getData(adaptor.getTarget()), e.getElement(type),
                           adaptor.getTargetOffset());
  Value source = e.advance(e.getData(adaptor.getSource()), e.getElement(type),
                           adaptor.getSourceOffset());
  LLVM::MemcpyOp::create(e, target, source,
                         e.countBytes(type, adaptor.getCount()),
                         /*isVolatile=*/false);
  e.rewriter.eraseOp(op);
  return success();
}

namespace {
template <typename Op>
struct Lowering : ConvertOpToLLVMPattern<Op> {
  /// It comes before upstream's pattern for the op.
  Lowering(const LLVMTypeConverter &converter, SymbolTable &symbols)
      : ConvertOpToLLVMPattern<Op>(converter, /*benefit=*/2), symbols(symbols) {
  }

  LogicalResult
  matchAndRewrite(Op op, typename Op::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Emitter emitter(op.getLoc(), rewriter, *this->getTypeConverter(), symbols);
    return lower(emitter, op, adaptor);
  }

  SymbolTable &symbols;
};
} // namespace

void krnl::populateRuntimePatterns(const LLVMTypeConverter &converter,
                                   SymbolTable &symbols,
                                   RewritePatternSet &patterns) {
  patterns.add<Lowering<memref::AllocOp>, Lowering<memref::DeallocOp>,
               Lowering<cf::AssertOp>, Lowering<GlobalOp>, Lowering<GetRefOp>,
               Lowering<MemcpyOp>>(converter, symbols);
}
