# RUN: %pytest %s
"""Elementwise ops and casts against numpy, for every type and form of constant."""

import itertools
import math

import ml_dtypes
import numpy as np
import pytest
from support import ir
from support.folding import (
    DTYPES,
    FLAG,
    FLOATS,
    INTS,
    SMALL_FLOATS,
    Case,
    Const,
    bits_of,
    check,
    expect,
    random,
    range_of,
    wrap,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
rng = np.random.default_rng(0)
NO_SHIFT = Const([0], "i8")
IGNORE = "nan_mode = #tosa.nan_mode<IGNORE>"
LAYOUTS = [
    (((), "inline"), ((), "resource")),
    (((3, 211), "resource"), ((3, 211), "inline")),
    (((5, 1, 3), "inline"), ((1, 7, 3), "inline")),
    (((9, 67), "inline"), ((9, 1), "resource")),
    (((4, 5), "splat"), ((1, 5), "inline")),
    (((4, 1), "splat"), ((1, 5), "splat")),
]


def pairs(elements, left=None, right=None):
    """Two operands that broadcast, and their values as floats or Python integers."""
    for element, layout in itertools.product(elements, LAYOUTS):
        operands = [
            random(rng, shape, element, form, bounds and bounds(element))
            for (shape, form), bounds in zip(layout, (left, right), strict=True)
        ]
        exact = float if ir.is_float(element) else object
        yield element, operands, *(np.atleast_1d(x.values).astype(exact) for x in operands)


def shaped(op, operands, values, element, *rest, **options):
    shape = np.broadcast_shapes(*(x.values.shape for x in operands if x is not NO_SHIFT))
    return expect(op, operands, np.reshape(values, shape), element, *rest, **options)


def extremum(function, a, b):
    """`function`, with -0 below +0."""
    sign = np.logical_and if function in (np.maximum, np.fmax) else np.logical_or
    zero = np.where(sign(np.signbit(a), np.signbit(b)), -0.0, 0.0)
    return np.where((a == 0) & (b == 0), zero, function(a, b))


def test_float_binary():
    def cases():
        for element, operands, a, b in pairs(FLOATS):
            yield shaped("add", operands, a + b, element)
            yield shaped("sub", operands, a - b, element)
            yield shaped("mul", [*operands, NO_SHIFT], a * b, element)
            yield shaped("maximum", operands, extremum(np.maximum, a, b), element)
            yield shaped("minimum", operands, extremum(np.minimum, a, b), element)
            yield shaped("maximum", operands, extremum(np.fmax, a, b), element, IGNORE)
            yield shaped("minimum", operands, extremum(np.fmin, a, b), element, IGNORE)
        for element, operands, a, b in pairs(FLOATS, lambda _: (0.1, 4), lambda _: (-2, 2)):
            yield shaped("pow", operands, a**b, element, ulps=1)

    check(cases())


def test_float_unary():
    exact = {"abs": np.abs, "ceil": np.ceil, "floor": np.floor, "reciprocal": np.reciprocal}
    rounded = {
        "rsqrt": lambda x: 1 / np.sqrt(x),
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "erf": np.vectorize(math.erf),
        **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tanh")},
    }

    def cases():
        for element in FLOATS:
            x = random(rng, (3, 201), element)
            values, zero = x.values.astype(float), Const([0], element)
            for op, function in (exact | rounded).items():
                yield expect(op, [x], function(values), element, ulps=2 * (op in rounded))
            yield expect("negate", [x, zero, zero], -values, element)
            bounds = f"min_val = -1.0 : {element}, max_val = 1.5 : {element}"
            yield expect("clamp", [x], np.clip(values, -1, 1.5), element, bounds)
            ignored = np.fmin(np.fmax(values, -1), 1.5)
            yield expect("clamp", [x], ignored, element, f"{bounds}, {IGNORE}")

    check(cases())


def test_comparisons_and_select():
    def cases():
        for element, operands, a, b in pairs([*FLOATS, *INTS, "ui8", "ui64"]):
            yield shaped("equal", operands, a == b, "i1")
            yield shaped("greater", operands, a > b, "i1")
            yield shaped("greater_equal", operands, a >= b, "i1")
            condition = random(rng, operands[1].values.shape, "i1")
            chosen = np.where(condition.values, *(x.values for x in operands))
            yield expect("select", [condition, *operands], chosen, element)

    check(cases())


def test_integers():
    def half(element):
        return [bound // 2 for bound in range_of(element)]

    def distance(element):
        return 0, bits_of(element) - 1

    def cases():
        for element, operands, a, b in pairs([*INTS, "ui8", "ui16"]):
            yield shaped("mul", [*operands, NO_SHIFT], wrap(a * b, element), element)
            yield shaped("maximum", operands, np.maximum(a, b), element)
            yield shaped("minimum", operands, np.minimum(a, b), element)
            yield shaped("bitwise_and", operands, a & b, element)
            yield shaped("bitwise_or", operands, a | b, element)
            yield shaped("bitwise_xor", operands, a ^ b, element)
            yield shaped("bitwise_not", operands[:1], wrap(~a, element), element)
            bits = bits_of(element)
            zeros = [bits - (x % 2**bits).bit_length() for x in a.flat]
            yield shaped("clz", operands[:1], zeros, element)
            bounds = f"min_val = 1 : {element}, max_val = 6 : {element}"
            yield shaped("clamp", operands[:1], np.clip(a, 1, 6), element, bounds)
        for _, operands, a, b in pairs(["i8", "i16"]):
            yield shaped("mul", [*operands, NO_SHIFT], a * b, "i32")
        for element, operands, a, b in pairs(INTS, half, half):
            yield shaped("add", operands, a + b, element)
            yield shaped("sub", operands, a - b, element)
            yield shaped("abs", operands[:1], abs(a), element)
            yield expect(
                "negate", [operands[0], *[Const([0], element)] * 2], -operands[0].values, element
            )
        for element, operands, a, b in pairs(["i32", "i64"], half, lambda _: (-9, -1)):
            yield shaped("intdiv", operands, abs(a) // abs(b) * np.where(a < 0, 1, -1), element)
        for element, operands, a, b in pairs(INTS, None, distance):
            unsigned = a % 2 ** bits_of(element)
            yield shaped("logical_left_shift", operands, wrap(a << b, element), element)
            yield shaped("logical_right_shift", operands, wrap(unsigned >> b, element), element)
            op = "arithmetic_right_shift"
            yield shaped(op, operands, a >> b, element, "round = false")
            yield shaped(op, operands, (a + (1 << b >> 1)) >> b, element, "round = true")
        for _, operands, a, b in pairs(["i1"]):
            yield shaped("logical_and", operands, a & b, "i1")
            yield shaped("logical_or", operands, a | b, "i1")
            yield shaped("logical_xor", operands, a ^ b, "i1")
            yield shaped("logical_not", operands[:1], a == 0, "i1")

    check(cases())


def test_casts_between_all_types():
    def converted(x, target):
        if target == "i1":
            return x.values != 0
        if ir.is_float(target):
            return x.values if target in ("f32", "f64") else x.values.astype(float)
        if not ir.is_float(x.element):
            return wrap(x.values, target)
        low, high = range_of(target)
        values = x.values.astype(float).tolist()
        return np.array([round(min(max(value, low), high)) for value in values], object)

    def cases():
        elements = ["i1", *INTS, "ui8", "ui32", "ui64", *FLOATS]
        for source, target in itertools.permutations(elements, 2):
            x = random(rng, 67, source)
            if ir.is_float(source) and not ir.is_float(target) and target != "i1":
                x.values[np.isnan(x.values)] = 3
            yield expect("cast", [x], converted(x, target), target)

    check(cases())


@pytest.mark.parametrize("element", ["f16", "bf16", "f8E4M3FN", "f8E5M2", *SMALL_FLOATS])
def test_every_code_and_rounding_boundary_of_a_small_float(element):
    dtype = np.dtype(DTYPES[element])
    info = ml_dtypes.finfo(dtype)
    codes = np.arange(2**info.bits).astype(f"u{dtype.itemsize}").view(dtype)
    finite = np.unique(codes.astype(float)[np.isfinite(codes)])
    ties = ((finite[1:] + finite[:-1]) / 2).astype(np.float32)
    probes = [finite, np.nextafter(ties, -np.inf), np.nextafter(ties, np.inf)]
    if element == "f8E8M0FNU":
        # Without a fraction nothing is even, and ml_dtypes rounds f32's subnormals up.
        probes = [probe[1:] for probe in probes]
    else:
        probes += [ties, float(info.max) * np.array([1.01, 1.2, -1.2, 4, np.inf]), [-0.0, -1e-30]]
    probes = np.concatenate(probes).astype(np.float32)
    cases = [expect("cast", [Const(codes, element)], codes, "f32")]
    cases += [expect("cast", [Const(probes, wide)], probes, element) for wide in ("f32", "f64")]
    check(cases, f"{FLAG}=max-growth=8")


def test_casts_round_once():
    above_tie = Const([2**60 + 2**52 + 1, -(2**60) - 2**52 - 1], "i64")
    check(
        [
            expect("cast", [above_tie], [2.0**60 + 2**53, -(2.0**60) - 2**53], "bf16"),
            expect("cast", [Const([1 + 2**-8 + 2**-40, 1], "f64")], [1 + 2**-7, 1], "bf16"),
        ]
    )


def test_undefined_results_stay():
    def stays(op, element, *values, result=None, attributes="", rest=()):
        operands = [Const([1, value], element) for value in values]
        return Case(op, [*operands, *rest], f"tensor<2x{result or element}>", attributes)

    def cases():
        for element in ("i32", "i64"):
            low, high = range_of(element)
            yield stays("intdiv", element, 7, 0)
            yield stays("intdiv", element, low, -1)
            yield stays("add", element, high, 1)
            yield stays("add", element, low, -1)
            yield stays("sub", element, 0, low)
            yield stays("abs", element, low)
            yield stays("negate", element, low, rest=[Const([0], element)] * 2)
        for element, amount in (("i8", 8), ("i32", 32), ("i32", -1)):
            yield stays("logical_left_shift", element, 1, amount)
            yield stays("logical_right_shift", element, 1, amount)
            yield stays("arithmetic_right_shift", element, 1, amount, attributes="round = true")
        yield stays("mul", "i32", 2**30, 2**30, rest=[Const([1], "i8")])
        yield stays("mul", "i32", 2, 2, rest=[Const([64], "i8")])
        yield stays("cast", "f32", np.nan, result="i32")
        yield stays("cast", "f32", np.nan, result="f4E2M1FN")
        for base, exponent in ((-2, 2), (0, 0), (np.inf, 1), (2, np.nan)):
            yield stays("pow", "f32", base, exponent)

    check(cases())
