# RUN: %pytest %s
"""Each error condition and level limit, beside the nearest op that is valid."""

import numpy as np
import pytest
from support import ir
from support.reference import Rejected, run_reference
from support.tools import ToolError
from support.validation import STRICT, Const, Sum, attach, errors, function

ZERO = Const("1xf32")


def f32(*shapes):
    return [f"{shape}xf32" for shape in shapes]


def unary(op, input_, output, *operands, **attributes):
    return function(op, [f"{input_}xf32", *operands], f"{output}xf32", **attributes)


def pool(input_, output, **attributes):
    window = {"kernel": [2, 2], "stride": [1, 1], "pad": [0] * 4} | attributes
    return unary("max_pool2d", input_, output, **window)


def conv(input_, weight, output, bias=1, op="conv2d", **attributes):
    axes = 3 if op == "conv3d" else 2
    window = {"pad": [0] * 2 * axes, "dilation": [1] * axes}
    if op == "transpose_conv2d":
        window = {"out_pad": [0] * 4}
    window |= {"stride": [1] * axes, "acc_type": "f32"} | attributes
    return unary(op, input_, output, *f32(weight, bias), ZERO, ZERO, **window)


def depthwise(*shapes, **attributes):
    return conv(*shapes, op="depthwise_conv2d", **attributes)


def transposed(*shapes, **attributes):
    return conv(*shapes, op="transpose_conv2d", **attributes)


def matmul(a, b, output):
    return unary("matmul", a, output, *f32(b), ZERO, ZERO)


def mul(a, b, output, shift=0, t="i32"):
    return function("mul", [f"{a}x{t}", f"{b}x{t}", Const("1xi8", shift)], f"{output}x{t}")


def resize(rows, scaled, n=1, d=1, offset=0, border=0, batch=1, types=("f32", "f32")):
    operands = [f"1x{rows}x1x1x{types[0]}", Sum([n, d, 1, 1]), [offset, 0], [border, 0]]
    output = f"{batch}x{scaled}x1x1x{types[1]}"
    return function("resize", operands, output, mode="#tosa.resize_mode<BILINEAR>")


def rescale(multiplier=1 << 30, shift=30, types=("i8", "i8"), extent=2, **attributes):
    flags = {"scale32": True, "rounding_mode": "#tosa.rounding_mode<SINGLE_ROUND>"}
    flags |= {"per_channel": False, "input_unsigned": False, "output_unsigned": False} | attributes
    scale = [Const("1xi32" if flags["scale32"] else "1xi16", multiplier), Const("1xi8", shift)]
    operands = [f"2x{types[0]}", *scale, *(Const(f"1x{t}") for t in types)]
    return function("rescale", operands, f"{extent}x{types[1]}", **flags)


def gather(indices):
    return unary("gather", "1x4x1", "1x2x1", Const("1x2xi32", [indices]))


def scatter(indices):
    return unary("scatter", "2x4x1", "2x4x1", Const("2x2xi32", indices), "2x2x1xf32")


def on_shapes(op, *operands):
    return function(f"{op}_shape", operands, f"!tosa.shape<{len(operands[0])}>")


def nested(depth):
    body = ""
    for level in reversed(range(depth)):
        start, end = f"^b(%c{level + 1}: tensor<i1>):", '"tosa.yield"() : () -> ()'
        body = (
            "\n" * (level == depth - 1) + f'"tosa.cond_if"(%c{level}, %c{level}) '
            f"({{{start} {body} {end}}}, {{{start} {end}}})"
            " : (tensor<i1>, tensor<i1>) -> ()"
        )
    return f"func.func @f(%c0: tensor<i1>) {{ {body} return }}"


