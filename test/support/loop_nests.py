"""Affine loop nests that are awkward to transform, as bodies of functions with one signature.

`%A`, `%B` and `%C` are arguments and `%T` is a cleared temporary, all of type `M`. `%n` is a
run-time bound. The arithmetic is on integers, so any valid order gives the same bits.
"""

import random
import re

import numpy as np
from support.execute import execute

EXTENT = 20
BOUNDS = (0, 11)


def nest(loops, body):
    heads = "".join(f"affine.for %{iv} = {r} {{\n" for iv, r in zip("ijk", loops, strict=False))
    return heads + body + "\n}" * len(loops) + "\n"


def assign(target, *sources, dialect="affine"):
    """target = 3 * (3 * source0 + source1) + ..., and 1 more so that no copy is a no-op."""
    ops, value = [], "%one"
    for i, source in enumerate(sources):
        ops += [
            f"%x{i} = {dialect}.load %{source} : M",
            f"%y{i} = arith.muli {value}, %three : i32",
            f"%z{i} = arith.addi %y{i}, %x{i} : i32",
        ]
        value = f"%z{i}"
    return "\n".join([*ops, f"{dialect}.store {value}, %{target} : M"])


def total(loop, source, target):
    return f"""%sum = affine.for %r = {loop} iter_args(%s = %three) -> i32 {{
  %x = affine.load %{source} : M
  %t = arith.addi %s, %x : i32
  affine.yield %t : i32
}}
affine.store %sum, %{target} : M
"""


