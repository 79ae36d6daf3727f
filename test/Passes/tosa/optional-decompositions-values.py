# RUN: %pytest %s
"""Decomposed convolutions compute what the originals do, and stay valid."""

from dataclasses import replace

import numpy as np
import pytest
from support.convolution import F32, I8, I16, SMALL_FLOATS, Convolution, random_convolution
from support.execute import execute
from support.reference import run_reference
from support.tools import rewright_opt

TRANSPOSED = "transpose_conv2d"
OPS = ["conv2d", "depthwise_conv2d", TRANSPOSED]


def draw(count, op, types, **fields):
    random = np.random.default_rng(list(f"{op}{types}{fields}".encode()))
    return [random_convolution(random, op, types, **fields) for _ in range(count)]


def module_of(convolutions):
    return "".join(conv.function(f"f{i}") for i, conv in enumerate(convolutions))


def check_values(run, module, convolutions):
    results = run(module, [(f"f{i}", conv.inputs()) for i, conv in enumerate(convolutions)])
    for conv, [result] in zip(convolutions, results, strict=True):
        actual, expected = result.astype(float), conv.expected().astype(float)
        np.testing.assert_array_equal(actual, expected, conv.function("f"), strict=True)


def check(run, convolutions, module=None):
    decomposed = rewright_opt(module or module_of(convolutions), "--tosa-optional-decompositions")
    for op in {conv.op for conv in convolutions}:
        assert f"tosa.{op}" not in decomposed
    check_values(run, decomposed, convolutions)
    return decomposed


@pytest.mark.parametrize("types", [F32, I8])
def test_numpy_agrees_with_the_reference_model(types):
    convolutions = [conv for op in OPS for conv in draw(6, op, types)]
    check_values(run_reference, module_of(convolutions), convolutions)


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("types", [F32, I8, *SMALL_FLOATS], ids=lambda t: t.input + t.accumulator)
def test_on_the_reference_model(op, types):
    count = 4 if types in SMALL_FLOATS else 60 if op == TRANSPOSED else 15
    decomposed = check(run_reference, draw(count, op, types))
    assert rewright_opt(decomposed, "--tosa-optional-decompositions") == decomposed


@pytest.mark.parametrize("op", OPS)
def test_runtime_zero_points(op):
    check(run_reference, draw(8, op, I8, runtime_zero_points=True))


def test_i48_results():
    plain = draw(4, TRANSPOSED, I16) + draw(1, TRANSPOSED, I16, stride=(1, 1))
    check(execute, plain)
    quantized = module_of(plain[:2]).replace("xi16>", "x!quant.uniform<i16:f32, 0.5>>")
    check(execute, plain[:2], quantized.replace("<1x!quant.uniform<i16:f32, 0.5>>", "<1xi16>"))


@pytest.mark.parametrize("op", OPS)
def test_one_dynamic_extent(op):
    convolutions = []
    for types in (F32, I8):
        for axis in range(3):
            convolutions += draw(1, op, types, dynamic_input=(axis,), dynamic_output=(axis,))
    check(execute, convolutions)


def test_dynamic_extents_that_need_no_reshape():
    dynamic = {"dynamic_input": (0, 1, 2), "dynamic_output": (0, 1, 2)}
    depthwise = draw(2, "depthwise_conv2d", I8, **dynamic)
    convolutions = [replace(conv, w=conv.w[..., :1], b=conv.b[:1]) for conv in depthwise]
    check(execute, convolutions + draw(2, TRANSPOSED, F32, stride=(1, 1), **dynamic))


@pytest.mark.parametrize("op", OPS)
def test_extents_known_on_one_side(op):
    convolutions = draw(2, op, F32, dynamic_input=(0, 1, 2))
    check(execute, convolutions + draw(1, op, I8, dynamic_output=(0, 1, 2, 3)))


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("runtime", [False, True])
def test_quantized_types(op, runtime):
    """The types say how to read the stored integers, which must come out the same."""
    convolutions = draw(6, op, I8, runtime_zero_points=runtime)
    module = module_of(convolutions).replace("xi8>", "x!quant.uniform<i8:f32, 0.5:3>>")
    module = module.replace("<1x!quant.uniform<i8:f32, 0.5:3>>", "<1xi8>")
    if op != "depthwise_conv2d":
        module = module.replace("xi32>", "x!quant.uniform<i32:f32, 0.25>>")
    check(run_reference, convolutions, module)


def test_infinite_inputs_reach_only_their_own_outputs():
    convolutions = draw(6, TRANSPOSED, F32)
    for conv in convolutions:
        conv.x, conv.w = conv.x.astype(float), np.abs(conv.w) + 1
        conv.x[0, 0, 0, 0] = np.inf
    check(execute, convolutions)


def test_infinite_weights_do_not_reach_the_padding():
    x, w, b = np.ones((1, 1, 2, 1)), np.full((1, 1, 1, 1), np.inf), np.ones(1)
    check(execute, [Convolution(op, F32, x, w, b, pad=(1, 0, 0, 1)) for op in OPS[:2]])


def test_the_bias_is_added_in_the_accumulator():
    """x * w overflows f16, and x * w + b does not."""
    types = replace(F32, input="f16", weight="f16", output="f16")
    x, w, b = np.full((1, 1, 1, 1), 256.0), np.full((1, 1, 1, 1), 256.0), np.array([-32768.0])
    check(run_reference, [Convolution(op, types, x, w, b) for op in OPS[:2]])


@pytest.mark.parametrize("types", [F32, I8, I16, *SMALL_FLOATS], ids=lambda t: t.input)
def test_stays_valid(types):
    static = [conv for op in OPS for conv in draw(20, op, types)]
    dynamic = [conv for op in OPS for conv in draw(5, op, types, dynamic_input=(0, 1))]
    dynamic += [replace(conv, dynamic_input=(1,), dynamic_output=(1,)) for conv in static]
    for convolutions, level in ((static, "8k"), (dynamic, "none")):
        validate = f"--tosa-validate={types.target} level={level} strict-op-spec-alignment"
        rewright_opt(module_of(convolutions), validate, "--tosa-optional-decompositions", validate)
