# RUN: %pytest %s
"""Runs what --convert-shape-to-std makes of each op, and compares with numpy.

A case is written once, with `S` for the type of a shape and `N` for that of a size. It runs with
the dialect's own types and with extent tensors, each at static and at dynamic rank.
"""

import itertools
import math
import re
from dataclasses import dataclass

import numpy as np
import pytest
from support.execute import Failure, execute
from support.tools import rewright_opt

SHAPES = [[], [0], [3], [2, 1], [1, 0], [2, 3], [4, 1, 3]]
PAIRS = [
    ([], []),
    ([], [2, 3]),
    ([1], [0]),
    ([0], [3]),
    ([2, 1], [1, 0]),
    ([2, 3], [2, 3]),
    ([2, 3], [3, 2]),
    ([4, 1, 3], [2, 1]),
    ([2], [2, 3]),
]
TRIPLES = [([1], [2, 1], [3]), ([2], [1], [3]), ([1], [0], []), ([5], [5], [5])]
SIZES = [(7, 2), (0, 3), (4, 4), (5, 0)]


class ErrorValue(Exception):
    pass


def check(condition):
    if not condition:
        raise ErrorValue


def broadcastable(*shapes):
    try:
        np.broadcast_shapes(*shapes)
    except ValueError:
        return False
    return True


def broadcast(*shapes):
    check(broadcastable(*shapes))
    return np.broadcast_shapes(*shapes)


def elementwise(function):
    return lambda a, b: check(np.shape(a) == np.shape(b)) or function(a, b)


def meet(a, b):
    return check(a == b) or a


@dataclass
class Case:
    """`body` computes `%r`, of type `result`, from `%a`, `%b` and `%c`."""

    body: str
    result: str
    inputs: list
    reference: object
    own_types_only: bool = False


def binary(op, type_, inputs, reference, **flags):
    body = f"%r = shape.{op} %a, %b : {type_}, {type_} -> {type_}"
    return Case(body, type_, inputs, reference, **flags)


def split(part):
    body = f'%p:2 = "shape.split_at"(%a, %b) : (S, N) -> (S, S)\n%r = shape.any %p#{part} : S -> S'
    inputs = [([], 0)] + [([4, 0, 6], i) for i in range(-4, 5)]
    return Case(body, "S", inputs, lambda a, i: check(abs(i) <= len(a)) or (a[:i], a[i:])[part])


