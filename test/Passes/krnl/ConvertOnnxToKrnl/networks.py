# RUN: %pytest %s
"""Real networks against ONNX Runtime."""

import onnx
import pytest
import rewright
from support.onnx_models import assert_same, light_network, minilm, open_session, random_feeds, run


@pytest.mark.parametrize("name", ["shufflenet", "squeezenet"])
def test_light_network(name):
    model = onnx.load(light_network(name))
    # Softmax would hide errors in the small logits.
    (softmax,) = (node for node in model.graph.node if node.op_type == "Softmax")
    model.graph.output.add(name=softmax.input[0])
    feeds = random_feeds(model)
    assert_same(rewright.compile(model).run(None, feeds), run(model, feeds), 1e-3, 1e-4)


def test_minilm_at_several_sizes():
    library, reference = rewright.compile(minilm()), open_session(minilm())
    for batch, length in (1, 1), (1, 16), (3, 7):
        feeds = random_feeds(minilm(), batch_size=batch, sequence_length=length)
        feeds["input_ids"] = feeds["input_ids"].cumsum(axis=1) * 997 + 101
        feeds["attention_mask"][:, 0] = 1
        assert_same(library.run(None, feeds), reference.run(None, feeds), 1e-3, 1e-4)
