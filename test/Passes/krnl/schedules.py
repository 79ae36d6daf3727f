# RUN: %pytest %s
"""Runs nests with and without a schedule, on sizes that no block divides, against numpy."""

import random

import numpy as np
import pytest
from support.execute import execute
from support.tools import rewright_opt

MATRIX = "memref<?x?xi32>"
SHAPE = (9, 21)
# Row and column bounds: odd, whole, single, empty and reversed.
BOXES = [(1, 8, 2, 21), (0, 8, 0, 16), (3, 4, 5, 6), (0, 9, 4, 4), (7, 2, 0, 9), (0, 3, 20, 1)]
A = np.random.default_rng(0).integers(-9, 9, SHAPE, np.int32)
B = np.random.default_rng(1).integers(-9, 9, SHAPE, np.int32)

SCHEDULES = [
    "",
    "krnl.permute %j, %i",
    "%o, %n = krnl.block %j 4",
    "%a, %b = krnl.block %i 3; %c, %d = krnl.block %j 5; krnl.permute %c, %a, %d, %b",
    "%o, %n = krnl.block %j 8; %p, %q = krnl.block %n 3; krnl.unroll %q",
    "%o, %n = krnl.block %j 2; %p, %q = krnl.block %o 3; krnl.unroll %q by 2",
    "krnl.unroll %i by 2; krnl.unroll %j by 3",
    "%o, %n = krnl.block %i 4; krnl.permute %o, %j, %n; krnl.unroll %n",
]
INDEPENDENT_SCHEDULES = [
    "krnl.parallel %i; krnl.parallel %j",
    "%o, %n = krnl.block %j 4; krnl.parallel %o; krnl.parallel %n",
    "krnl.vector %j 4",
    "krnl.permute %j, %i; krnl.vector %i 3",
    "%o, %n = krnl.block %j 8; krnl.permute %o, %i, %n; krnl.parallel %o; krnl.vector %n 8",
]


def random_schedule(seed):
    rng = random.Random(seed)
    axes, lines = [["%i"], ["%j"]], []
    for k in range(rng.randint(1, 3)):
        axis = rng.choice(axes)
        at = rng.randrange(len(axis))
        lines.append(f"%o{k}, %n{k} = krnl.block {axis[at]} {rng.randint(1, 6)}")
        axis[at : at + 1] = [f"%o{k}", f"%n{k}"]
    turns = [axis for axis in axes for _ in axis]
    rng.shuffle(turns)
    order = [axis.pop(0) for axis in turns]
    lines.append("krnl.permute " + ", ".join(order))
    unrolled, parallel = rng.sample(order[:-1], 2)
    lines += [f"krnl.unroll {unrolled} by {rng.randint(1, 3)}", f"krnl.parallel {parallel}"]
    return "; ".join(lines + [f"krnl.vector {order[-1]} {rng.randint(2, 4)}"] * rng.randint(0, 1))


def function(name, schedule, body, bounds, carried=""):
    """`bounds` is a box of numbers, "arguments", or "loaded", which is not affine."""
    limits = bounds if isinstance(bounds, tuple) else ["%r0", "%r1", "%c0", "%c1"]
    nest = f"""%i, %j = krnl.define_loops 2
      {schedule.replace(";", " ")}
      {"%total = " * bool(carried)}krnl.iterate (%i -> %r = {limits[0]} to {limits[1]},
          %j -> %k = {limits[2]} to {limits[3]}) {carried} {{ {body} }}"""
    if carried:
        nest += f"\nmemref.store %total, %out[%zero, %zero] : {MATRIX}"
    loads = "\n".join(
        f"%p{n} = arith.constant {n} : index\n{limit} = memref.load %box[%p{n}] : memref<4xindex>"
        for n, limit in enumerate(["%r0", "%r1", "%c0", "%c1"])
    )
    code = f"{loads}\n{nest}"
    if bounds == "loaded":
        code = f"krnl.iterate () {{ scf.execute_region {{ {code}\n scf.yield }} }}"
    return f"""func.func @{name}(%in: {MATRIX}, %out: {MATRIX}, %box: memref<4xindex>) {{
      %zero = arith.constant 0 : index
      %none = arith.constant 0 : i32
      {code}
      return
    }}"""


