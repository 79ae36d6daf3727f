# RUN: %pytest %s
"""The harness that other tests trust gives back exactly what a function computes."""

import numpy as np
import pytest
from support import ir
from support.execute import Failure, execute


def test_every_element_type_keeps_its_bits():
    random = np.random.default_rng(0)
    values = {"i1": np.array([[True, False]]), "i4": [[-8, 7]], "i48": [[-(2**47), 2**47 - 1]]}
    for element, dtype in ir.DTYPES.items():
        values.setdefault(element, random.integers(0, 256, (3, 16), np.uint8).view(dtype))
    module = "\n".join(
        f"func.func @f{i}(%x: tensor<?x?x{e}>) -> tensor<?x?x{e}>{{ return %x : tensor<?x?x{e}> }}"
        for i, e in enumerate(values)
    )
    results = execute(module, [(f"f{i}", [value]) for i, value in enumerate(values.values())])
    for (element, value), [result] in zip(values.items(), results, strict=True):
        expected = np.asarray(value, ir.DTYPES[element])
        assert (result.shape, result.tobytes()) == (expected.shape, expected.tobytes()), element


def test_ranks_scalars_and_memrefs():
    module = """module {
      func.func @same(%x: tensor<*xi32>) -> tensor<*xi32> { return %x : tensor<*xi32> }
      func.func @store(%m: memref<?xf32> {a.b = [1, 2]}, %i: index, %v: f32) -> (f32, index) {
        memref.store %v, %m[%i] : memref<?xf32>
        return %v, %i : f32, index
      }
    }"""
    arrays = [np.int32(7), np.zeros((2, 0)), np.arange(6).reshape(1, 2, 3)]
    calls = [("same", [array]) for array in arrays] + [("store", [[1, 2], 1, 0.5])]
    *copies, stored = execute(module, calls)
    for [copy], array in zip(copies, arrays, strict=True):
        assert np.array_equal(copy, array)
    assert [output.tolist() for output in stored] == [0.5, 1, [1, 0.5]]


def test_tosa():
    module = """func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
      return %y : tensor<2xf32>
    }"""
    assert execute(module, [("f", [[-1, 2]])])[0][0].tolist() == [1, 2]


def test_failed_assertion():
    module = """func.func @f(%a: tensor<?xindex>, %b: tensor<?xindex>) -> tensor<?xindex> {
      %w = shape.cstr_broadcastable %a, %b : tensor<?xindex>, tensor<?xindex>
      %r = shape.assuming %w -> tensor<?xindex> {
        %s = shape.broadcast %a, %b : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
        shape.assuming_yield %s : tensor<?xindex>
      }
      return %r : tensor<?xindex>
    }"""
    calls = [("f", [[2], [3]]), ("f", [[2, 1], [3]])]
    failure, [shape] = execute(module, calls, may_fail=True)
    assert failure == Failure("required broadcastable shapes")
    assert shape.tolist() == [2, 3]
    with pytest.raises(RuntimeError, match="required broadcastable shapes"):
        execute(module, calls)
