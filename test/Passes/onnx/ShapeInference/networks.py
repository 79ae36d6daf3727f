# RUN: %pytest %s
"""Every value of real networks, against ONNX's inference and against runs."""

import onnx
import pytest
from support.onnx_models import LIGHT_NETWORKS, light_network, minilm, random_feeds, run
from support.onnx_shapes import (
    assert_agrees_with_run,
    assert_knows_what_onnx_knows,
    erase_shapes,
    expose_all,
    infer,
    shape_of,
    types_of,
)


def check_runs(model, inferred, *all_extents):
    exposed = expose_all(model)
    for extents in all_extents:
        feeds = random_feeds(model, **extents)
        names = (output.name for output in exposed.graph.output)
        assert_agrees_with_run(inferred, feeds, dict(zip(names, run(exposed, feeds), strict=True)))


@pytest.mark.parametrize("name", LIGHT_NETWORKS)
def test_light_network(name):
    model = erase_shapes(onnx.load(light_network(name, seeded=False)))
    [inferred] = infer([model])
    assert_knows_what_onnx_knows(model, inferred)
    assert all(isinstance(n, int) for t in types_of(inferred).values() for n in shape_of(t))


def test_images_of_any_size():
    model = erase_shapes(onnx.load(light_network("squeezenet", seeded=False)))
    [image] = (v for v in model.graph.input if shape_of(v.type) == [1, 3, 224, 224])
    for axis, name in ((0, "n"), (2, "h"), (3, "w")):
        image.type.tensor_type.shape.dim[axis].dim_param = name
    [inferred] = infer([model])
    assert shape_of(inferred.graph.output[0].type) == ["n", 1000, 1, 1]
    check_runs(model, inferred, {"n": 2, "h": 61, "w": 96}, {"n": 1, "h": 24, "w": 35})


def test_minilm():
    model = erase_shapes(onnx.load(minilm()))
    [inferred] = infer([model])
    assert_knows_what_onnx_knows(model, inferred)
    assert shape_of(inferred.graph.output[0].type) == ["batch_size", "sequence_length", 384]
    extents = {extent for type_ in types_of(inferred).values() for extent in shape_of(type_)}
    names = {extent for extent in extents if not isinstance(extent, int)}
    assert names == {"batch_size", "sequence_length", "min(sequence_length, 512)"}
    sizes = [{"batch_size": b, "sequence_length": s} for b, s in ((1, 1), (3, 7))]
    check_runs(model, inferred, *sizes)
