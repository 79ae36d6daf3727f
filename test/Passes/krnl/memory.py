# RUN: %pytest %s
"""Runs graphs of buffers before and after pooling, and measures their arenas."""

import random
import re

import numpy as np
import pytest
from support.execute import Failure, execute
from support.tools import rewright_opt

SHAPES = ["--lower-krnl-shape", "--convert-shape-to-std", "--lower-krnl-shape-to-std"]
POOLS = ["--enable-memory-pool", "--bundle-memory-pools"]
LOOPS = "--convert-krnl-to-affine"


def random_graph(seed, count, scale=1):
    """For each buffer, its length and the two earlier buffers that it is computed from."""
    rng = random.Random(seed)
    return [
        (rng.randint(1, 40) * scale, max(i - 1, 0), max(i - rng.choice([1, 2, 3, 5, 12]), 0))
        for i in range(count)
    ]


def function(name, graph, dynamic=False):
    """b[i][k] = 3 b[p][k mod length] + b[q][k mod length] + k. Returns the last buffer."""
    lines, types = ["%three = arith.constant 3 : i32"], []
    for i, (length, p, q) in enumerate(graph):
        factor = [None, "%n", "%m"][i % 3] if dynamic else None
        types.append(f"memref<{'?' if factor else length}xi32>")
        lines.append(f"%l{i} = arith.constant {length} : index")
        size = f"%s{i}" if factor else ""
        if factor:
            lines.append(f"{size} = arith.muli %l{i}, {factor} : index")
        reads = "".join(
            f"""%{x}n = krnl.dim %b{j}, 0 : {types[j]}
            %{x}k = arith.remui %k, %{x}n : index
            %{x} = memref.load %b{j}[%{x}k] : {types[j]}
            """
            if i
            else f"%{x} = arith.constant 1 : i32\n"
            for x, j in [("x", p), ("y", q)]
        )
        lines.append(f"""%b{i} = memref.alloc({size}) : {types[i]}
          %i{i} = krnl.define_loops 1
          krnl.iterate (%i{i} -> %k = 0 to {size or length}) {{
            {reads}%at = arith.index_cast %k : index to i32
            %u = arith.muli %x, %three : i32
            %v = arith.addi %u, %y : i32
            %w = arith.addi %v, %at : i32
            memref.store %w, %b{i}[%k] : {types[i]}
          }}""")
    lines.append(f"return %b{len(graph) - 1} : {types[-1]}")
    body = "\n".join(lines)
    return f"func.func @{name}(%n: index, %m: index) -> {types[-1]} {{\n{body}\n}}\n"


def peak_of_live_bytes(graph):
    last = {j: i for i, (_, p, q) in enumerate(graph) for j in (i, p, q)}
    internal = range(len(graph) - 1)
    return max(sum(4 * graph[j][0] for j in internal if j <= i <= last[j]) for i in last)


def arena_bytes(graph):
    pooled = rewright_opt(function("f", graph), *SHAPES, *POOLS)
    [size] = re.findall(r"memref.alloc\(\) {alignment = 64 : i64} : memref<(\d+)xi8>", pooled)
    return int(size)


def test_pooling_keeps_values():
    module = "".join(function(f"f{i}", random_graph(i, 20), dynamic=i > 1) for i in range(5))
    calls = [(f"f{i}", sizes) for i in range(5) for sizes in [(1, 1), (7, 301), (1000, 3)]]
    before = execute(rewright_opt(module, *SHAPES, LOOPS), calls)
    for flags in (POOLS[:1], POOLS, POOLS + POOLS):
        lowered = rewright_opt(module, *SHAPES, *flags, LOOPS)
        for [want], [got] in zip(before, execute(lowered, calls), strict=True):
            np.testing.assert_array_equal(got, want)
    assert lowered.count("memref.alloc") == 2 * 5
    assert lowered.count("memref.dealloc") == 5


@pytest.mark.parametrize("seed", range(40))
def test_the_arena_is_near_the_peak_of_live_bytes(seed):
    graph = random_graph(seed, 100, scale=1001)
    assert 1 <= arena_bytes(graph) / peak_of_live_bytes(graph) <= 1.1


def test_a_loaded_size_starts_another_arena():
    module = """func.func @f(%n: index) -> index {
      %c0 = arith.constant 0 : index
      %a = memref.alloc() : memref<1xindex>
      memref.store %n, %a[%c0] : memref<1xindex>
      %size = memref.load %a[%c0] : memref<1xindex>
      %b = memref.alloc(%size) : memref<?xindex>
      memref.store %c0, %b[%c0] : memref<?xindex>
      %shape = krnl.shape %b : memref<?xindex> -> tensor<1xindex>
      %x = tensor.extract %shape[%c0] : tensor<1xindex>
      %y = memref.load %a[%c0] : memref<1xindex>
      %sum = arith.addi %x, %y : index
      return %sum : index
    }"""
    lowered = rewright_opt(module, *SHAPES, *POOLS, LOOPS)
    assert lowered.count("memref.alloc") == lowered.count("memref.dealloc") == 2
    assert execute(lowered, [("f", [5])]) == [[10]]


def test_absurd_sizes_fail_where_their_buffer_was():
    module = """func.func @f(%n: index, %ok: i1) -> index {
      %c0 = arith.constant 0 : index
      %a = memref.alloc() : memref<index>
      memref.store %n, %a[] : memref<index>
      cf.assert %ok, "the model's own check"
      %b = memref.alloc(%n, %n) : memref<?x?xindex>
      memref.store %c0, %b[%c0, %c0] : memref<?x?xindex>
      %x = memref.load %a[] : memref<index>
      return %x : index
    }"""
    inputs = [(3, True), (-1, False), (-1, True), (2**32, True), (2**25, True)]
    lowered = rewright_opt(module, *POOLS, LOOPS)
    results = execute(lowered, [("f", pair) for pair in inputs], may_fail=True)
    absurd = Failure("a buffer has a negative size, or is too large")
    assert results == [[3], Failure("the model's own check"), absurd, absurd, absurd]
