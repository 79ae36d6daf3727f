include "rewright/Pass.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/Tensor/IR/TensorBase.td"

def ConstantFold : CppPass<"constant-fold"> {
  let summary = "Fold the ops of any dialect, and erase the constants they used";
  let description = [{
    Visits each op once, producers first, and applies no canonicalization pattern.

    | ops | folded by |
    |---|---|
    | TOSA | the constant engine, as in `--tosa-layerwise-constant-fold=aggressive-reduce-constant` |
    | common elementwise `arith` and `math` ops on tensors | the constant engine, which also reads `dense_resource` constants |
    | all others | their own folders |

    The engine leaves an op alone if its result is poison or undefined, or takes
    over 4 KiB and over four times as much as its inputs.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::tensor::TensorDialect"];
  let statistics = [Statistic<"numFolded", "folded", "Ops folded">];
  let examples = [
    Example<[{
      func.func @offset() -> index {
        %c2 = arith.constant 2 : index
        %c5 = arith.constant 5 : index
        %row = affine.apply affine_map<(i) -> (i * 16)>(%c2)
        %offset = arith.addi %row, %c5 : index
        return %offset : index
      }
    }], [{
      CHECK-LABEL: @offset
      CHECK-NEXT: arith.constant 37 : index
      CHECK-NEXT: return
    }]>,
  ];
}
