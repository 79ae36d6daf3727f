# RUN: %pytest %s
"""ONNX's node tests, with their inputs as constants, must fold to their expected outputs."""

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from support.onnx_models import assert_same, count_ops, node_tests, transform, try_run

# Ops that fold, but not on all of their tests: strings, sequences, repeated indices, E8M0...
PARTLY_FOLDED = {"Cast", "CastLike", "Equal", "Identity", "If", "ScatterElements", "ScatterND"}


def with_constant_inputs(test):
    feeds = test.feeds
    if not all(isinstance(value, np.ndarray) for value in feeds.values()):
        return None
    model = onnx.load(test.path)
    model.ir_version = max(model.ir_version, 4)
    model.graph.ClearField("input")
    model.graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in feeds.items())
    return model


def read_outputs(model):
    values = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in model.graph.node:
        is_constant = node.op_type == "Constant"
        values[node.output[0]] = node.attribute[0].t if is_constant else values[node.input[0]]
    return [numpy_helper.to_array(values[output.name]) for output in model.graph.output]


def is_folded(model):
    return set(count_ops(model)) <= {"Identity"}


def check(actual, expected, name):
    for one, other in zip(actual, expected, strict=True):
        if isinstance(other, np.ndarray) and other.dtype.name.startswith(
            ("float8", "float4", "bf")
        ):
            assert one.dtype == other.dtype, name
            assert_same(one.astype(np.float32), other.astype(np.float32), name=name)
        else:
            assert_same(one, other, rtol=1e-3, atol=1e-7, name=name)


@pytest.fixture(scope="module")
def results():
    # The long expansions repeat the same few ops.
    tests = [t for t in node_tests() if len(t.model.graph.node) <= 20]
    models = [(test, model) for test in tests if (model := with_constant_inputs(test))]
    folded = transform([m for _, m in models], "constprop-onnx{max-growth=65536 dequantize=true}")
    return [(test, old, new) for (test, old), new in zip(models, folded, strict=True)]


def test_values(results):
    complete = [(test, new) for test, _, new in results if is_folded(new)]
    for test, model in complete:
        onnx.checker.check_model(model)
        check(read_outputs(model), test.expected, test.name)
    assert len(complete) >= 800


def test_partly_folded_models_keep_their_values(results):
    compared = 0
    for test, old, new in results:
        if is_folded(new) or count_ops(old) == count_ops(new) or "bernoulli" in test.name:
            continue
        onnx.checker.check_model(new)
        if (expected := try_run(old, {})) is not None:
            check(try_run(new, {}), expected, test.name)
            compared += 1
    assert compared >= 10


def test_an_op_that_folds_does_so_on_all_its_tests(results):
    single = [(test, new) for test, old, new in results if len(old.graph.node) == 1]
    folding = {test.model.graph.node[0].op_type for test, new in single if is_folded(new)}
    complete = folding - PARTLY_FOLDED
    left = [
        t.name
        for t, new in single
        if t.model.graph.node[0].op_type in complete and not is_folded(new)
    ]
    assert not left, " ".join(left)
    assert len(folding) >= 100