# With static shapes and within the level, so that the reference model can judge them.
VALID = [
    pool("1x4x4x3", "1x3x3x3"),
    conv("1x4x4x3", "5x2x2x3", "1x3x3x5", 5),
    conv("1x5x4x3", "5x2x2x3", "1x3x3x5", pad=[1, 1, 0, 0], stride=[2, 1], dilation=[2, 1]),
    conv("1x4x4x4x3", "5x2x2x2x3", "1x3x3x3x5", op="conv3d"),
    depthwise("1x4x4x3", "2x2x3x2", "1x3x3x6"),
    transposed("1x4x4x3", "5x2x2x3", "1x7x5x5", stride=[2, 1], out_pad=[-1, 0, 0, 0]),
    matmul("2x3x4", "2x4x5", "2x3x5"),
    mul("1x3", "2x1", "2x3", shift=63),
    unary("pad", "1x2x2x1", "1x4x4x1", [0, 0, 1, 1, 1, 1, 0, 0], ZERO),
    unary("reshape", 6, "2x3", [2, 3]),
    unary("slice", 4, 3, [1], [3]),
    unary("tile", 2, 6, [3]),
    rescale(shift=62),
    rescale(types=("i8", "i16"), input_unsigned=True),
    gather([0, 3]),
    scatter([[0, 1], [1, 0]]),
]

ALSO_VALID = [
    pool("?x4x?x3", "1x?x3x?"),
    pool("1x8192x2x1", "1x1x1x1", kernel=[8192, 2], stride=[8192, 1]),
    conv("1x4097x1x1", "1x2x1x1", "1x1x1x1", dilation=[4096, 1]),
    conv("?x?x?x?", "?x?x?x?", "1x3x3x5"),
    matmul("?x3x?", "2x4x?", "2x3x5"),
    mul("?", 1, 3),
    mul("?", "?", 3),
    unary("pad", "1x1x1x1x1x1", "3x3x3x3x3x3", [1] * 12, ZERO),
    unary("reshape", "?x3", "?x2", [-1, 2]),
    unary("reshape", "?x3", "2x6", [2, 6]),
    unary("slice", "?x4", "?x3", [0, 1], [-1, 3]),
    unary("tile", 2, "?", [-1]),
    unary("tile", "?", 6, [2]),
    unary("concat", "?", 6, "5xf32", axis=0),
    unary("pad", "?", 5, [2, 2], ZERO),
    resize(2, 3, n=2),
    resize(2, 257, n=256),
    resize(16383, 16383),
    resize(16, 2, d=15),
    resize(2, 3, offset=-1),
    resize(17, 1, border=-16),
    resize(2, 2, types=("i8", "i32")),
    function("abs", ["536870911xf32"], "536870911xf32"),
    function("identity", ["2147483647xi8"], "2147483647xi8"),
    function("concat", f32(1) * 64, "64xf32", axis=0),
    on_shapes("div_floor", [0], [1]),
    on_shapes("exp2", [30]),
    nested(5),
]

# Refused in every mode.
CONTRADICTIONS = [
    (pool("1x4x4x3", "2x3x3x3"), "result dimension 0 is 2, but the input's batch is 1"),
    (pool("1x4x4x3", "1x3x3x4"), "dimension 3 is 4, but the input's channel count is 3"),
    (conv("1x4x4x3", "5x2x2x3", "2x3x3x5"), "the input's batch is 1"),
    (conv("1x4x4x2", "5x2x2x3", "1x3x3x5"), "channel count is 2, but the weights' is 3"),
    (conv("1x4x4x3", "5x2x2x3", "1x3x3x7"), "is 7, but the weights' output channel count is 5"),
    (conv("1x4x4x4x2", "5x2x2x2x3", "1x3x3x3x5", op="conv3d"), "but the weights' is 3"),
    (depthwise("1x4x4x3", "2x2x3x2", "1x3x3x3"), "output channel count is 6"),
    (depthwise("1x4x4x2", "2x2x3x2", "1x3x3x6"), "but the weights' is 3"),
    (transposed("1x4x4x2", "5x2x2x3", "1x5x5x5"), "but the weights' is 3"),
    (matmul("2x3x4", "2x6x5", "2x3x5"), "column count of a is 4, but the row count of b is 6"),
    (matmul("2x3x4", "2x4x5", "1x3x5"), "dimension 0 is 1, but the batch is 2"),
    (matmul("2x3x4", "2x4x5", "2x4x5"), "the row count of a is 3"),
    (matmul("2x3x4", "2x4x5", "2x3x4"), "the column count of b is 5"),
    (mul(1, 1, 3), "dimension 0 is 3, but the broadcast extent is 1"),
    (unary("reverse", "2x3", "3x2", axis=0), "must have the shape of the input"),
    (rescale(extent=3), "must have the shape of the input"),
    (unary("slice", 4, 2, [3], [2]), "start 3 + size 2 exceeds the dimension 4"),
    (unary("slice", 4, 2, [-2], [2]), "start[0] is -2, below the minimum 0"),
    (unary("slice", 4, 2, [0], [0]), "size[0] is 0, below the minimum 1"),
    (unary("slice", 4, 3, [0], [2]), "dimension 0 is 3, but the size is 2"),
    (unary("tile", 2, 5, [2]), "dimension 0 is 5, but the tiled extent is 4"),
]

