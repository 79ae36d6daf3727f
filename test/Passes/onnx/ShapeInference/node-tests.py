# RUN: %pytest %s
"""The node tests of the `onnx` package, without the shapes that they declare for outputs."""

import functools

import numpy as np
from onnx import numpy_helper
from support.onnx_models import node_tests
from support.onnx_shapes import (
    assert_agrees_with_run,
    assert_knows_what_onnx_knows,
    erase_shapes,
    infer,
    shape_of,
)

# The shapes that these give depend on the elements of their inputs, or on a sequence's length.
DATA_DEPENDENT = {
    *("Compress", "ImageDecoder", "NonMaxSuppression", "NonZero", "StringNormalizer"),
    *("StringSplit", "Unique", "Loop", "SequenceMap", "SequenceInsert", "SplitToSequence"),
}


@functools.cache
def cases():
    return [(test, test.feeds, test.expected) for test in node_tests()]


def with_constant_parameters(test, feeds):
    """Each small input after the first becomes an initializer, as in a real model."""
    model = erase_shapes(test.model)
    model.ir_version = max(model.ir_version, 4)
    for position, value in reversed(list(enumerate(model.graph.input))):
        feed = feeds[value.name]
        if not value.type.HasField("tensor_type") or feed.ndim > 1 or feed.size > 16:
            continue
        if position > 0 or feed.dtype.kind == "i" or feed.ndim == 0:
            model.graph.initializer.append(numpy_helper.from_array(feed, value.name))
            del model.graph.input[position]
    return model


def infer_and_judge(models, like_onnx=True):
    results = infer(models, may_fail=True)
    faults = []
    for (test, feeds, expected), model, result in zip(cases(), models, results, strict=True):
        try:
            assert hasattr(result, "graph"), f"{test.name}: {result}"
            names = [output.name for output in model.graph.output]
            values = dict(zip(names, expected, strict=True))
            assert_agrees_with_run(result, feeds, values, test.name)
            if like_onnx:
                assert_knows_what_onnx_knows(model, result, values, test.name)
        except AssertionError as fault:
            faults.append(str(fault).splitlines()[0])
    assert not faults, "\n".join(faults)
    return results


def test_no_declared_shape_is_contradicted():
    infer([test.path for test in node_tests()])


def test_with_parameters_unknown():
    infer_and_judge([erase_shapes(test.model) for test in node_tests()])


def test_constant_parameters_settle_all_shapes():
    models = [with_constant_parameters(test, feeds) for test, feeds, _ in cases()]
    unsettled = []
    for (test, _, expected), result in zip(cases(), infer_and_judge(models), strict=True):
        if not DATA_DEPENDENT & {node.op_type for node in result.graph.node}:
            for output, value in zip(result.graph.output, expected, strict=True):
                if isinstance(value, np.ndarray) and shape_of(output.type) != list(value.shape):
                    unsettled.append((test.name, shape_of(output.type)))
    assert not unsettled, "\n".join(map(str, unsettled))


def tensor_inputs(models):
    for model in models:
        for position, value in enumerate(model.graph.input):
            if value.type.HasField("tensor_type"):
                yield position, value.type.tensor_type


def test_with_a_name_for_each_extent():
    models = [with_constant_parameters(test, feeds) for test, feeds, _ in cases()]
    for position, tensor in tensor_inputs(models):
        for axis, dim in enumerate(tensor.shape.dim):
            dim.dim_param = f"d{position}_{axis}"
    infer_and_judge(models, like_onnx=False)


def test_with_an_unranked_input():
    models = [with_constant_parameters(test, feeds) for test, feeds, _ in cases()]
    for position, tensor in tensor_inputs(models):
        if position == 0:
            tensor.ClearField("shape")
    infer_and_judge(models)
