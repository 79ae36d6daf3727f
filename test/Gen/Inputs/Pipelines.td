include "Options.td"
include "Rewrites.td"

def Forward : Pipeline<"forward"> {
  let options = [IntOption<"edge", 9, "Becomes tile-size">,
                 StringOption<"label", "it's {mine}", "A new default">];
  let steps = [Run<"show-options", "eager ratio=0.25 tile-size=$edge", forward = ["*"]>];
}

def Outer : Pipeline<"outer"> {
  let steps = [Run<"forward", "edge=3", forward = ["palette", "sizes=6,7"]>];
}

def Settle : Pipeline<"settle"> {
  let steps = [UntilStable<[Run<"tidy">, Run<"cse">]>,
               Run<"canonicalize", forward = ["region-simplify"]>];
}

def Grow : CppPass<"grow", "::mlir::func::FuncOp"> {
  let body = [{
    auto builder = OpBuilder::atBlockBegin(&op.front());
    arith::ConstantIndexOp::create(builder, op.getLoc(), 1);
    return success();
  }];
}
def Restless : Pipeline<"restless"> { let steps = [UntilStable<[Run<"grow">], limit = 3>]; }
def Bounded : Pipeline<"bounded"> {
  let steps = [UntilStable<[Run<"grow">], limit = 2, fails = false>];
}
