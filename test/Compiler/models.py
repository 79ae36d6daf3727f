# RUN: %pytest %s
"""ONNX models through `rewright.compile` and `rewright.backend`."""

import numpy as np
import onnx
import pytest
import rewright
from support.onnx_models import parse, run
from support.tools import rewright_opt, run_tool

X = np.linspace(-2, 2, 120, dtype="f4").reshape(3, 40)


@pytest.fixture(scope="module")
def model():
    model = parse("""
        <ir_version: 8, opset_import: ["" : 17]>
        g (float[batch, 40] x, float[40] w) => (float[batch, 40] y, float[batch, 40] z) {
          y = Mul(x, w)
          z = Relu(y)
        }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(X[1], "w"))
    return model


def check(outputs, model, x=X):
    np.testing.assert_array_equal(outputs, run(model, {"x": x}), strict=True)


def test_signature_and_batches(model):
    compiled = rewright.compile(model)
    assert compiled.get_inputs() == [("x", "float32", ["batch", 40])]
    for x in [X, X[:1]]:
        check(compiled.run(None, {"x": x}), model, x)


def test_input_shapes(model):
    compiled = rewright.compile(model, input_shapes={"x": [3, None]})
    check(compiled.run(None, {"x": X}), model)
    with pytest.raises(rewright.Error, match="must have the extent 3, not 1"):
        compiled.run(None, {"x": X[:1]})


@pytest.mark.parametrize("stage", ["onnx-ir", "krnl", "affine", "llvm"])
def test_each_stage_can_be_carried_on(model, stage, tmp_path):
    onnx.save(model, tmp_path / "m.onnx")
    text = run_tool(["rewright", "compile", tmp_path / "m.onnx", f"--emit={stage}"], "")
    (tmp_path / "m.mlir").write_text(rewright_opt(text, "--cse"))
    check(rewright.compile(tmp_path / "m.mlir").run(None, {"x": X}), model)


def test_what_is_no_model():
    with pytest.raises(TypeError, match="not bytes"):
        rewright.compile(b"")
    with pytest.raises(rewright.Error, match=r"missing\.onnx"):
        rewright.compile("missing.onnx")


def test_backend(model):
    prepared = rewright.backend.prepare(model)
    for inputs in [X, [X], {"x": X}]:
        check(prepared.run(inputs), model)
    np.testing.assert_array_equal(prepared.run(X)["y"], X * X[1])
    with pytest.raises(rewright.Error, match="1 inputs, not 2"):
        prepared.run([X, X])
    with pytest.raises(rewright.Error, match="only device"):
        rewright.backend.prepare(model, "CUDA")


def test_backend_runs_a_node():
    node = onnx.helper.make_node("Sub", ["a", "b"], ["c"])
    np.testing.assert_array_equal(rewright.backend.run_node(node, [X, X[0]])[0], X - X[0])
