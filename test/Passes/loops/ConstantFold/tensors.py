# RUN: %pytest %s
"""arith and math on resource tensors, which their own folders cannot read, against numpy."""

import math
import operator

import numpy as np
import pytest
from support.folding import Case, Const, bits_of, check, expect, random, wrap

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
rng = np.random.default_rng(0)
FLAG = "--constant-fold"


def blob(element, bounds=None):
    return random(rng, 600, element, "resource", bounds)


def quotient(a, b):
    return abs(a) // abs(b) * np.where((a < 0) == (b < 0), 1, -1)


def test_integers():
    def cases(element):
        bits = bits_of(element)
        x, y, distance = blob(element), blob(element), blob(element, (0, bits - 1))
        y.values[abs(y.values.astype(float)) < 2] = 5
        a, b, s = (c.values.astype(object) for c in (x, y, distance))
        ua, ub = a % 2**bits, b % 2**bits
        for op, values in {
            "addi": a + b,
            "subi": a - b,
            "muli": a * b,
            "divsi": quotient(a, b),
            "divui": ua // ub,
            "remsi": a - quotient(a, b) * b,
            "remui": ua % ub,
            "andi": a & b,
            "ori": a | b,
            "xori": a ^ b,
            "maxsi": np.maximum(a, b),
            "maxui": np.maximum(ua, ub),
            "minsi": np.minimum(a, b),
            "minui": np.minimum(ua, ub),
        }.items():
            yield expect(f"arith.{op}", [x, y], wrap(values, element), element)
        for op, values in {"shli": a << s, "shrsi": a >> s, "shrui": ua >> s}.items():
            yield expect(f"arith.{op}", [x, distance], wrap(values, element), element)
        yield expect("math.absi", [x], wrap(abs(a), element), element)
        yield expect("math.ctlz", [x], [bits - value.bit_length() for value in ua], element)
        orders = [operator.lt, operator.le, operator.gt, operator.ge]
        outcomes = [a == b, a != b, *(f(a, b) for f in orders), *(f(ua, ub) for f in orders)]
        for predicate, values in enumerate(outcomes):
            yield expect("arith.cmpi", [x, y], values, "i1", f"predicate = {predicate}")
        yield Case("arith.divui", [x, Const(s * 0, element, "resource")], x.type)

    check((case for element in ("i4", "i8", "i32", "i64") for case in cases(element)), FLAG)


def test_floats():
    def cases(element):
        x, y = blob(element), blob(element)
        y.values[y.values == 0] = 0.5
        a, b = x.values.astype(float), y.values.astype(float)
        for op, values in {
            "addf": a + b,
            "subf": a - b,
            "mulf": a * b,
            "divf": a / b,
            "remf": np.fmod(a, b),
            "maximumf": np.maximum(a, b),
            "minimumf": np.minimum(a, b),
            "maxnumf": np.fmax(a, b),
            "minnumf": np.fmin(a, b),
        }.items():
            yield expect(f"arith.{op}", [x, y], values, element)
        yield expect("arith.negf", [x], -a, element)
        yield expect("math.powf", [x, y], a**b, element, ulps=1)
        exact = {"absf": abs(a), "ceil": np.ceil(a), "floor": np.floor(a), "roundeven": np.rint(a)}
        rounded = {op: getattr(np, op)(a) for op in ("sqrt", "exp", "log", "sin", "cos", "tanh")}
        rounded |= {"rsqrt": 1 / np.sqrt(a), "erf": np.vectorize(math.erf)(a)}
        for op, values in (exact | rounded).items():
            yield expect(f"math.{op}", [x], values, element, ulps=2 * (op in rounded))
        nan = np.isnan(a) | np.isnan(b)
        ordered = [a == b, a > b, a >= b, a < b, a <= b, (a != b) & ~nan]
        outcomes = [nan & False, *ordered, ~nan, *(x | nan for x in ordered), nan, nan | True]
        for predicate, values in enumerate(outcomes):
            yield expect("arith.cmpf", [x, y], values, "i1", f"predicate = {predicate}")
        mask = blob("i1")
        yield expect("arith.select", [mask, x, y], np.where(mask.values, a, b), element)

    check((case for element in ("bf16", "f32", "f64") for case in cases(element)), FLAG)


def test_conversions():
    byte, word, real, small = blob("i8"), blob("i32"), blob("f32"), blob("f32", (0, 255))
    half, flags = blob("f16"), blob("i1")
    cases = [
        expect("arith.extsi", [byte], byte.values, "i32"),
        expect("arith.extui", [byte], byte.values.view("u1"), "i32"),
        expect("arith.extui", [flags], flags.values, "i32"),
        expect("arith.trunci", [word], word.values, "i8"),
        expect("arith.sitofp", [word], word.values, "f32"),
        expect("arith.uitofp", [word], word.values.view("u4"), "f32"),
        expect("arith.fptosi", [small], small.values, "i16"),
        expect("arith.fptoui", [small], small.values.astype("u1"), "i8"),
        expect("arith.extf", [half], half.values, "f32"),
        expect("arith.truncf", [real], real.values, "f16"),
        expect("arith.bitcast", [real], real.values.view("i4"), "i32"),
        expect("arith.bitcast", [word], word.values.view("f4"), "f32"),
        Case("arith.fptosi", [small], "tensor<600xi8>"),
        Case("arith.extsi", [byte], "tensor<600xi64>"),
    ]
    check(cases, FLAG)