SQUARE = ["1 to 14", "1 to 12"]
ALIAS = (
    "%V = memref.reinterpret_cast %A to offset: [0], sizes: [20, 20], strides: [20, 1] : M to M\n"
)
KERNELS = {
    "matmul": nest(
        ["0 to 7", "0 to 19", "0 to 5"], assign("C[%i, %j]", "C[%i, %j]", "A[%i, %k]", "B[%k, %j]")
    ),
    "chain": nest(SQUARE, assign("T[%i, %j]", "A[%i, %j]"))
    + nest(SQUARE, assign("B[%i, %j]", "T[%i, %j]")),
    "aliased_chain": ALIAS
    + nest(SQUARE, assign("A[%i, %j]", "B[%i, %j]"))
    + nest(SQUARE, assign("C[%i, %j]", "B[%i, %j]", "V[%i + 1, %j]")),
    "wavefront": nest(SQUARE, assign("A[%i, %j]", "A[%i - 1, %j]", "A[%i, %j - 1]")),
    "skewed": nest(SQUARE, assign("A[%i, %j]", "A[%i - 1, %j + 1]")),
    "aliased": ALIAS + nest(SQUARE, assign("A[%i, %j]", "V[%i - 1, %j + 1]", "V[%i, %j - 1]")),
    "opaque": nest(SQUARE, assign("A[%i, %j]", "A[%j, %i]", dialect="memref")),
    "symbolic": nest(["2 to %n", "1 to %n"], assign("A[%i, %j]", "A[%i, %j]", "B[%i, %j]")),
    "symbolic_row": nest(["5 to %n"], assign("A[0, %i]", "A[0, %i]")),
    "triangle": nest(
        ["0 to 13", "0 to affine_map<(d) -> (d)>(%i)"], assign("A[%i, %j]", "B[0, %j]")
    ),
    "clamped": nest(
        ["max affine_map<()[s] -> (s - 9, 1)>()[%n] to min affine_map<()[s] -> (s, 10)>()[%n]"] * 2,
        assign("A[%i, %j]", "A[%i, %j]"),
    ),
    "strided": nest(["0 to 9"], assign("A[0, %i]", "B[0, 2 * %i]")),
    "stepped": nest(["1 to 19 step 2"], assign("A[0, %i]", "B[0, %i]")),
    "empty": nest(["5 to 3", "0 to 9"], assign("A[%i, %j]", "A[%i, %j]")),
    "sum": total("0 to 19", "A[0, %r]", "B[0, 0]"),
    "row_sums": nest(["0 to 11"], total("0 to 13", "A[%r, %i]", "B[0, %i]")),
    "two_sums": total("0 to 19", "A[0, %r]", "B[0, 0]")
    + total("0 to 19", "A[0, %r]", "B[0, 1]").replace("%sum", "%other"),
    "two_row_sums": nest(["0 to 11"], total("0 to 13", "A[%i, %r]", "B[0, %i]"))
    + nest(["0 to 11"], total("0 to 13", "A[%i, %r]", "C[0, %i]")),
    "symbolic_sum": total("3 to %n", "A[0, %r]", "B[0, 0]"),
    "matmul_chain": nest(SQUARE, assign("T[%i, %j]"))
    + nest([*SQUARE, "0 to 3"], assign("T[%i, %j]", "T[%i, %j]", "A[%i, %k]", "B[%k, %j]"))
    + nest(SQUARE, assign("C[%i, %j]", "T[%i, %j]")),
    "interrupted_chain": nest(SQUARE, assign("B[%i, %j]", "A[%i, %j]"))
    + "%two = arith.constant 2 : index\nmemref.store %one, %A[%two, %two] : M\n"
    + nest(SQUARE, assign("C[%i, %j]", "B[%i, %j]")),
    "copied_chain": nest(SQUARE, assign("T[%i, %j]", "A[%i, %j]"))
    + nest(SQUARE, assign("B[%i, %j]", "T[%i, %j]"))
    + "memref.copy %T, %C : M to M",
    "stencil_chain": nest(["0 to 16", "0 to 16"], assign("T[%i, %j]", "A[%i, %j]"))
    + nest(SQUARE, assign("B[%i, %j]", "T[%i - 1, %j]", "T[%i + 1, %j + 1]")),
    "visible_stencil_chain": nest(["0 to 16", "0 to 16"], assign("C[%i, %j]", "A[%i, %j]"))
    + nest(SQUARE, assign("B[%i, %j]", "C[%i - 1, %j]", "C[%i + 1, %j + 1]")),
    "stale_chain": nest(["1 to 10"], assign("C[0, %i]", "B[0, %i]"))
    + nest(["1 to 10"], assign("B[%i - 1, %i]", "C[%i floordiv 2, %i + 1]")),
    "stepped_chain": nest(SQUARE, assign("T[%i, %j]", "A[%i, %j]"))
    + nest(SQUARE, assign("B[%i, %j floordiv 2]", "T[%i, %j]"))
    + nest(["1 to 10 step 2", "2 to 9"], assign("C[%i, %j]", "T[%i, %j]")),
    "unlike_siblings": nest(["2 to 9"], assign("B[0, %i]", "B[0, %i]", "A[0, %i]"))
    + nest(["0 to 12", "1 to 10"], assign("C[%i, %j]", "C[%i, %j]", "A[%i, %j]")),
    "revisited_chain": nest(
        ["1 to 10"],
        assign("B[0, %i]", "B[0, %i]") + "\naffine.store %z0, %A[0, %i] : M",
    )
    + nest(["1 to 10", "0 to 2"], assign("C[%j, %i]", "A[0, %i]")),
    "counter": nest(
        SQUARE, "%x = arith.index_cast %j : index to i32\naffine.store %x, %A[%i, %j] : M"
    ),
    "select": nest(
        SQUARE,
        """%x = affine.load %A[%i, %j] : M
        %row = arith.index_cast %i : index to i32
        %less = arith.cmpi slt, %x, %row : i32
        %y = arith.select %less, %x, %three : i32
        affine.store %y, %B[%i, %j] : M""",
    ),
    "vectors": nest(
        SQUARE,
        """%x = affine.vector_load %A[%i - 1, %j] : M, vector<4xi32>
        %y = arith.addi %x, %x : vector<4xi32>
        affine.vector_store %y, %A[%i, %j] : M, vector<4xi32>""",
    ),
    "in_parallel": "affine.parallel (%p) = (0) to (3) {\n"
    + nest(["1 to 6", "1 to 12"], assign("A[%p * 6 + %i, %j]", "A[%p * 6 + %i - 1, %j + 1]")) * 2
    + "}",
    "in_branch": "cf.br ^next\n^next:\n" + nest(SQUARE, assign("A[%i, %j]", "A[%i, %j]")) * 2,
    "bodiless": nest(SQUARE, "") * 2,
    "else_branch": nest(
        SQUARE,
        "affine.if affine_set<(d) : (d - 100 >= 0)>(%i) {\n} else {\n"
        + assign("A[%i, %j]", "A[%i - 1, %j + 1]")
        + "\n}",
    ),
    "applies": nest(
        ["0 to 6"],
        "%p = affine.apply affine_map<(d) -> (2 * d + 1)>(%i)\n"
        "%q = affine.apply affine_map<(d, e) -> ((d + e) * 2 - d - 2 * e)>(%p, %i)\n"
        "affine.for %j = affine_map<(d) -> (d)>(%q) to 14 {\n"
        "affine.if affine_set<(d, e) : (e - d - 2 >= 0)>(%p, %j) {\n"
        + assign("A[%q, %j]", "B[%p floordiv 3, %q mod 4]")
        + "\n}\n}",
    ),
}


