"""Graphs as plain values, to compare them apart from how they are encoded."""

import onnx
from onnx import helper, numpy_helper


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
