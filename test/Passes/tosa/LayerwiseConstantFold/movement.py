# RUN: %pytest %s
"""Ops that move data against numpy, at sizes that cut the copy's tiles."""

import itertools

import numpy as np
from support import ir
from support.folding import FLOATS, INTS, Case, Const, check, expect, random

rng = np.random.default_rng(0)
ELEMENTS = ["i1", *INTS, "ui8", *FLOATS, "f4E2M1FN"]
FORMS = ["inline", "resource", "splat"]


def transpose(x, perms):
    attribute = f"perms = array<i32: {', '.join(map(str, perms))}>"
    return expect("transpose", [x], x.values.transpose(perms), x.element, attribute)


def movements(x):
    values, element = x.values, x.element
    shape, axis = list(values.shape), int(rng.integers(values.ndim))
    yield transpose(x, rng.permutation(values.ndim))
    yield expect("identity", [x], values, element)
    yield expect("reshape", [x, [-1, shape[0]]], values.reshape(-1, shape[0]), element)
    yield expect("reverse", [x], np.flip(values, axis), element, f"axis = {axis} : i32")

    start = [int(rng.integers(extent)) for extent in shape]
    size = [int(rng.integers(n - first)) + 1 for n, first in zip(shape, start, strict=True)]
    part = values[tuple(slice(first, first + n) for first, n in zip(start, size, strict=True))]
    yield expect("slice", [x, start, size], part, element)

    multiples = [1 + 2 * (index == axis) for index in range(values.ndim)]
    yield expect("tile", [x, multiples], np.tile(values, multiples), element)

    fill = random(rng, 1, element)
    padding = rng.integers(0, 2, (values.ndim, 2)) * (np.array(shape) > 2)[:, None]
    padded = np.full(shape + padding.sum(axis=1), fill.values[0])
    padded[tuple(slice(low, low + n) for low, n in zip(padding[:, 0], shape, strict=True))] = values
    yield expect("pad", [x, padding.ravel().tolist(), fill], padded, element)

    other = random(rng, [*shape[:axis], 1, *shape[axis + 1 :]], element)
    joined = np.concatenate([values, other.values, values], axis)
    yield expect("concat", [x, other, x], joined, element, f"axis = {axis} : i32")


def test_every_type_and_form():
    operands = [random(rng, (3, 4, 5), *kind) for kind in itertools.product(ELEMENTS, FORMS)]
    check(case for x in operands for case in movements(x))


def test_dynamic_and_unranked_results():
    cases = [case for _ in range(2) for case in movements(random(rng, (3, 4, 5), "i16"))]
    for index, case in enumerate(cases):
        dynamic = ir.tensor_type([None] * case.expected.ndim, "i16")
        case.result = dynamic if index < len(cases) // 2 else "tensor<*xi16>"
    check(cases)


def test_odd_sizes():
    shapes = [(70001,), (131, 67), (3, 4099), (4099, 3), (5, 67, 1, 33), (2, 3, 2, 5, 7, 23)]
    kinds = itertools.product(shapes, ["i8", "f16", "f32", "i64"])
    check(case for kind in kinds for case in movements(random(rng, *kind)))


def test_every_permutation():
    operands = [random(rng, (7, 3, 66, 5), "i16"), random(rng, (67, 9, 2, 3), "f32")]
    check(transpose(x, perms) for x in operands for perms in itertools.permutations(range(4)))


def test_gather_and_scatter():
    def cases():
        for element, form, width in itertools.product(ELEMENTS, FORMS, (1, 3)):
            x = random(rng, (2, 7, width), element, form)
            batch = np.arange(2)[:, None]
            indices = random(rng, (2, 9), "i32", bounds=(0, 6))
            yield expect("gather", [x, indices], x.values[batch, indices.values], element)
            indices = Const([rng.permutation(7)[:4] for _ in range(2)], "i32")
            updates, scattered = random(rng, (2, 4, width), element), x.values.copy()
            scattered[batch, indices.values] = updates.values
            yield expect("scatter", [x, indices, updates], scattered, element)
        x, updates = random(rng, (2, 3, 1), "f32"), random(rng, (2, 2, 1), "f32")
        for wrong in (3, -1):
            indices = Const([[0, wrong], [0, 1]], "i32")
            yield Case("gather", [x, indices], updates.type)
            yield Case("scatter", [x, indices, updates], x.type)
        yield Case("scatter", [x, Const([[1, 1], [0, 1]], "i32"), updates], x.type)

    check(cases())
