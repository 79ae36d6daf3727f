# RUN: %pytest %s
"""Fixed-point arithmetic, windows and transforms against the specification's reference model."""

import itertools

import numpy as np
from support import ir
from support.folding import Case, Const, assert_same, check, fold, module_of, random
from support.reference import run_reference

rng = np.random.default_rng(0)


def agree(cases):
    cases = list(cases)
    references = run_reference(module_of(cases), [(f"f{i}", []) for i in range(len(cases))])
    for case, results, expected in zip(cases, fold(cases), references, strict=True):
        assert results, f"{case} stays"
        for ours, theirs in zip(results, expected, strict=True):
            if ours.dtype == np.float32:
                # The model sums in f32, and these values are of the order of 1 to 100.
                np.testing.assert_allclose(ours, theirs, 1e-5, 1e-4, err_msg=str(case))
            else:
                assert_same(ours, theirs, case)


def arrays(**values):
    return ", ".join(f"{key} = array<i64: {str(value)[1:-1]}>" for key, value in values.items())


def operand(shape, element):
    return random(rng, shape, element, bounds=(-2, 2) if ir.is_float(element) else None)


def zero_point(element, value):
    return Const([value if element == "i8" else 0], element)


def rescale(x, result, multiplier, shift, mode="SINGLE_ROUND", unsigned=(False, False)):
    flags = {
        "scale32": multiplier.element == "i32",
        "per_channel": len(shift) > 1,
        "input_unsigned": unsigned[0],
        "output_unsigned": unsigned[1],
    }
    attributes = ", ".join(f"{key} = {str(value).lower()}" for key, value in flags.items())
    return Case(
        "rescale",
        [x, multiplier, Const(shift, "i8"), zero_point(x.element, -3), zero_point(result, -100)],
        ir.tensor_type(x.values.shape, result),
        f"{attributes}, rounding_mode = #tosa.rounding_mode<{mode}>",
    )


def test_rescale():
    def cases():
        for source, result in itertools.product(["i8", "i16", "i32"], repeat=2):
            x = operand((50, 3), source)
            wide, narrow = Const([2**30 + 12345, 2**31 - 1, 7], "i32"), Const([23456], "i16")
            yield rescale(x, result, wide, [32, 38, 33], "DOUBLE_ROUND")
            yield rescale(x, result, wide, [32, 55, 32])
            yield rescale(x, result, narrow, [16])
            if "i32" not in (source, result):
                yield rescale(x, result, narrow, [15], unsigned=(True, False))
                yield rescale(x, result, narrow, [15], unsigned=(False, True))
        x = random(rng, 99, "i48", bounds=(-(2**40), 2**40))
        yield rescale(x, "i32", Const([32767], "i16"), [25])

    agree(cases())


def test_apply_scale_is_a_rescale_without_zero_points():
    x, multiplier, shift = operand(3, "i32"), Const([2**30 + 1, 2**31 - 1, 7], "i32"), [32, 38, 33]
    for mode in ("SINGLE_ROUND", "DOUBLE_ROUND"):
        [[expected]] = run_reference(
            module_of([rescale(x, "i32", multiplier, shift, mode)]), [("f0", [])]
        )
        attribute = f"rounding_mode = #tosa.rounding_mode<{mode}>"
        check(
            [Case("apply_scale", [x, multiplier, Const(shift, "i8")], x.type, attribute, expected)]
        )


def test_fixed_point():
    def cases():
        every_i8, some_i16 = Const(np.arange(-128, 128), "i8"), operand(999, "i16")
        yield Case("table", [every_i8, operand(256, "i8")], every_i8.type)
        table = random(rng, 513, "i16", bounds=(-16000, 16000))
        yield Case("table", [some_i16, table], "tensor<999xi32>")
        yield Case("negate", [every_i8, Const([-7], "i8"), Const([20], "i8")], every_i8.type)
        yield Case("negate", [some_i16, *[Const([0], "i16")] * 2], some_i16.type)
        for shift in (32, 45, 63):
            a, b = operand(99, "i32"), operand(99, "i32")
            yield Case("mul", [a, b, Const([shift], "i8")], a.type)
        x = Const([0.3, -0.0, 447, 464, 465, 6e4, 7e4, -np.inf, np.nan], "f32")
        for element in ("f8E4M3FN", "f8E5M2", "f16", "bf16"):
            yield Case("cast", [x], f"tensor<9x{element}>")

    agree(cases())


