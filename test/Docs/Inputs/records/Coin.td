// One of everything that the site shows, with text that tries to be more than text.

include "rewright/Dialect.td"
include "rewright/Pass.td"

defvar Awkward = [{"double" 'single' {{ 7*7 }} {% raw %} \\ \" C:\new &amp; <script>window.injected = 1</script> <img src=x onerror="window.injected = 2"> [click](javascript:window.injected=3) table[i](x) {: onclick="window.injected = 4" } --8<-- naïve 日本語}];

def Coin_Dialect : GeneratedDialect<"coin"> {
  let summary = Awkward;
  let description = Awkward;
}

def Coin_Side : TypeDef<Coin_Dialect, "Side"> {
  let mnemonic = "side";
  let summary = "heads or tails";
}

def Coin_FlipOp : Op<Coin_Dialect, "flip", [Pure]> {
  let summary = Awkward;
  let description = "Shows the obverse. See [broadcasting](Elsewhere.md).";
  let arguments = (ins Coin_Side:$input);
  let results = (outs Coin_Side:$result);
  let assemblyFormat = "$input attr-dict";
}

def Coin_KeepOp : Op<Coin_Dialect, "keep"> {
  let assemblyFormat = "attr-dict";
}

def Coin_SpinOp : Op<Coin_Dialect, "spin"> {
  let assemblyFormat = "attr-dict";
}

def FlipTwice : Pat<(Coin_FlipOp (Coin_FlipOp $x)), (replaceWithValue $x)>, Canonical;

def LowerFlip : CppConversion<Coin_FlipOp, [{
  Value one = arith::ConstantIntOp::create(rewriter, op.getLoc(), 1, 1);
  rewriter.replaceOpWithNewOp<arith::XOrIOp>(op, adaptor.getInput(), one);
  return success();
}]>;

def Metal : OptionEnum<[Choice<"gold", Awkward>, Choice<"old-copper">]>;

def LowerCoin : ConversionPass<"lower-coin", "::mlir::ModuleOp"> {
  let summary = Awkward;
  let description = Awkward # [{

# A heading {: onclick="window.injected = 5" }

- an *item*
- with `code <b>`, `--cse` and [the guide](../../guide.md#minting)

| left | right |
|---|---|
| 1 | ![picture](https://example.invalid/picture.png) |

```mlir
%0 = coin.flip %x // </code><script>window.injected = 6</script>
```
}];
  let options = [
    EnumOption<"metal", Metal, "old-copper", Awkward>,
    IntOption<"weight", 3, "In grams", 1, 9>,
    StringListOption<"mints", ["a \"b\""], "Where it is made">
  ];
  let needs = [No<[Ops<[Coin_SpinOp], "true", "are <anywhere>">]>];
  let illegal = [Dialects<[Coin_Dialect]>];
  let legal = [Ops<[Coin_KeepOp]>];
  let cppPatterns = [LowerFlip];
  let typeRules = [TypeRule<"::coin::SideType", [{
    return IntegerType::get(type.getContext(), 1);
  }]>];
  let examples = [Example<[{
    func.func @toss(%x: !coin.side) -> !coin.side {
      coin.keep
      %0 = coin.flip %x
      return %0 : !coin.side
    }
  }], "// CHECK: arith.xori", "metal=gold weight=2">, Example<[{
    func.func @toss() {
      coin.spin
      return
    }
  }], "// CHECK: coin.spin", fails = true>];
}

def Mint : Pipeline<"mint", "::mlir::ModuleOp"> {
  let summary = "Lower coins and tidy up";
  let steps = [
    Run<"lower-coin", "weight=5", ["metal"]>,
    UntilStable<[Run<"constant-fold">, UntilStable<[Run<"cse">], 3>], 7>,
    Run<"tosa-validate">
  ];
}