def random_kernels(seed, count):
    """Sequences of nests that mostly line up, with a subscript or a bound off here and there."""
    rng = random.Random(seed)

    def kernel():
        depth = rng.choice([1, 2, 2])
        oddness = rng.choice([0, 0.1, 0.3])
        ranges = ["1 to 10", "2 to 9", "1 to %n", "1 to 10 step 2", "1 to 2", "3 to 12 step 3"]
        usual = rng.choices(ranges, [6, 1, 1, 1, 0, 0], k=depth)

        def vary(value, others):
            return rng.choice(others) if rng.random() < oddness else value

        def access(memrefs):
            ivs = ["%i", "%j"][:depth]
            others = [*ivs, "0", *(f"{iv} {op}" for iv in ivs for op in ("+ 1", "- 1"))]
            others += [f"12 - {ivs[-1]}", f"{ivs[-1]} floordiv 2"]
            subscripts = (vary(each, others) for each in ["0", *ivs][-2:])
            return f"{rng.choice(memrefs)}[{', '.join(subscripts)}]"

        def statement():
            sources = (access("ABCTT") for _ in range(rng.randint(1, 2)))
            return assign(access("ABCTT"), *sources)

        def body():
            second = re.sub(r"%([xyz]\d)", r"%\1b", statement())
            return statement() + ("\n" + second) * (rng.random() < 0.3)

        return "".join(
            nest([vary(each, ranges) for each in usual] + ["0 to 2"] * vary(0, [1]), body())
            for _ in range(rng.randint(2, 3))
        )

    return {f"random{i}": kernel() for i in range(count)}


def module(kernels):
    def function(name, body):
        clear = nest([f"0 to {EXTENT}"] * 2, "affine.store %one, %T[%i, %j] : M")
        reads_old_values = "%T" in body and name.startswith(("random", "copied"))
        return f"""func.func @{name}(%A: M, %B: M, %C: M, %n: index) {{
%one = arith.constant 1 : i32
%three = arith.constant 3 : i32
%T = memref.alloc() : M
{clear * reads_old_values}{body}
return
}}
"""

    text = "".join(function(*kernel) for kernel in kernels.items())
    return re.sub(r"\bM\b", f"memref<{EXTENT}x{EXTENT}xi32>", text)


def run(text, kernels):
    """The bytes of the memref arguments after each `(kernel, bound)`."""
    memory = np.random.default_rng(0).integers(-99, 99, (3, EXTENT, EXTENT))
    calls = [(name, n) for name, body in kernels.items() for n in BOUNDS[("%n" not in body) :]]
    outputs = execute(text, [(name, [*memory, n]) for name, n in calls])
    return {call: np.stack(each).tobytes() for call, each in zip(calls, outputs, strict=True)}
