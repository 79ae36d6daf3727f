"""Judges inferred shapes by real runs and by `onnx.shape_inference`."""

import math
import re
from fractions import Fraction

import numpy as np
import onnx
from onnx import helper
from support.onnx_models import required_inputs, transform

FORMULAS = {
    "floor": math.floor,
    "broadcast": lambda *extents: next((extent for extent in extents if extent != 1), 1),
    "or_": lambda extent, fallback: extent or fallback,
    "sum": lambda lhs, rhs: lhs + rhs,
    "product": lambda lhs, rhs: lhs * rhs,
    "Fraction": Fraction,
}


def infer(models, runs=1, **options):
    return transform(models, ",".join(["shape-inference"] * runs), **options)


def types_of(model):
    """The types of the values that the nodes of the main graph give."""
    return {value.name: value.type for value in [*model.graph.value_info, *model.graph.output]}


def innermost(type_):
    while (kind := type_.WhichOneof("value")) in ("sequence_type", "optional_type"):
        type_ = getattr(type_, kind).elem_type
    return type_


def extents_of(type_):
    """Numbers, formulas, and None for an extent without a name; None if unranked."""
    tensor = innermost(type_).tensor_type
    if not tensor.HasField("shape"):
        return None
    return [
        dim.dim_value if dim.HasField("dim_value") else dim.dim_param.replace('"', "") or None
        for dim in tensor.shape.dim
    ]


def shape_of(type_):
    """Like `extents_of`, with None for made-up symbols too."""
    extents = extents_of(type_)
    return extents and [None if "?" in str(extent) else extent for extent in extents]


def erase_shapes(model):
    """A copy that declares no shapes but those of its inputs."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    copy.graph.ClearField("value_info")
    for output in copy.graph.output:
        if (type_ := innermost(output.type)).HasField("tensor_type"):
            type_.tensor_type.ClearField("shape")
    return copy


def expose_all(model):
    """A copy in which each value of the main graph is an output of undeclared type."""
    copy = erase_shapes(model)
    copy.graph.ClearField("output")
    names = [name for node in copy.graph.node for name in node.output if name]
    copy.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return copy


def evaluate(formula, symbols):
    """None for a symbol without a value, and for a formula of made-up symbols."""
    if formula in symbols or "?" in formula or formula.isidentifier():
        return symbols.get(formula)
    code = re.sub(r"\bor\(", "or_(", formula).replace("/", "/Fraction(1)/")
    return eval(code, FORMULAS | symbols)


def assert_fits(type_, value, symbols, where):
    """A symbol that is new takes its value from this one."""
    kind = type_.WhichOneof("value")
    if kind == "optional_type" and value is not None:
        assert_fits(type_.optional_type.elem_type, value, symbols, where)
    elif kind == "sequence_type":
        assert isinstance(value, list), where
        for element in value:
            assert_fits(type_.sequence_type.elem_type, element, symbols, where)
    elif kind == "tensor_type":
        assert value.dtype == helper.tensor_dtype_to_np_dtype(type_.tensor_type.elem_type), where
        if (shape := extents_of(type_)) is None:
            return
        message = f"{where}: inferred {shape}, but ran {value.shape} at {symbols}"
        assert len(shape) == value.ndim, message
        for said, actual in zip(shape, value.shape, strict=True):
            if isinstance(said, str):
                if evaluate(said, symbols) is None:
                    symbols[said] = actual
                said = evaluate(said, symbols)
            assert said in (None, actual), message


def assert_agrees_with_run(inferred, feeds, values, where=""):
    """`values` maps names to what a run on `feeds` gave."""
    symbols = {}
    for given in required_inputs(inferred):
        if isinstance(feeds[given.name], np.ndarray) and given.type.HasField("tensor_type"):
            assert_fits(given.type, feeds[given.name], symbols, where)
    for name, type_ in types_of(inferred).items():
        if name in values:
            assert_fits(type_, values[name], symbols, f"{where} {name}")


def fits(type_, value):
    try:
        assert_fits(type_, value, {}, "")
    except AssertionError:
        return False
    return True


def assert_knows_what_onnx_knows(model, inferred, values=None, where=""):
    """Each element type, rank, number and input's name that ONNX infers is inferred too.

    ONNX is excused where it contradicts the `values` of a run.
    """
    names = {extent for v in model.graph.input for extent in shape_of(v.type) or []} - {None}
    ours = types_of(inferred)
    constants = {tensor.name for tensor in inferred.graph.initializer}
    for name, theirs in types_of(onnx.shape_inference.infer_shapes(model, data_prop=True)).items():
        expected = shape_of(theirs)
        if name in constants or (expected is None and name not in ours):
            continue
        if values and name in values and not fits(theirs, values[name]):
            continue
        assert name in ours, f"{where} {name}: ONNX infers {expected}"
        if element := innermost(theirs).tensor_type.elem_type:
            assert ours[name].WhichOneof("value") == theirs.WhichOneof("value"), where
            assert innermost(ours[name]).tensor_type.elem_type == element, where
        if expected is None:
            continue
        shape = shape_of(ours[name])
        message = f"{where} {name}: inferred {shape}, but ONNX infers {expected}"
        assert shape is not None and len(shape) == len(expected), message
        for said, known in zip(shape, expected, strict=True):
            if isinstance(known, int):
                assert said == known, message
            elif known in names and theirs.HasField("tensor_type"):
                assert said is not None, message
