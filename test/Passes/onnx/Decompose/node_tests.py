# RUN: %pytest %s
"""ONNX's node tests must pass the checker and keep their values when they are decomposed."""

import numpy as np
import onnx
import pytest
from onnx import defs
from onnx.reference import ReferenceEvaluator
from support.onnx_models import assert_same, count_ops, node_tests, transform, try_run

COMPOSITE = {
    *(
        s.name
        for s in defs.get_all_schemas()
        if not s.domain and (s.has_function or s.has_context_dependent_function)
    ),
    *("Einsum", "Sum", "Mean", "LRN"),
    *("BatchNormalization", "InstanceNormalization", "LpNormalization"),
}


@pytest.fixture(scope="module")
def results():
    tests = [t for t in node_tests() if "_expanded" not in t.name]
    tests = [t for t in tests if set(count_ops(t.model)) & (COMPOSITE | {"Max", "Min"})]
    return list(zip(tests, transform([t.path for t in tests], "decompose-onnx"), strict=True))


def test_no_composite_op_is_left(results):
    assert not {
        test.name: left for test, new in results if (left := set(count_ops(new)) & COMPOSITE)
    }
    assert {op for test, _ in results for op in count_ops(test.model)} >= COMPOSITE


def test_checker(results):
    for _, model in results:
        onnx.checker.check_model(model, full_check=True)


def is_native(value):
    """Whether numpy has the type, so that ONNX Runtime can take and give it."""
    return not isinstance(value, np.ndarray) or value.dtype.type.__module__ == "numpy"


def evaluate(model, feeds):
    with np.errstate(all="ignore"):
        return ReferenceEvaluator(model).run(None, feeds)


def test_values(results):
    for test, model in results:
        feeds, expected = test.feeds, test.expected
        if "bernoulli" in test.name:
            continue
        if not all(map(is_native, [*feeds.values(), *expected])):
            for one, other in zip(evaluate(model, feeds), evaluate(test.model, feeds), strict=True):
                assert (one.dtype, one.tobytes()) == (other.dtype, other.tobytes()), test.name
            continue
        actual = try_run(model, feeds)
        if actual is None:
            # ONNX Runtime lacks the opset or the type.
            assert try_run(test.model, feeds) is None, test.name
            actual = evaluate(model, feeds)
        assert_same(actual, expected, rtol=1e-3, atol=1e-6, name=test.name)
