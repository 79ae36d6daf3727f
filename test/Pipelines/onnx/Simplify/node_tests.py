# RUN: %pytest %s
"""The onnx package's node tests give the same results after `--simplify-onnx`."""

import onnx
from support.onnx_models import assert_same, count_ops, node_tests, run, transform, try_run

# The models that draw random numbers without a seed.
RANDOM = ("test_bernoulli",)


def infers(model):
    """ONNX's own inference fails on a few of its tests."""
    try:
        onnx.checker.check_model(model, full_check=True)
    except onnx.shape_inference.InferenceError:
        return False
    return True


def test_node_tests():
    tests = node_tests()
    results = transform([test.path for test in tests], "simplify-onnx")
    compared = 0
    for test, result in zip(tests, results, strict=True):
        onnx.checker.check_model(result, full_check=infers(test.model))
        assert count_ops(result).total() <= count_ops(test.model).total(), test.name
        feeds = test.feeds
        expected = try_run(test.model, feeds)
        if expected is not None and not test.name.startswith(RANDOM):
            # ONNX Runtime keeps float32 between float16 nodes, so a Cast decides where it rounds.
            rtol = 2**-10 if getattr(expected[0], "dtype", None) == "float16" else 1e-5
            assert_same(run(result, feeds), expected, rtol=rtol, atol=1e-6, name=test.name)
            compared += 1
    assert len(tests) == 1765
    assert compared >= 1544
