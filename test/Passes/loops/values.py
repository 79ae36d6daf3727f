# RUN: %pytest %s
"""Runs loop nests before and after each transformation, and compares all their memory."""

import functools
import re

import numpy as np
import pytest
from support import loop_nests
from support.execute import execute
from support.tools import ToolError, rewright_opt

KERNELS = loop_nests.KERNELS | loop_nests.random_kernels(seed=1, count=12)


@functools.cache
def original():
    return loop_nests.run(loop_nests.module(KERNELS), KERNELS)


@functools.cache
def functions(*flags):
    """Each function's text after `flags`, complete with its maps."""
    text = rewright_opt(loop_nests.module(KERNELS), *flags, "--mlir-print-local-scope")
    return {m[1]: m[0] for m in re.finditer(r"func\.func @(\w+).*?\n  }\n", text, re.DOTALL)}


@pytest.mark.parametrize(
    ("flag", "changed", "kept"),
    [
        ("--loop-fusion", "chain matmul_chain", "aliased_chain two_sums"),
        ("--loop-fusion=maximal", "chain stencil_chain", "visible_stencil_chain"),
        ("--loop-tile", "matmul wavefront symbolic", "skewed opaque aliased triangle else_branch"),
        ("--loop-tile=tile-sizes=3,2 separate", "matmul wavefront symbolic", "skewed opaque"),
        ("--loop-unroll", "matmul symbolic sum opaque", ""),
        ("--loop-unroll=unroll-factor=-1", "matmul sum", "symbolic"),
        ("--loop-unroll=unroll-factor=3 unroll-num-reps=2 cleanup-unroll", "matmul symbolic", ""),
        ("--loop-unroll-jam", "matmul wavefront symbolic row_sums", "sum"),
        ("--vectorize", "matmul chain symbolic row_sums", "strided stepped sum aliased opaque"),
        ("--vectorize=virtual-vector-size=4 vectorize-reductions", "sum row_sums", "strided"),
        ("--vectorize=virtual-vector-size=2,4", "matmul symbolic", "skewed wavefront"),
        ("--compose-affine-maps", "applies", "matmul"),
        ("--simplify-affine-structures", "applies", "matmul"),
        ("--convert-to-cfg", "matmul else_branch sum", ""),
    ],
)
def test_same_values(flag, changed, kept):
    new = {name: text for name, text in functions(flag).items() if text != functions()[name]}
    assert set(changed.split()) <= new.keys()
    assert not set(kept.split()) & new.keys()
    transformed = "".join(new.values())
    assert "execute_region" not in transformed
    results = loop_nests.run(transformed, {name: KERNELS[name] for name in new})
    assert [call for call in results if results[call] != original()[call]] == []


def transfers(compute, buffer_index="0", count=4, bounds="0 to 5"):
    return f"""
func.func @f(%in: memref<6x4xi32>, %out: memref<6xi32>) {{
  %n = arith.constant {count} : index
  %buffer = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = {bounds} {{
    affine.dma_start %in[%i, 0], %buffer[{buffer_index}], %tag[0], %n
        : memref<6x4xi32>, memref<4xi32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
    {compute}
    affine.store %x, %out[%i] : memref<6xi32>
  }}
  return
}}"""


def run_transfers(module):
    """Runs `module` with each transfer as a loop that copies at once, along the last dimension."""

    def copy(match):
        source, row, column, target, indices, count, source_type, target_type = match.groups()
        *outer, inner = indices.split(", ")
        return f"""affine.for %k = 0 to {count} {{
          %from = arith.addi {column}, %k : index
          %to = arith.addi {inner}, %k : index
          %element = memref.load {source}[{row}, %from] : {source_type}
          memref.store %element, {target}[{", ".join([*outer, "%to"])}] : {target_type}
        }}"""

    text = rewright_opt(module, "--convert-affine-to-scf").replace("xi32, 1>", "xi32>")
    start = r"memref.dma_start (\S+)\[(\S+), (\S+)\], (\S+)\[(.*?)\], (\S+), .* : (\S+), (\S+), .*"
    text = re.sub(r"memref.dma_wait.*", "", re.sub(start, copy, text))
    [outputs] = execute(text, [("f", [np.arange(24).reshape(6, 4), np.zeros(6)])])
    return [output.tolist() for output in outputs]


LOAD = "%x = affine.load %buffer[3] : memref<4xi32, 1>"


@pytest.mark.parametrize(
    ("module", "pipelined"),
    [
        (transfers(LOAD), True),
        (transfers(LOAD, bounds="1 to 6 step 2"), True),
        (transfers(LOAD, bounds="2 to 3"), True),
        (transfers(LOAD + "\naffine.store %x, %in[%i + 1, 3] : memref<6x4xi32>"), False),
        (transfers(LOAD.replace("[3]", "[0]"), "%i", count=1, bounds="0 to 4"), False),
    ],
    ids=["plain", "stepped", "once", "writes the source", "reads an old element"],
)
def test_data_transfer(module, pipelined):
    transformed = rewright_opt(module, "--pipeline-data-transfer")
    assert ("memref<2x4xi32, 1>" in transformed) == pipelined
    assert run_transfers(transformed) == run_transfers(module)


def test_composition_that_doubles_is_refused():
    double = "affine_map<(d) -> (d floordiv 3 + d floordiv 5)>"
    chain = "".join(f"%x{i + 1} = affine.apply {double}(%x{i})\n" for i in range(60))
    module = f"func.func @f(%x0: index) -> index {{\n{chain}return %x60 : index\n}}"
    with pytest.raises(ToolError, match="the limit is 2000"):
        rewright_opt(module, "--compose-affine-maps")
