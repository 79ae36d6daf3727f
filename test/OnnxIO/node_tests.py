# RUN: %pytest %s
"""Every node test of the onnx package survives import, printing, parsing and export."""

import onnx
import pytest
from onnx import helper, numpy_helper

from support import onnx_models as om

TESTS = om.node_tests()


def value_of(attribute):
    value = helper.get_attribute_value(attribute)
    return describe_tensor(value) if isinstance(value, onnx.TensorProto) else value


def describe_tensor(tensor):
    array = numpy_helper.to_array(tensor)
    data = array.tolist() if array.dtype == object else array.tobytes()
    return tensor.data_type, tuple(tensor.dims), data


def describe_constant(node):
    (attribute,) = node.attribute
    value = helper.get_attribute_value(attribute)
    if attribute.name != "value":
        kind = attribute.name.removeprefix("value_").rstrip("s").replace("int", "int64").upper()
        dims, values = ([len(value)], value) if isinstance(value, list) else ([], [value])
        value = helper.make_tensor("", getattr(onnx.TensorProto, kind), dims, values)
    return describe_tensor(value)


def strip(names):
    return list(names[: max((i + 1 for i, name in enumerate(names) if name), default=0)])


def describe(graph):
    """All that a graph means, with Constant nodes counted as initializers."""
    constants = {tensor.name: describe_tensor(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = describe_constant(node)
            continue
        attributes = {
            a.name: describe(a.g) if a.HasField("g") else value_of(a) for a in node.attribute
        }
        ends = strip(node.input), strip(node.output)
        nodes.append((node.name, node.domain, node.op_type, ends, attributes))
    return [value.name for value in (*graph.input, *graph.output)], constants, nodes


@pytest.fixture(scope="module")
def exported():
    return om.transform([test.path for test in TESTS])


def test_graphs_are_kept(exported):
    assert len(TESTS) == 1765
    for test, model in zip(TESTS, exported, strict=True):
        assert describe(model.graph) == describe(test.model.graph), test.name
        assert model.graph.input == test.model.graph.input, test.name
        assert model.graph.output == test.model.graph.output, test.name
        opsets = [{(o.domain, o.version) for o in m.opset_import} for m in (model, test.model)]
        assert opsets[0] == opsets[1], test.name


def test_checker_passes(exported):
    for model in exported:
        onnx.checker.check_model(model)


@pytest.mark.parametrize("suffix", ["mlir", "mlirbc"])
def test_stored_ir_gives_the_same_model(exported, tmp_path, suffix):
    stored = [tmp_path / f"{test.name}.{suffix}" for test in TESTS]
    assert not any(om.run_batch("", [test.path for test in TESTS], stored))
    for test, direct, indirect in zip(TESTS, exported, om.transform(stored), strict=True):
        assert direct == indirect, test.name
