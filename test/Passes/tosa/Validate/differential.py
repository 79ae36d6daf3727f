# RUN: %pytest %s
"""Every op with many element types, on many targets: the verdicts are upstream's."""

import os
import re
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from support.validation import ALL_EXTENSIONS, STRICT, Const, attach, errors, function

TYPES = ["i1", "i4", "i8", "i16", "i32", "i48", "i64", "f16", "bf16", "f32", "f8E4M3FN", "f8E5M2"]
MICRO = ["f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E4M3FN", "f8E5M2", "!tosa.mxint8"]
ODD = ["i2", "ui8", "f64", "f4E2M1FN", "f8E8M0FNU", "!tosa.mxint8", "!quant.uniform<i8:f32,1.0>"]
ACCUMULATORS = ["i32", "i48", "f16", "f32"]

UNARY = "abs bitwise_not ceil clz cos erf exp floor identity log logical_not reciprocal rsqrt"
UNARY += " sigmoid sin tanh"
BINARY = "add bitwise_and bitwise_or bitwise_xor intdiv logical_and logical_left_shift logical_or"
BINARY += " logical_right_shift logical_xor maximum minimum pow sub"


def of_one_type(t):
    x, image, block = f"2x{t}", f"1x1x1x1x{t}", f"1x2x2x{t}"
    for op in UNARY.split():
        yield function(op, [x], x)
    for op in BINARY.split():
        yield function(op, [x, x], x)
    for op in ("equal", "greater", "greater_equal"):
        yield function(op, [x, x], "2xi1")
    for kind in ("all", "any", "max", "min", "product", "sum"):
        yield function(f"reduce_{kind}", [x], f"1x{t}", axis=0)
    yield function("arithmetic_right_shift", [x, x], x, round=False)
    yield function("select", ["2xi1", x, x], x)
    yield function("concat", [x, x], f"4x{t}", axis=0)
    yield function("reshape", [x, [2]], x)
    yield function("reverse", [x], x, axis=0)
    yield function("slice", [x, [0], [2]], x)
    yield function("tile", [x, [1]], x)
    yield function("transpose", [x], x, perms="array<i32: 0>")
    yield function("dim", [x], "!tosa.shape<1>", axis=0)
    yield function("max_pool2d", [image], image, kernel=[1, 1], stride=[1, 1], pad=[0] * 4)
    yield function(
        "custom", [x], x, operator_name='""', domain_name='""', implementation_attrs='""'
    )
    for index in ("i32", "i64"):
        yield function("argmax", [x], index, axis=0)
        yield function("gather", [block, f"1x2x{index}"], block)
        yield function("scatter", [block, f"1x2x{index}", block], block)


def variables(t):
    x = f"2x{t}"
    yield f"tosa.variable @v : tensor<{x}>"
    variable = f"tosa.variable @v : tensor<{x}> func.func @f(%x: tensor<{x}>) {{\n"
    yield variable + f"tosa.variable_write @v, %x : tensor<{x}> return }}"
    yield variable + f"%0 = tosa.variable_read @v : tensor<{x}> return }}"


def with_constants(t):
    x, image, block, zero = f"2x{t}", f"1x1x1x1x{t}", f"1x2x2x{t}", Const(f"1x{t}")
    literal = "0.0" if "f" in t else "0"
    yield function("const", [], x, values=f"dense<{literal}> : tensor<{x}>")
    yield function("clamp", [x], x, min_val=f"{literal} : {t}", max_val=f"{literal} : {t}")
    for operand in (zero, zero.type):
        yield function("negate", [x, operand, zero], x)
        yield function("pad", [x, [0, 0], operand], x)
    if "f" in t:
        yield function("fft2d", [block, block], f"{block} {block}", inverse=False)
        yield function("rfft2d", [block], f"{block} {block}")
    for acc in ACCUMULATORS:
        window = {"kernel": [1, 1], "stride": [1, 1], "pad": [0] * 4, "acc_type": acc}
        yield function("avg_pool2d", [image, zero, zero], image, **window)


def of_two_types(a, b):
    zero_a, zero_b = Const(f"1x{a}"), Const(f"1x{b}")
    yield function("cast", [f"2x{a}"], f"2x{b}")
    yield function("mul", [f"2x{a}", f"2x{a}", Const("1xi8")], f"2x{b}")
    yield function("table", [f"2x{a}", Const(f"{256 if a == 'i8' else 513}x{a}")], f"2x{b}")
    mode = f"#tosa.resize_mode<{'NEAREST_NEIGHBOR' if a == b else 'BILINEAR'}>"
    resized = [f"1x1x1x1x{a}", [1] * 4, [0, 0], [0, 0]]
    yield function("resize", resized, f"1x1x1x1x{b}", mode=mode)
    yield function("matmul", [f"1x1x1x{a}"] * 2 + [zero_a] * 2, f"1x1x1x{b}")
    if not {a, b} <= {"i8", "i16", "i32", "i48"}:
        return
    flags = product(("SINGLE", "DOUBLE", "INEXACT"), *[(False, True)] * 3)
    for rounding, scale32, input_unsigned, output_unsigned in flags:
        yield function(
            "rescale",
            [f"2x{a}", Const("1xi32" if scale32 else "1xi16"), Const("1xi8", 8), zero_a, zero_b],
            f"2x{b}",
            scale32=scale32,
            rounding_mode=f"#tosa.rounding_mode<{rounding}_ROUND>",
            per_channel=False,
            input_unsigned=input_unsigned,
            output_unsigned=output_unsigned,
        )