def test_undefined_fixed_point_stays():
    x, one = Const([1, 2**20], "i32"), Const([2**30], "i32")
    cliff = Const([-30000, 30000] * 256 + [0], "i16")
    check(
        [
            rescale(x, "i32", one, [20]),
            rescale(x, "i32", one, [63]),
            rescale(x, "i32", Const([-1], "i32"), [30]),
            rescale(x, "i32", Const([32767], "i16"), [2]),
            Case("table", [Const([0, 1], "i16"), cliff], "tensor<2xi32>"),
        ]
    )


def test_convolutions():
    plane = arrays(pad=[1, 2, 0, 1], stride=[2, 1], dilation=[1, 2])
    volume = arrays(pad=[1, 0, 0, 0, 1, 1], stride=[1, 2, 1], dilation=[2, 1, 1])
    spread = arrays(out_pad=[-1, 2, 0, -1], stride=[2, 3])
    layers = [
        ("conv2d", (2, 6, 5, 3), (4, 3, 2, 3), plane, (2, 4, 4, 4)),
        ("depthwise_conv2d", (2, 6, 5, 3), (3, 2, 3, 2), plane, (2, 4, 4, 6)),
        ("conv3d", (1, 4, 4, 3, 2), (3, 2, 2, 3, 2), volume, (1, 3, 2, 3, 3)),
        ("transpose_conv2d", (2, 3, 4, 3), (2, 3, 2, 3), spread, (2, 8, 10, 2)),
    ]

    def cases():
        for (element, acc), layer in itertools.product([("i8", "i32"), ("f32", "f32")], layers):
            op, image, weights, geometry, result = layer
            bias = random(rng, result[-1] if element == "i8" else 1, acc, bounds=(-9, 9))
            operands = [operand(image, element), operand(weights, element), bias]
            operands += [zero_point(element, 9), zero_point(element, -2)]
            yield Case(op, operands, ir.tensor_type(result, acc), f"{geometry}, acc_type = {acc}")

    agree(cases())


def test_pooling():
    def cases():
        geometry = arrays(kernel=[3, 2], stride=[2, 1], pad=[1, 2, 1, 0])
        for element in ("i8", "i16", "f32"):
            x, result = operand((2, 6, 5, 3), element), ir.tensor_type((2, 4, 5, 3), element)
            yield Case("max_pool2d", [x], result, geometry)
            acc = "f32" if element == "f32" else "i32"
            operands = [x, zero_point(element, 9), zero_point(element, -20)]
            yield Case("avg_pool2d", operands, result, f"{geometry}, acc_type = {acc}")
        for mode in ("IGNORE", "PROPAGATE"):
            x = random(rng, (2, 6, 5, 3), "f32")
            x.values[0, :2] = np.nan
            yield Case("max_pool2d", [x], result, f"{geometry}, nan_mode = #tosa.nan_mode<{mode}>")

    agree(cases())


def test_resize():
    kinds = [("i8", "i8", "NEAREST_NEIGHBOR"), ("i8", "i32", "BILINEAR")]
    kinds += [("f32", "f32", "NEAREST_NEIGHBOR"), ("f32", "f32", "BILINEAR")]
    agree(
        Case(
            "resize",
            [operand((2, 3, 5, 2), element), [4, 2, 2, 3], [-1, 0], [1, 1]],
            ir.tensor_type((2, 6, 4, 2), result),
            f"mode = #tosa.resize_mode<{mode}>",
        )
        for element, result, mode in kinds
    )


def test_fourier():
    parts = [operand((2, 4, 8), "f32") for _ in range(2)]
    cases = [Case("fft2d", parts, [parts[0].type] * 2, f"inverse = {b}") for b in ("true", "false")]
    agree([*cases, Case("rfft2d", parts[:1], ["tensor<2x4x5xf32>"] * 2)])
