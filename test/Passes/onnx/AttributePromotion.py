# RUN: %pytest %s
"""A promoted parameter must come back from export with the same meaning."""

import numpy as np
import onnx
from onnx import numpy_helper
from support.onnx_models import assert_same, node_tests, parse, run, transform, try_run

OPS = {"Reshape", "Pad", "Tile", "Slice", "Squeeze", "Split", "TopK", "Clip", "Resize", "CumSum"}


def test_node_tests_with_constant_parameters():
    models, feeds = [], []
    for test in node_tests():
        nodes = test.model.graph.node
        if len(nodes) == 1 and nodes[0].op_type in OPS and len(test.model.graph.input) > 1:
            model = onnx.load(test.path)
            data, *parameters = test.feeds.items()
            del model.graph.input[1:]
            model.graph.initializer.extend(numpy_helper.from_array(v, n) for n, v in parameters)
            models.append(model)
            feeds.append(dict([data]))
    texts = transform(models, "attribute-promotion", as_ir=True)
    assert {
        m.graph.node[0].op_type for m, t in zip(models, texts, strict=True) if "static_" in t
    } == OPS
    compared = 0
    for old, new, feed in zip(models, transform(models, "attribute-promotion"), feeds, strict=True):
        onnx.checker.check_model(new, full_check=True)
        if (expected := try_run(old, feed)) is not None:
            assert_same(run(new, feed), expected, name=old.graph.name)
            compared += 1
    assert compared >= 80


def test_what_stays_an_operand():
    models = [
        parse("g (double[2] x) => (double[2] y) <double low = {0.1}> { y = Clip (x, low) }"),
        parse("g (float[2] x, int64[1] n) => (float[?] y) <int64[1] n = {2}> { y = Tile (x, n) }"),
    ]
    assert not any("static_" in t for t in transform(models, "attribute-promotion", as_ir=True))


def test_a_constant_with_another_user_stays():
    model = parse(
        "g (int64[1] x) => (int64[3] y) <int64[1] n = {3}> { t = Tile (x, n) y = Add (t, n) }"
    )
    [new] = transform([model], "attribute-promotion")
    assert_same(run(new, {"x": np.array([4])}), [np.array([7, 7, 7])])