# Likewise, but the reference model cannot load them.
OTHER_CONTRADICTIONS = [
    (matmul("2x3x4", "1x4x5", "2x3x5"), "the batch of a is 2, but that of b is 1"),
    (unary("identity", 2, 3), "must have the shape of the input"),
    (pool("1x1x4x3", "1x?x3x3"), "the window's extent on axis 1 is 2, above the maximum 1"),
    (conv("1x4x4x3", "5x2x2x3", "1x3x3x?", 2), "the bias's length is 2"),
    (transposed("1x1x1x1", "1x2x1x1", "1x?x1x1", out_pad=[-1, -1, 0, 0]), "is 0, below"),
    (mul("?", 2, 3), "the broadcast extent is 2"),
    (unary("slice", 4, 2, Sum([3]), Sum([2])), "start 3 + size 2 exceeds"),
    (unary("slice", 4, 2, [2**63 - 1], [2]), "start 9223372036854775807 + size 2 exceeds"),
    (unary("slice", 4, "?", [4], [-1]), "start 4 + size ? exceeds"),
    (unary("tile", 4, 4, [2**62 + 1]), "the tiled extent is 18446744073709551620"),
    (unary("tile", 2, 2, Sum([0])), "multiples[0] is 0, below the minimum 1"),
    (unary("pad", 4, 2, [2**63 - 1] * 2, ZERO), f"but the padded extent is {2**64 + 2}"),
    (unary("reshape", 6, "3x2", Sum([3, 2, 1])), "shape is 3, but the result's rank is 2"),
    (unary("reshape", 6, 5, Sum([6])), "dimension 0 is 5, but the shape's entry is 6"),
    (unary("reshape", 6, "?", Sum([3])), "cannot turn 6 elements into 3"),
    (unary("reshape", 7, "?x3", [-1, 3]), "cannot turn 7 elements into a multiple of 3"),
    (unary("reshape", "?x4", 6, [6]), "cannot turn a multiple of 4 elements into 6"),
    (resize(2, 3, n=2, batch=2), "the input's batch is 1"),
    (resize(2, 4, n=2), "dimension 1 is 4, but the scaled extent is 3"),
    (resize(2, 2, n=3, d=2), "is 3 on axis 1, which is no multiple of scale_y_d, 2"),
    (resize(2, 2, d=0), "scale_y_d is 0, below the minimum 1"),
    (unary("concat", "?", 5, "5xf32", axis=0), "dimension 0 is 5, below the minimum 6"),
    (unary("pad", "?", 4, [2, 2], ZERO), "dimension 0 is 4, below the minimum 5"),
    (unary("tile", "?", 5, [2]), "dimension 0 is 5, which is no multiple of 2"),
    (function("slice_shape", [[1], "1xi32", "1xi32"], "!tosa.shape<2>"), "above the maximum 1"),
    (on_shapes("div_ceil", [1], [0]), "divisor[0] is 0, below the minimum 1"),
    (on_shapes("mod", [-1], [2]), "dividend[0] is -1, below the minimum 0"),
    (on_shapes("log2_floor", [0]), "input[0] is 0, below the minimum 1"),
    (on_shapes("exp2", [63]), "input[0] is 63, above the maximum"),
]