HORNER = """%ten = arith.constant 10 : index
%r = shape.reduce(%a, %b) : S -> N {
^bb0(%i: index, %extent: N, %sum: N):
  %shifted = shape.mul %sum, %ten : N, index -> N
  %weighted = shape.mul %extent, %i : N, index -> N
  %next = shape.add %shifted, %weighted : N, N -> N
  shape.yield %next : N
}"""
SINGLES = [(shape,) for shape in SHAPES]
CASES = {
    "add": binary("add", "N", SIZES, np.add),
    "mul": binary("mul", "N", SIZES, np.multiply),
    "div": binary("div", "N", [*SIZES, (-7, 2), (7, -2)], lambda a, b: check(b) or a // b),
    "min_size": binary("min", "N", SIZES, min, own_types_only=True),
    "max_size": binary("max", "N", SIZES, max, own_types_only=True),
    "meet_size": binary("meet", "N", SIZES, meet),
    "min": binary("min", "S", PAIRS, elementwise(np.minimum), own_types_only=True),
    "max": binary("max", "S", PAIRS, elementwise(np.maximum), own_types_only=True),
    "meet": binary("meet", "S", PAIRS, meet),
    "any": binary("any", "S", [(s, s) for s in SHAPES[:4]], lambda a, _: a),
    "concat": binary("concat", "S", PAIRS, list.__add__),
    "broadcast": binary("broadcast", "S", PAIRS, broadcast),
    "broadcast3": Case("%r = shape.broadcast %a, %b, %c : S, S, S -> S", "S", TRIPLES, broadcast),
    "fits": Case("%r = shape.is_broadcastable %a, %b : S, S", "i1", PAIRS, broadcastable),
    "fits3": Case("%r = shape.is_broadcastable %a, %b, %c : S, S, S", "i1", TRIPLES, broadcastable),
    "eq": Case("%r = shape.shape_eq %a, %b : S, S", "i1", PAIRS, list.__eq__),
    "eq3": Case(
        "%r = shape.shape_eq %a, %b, %c : S, S, S", "i1", TRIPLES, lambda a, b, c: a == b == c
    ),
    "rank": Case("%r = shape.rank %a : S -> N", "N", SINGLES, len),
    "elements": Case("%r = shape.num_elements %a : S -> N", "N", SINGLES, math.prod),
    "extent": Case(
        "%r = shape.get_extent %a, %b : S, N -> N",
        "N",
        [([], 0), ([5, 0], -1), ([5, 0], 0), ([5, 0], 1), ([5, 0], 2)],
        lambda a, i: check(0 <= i < len(a)) or a[i],
    ),
    "from_extents": Case(
        "%r = shape.from_extents %a, %b : N, N", "S", SIZES[:2], lambda *s: s, own_types_only=True
    ),
    "head": split(0),
    "tail": split(1),
    "reduce": Case(
        HORNER,
        "N",
        [(shape, 7) for shape in SHAPES],
        lambda a, n: np.polyval([n, *(i * e for i, e in enumerate(a))], 10),
    ),
}


def define(name, value, mode, own_types):
    """The argument, if any, and the ops that give `%name` the value in the way `mode` says."""
    if isinstance(value, int):
        op = "shape.index_to_size %v" if own_types else "arith.maxsi %v, %v : index"
        if mode == "constant":
            op = f"shape.const_size {value}" if own_types else f"arith.constant {value} : index"
        type_ = "index"
    else:
        type_ = f"tensor<{'?' if mode == 'dynamic' else len(value)}xindex>"
        op = f"shape.from_extent_tensor %v : {type_}"
        if not own_types:
            op = f"shape.to_extent_tensor %v : {type_} -> S"
        if mode == "constant" and own_types:
            op = f"shape.const_shape {value} : S"
        elif mode == "constant":
            constant = f"%{name}.c = shape.const_shape {value} : {type_}"
            return f"%{name}.in: {type_}", f"{constant}\n%{name} = " + op.replace(
                "%v", f"%{name}.c"
            )
    return f"%{name}.in: {type_}", f"%{name} = " + op.replace("%v", f"%{name}.in")


def function(case, inputs, modes, own_types):
    parts = [define(*each, own_types) for each in zip("abc", inputs, modes, strict=False)]
    arguments, ops = zip(*parts, strict=True)
    head = f"({', '.join(arguments)}) -> {case.result} {{"
    text = "\n".join([head, *ops, case.body, f"return %r : {case.result}", "}"])
    text = re.sub(r"\bS\b", "!shape.shape" if own_types else "tensor<?xindex>", text)
    return re.sub(r"\bN\b", "!shape.size" if own_types else "index", text)


def lower(module):
    lowered = rewright_opt(module, "--convert-shape-to-std")
    assert not re.search(r"(?<!\")shape\.|unrealized", lowered)
    return lowered


@pytest.mark.parametrize(
    ("modes", "own_types"),
    [
        (["dynamic"] * 3, True),
        (["dynamic", "static", "dynamic"], False),
        (["static"] * 3, True),
        (["static", "constant", "constant"], False),
        (["constant"] * 3, True),
        (["dynamic", "constant", "static"], True),
    ],
)
def test_ops(modes, own_types):
    functions, calls, expected = {}, [], []
    for name, case in CASES.items():
        for inputs in case.inputs if own_types or not case.own_types_only else []:
            try:
                result = np.asarray(case.reference(*inputs)).tolist()
            except ErrorValue:
                if not own_types and "meet" not in name:
                    continue  # Undefined.
                result = "assertion"
            text = function(case, inputs, modes, own_types)
            calls.append((functions.setdefault(text, f"{name}_{len(functions)}"), inputs))
            expected.append(result)

    lowered = lower("\n".join(f"func.func @{name}{text}" for text, name in functions.items()))
    if "dynamic" not in modes:
        assert not re.search(r"scf\.|tensor\.generate", lowered)
    if not own_types:
        assert not re.search(r'cf.assert.*"shape\.(?!meet)', lowered)
    outputs = execute(lowered, calls, may_fail=True)
    results = ["assertion" if isinstance(o, Failure) else o[0].tolist() for o in outputs]
    assert [each for each in zip(calls, results, expected, strict=True) if each[1] != each[2]] == []


def test_shape_of_and_dim():
    module, calls, expected = [], [], []
    for kind, shape in itertools.product(["tensor", "memref"], [(), (0,), (2, 0, 3), (4, 1)]):
        for extents in ["*x", "?x" * len(shape), "".join(f"{e}x" for e in shape)]:
            name, type_ = f"f{len(module)}", f"{kind}<{extents}f32>"
            module.append(f"""
func.func @{name}(%x: {type_}) -> !shape.shape {{
  %s = shape.shape_of %x : {type_} -> !shape.shape
  return %s : !shape.shape
}}
func.func @{name}_dim(%x: {type_}, %i: !shape.size) -> !shape.size {{
  %d = shape.dim %x, %i : {type_}, !shape.size -> !shape.size
  return %d : !shape.size
}}""")
            calls.append((name, [np.zeros(shape)]))
            calls += [(f"{name}_dim", [np.zeros(shape), i]) for i in range(len(shape) + 1)]
            expected += [list(shape), *shape, Failure("shape.dim: index out of range")]
    outputs = execute(lower("".join(module)), calls, may_fail=True)
    assert [o if isinstance(o, Failure) else o[0].tolist() for o in outputs] == expected


def test_values_and_control_flow():
    module = """
func.func @as_shape(%x: tensor<?xi8>) -> !shape.shape {
  %s = shape.value_as_shape %x : tensor<?xi8> -> !shape.shape
  return %s : !shape.shape
}
func.func @claim(%x: tensor<*xf32>, %s: !shape.shape) -> (!shape.shape, tensor<?xf32>) {
  %pair = shape.with_shape %x, %s : tensor<*xf32>, !shape.shape
  %of = shape.shape_of %pair : !shape.value_shape -> !shape.shape
  %value = shape.value_of %pair : tensor<?xf32>
  return %of, %value : !shape.shape, tensor<?xf32>
}
func.func @count(%s: !shape.shape) -> !shape.size {
  cf.br ^first
^last(%again: !shape.shape):
  %both = shape.concat %again, %doubled : !shape.shape, !shape.shape -> !shape.shape
  %n = shape.num_elements %both : !shape.shape -> !shape.size
  return %n : !shape.size
^first:
  %two = shape.const_shape [2] : !shape.shape
  %doubled = shape.concat %two, %two : !shape.shape, !shape.shape -> !shape.shape
  cf.br ^last(%s : !shape.shape)
}
func.func @nested(%s: !shape.shape, %t: tensor<2xindex>) -> !shape.size {
  %start = func.call @count(%s) : (!shape.shape) -> !shape.size
  %unused = shape.broadcast %s, %t : !shape.shape, tensor<2xindex> -> !shape.shape
  %r = shape.reduce(%t, %start) : tensor<2xindex> -> !shape.size {
  ^bb0(%i: index, %x: index, %outer: !shape.size):
    %sum = shape.reduce(%s, %outer) : !shape.shape -> !shape.size {
    ^bb0(%j: index, %y: !shape.size, %inner: !shape.size):
      %p = shape.mul %x, %y : index, !shape.size -> !shape.size
      %next = shape.add %inner, %p : !shape.size, !shape.size -> !shape.size
      shape.yield %next : !shape.size
    }
    shape.yield %sum : !shape.size
  }
  return %r : !shape.size
}"""
    cases = [
        ("as_shape", [[3, 0]], [[3, 0]]),
        ("as_shape", [[]], [[]]),
        ("as_shape", [[3, -1]], Failure("shape.value_as_shape: negative extent")),
        ("claim", [[5, 6], [2]], [[2], [5, 6]]),
        ("claim", [[5, 6], [3]], Failure("shape.with_shape: the value has another shape")),
        ("nested", [[3, 5], [7, 2]], [15 * 4 + np.outer([3, 5], [7, 2]).sum()]),
    ]
    outputs = execute(lower(module), [case[:2] for case in cases], may_fail=True)
    results = [o if isinstance(o, Failure) else [x.tolist() for x in o] for o in outputs]
    assert results == [case[2] for case in cases]
