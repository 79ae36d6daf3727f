include "rewright/Pass.td"
include "Money.td"

def LowerCents : CppConversion<Money_CentsOp, [{
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, op.getValueAttr());
  return success();
}]>;

def LowerAdd : CppConversion<Money_AddOp, [{
  rewriter.replaceOpWithNewOp<arith::AddIOp>(op, adaptor.getLhs(), adaptor.getRhs());
  return success();
}]>;

def LowerMoney : ConversionPass<"lower-money", "::mlir::ModuleOp"> {
  let illegal = [Dialects<[Money_Dialect]>];
  let legal = [Ops<[Money_OweOp], [{ op->hasAttr("keep") }], "are marked to stay">];
  let cppPatterns = [LowerCents, LowerAdd];
  let typeRules = [TypeRule<"::money::AmountType", [{
    return IntegerType::get(type.getContext(), 64);
  }]>];
}