DOUBLE = "#tosa.rounding_mode<DOUBLE_ROUND>"
STRICT_ONLY = [
    (unary("pad", 2, 2, [-1, 1], ZERO), "padding[0] is -1, below the minimum 0"),
    (unary("reshape", 6, "2x3", [-1, 3]), "shape[0] is -1"),
    (unary("slice", 4, 3, [1], [-1]), "size[0] is -1"),
    (unary("slice", 4, 3, [-1], [3]), "start[0] is -1"),
    (unary("tile", 2, 4, [-1]), "multiples[0] is -1"),
    (mul(2, 2, 2, shift=64), "shift is 64, above the maximum 63"),
    (mul(2, 2, 2, shift=1, t="i64"), "that are not i32 is 1, above the maximum 0"),
    (function("table", ["2xi8", Const("255xi8")], "2xi8"), "length is 255, but that for this"),
    (function("table", ["2xi16", Const("512xi16")], "2xi32"), "input type is 513"),
    (rescale(multiplier=-1), "multiplier is -1, below the minimum 0"),
    (rescale(shift=1), "shift is 1, below the minimum 2"),
    (rescale(shift=63), "shift is 63, above the maximum 62"),
    (rescale(types=("i48", "i8")), "scale32 cannot scale an input of 'i48'"),
    (rescale(1, scale32=False, rounding_mode=DOUBLE), "DOUBLE_ROUND requires scale32"),
    (rescale(input_unsigned=True, output_unsigned=True), "cannot both be set"),
    (rescale(types=("i8", "i32"), input_unsigned=True), "at most 16 bits"),
    (gather([0, 4]), "an index is 4, above the maximum 3"),
    (scatter([[0, 1], [-1, 0]]), "an index is -1, below the minimum 0"),
    (scatter([[0, 1], [2, 2]]), "writes the index 2 twice in batch 1"),
    (scatter(1), "writes the index 1 twice in batch 0"),
    (resize(1, 7), "the scaled extent is 1"),
    (resize(16384, 8192, d=2, border=-1), "input dimension 1 is 16384, above the maximum 16383"),
    (resize(8193, 16385, n=2), "result dimension 1 is 16385, above the maximum 16383"),
    (resize(2, 2, n=2049, d=2049), "scale_y_n is 2049, above the maximum 2048"),
    (resize(17, 2, d=16), "scale_y_d is 16, above the maximum 15"),
    (resize(2, 4, offset=-2), "offset_y is -2, below the minimum -1"),
    (resize(17, 1, offset=16), "offset_y is 16, above the maximum 15"),
    (resize(18, 1, border=-17), "border_y is -17, below the minimum -16"),
    (resize(2, 3, border=1), "border_y is 1, above the maximum 0"),
    (resize(2, 2, types=("i8", "i8")), "in mode BILINEAR cannot turn 'i8' into 'i8'"),
    (on_shapes("concat", [1], []), "the length of input #1 is 0"),
]

