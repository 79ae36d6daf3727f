# RUN: %pytest %s
"""`rewright.simplify`."""

import numpy as np
import onnx
import pytest
import rewright
from support import onnx_models
from support.records import succeed


@pytest.fixture
def model():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 17]>
        main (float[batch, 512] x) => (float[batch, 512] y) {
          copy = Identity(x)
          y = Add(copy, bias)
        }""")
    bias = np.random.default_rng(0).standard_normal(512).astype("f4")
    model.graph.initializer.append(onnx.numpy_helper.from_array(bias, "bias"))
    return model


def test_every_form_gives_what_the_command_gives(model, tmp_path):
    source, target = tmp_path / "modèle 1.onnx", tmp_path / "out.onnx"
    onnx.save(model, source)
    succeed("rewright", "simplify", source, "-o", target)
    expected = onnx.load(target)
    assert [node.op_type for node in expected.graph.node] == ["Add"]
    for given in (model, source, str(source)):
        assert rewright.simplify(given) == expected
        target.unlink()
        assert rewright.simplify(given, target) is None
        assert onnx.load(target) == expected
    assert len(model.graph.node) == 2


def test_values_with_external_data_and_fixed_shapes(model, tmp_path):
    feeds = {"x": np.arange(3 * 512, dtype="f4").reshape(3, 512)}
    expected = feeds["x"] + onnx.numpy_helper.to_array(model.graph.initializer[0])
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True)
    result = rewright.simplify(tmp_path / "in.onnx", input_shapes={"x": [3, None]})
    assert [dim.dim_value for dim in result.graph.input[0].type.tensor_type.shape.dim] == [3, 512]
    assert np.array_equal(onnx_models.run(result, feeds)[0], expected)


def test_bad_input(model, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(model.SerializeToString()[:-700])
    (tmp_path / "out.onnx").write_text("precious")
    with pytest.raises(rewright.Error, match=r"cut\.onnx"):
        rewright.simplify(tmp_path / "cut.onnx", tmp_path / "out.onnx")
    with pytest.raises(rewright.Error, match="nothing"):
        rewright.simplify(model, tmp_path / "out.onnx", input_shapes={"nothing": [1]})
    assert (tmp_path / "out.onnx").read_text() == "precious"
    with pytest.raises(rewright.Error):
        rewright.simplify(onnx.ModelProto())
    with pytest.raises(TypeError):
        rewright.simplify(3)
