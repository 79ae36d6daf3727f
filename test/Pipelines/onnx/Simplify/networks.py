# RUN: %pytest %s
"""Whole networks give the same results after `--simplify-onnx`, with fewer nodes."""

import numpy as np
import onnx
import pytest
from support.onnx_models import assert_same, count_ops, random_feeds, run, run_batch

from tools.bench.onnx_models import LIGHT_NETWORKS, hub_model, light_network

# The most nodes that may be left.
NODES = {
    "bvlc_alexnet": 22,
    "densenet121": 367,
    "inception_v1": 142,
    "inception_v2": 164,
    "resnet50": 123,
    "shufflenet": 154,
    "squeezenet": 65,
    "vgg19": 44,
    "zfnet512": 22,
    "MiniLM": 321,
    "MiniLM int8": 456,
    "MiniLM, fixed": 305,
    "Piper": 1666,
}


@pytest.fixture
def simplify(tmp_path):
    """Gives the path of the checked result, and its inputs and outputs as a model."""
    output = tmp_path / "out.onnx"

    def simplify(name, source):
        assert run_batch("simplify-onnx", [source], [output]) == [None]
        onnx.checker.check_model(output, full_check=True)
        model = onnx.load(output)
        assert count_ops(model).total() <= NODES[name]
        return output, model

    yield simplify
    output.unlink(missing_ok=True)


@pytest.mark.parametrize("name", LIGHT_NETWORKS)
def test_light_network(name, simplify):
    source = light_network(name)
    result, model = simplify(name, source)
    feeds = random_feeds(model)
    (expected,) = run(source, feeds)
    # Scores that are all alike, or all 0 but one, would hide a fault.
    assert np.unique(expected).size > 100
    assert_same(run(result, feeds), [expected], rtol=1e-4, atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize("name", ["MiniLM", "MiniLM int8"])
def test_minilm(name, simplify):
    source = hub_model(name)
    result, _ = simplify(name, source)
    random = np.random.default_rng(0)
    for batch, length in (1, 1), (1, 12), (3, 32), (12, 5), (1, 512):
        feeds = {
            "input_ids": random.integers(0, 30522, (batch, length)),
            "attention_mask": np.int64(np.arange(length) <= random.integers(0, length, (batch, 1))),
            "token_type_ids": random.integers(0, 2, (batch, length)),
        }
        assert_same(run(result, feeds), run(source, feeds))


def test_minilm_of_fixed_shape(simplify, tmp_path):
    model, source = onnx.load(hub_model("MiniLM")), tmp_path / "fixed.onnx"
    for value in model.graph.input:
        for dim, extent in zip(value.type.tensor_type.shape.dim, (2, 16), strict=True):
            dim.dim_value = extent
    onnx.save(model, source)
    result, _ = simplify("MiniLM, fixed", source)
    feeds = random_feeds(model)
    assert_same(run(result, feeds), run(source, feeds), atol=1e-5)
    source.unlink()


def test_piper(simplify):
    source = hub_model("Piper")
    result, _ = simplify("Piper", source)
    feeds = {
        "input": np.random.default_rng(0).integers(0, 100, (2, 9)),
        "input_lengths": np.array([9, 6]),
        "scales": np.float32([0, 1, 0]),  # No noise.
    }
    assert_same(run(result, feeds), run(source, feeds), atol=1e-4)
