include "rewright/Pass.td"

def TosaInferShapes : CppPass<"tosa-infer-shapes"> {
  let summary = "Infer the ranks and extents of TOSA values";
  let description = [{
    Refines each tensor type by what the operands of its op imply, one extent at
    a time. Element types and encodings stay. Shapes travel through:

    - every TOSA op but `tosa.custom`, and `tensor.cast`;
    - shape expressions such as `tosa.dim` and `tosa.concat_shape`, even if only
      some of their entries are known;
    - `tosa.cond_if`, `tosa.while_loop` and `scf.if`, `for`, `while`,
      `index_switch` and `execute_region`, whose values keep what holds on every
      branch and trip;
    - `tosa.variable_read`, from the type of the variable;
    - `func.call`: results come from the callee's body, and a private function
      knows what all of its calls agree on.

    Valid IR stays valid, and a second run changes nothing. An op that needs the
    declared type, such as `func.return`, reads a `tensor.cast`. Elementwise
    operands that turn out to differ in rank are reshaped as by
    `--tosa-make-broadcastable`. An op whose operands turn out to contradict each
    other keeps its types and gets a warning.

    Limits: shapes travel forwards only, and not through the block arguments of
    `cf` branches. A function is analyzed once for all of its calls. An
    elementwise op with an unranked operand gets no rank, since that operand may
    have the greatest.

    The pass runs on a module or, like upstream's, under `func.func`. There it
    works on functions in parallel and does not follow calls.

    Unlike upstream's pass, it does not take a bias of length one for the number
    of channels, and it handles loops that change a rank and pools whose input is
    unranked.
  }];
  let replacesUpstream = true;
  let dependentDialects = ["::mlir::tensor::TensorDialect",
                           "::mlir::tosa::TosaDialect"];
  let options = [
    BoolOption<"refine-signatures", false,
               "Refine function results too, and the arguments of private "
               "functions. Functions that are named by anything but a call "
               "keep their signatures">
  ];
  let statistics = [
    Statistic<"numCasts", "casts", "Casts inserted">,
    Statistic<"numReshapes", "reshapes", "Reshapes inserted to equalize ranks">
  ];
  let examples = [
    Example<[{
      func.func @f(%a: tensor<?x3xf32>, %b: tensor<4x1xf32>) -> tensor<*xf32> {
        %sum = tosa.add %a, %b : (tensor<?x3xf32>, tensor<4x1xf32>) -> tensor<*xf32>
        return %sum : tensor<*xf32>
      }
    }], [{
      // CHECK: %[[SUM:.*]] = tosa.add {{.*}} -> tensor<4x3xf32>
      // CHECK: tensor.cast %[[SUM]] : tensor<4x3xf32> to tensor<*xf32>
    }]>,
    Example<[{
      func.func private @grow(%x: tensor<*xf32>) -> tensor<*xf32> {
        %y = tosa.concat %x, %x {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
        return %y : tensor<*xf32>
      }
      func.func @main(%a: tensor<2x3xf32>) -> tensor<*xf32> {
        %x = tensor.cast %a : tensor<2x3xf32> to tensor<*xf32>
        %y = call @grow(%x) : (tensor<*xf32>) -> tensor<*xf32>
        return %y : tensor<*xf32>
      }
    }], [{
      // CHECK: @grow(%{{.*}}: tensor<2x3xf32>) -> tensor<4x3xf32>
      // CHECK: @main(%{{.*}}: tensor<2x3xf32>) -> tensor<4x3xf32>
      // CHECK-NOT: tensor.cast
    }], "refine-signatures">
  ];
}
