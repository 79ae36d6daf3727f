# RUN: %pytest %s
"""Reductions, argmax, matmul and the block-scaled ops against numpy."""

import itertools

import numpy as np
import pytest
from support import ir
from support.folding import FLOATS, INTS, Case, Const, check, expect, random, range_of, wrap

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
rng = np.random.default_rng(0)
IGNORE = ", nan_mode = #tosa.nan_mode<IGNORE>"
# Short, narrow and wide rows take different loops.
SHAPES = [(1,), (1031,), (5, 3, 2), (301, 7), (3, 1027), (2, 37, 33)]


def inputs(elements, bounds=None):
    for element, shape in itertools.product(elements, SHAPES):
        for axis in range(len(shape)):
            form = rng.choice(["inline", "resource", "splat"], p=[0.4, 0.4, 0.2])
            yield random(rng, shape, element, form, bounds), axis


def reduction(op, x, axis, function, mode="", **options):
    exact = x.values.astype(float if ir.is_float(x.element) else object)
    values = function.reduce(exact, axis, keepdims=True)
    values = values if ir.is_float(x.element) else wrap(values, x.element)
    return expect(f"reduce_{op}", [x], values, x.element, f"axis = {axis} : i32{mode}", **options)


def test_integers():
    def cases():
        for x, axis in inputs([*INTS, "ui8", "ui64"]):
            yield reduction("max", x, axis, np.maximum)
            yield reduction("min", x, axis, np.minimum)
            yield expect("argmax", [x], x.values.argmax(axis), "i32", f"axis = {axis} : i32")
            odd = Const(x.values | 1, x.element, x.form)
            yield reduction("product", odd, axis, np.multiply)
        for x, axis in inputs(["i16", "i32", "i48", "i64"], (-30, 30)):
            yield reduction("sum", x, axis, np.add)
        for x, axis in inputs(["i1"]):
            rare = rng.random(x.values.shape) < 1 / x.values.shape[axis]
            yield reduction("any", Const(rare, "i1", x.form), axis, np.logical_or)
            yield reduction("all", Const(~rare, "i1", x.form), axis, np.logical_and)

    check(cases())


def test_floats():
    def cases():
        for x, axis in inputs(FLOATS):
            x.values[x.values == 0] = 1
            for op, propagating, ignoring in (
                ("max", np.maximum, np.fmax),
                ("min", np.minimum, np.fmin),
            ):
                yield reduction(op, x, axis, propagating)
                yield reduction(op, x, axis, ignoring, IGNORE)
            values, attribute = x.values.astype(float), f"axis = {axis} : i32"
            yield expect("argmax", [x], values.argmax(axis), "i32", attribute)
            first = (values == np.fmax.reduce(values, axis, keepdims=True)).argmax(axis)
            yield expect("argmax", [x], first, "i32", attribute + IGNORE)
        for x, axis in inputs(FLOATS[:-1], (0.9, 1.1)):
            yield reduction("sum", x, axis, np.add, ulps=1)
            yield reduction("product", x, axis, np.multiply, ulps=1)
        special = Const([[-0.0, -0.0], [0.0, -0.0], [np.inf, -np.inf], [np.inf, 0]], "f32")
        for op, values in {
            "sum": [0.0, 0.0, np.nan, np.inf],
            "product": [0.0, -0.0, -np.inf, np.nan],
            "max": [-0.0, 0.0, np.inf, np.inf],
            "min": [-0.0, -0.0, -np.inf, 0.0],
        }.items():
            yield expect(f"reduce_{op}", [special], np.c_[values], "f32", "axis = 1 : i32")

    check(cases())


def test_sums_that_overflow_stay():
    check(
        Case(
            "reduce_sum",
            [Const([bound] * 2, element, form)],
            f"tensor<1x{element}>",
            "axis = 0 : i32",
        )
        for element in ("i32", "i48", "i64")
        for bound in range_of(element)
        for form in ("inline", "splat")
    )


def test_matmul():
    def cases():
        kinds = [
            ("i8", "i32"),
            ("i16", "i48"),
            ("f8E4M3FN", "f16"),
            ("bf16", "f32"),
            ("f32", "f32"),
        ]
        sizes = [(1, 1, 1, 1), (2, 3, 5, 4), (2, 19, 23, 259)]
        for (element, result), (n, h, c, w) in itertools.product(kinds, sizes):
            for form in ("inline", "splat"):
                bounds = (0.5, 2) if ir.is_float(element) else None
                a, b = (random(rng, s, element, form, bounds) for s in ((n, h, c), (n, c, w)))
                zps = [Const([zp if element == "i8" else 0], element) for zp in (-128, 5)]
                left, right = (
                    x.values.astype(float) - float(zp.values[0])
                    for x, zp in zip((a, b), zps, strict=True)
                )
                yield expect("matmul", [a, b, *zps], left @ right, result, ulps=1)

    check(cases())


def test_block_scaled():
    def operand(shape, element):
        data = random(rng, shape, element, bounds=(0.5, 4))
        scale = Const(2.0 ** rng.integers(-3, 3, (*shape[:-1], shape[-1] // 32)), "f8E8M0FNU")
        return [data, scale], data.values.astype(float) * scale.values.astype(float).repeat(32, -1)

    def cases():
        block = "block_size = #tosa.block_size<BLOCK_SIZE_32>"
        for element in ("f8E4M3FN", "f6E2M3FN", "f4E2M1FN"):
            (a, left), (b, right) = operand((2, 3, 64), element), operand((1, 5, 64), element)
            yield expect("cast_from_block_scaled", a, left, "f32", block)
            yield expect("matmul_t_block_scaled", a + b, left @ right.mT, "f32", block)

    check(cases())