ONES = "1x1x1x1"
HUGE = "4294967296x4294967296"
PAST_LEVEL = [
    (unary("abs", "*", "*"), "operand #0 is unranked"),
    (unary("abs", ONES + "x1x1x1", ONES + "x1x1x1"), "operand #0 is 7, above MAX_RANK (6)"),
    (unary("abs", 2**29, 2**29), "is 2147483648, above 2^MAX_LOG2_SIZE - 1 (2147483647)"),
    (unary("abs", HUGE, HUGE), f"is {2**66}, above"),
    (unary("abs", f"?x{2**29}", f"?x{2**29}"), "is 2147483648, above"),
    (unary("tile", 1, 2**29, [2**29]), "the size in bytes of result #0"),
    ("tosa.variable @v : tensor<1x1x1x1x1x1x1xf32>", "the rank of the variable is 7"),
    (pool("1x8193x2x1", ONES, kernel=[8193, 2]), "kernel[0] is 8193, above MAX_KERNEL (8192)"),
    (pool("1x2x2x1", ONES, stride=[1, 8193]), "stride[1] is 8193, above MAX_STRIDE (8192)"),
    (conv(ONES, ONES, ONES, stride=[2**32 + 1, 1]), "stride[0] is 4294967297"),
    (conv(ONES, ONES, ONES, dilation=[2**32, 1]), "dilation[0] is 4294967296"),
    (conv(ONES, ONES, "1x1x8194x1", pad=[0, 0, 0, 8193]), "pad[3] is 8193"),
    (conv("1x4098x1x1", "1x2x1x1", ONES, dilation=[4097, 1]), "dilation * kernel[0] is 8194"),
    (depthwise("1x1x8193x1", "1x8193x1x1", ONES), "dilation * kernel[1] is 8193"),
    (transposed(ONES, "1x8193x1x1", "1x8193x1x1"), "kernel[0] is 8193"),
    (transposed(ONES, ONES, "1x8194x1x1", out_pad=[8193, 0, 0, 0]), "out_pad[0] is 8193"),
    (function("rfft2d", f32("1x16384x2"), "1x16384x2xf32 " * 2), "the height is 16384"),
    (resize(2, 258, n=257), "scale_y_n / scale_y_d is 257, above MAX_SCALE (256)"),
    (function("concat", f32(1) * 65, "65xf32", axis=0), "65, above MAX_TENSOR_LIST_SIZE (64)"),
    (on_shapes("add", [1] * 13, [1] * 13), "the length of the shape is 13"),
    (nested(6), "the nesting depth is 6"),
]


def sources(cases):
    return [source for source, _ in cases]


def expect_accepted(functions, *flags):
    found = errors("rewright-opt", functions, *flags)
    assert [pair for pair in zip(functions, found, strict=True) if pair[1]] == []


def expect_refused(cases, *flags):
    """Each case has one fault, so it gets one error."""
    found = errors("rewright-opt", sources(cases), *flags)
    assert [
        (source, wanted, messages)
        for (source, wanted), messages in zip(cases, found, strict=True)
        if len(messages) != 1 or wanted not in messages[0]
    ] == []


def test_valid_ops_are_accepted():
    expect_accepted(VALID + ALSO_VALID, attach(), STRICT)


@pytest.mark.parametrize("flags", [(attach(), STRICT), (attach(level="none"), "--tosa-validate")])
def test_contradictions_are_refused(flags):
    expect_refused(CONTRADICTIONS + OTHER_CONTRADICTIONS, *flags)


def test_strict_refuses_what_only_the_dialect_allows():
    expect_refused(STRICT_ONLY, attach(), STRICT)
    expect_accepted(sources(STRICT_ONLY), attach(), "--tosa-validate")


def test_level_limits():
    expect_refused(PAST_LEVEL, attach(), "--tosa-validate")
    expect_accepted(sources(PAST_LEVEL), attach(), STRICT + " level=none")


def test_what_the_verifier_skips_for_an_unranked_result():
    cases = [
        (pool("1x5x4x3", "*", stride=[2, 2]), "travels 3 on axis 1, which is no multiple of"),
        (conv("1x4x5x3", "5x2x2x3", "*", stride=[2, 2]), "travels 3 on axis 2"),
        (unary("pad", 2, "*", [1, 1, 1], ZERO), "padding is 3, but twice the input's rank is 2"),
    ]
    expect_refused(cases, "--tosa-validate=level=none")


def run_on_zeros(source):
    inputs = []
    for type_ in ir.signature(source, "f")[0]:
        *shape, element = type_.removeprefix("tensor<").removesuffix(">").split("x")
        inputs.append(np.zeros([int(extent) for extent in shape], ir.DTYPES[element]))
    run_reference(source, [("f", inputs)])


@pytest.mark.parametrize("source", VALID)
def test_the_reference_model_accepts(source):
    run_on_zeros(source)


@pytest.mark.parametrize("source", sources(CONTRADICTIONS))
def test_the_reference_model_refuses(source):
    # Its translator has a later MLIR's verifier, which finds some of them first.
    with pytest.raises((Rejected, ToolError), match=r"TOSA_ERROR|error: 'tosa\."):
        run_on_zeros(source)
