include "rewright/Pass.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"
include "mlir/Dialect/Math/IR/MathOps.td"
include "mlir/Dialect/Tosa/IR/TosaOps.td"

// -(-x) -> x
def NegOfNeg : Pat<(Arith_NegFOp (Arith_NegFOp $x, $_), $_), (replaceWithValue $x)>;
def Negations : PatternSet { let patterns = [NegOfNeg]; }

// x * c -> x + x, where c is the option `factor`
def DoubleByAdding : CppPattern<Arith_MulIOp>;

def Tidy : RewritePass<"tidy", "::mlir::func::FuncOp"> {
  let options = [IntOption<"factor", 2, "The constant to look for">];
  // max(x, -x) -> |x|, in a dialect that the input does not load
  let patterns = [Pat<(Arith_MaximumFOp $x, (Arith_NegFOp $x, $_), $flags),
                      (Math_AbsFOp $x, $flags)>];
  let cppPatterns = [Negations, DoubleByAdding];
}

def FoldOnly : RewritePass<"fold-only"> { let fold = true; }

def Strict : RewritePass<"strict", "::mlir::func::FuncOp"> {
  let patterns = [NegOfNeg];
  let needs = [StaticShapes, No<[Ops<[Arith_DivFOp]>]>,
               Only<[Dialects<[Arith_Dialect], except = [Arith_RemFOp]>,
                     AnyOps<"op->hasTrait<OpTrait::IsTerminator>()", "end a block">]>];
  let eliminates = [Ops<[Arith_NegFOp], "op->getResult(0).getType().isF32()", "give f32">];
}

def AddToSub : Pat<(Arith_AddFOp $x, $y, $flags), (Arith_SubFOp $x, $y, $flags)>;
def SubToAdd : Pat<(Arith_SubFOp $x, $y, $flags), (Arith_AddFOp $x, $y, $flags)>;
def Cycle : RewritePass<"cycle"> { let patterns = [AddToSub, NegOfNeg, SubToAdd]; }

def Pretend : CppPattern<Arith_AddFOp, [{ return success(); }]>;
def Idle : RewritePass<"idle"> { let cppPatterns = [Pretend]; }
