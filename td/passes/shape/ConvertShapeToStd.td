include "rewright/Pass.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.td"
include "mlir/Dialect/MemRef/IR/MemRefBase.td"
include "mlir/Dialect/SCF/IR/SCFOps.td"
include "mlir/Dialect/Tensor/IR/TensorBase.td"
include "mlir/Dialect/Vector/IR/Vector.td"

defvar StandardDialects = [Arith_Dialect, ControlFlow_Dialect, MemRef_Dialect,
                           SCF_Dialect, Tensor_Dialect, Vector_Dialect];

def : Declare<[{ void addShapeLowering(::mlir::RewritePatternSet &patterns); }]>;

def ShapeToStandardConversionPatterns : PatternSet {
  let summary = "Lower the shape dialect's computations, one op at a time";
  let cppPatterns = [Populate<"addShapeLowering(patterns);", StandardDialects>];
}

def ConvertShapeToStd : CppPass<"convert-shape-to-std", "::mlir::ModuleOp"> {
  let summary = "Lower shape computations to arith, tensor and scf";
  let description = [{
    Replaces every op of the shape dialect that computes something. `!shape.size`
    becomes `index` and `!shape.shape` becomes `tensor<?xindex>` everywhere: in
    signatures, calls, branches and the regions of any op. Upstream's pass leaves
    both types, and `concat`, `div`, `num_elements`, `meet`, `min` and `max`.

    A shape of static rank, up to 64, gives straight-line code, and arithmetic
    on constant extents is done at once. A dynamic rank gives loops.

    An op that would yield an error value stops the program with a `cf.assert`
    instead, using the op's `error` message if it has one:

    | op | asserts that |
    |---|---|
    | `broadcast` | the shapes can be broadcast |
    | `meet` | the operands are equal |
    | `min`, `max` | the ranks are equal |
    | `get_extent`, `dim`, `split_at` | the index is in range |
    | `div` | the divisor is not zero |
    | `value_as_shape` | no extent is negative |
    | `shape_of` of a `with_shape` | the value has that shape |

    The assertion stands where the error arises, so a program cannot go on to
    compare or discard an error value; only an op whose result is unused is
    dropped unchecked. Results of type `index` and extent tensors have no error
    value. For them these inputs are undefined and, `meet` aside, not checked.

    Constraints (`cstr_*`, `assuming`) stay for `--convert-shape-constraints`,
    and a `shape.function_library` stays as it is. `debug_print` prints one
    extent per line. A `!shape.value_shape` must come from a `with_shape` and go
    only to shape ops, since its type does not say what it holds; any other is
    an error. Of four or more nested `reduce` ops, the outer ones become loops.

    `rewright::populateShapeToStandardConversionPatterns(patterns)` gives the
    same lowering as patterns for any driver. They change no signature, and
    reach values of the two types through `unrealized_conversion_cast`.
  }];
  let replacesUpstream = true;
  let creates = StandardDialects;
  let examples = [
    Example<[{
      func.func @elements(%t: tensor<?x3xf32>) -> !shape.size {
        %s = shape.shape_of %t : tensor<?x3xf32> -> !shape.shape
        %n = shape.num_elements %s : !shape.shape -> !shape.size
        return %n : !shape.size
      }
    }], [{
      // CHECK: func.func @elements(%[[T:.*]]: tensor<?x3xf32>) -> index
      // CHECK: %[[ROWS:.*]] = tensor.dim %[[T]], %c0
      // CHECK-NEXT: %[[N:.*]] = arith.muli %[[ROWS]], %c3
      // CHECK-NEXT: return %[[N]]
    }]>,
    Example<[{
      func.func @same(%a: !shape.size, %b: !shape.size) -> !shape.size {
        %m = shape.meet %a, %b, error = "batch sizes differ"
            : !shape.size, !shape.size -> !shape.size
        return %m : !shape.size
      }
    }], [{
      // CHECK: %[[EQUAL:.*]] = arith.cmpi eq, %arg0, %arg1
      // CHECK-NEXT: cf.assert %[[EQUAL]], "batch sizes differ"
      // CHECK-NEXT: return %arg0
    }]>
  ];
}