def check(schedules, body, expected, carried=""):
    functions, calls = [], []
    for schedule in schedules:
        for bounds in ["arguments", "loaded", BOXES[0], BOXES[1], BOXES[4]]:
            name = f"f{len(functions)}"
            functions.append(function(name, schedule, body, bounds, carried))
            boxes = [bounds] if isinstance(bounds, tuple) else BOXES
            calls += [(name, box, (schedule, bounds, box)) for box in boxes]
    lowered = rewright_opt("\n".join(functions), "--convert-krnl-to-affine")
    results = execute(lowered, [(name, [A, B, np.array(box)]) for name, box, _ in calls])
    for (_, (r0, r1, c0, c1), case), (_, out, _) in zip(calls, results, strict=True):
        want = B.copy()
        expected(want, np.s_[r0:r1, c0:c1])
        np.testing.assert_array_equal(out, want, str(case))
    return lowered


def accumulate(value):
    """Adds to the output, so that a point visited twice shows."""
    return f"""%x = memref.load %in[%r, %k] : {MATRIX}
      {value}
      %old = memref.load %out[%r, %k] : {MATRIX}
      %new = arith.addi %old, %y : i32
      memref.store %new, %out[%r, %k] : {MATRIX}"""


def adds(values):
    def expected(out, box):
        out[box] += values[box].astype(np.int32)

    return expected


@pytest.mark.parametrize(
    "schedules",
    [SCHEDULES, INDEPENDENT_SCHEDULES, [random_schedule(seed) for seed in range(8)]],
    ids=["ordered", "independent", "random"],
)
def test_each_point_runs_once(schedules):
    body = """%at = arith.index_cast %k : index to i32
      %y = arith.addi %x, %at : i32"""
    lowered = check(schedules, accumulate(body), adds(A + np.arange(SHAPE[1])))
    assert "affine.for" in lowered
    assert "scf.for" in lowered


def test_values_are_carried_through_every_loop():
    def expected(out, box):
        out[0, 0] = A[box].sum()

    body = f"""%x = memref.load %in[%r, %k] : {MATRIX}
      %next = arith.addi %sum, %x : i32
      krnl.yield %next : i32"""
    check(SCHEDULES, body, expected, "iter_args(%sum = %none) -> (i32)")


def inner_sum(upper, row, column):
    return f"""%l = krnl.define_loops 1
      krnl.unroll %l by 2
      %y = krnl.iterate (%l -> %t = 0 to {upper}) iter_args(%sum = %x) -> (i32) {{
        %term = memref.load %in[{row}, {column}] : {MATRIX}
        %next = arith.addi %sum, %term : i32
        krnl.yield %next : i32
      }}"""


VECTOR_BODIES = {
    "a sum in each lane": (inner_sum(9, "%t", "%k"), A + A.sum(0)),
    "bounds that differ by lane": (inner_sum("%k", "%r", "%t"), A.cumsum(1)),
    "a reversed access": (
        f"""%end = arith.constant 20 : index
        %back = arith.subi %end, %k : index
        %y = memref.load %in[%r, %back] : {MATRIX}""",
        A[:, ::-1],
    ),
    "a vector loop in each lane": (
        f"""%own = memref.alloca() : memref<5xi32>
        %l = krnl.define_loops 1
        krnl.vector %l 2
        krnl.iterate (%l -> %t = 0 to 5) {{
          %term = memref.load %in[%r, %t] : {MATRIX}
          %product = arith.muli %x, %term : i32
          memref.store %product, %own[%t] : memref<5xi32>
        }}
        %y = memref.load %own[%zero] : memref<5xi32>""",
        A * A[:, :1],
    ),
    "a branch": (
        """%positive = arith.cmpi sgt, %x, %none : i32
        %y = scf.if %positive -> i32 { scf.yield %x : i32 } else { scf.yield %none : i32 }""",
        np.maximum(A, 0),
    ),
    "a buffer for each lane": (
        """%own = memref.alloca() : memref<i32>
        memref.store %x, %own[] : memref<i32>
        %y = memref.load %own[] : memref<i32>""",
        A,
    ),
}


@pytest.mark.parametrize("name", VECTOR_BODIES)
def test_vector_bodies(name):
    body, values = VECTOR_BODIES[name]
    assert "vector.store" in check(["krnl.vector %j 4"], accumulate(body), adds(values))


def test_vectors_of_booleans_keep_one_in_each_byte():
    module = """func.func @f(%in: memref<11xi1>, %out: memref<11xi1>) {
      %i = krnl.define_loops 1
      krnl.vector %i 8
      krnl.iterate (%i -> %k = 0 to 11) {
        %x = memref.load %in[%k] : memref<11xi1>
        memref.store %x, %out[%k] : memref<11xi1>
      }
      return
    }"""
    flags = A[0, :11] > 0
    [[_, out]] = execute(rewright_opt(module, "--convert-krnl-to-affine"), [("f", [flags, ~flags])])
    np.testing.assert_array_equal(out, flags)