def convolutions(input_, weight, output, acc):
    for op in ("conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"):
        axes = 3 if op == "conv3d" else 2
        ones = "1x" * (axes + 2)
        window = {"pad": [0] * 2 * axes, "dilation": [1] * axes}
        if op == "transpose_conv2d":
            window = {"out_pad": [0] * 4}
        zeros = [Const(f"1x{input_}"), Const(f"1x{weight}")]
        operands = [ones + input_, ones + weight, f"1x{output}", *zeros]
        yield function(op, operands, ones + output, stride=[1] * axes, acc_type=acc, **window)


def block_scaled(t):
    data, scale = f"1x1x32x{t}", "1x1x1xf8E8M0FNU"
    size = {"block_size": "#tosa.block_size<BLOCK_SIZE_32>"}
    for wide in ("f16", "bf16", "f32"):
        yield function("cast_to_block_scaled", [f"1x1x32x{wide}"], f"{data} {scale}", **size)
        yield function("cast_from_block_scaled", [data, scale], f"1x1x32x{wide}", **size)
        yield function("matmul_t_block_scaled", [data, scale] * 2, f"1x1x1x{wide}", **size)


def without_table():
    for kind in ("add", "div_ceil", "div_floor", "max", "min", "mod", "mul", "sub"):
        yield function(f"{kind}_shape", [[1], [1]], "!tosa.shape<1>")
    for kind in ("concat", "exp2", "log2_ceil", "log2_floor"):
        yield function(f"{kind}_shape", [[1]], "!tosa.shape<1>")
    yield function("slice_shape", [[1], Const("1xi32"), Const("1xi32", 1)], "!tosa.shape<1>")
    yield function("const_shape", [], "!tosa.shape<1>", values="dense<1> : tensor<1xindex>")
    rounding = "#tosa.rounding_mode<DOUBLE_ROUND>"
    yield function("apply_scale", ["2xi32", "2xi32", "2xi8"], "2xi32", rounding_mode=rounding)
    region = "{^b(%x: tensor<i1>): tosa.yield %x : tensor<i1>}"
    for op, count in (("cond_if", 2), ("while_loop", 1)):
        yield (
            f'func.func @f(%c: tensor<i1>) {{ %0 = "tosa.{op}"({", ".join(["%c"] * count)}) '
            f"({region}, {region}) : ({', '.join(['tensor<i1>'] * count)}) -> tensor<i1> return }}"
        )


@cache
def corpus():
    functions = [*without_table()]
    for t in TYPES + ODD:
        functions += of_one_type(t)
    for t in TYPES:
        functions += [*with_constants(t), *variables(t)]
        weights = ["i4", "i8", "i16"] if t[0] == "i" else [t]
        for weight, acc in product(weights, ACCUMULATORS):
            for output in dict.fromkeys([t, acc]):
                functions += convolutions(t, weight, output, acc)
    for a, b in product(TYPES, repeat=2):
        functions += of_two_types(a, b)
    for t in MICRO:
        functions += block_scaled(t)
    # The verifier stops at a function's first fault, which may lie in a constant.
    while any(refused := errors("mlir-opt", functions)):
        functions = [f for f, faults in zip(functions, refused, strict=True) if not faults]
    return functions


def compare(ours, upstream):
    found = errors("rewright-opt", corpus(), *ours)
    # Upstream refuses rows of its own table for `dim`, although the target has all they need.
    expected = [
        [text for text in texts if not re.match("'tosa.dim'.* not included in the profile", text)]
        for texts in errors("mlir-opt", corpus(), *upstream)
    ]
    assert 0 < sum(map(bool, expected)) < len(expected)
    verdicts = zip(corpus(), found, expected, strict=True)
    assert [(f, a, b) for f, a, b in verdicts if bool(a) != bool(b)][:5] == []


def test_the_corpus_has_every_op():
    header = Path(os.environ["MLIR_INCLUDE_DIR"], "mlir/Dialect/Tosa/IR/TosaOps.h.inc")
    names = set(re.findall(r'StringLiteral\("(tosa\.\w+)"\)', header.read_text()))
    assert len(names) > 80
    assert names - set(re.findall(r"tosa\.\w+", "".join(corpus()))) == set()


@pytest.mark.parametrize(
    "target",
    [
        attach(),
        attach(profiles="pro_int"),
        attach(profiles="pro_fp"),
        attach(profiles="pro_int", extensions="", version="1.0"),
        attach(profiles="pro_fp", extensions="", version="1.0"),
        attach(extensions="int16,bf16,fp8e4m3,fft,controlflow,doubleround", version="1.0"),
        attach(extensions="int4,fp8e4m3,fp8e5m2,variable,inexactround,dynamic", version="1.0"),
        attach(extensions="int64,fp8e5m2,mxfp"),
        attach(extensions="shape,bf16"),
    ],
)
def test_strict(target):
    compare([target, STRICT], [target, STRICT])


@pytest.mark.parametrize("options", ["", "=allow-invalid-op-datatype-combinations"])
def test_without_a_target(options):
    compare([f"--tosa-validate{options}"], [f"--tosa-validate{options}"])


@pytest.mark.parametrize("extensions", ["int16", ALL_EXTENSIONS])
def test_options_stand_for_the_attribute(extensions):
    version = "1.0" if extensions == "int16" else "1.1.draft"
    compare(
        [f"{STRICT} profile=pro_int extensions={extensions}"],
        [attach("pro_int", extensions, version), STRICT],
    )
