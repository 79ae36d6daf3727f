include "rewright/Pass.td"
include "mlir/Dialect/Tosa/IR/TosaOpBase.td"

def ValidationProfile : OptionEnum<[
  Choice<"undefined", "No profile is named">,
  Choice<"pro_int", "Integer profile">,
  Choice<"pro_fp", "Floating-point profile">
]> {
  let retired = [
    Retired<"bi", "base inference is now 'pro_int'">,
    Retired<"mi", "main inference is now 'pro_fp'">,
    Retired<"mt", "main training is gone; 'pro_fp' has its ops">
  ];
}

def ValidationLevel : ExistingEnum<Tosa_LevelAttr.enum>;
def ValidationExtension : ExistingEnum<Tosa_ExtensionAttr.enum>;

def StrictAlignment : BoolOption<"strict-op-spec-alignment", false,
    "Also refuse what the dialect allows and the specification does not"> {
  let cppName = "strictOperationSpecAlignment";
}

def Validation : CppPass<"tosa-validate", "::mlir::ModuleOp"> {
  let summary = "Check TOSA ops against the specification and a target";
  let replacesUpstream = true;

  let description = [{
    Reports every violation, each with the value, the limit, and the profile,
    extension or level that would allow it. The IR is not changed.

    ### The target

    The target is the module's `tosa.target_env`; each of `profile`, `level` and
    `extensions` that is given replaces its part. With neither, it is both
    profiles, level `8k` and no extensions. The version of the specification is
    the attribute's, or else the first that has all the extensions.

    ```c++
    pm.addPass(createValidation(ValidationOptions()
                                    .setProfile(ValidationProfile::ProInt)
                                    .setLevel(tosa::Level::eightK)
                                    .enableStrictOperationSpecAlignment()));
    ```

    ### What is checked

    | when | what |
    |---|---|
    | always | Element types are TOSA's: no `f64`, quantized or unsigned types (`rescale` takes unsigned ones unless strict). Zero points, multipliers, shifts, tables and pad values are constants, or the target has `dynamic`. The target has the rounding mode. A variable keeps its type. |
    | always | Extents agree: batches, channels, windows, matrix products, and the results of `concat`, `mul`, `pad`, `reshape`, `resize`, `slice` and `tile`. A slice lies inside its input. Shape expressions are defined. |
    | unless `allow-invalid-op-datatype-combinations` | An op's types are a row of its table in the specification. |
    | a profile is named, or strict | The target has the profile, extensions and version of that row, or of the op if it has no table. |
    | level `8k` | Ranks, sizes in bytes, kernels, strides, pads, scales, list lengths and nesting. No tensor is unranked, nor dynamic before version 1.1. |
    | strict | No negative padding, and no `-1` for an extent or a start of a static result. Regions are isolated from above. The ranges and modes of `resize`, the flags of `rescale`, and the length of a table. Constant shifts, multipliers and indices are in range, and `scatter` writes no index twice. |

    Shape operands are evaluated, so expressions are checked like constants. A
    condition on a dynamic extent or a run-time value is reported only if no
    value could meet it. What the ops' verifiers refuse never reaches the pass.

    ### Differences from upstream

    - A profile that an option or `tosa.target_env` names is enforced, with the
      extensions, without `strict-op-spec-alignment` too.
    - Level limits are compared exactly. Upstream wraps around, and accepts a
      stride of 2^32 + 1 or a tensor of 2^64 bytes.
    - A shape may have twice `MAX_RANK` entries, as a padding needs. Upstream
      refuses to pad a tensor of rank 4.
    - Upstream lacks the second row of the table above and, of the last row, the
      checks of `-1`, of the mode of `resize`, of the multipliers and shifts of
      `rescale`, and of the range of indices.
    - `dim` takes the types of every extension of the target. Upstream refuses
      them when strict.
    - `resize` may take shape expressions, on which upstream fails in silence,
      and at level `none` unranked tensors, like any other op.
    - A variable may be declared below the function that uses it, and two
      modules may each have a variable of one name.
    - A variable's element type is checked like any other. Upstream crashes on a
      quantized one.
    - All violations of an op are reported, and the messages differ.
  }];

  let options = [
    EnumListOption<"profile", ValidationProfile, ["undefined"],
                   "The profiles of the target">,
    EnumOption<"level", ValidationLevel, "8k", "The level of the target">,
    EnumListOption<"extensions", ValidationExtension, [],
                   "The extensions of the target">,
    StrictAlignment,
    BoolOption<"allow-invalid-op-datatype-combinations", false,
               "Accept ops whose types are in no profile or extension">
  ];

  let examples = [
    Example<[{
      func.func @f(%x: tensor<4xbf16>, %y: tensor<65536x65536xi32>) {
        %0 = tosa.exp %x : (tensor<4xbf16>) -> tensor<4xbf16>
        %1 = tosa.abs %y : (tensor<65536x65536xi32>) -> tensor<65536x65536xi32>
        return
      }
    }], [{
      // CHECK: 'tosa.exp' op with types (bf16, bf16) requires profile pro_fp and extension bf16
      // CHECK: 'tosa.abs' op the size in bytes of operand #0 is 17179869184, above 2^MAX_LOG2_SIZE - 1 (2147483647)
    }], "profile=pro_int", /*fails=*/true>,
    Example<[{
      func.func @f(%x: tensor<4xbf16>) -> tensor<4xbf16> {
        %0 = tosa.exp %x : (tensor<4xbf16>) -> tensor<4xbf16>
        return %0 : tensor<4xbf16>
      }
    }], [{
      // CHECK: tosa.exp
    }], "profile=pro_fp extensions=bf16">
  ];
}
