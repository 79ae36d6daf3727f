include "rewright/Dialect.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"

def Money_Dialect : GeneratedDialect<"money"> {
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}
// A second dialect in the file, with no types or attributes.
def Audit_Dialect : GeneratedDialect<"audit">;

def Currency : I32Enum<"Currency", "a currency", [
    I32EnumCase<"Euro", 0, "eur">, I32EnumCase<"Yen", 1, "jpy">]> {
  let cppNamespace = "::money";
}
def Money_CurrencyAttr : EnumAttr<Money_Dialect, Currency, "currency">;

def Money_Amount : TypeDef<Money_Dialect, "Amount"> {
  let mnemonic = "amount";
  let parameters = (ins EnumParameter<Currency>:$currency);
  let assemblyFormat = "`<` $currency `>`";
}

def Money_Priced : OpInterface<"Priced"> {
  let cppNamespace = "::money";
  let methods = [InterfaceMethod<"The op's fee", "int", "getFee", (ins), [{ return 1; }]>];
}

def Money_CentsOp : ConstantValueOp<Money_Dialect, "cents", I64Attr, Money_Amount>;

def Money_AddOp : Op<Money_Dialect, "add", [Pure, SameOperandsAndResultType, Money_Priced]> {
  let arguments = (ins Money_Amount:$lhs, Money_Amount:$rhs,
                       OptionalAttr<Arith_IntegerOverflowAttr>:$overflow);
  let results = (outs Money_Amount:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
  let hasFolder = true;
}

def Money_OweOp : Op<Money_Dialect, "owe", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Money_Amount:$input);
  let results = (outs Money_Amount:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

def Audit_NoteOp : Op<Audit_Dialect, "note"> {
  let arguments = (ins StrAttr:$text, Money_CurrencyAttr:$currency);
  let assemblyFormat = "$text attr-dict";
  let hasVerifier = true;
}

def OweTwice : Pat<(Money_OweOp (Money_OweOp $x)), (replaceWithValue $x)>, Canonical;
