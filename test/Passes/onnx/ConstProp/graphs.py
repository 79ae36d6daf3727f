# RUN: %pytest %s
"""What --constprop-onnx folds and what it must not, with ONNX Runtime for the values."""

import itertools
import random

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from support.onnx_models import (
    assert_same,
    count_ops,
    parse,
    random_feeds,
    run,
    transform,
    try_run,
)

BRANCHES = """<then_branch = t () => (float[3] a) { twice = Add (c, c) a = Mul (x, twice) },
               else_branch = e () => (float[3] b) { b = Neg (x) }>"""


def chain(first, second, a, b, kind="float"):
    return f"""g ({kind}[3] x) => ({kind}[3] y) <{kind} a = {{{a}}}, {kind} b = {{{b}}}>
               {{ t = {first} (x, a) y = {second} (b, t) }}"""


# Name: the graph, the ops that are left, and the opset if it is not 18.
CASES = {
    "omitted bound": (
        """g (float[3] x) => (float[3] y) <float[3] c = {-4, 1, 9}, float high = {2}>
           { t = Clip (c, "", high) y = Sub (x, t) }""",
        "Sub",
    ),
    "missing bound is finite": (
        """g () => (float[2] y) <float[2] c = {-1, 1}, float zero = {0}>
           { t = Div (c, zero) y = Clip (t, zero) }""",
        "",
    ),
    "attributes of an old opset": (
        """g () => (float[?,?] y) <float[2,3] c = {1, 2, 3, 4, 5, 6}> {
             p = Pad <pads = [1, 0, 0, 2], value = 7.0> (c)
             s = Slice <starts = [1], ends = [-1], axes = [1]> (p)
             k = Clip <max = 5.5> (s)
             u = Unsqueeze <axes = [0]> (k)
             y = ReduceSum <axes = [0], keepdims = 0> (u) }""",
        "",
        9,
    ),
    "log-sum-exp of extremes": (
        """g () => (float[3] y) <float[3,2] c = {300, 300, -1, -1, 1, 0}, float[3,1] d = {1, 0, 1},
                                 int64[1] a = {1}>
           { t = Div (c, d) y = ReduceLogSumExp <keepdims = 0> (t, a) }""",
        "",
    ),
    "only 1 keeps axes": (
        "g () => (float y) <float[2] c = {1, 2}> { y = ReduceMax <keepdims = 2> (c) }",
        "",
    ),
    "known extents of a dynamic shape": (
        """g (float[n,4,6] x) => (int64[2] y, int64 z) <int64[1] a = {1}, int64[1] b = {3},
                                                        int64 i = {0}>
           { s = Shape (x) j = Concat <axis = 0> (s, s) y = Slice (j, a, b) z = Gather (s, i) }""",
        "Shape Gather",
    ),
    "size": ("g (float[2,5] x) => (float y) { n = Size (x) y = Cast <to = 1> (n) }", ""),
    "cast like an input": (
        "g (float[3] x) => (float[3] y) <int64 c = {3}> { t = CastLike (c, x) y = Div (x, t) }",
        "Div",
    ),
    "if on a computed constant": (
        f"""g (float[3] x) => (float[3] y) <float c = {{2}}, float d = {{1}}>
            {{ go = Greater (c, d) y = If (go) {BRANCHES} }}""",
        "Mul",
    ),
    "if on an input": (
        f"g (float[3] x, bool go) => (float[3] y) <float c = {{2}}> {{ y = If (go) {BRANCHES} }}",
        "If Mul Neg",
    ),
    "loop that captures an input": (
        """g (float[3] x) => (float[3] y) <int64 n = {2}, bool go = {1}, float[3] c = {1, 2, 3}> {
             y = Loop (n, go, c) <body = b (int64 i, bool on, float[3] p) => (bool o, float[3] q)
               { o = Not (on) m = Neg (c) t = Mul (p, m) q = Sub (t, x) }> }""",
        "Loop Not Mul Sub",
    ),
    "overridable initializer": (
        "g (float[2] c) => (float[2] y) <float[2] c = {1, 2}> { y = Neg (c) }",
        "Neg",
    ),
    "dequantization": (
        """g () => (float[2] y) <float[2] c = {1, -2}, float s = {0.5}, int8 z = {3}>
           { q = QuantizeLinear (c, s, z) y = DequantizeLinear (q, s, z) }""",
        "DequantizeLinear",
    ),
    "large fills": (
        """g () => (float[50,50] a, float[50,50] b, float[50,100] t, float[50] small)
             <int64[2] s = {50, 50}, int64[1] n = {50}, float[1,2] c = {1, 2}, float d = {1}>
           { a = ConstantOfShape (s) b = Expand (d, s) t = Tile (c, s) small = Expand (d, n) }""",
        "ConstantOfShape Expand Tile",
    ),
    "sum": (chain("Add", "Add", 1.5, 2), "Add"),
    "product": (chain("Mul", "Mul", 1.5, -3), "Mul"),
    "mixed chain": (chain("Mul", "Add", 1.5, 2), "Mul Add"),
    "integers that cancel": (chain("Add", "Add", 10**9, -(10**9), "int32"), "Add"),
    "rounding by a large term": (chain("Add", "Add", 12582912, -12582912), "Add Add"),
    "factors that overflow together": (chain("Mul", "Mul", 1e30, 1e30), "Mul Mul"),
    "factors that flush": (chain("Mul", "Mul", 2e-38, 1e38), "Mul Mul"),
    "constants in two branches": (
        """g (float[3] x, float[1] z) => (float[3] y) <float a = {1}, float[3] b = {1, 2, 3}>
           { p = Add (z, b) q = Add (a, x) r = Add (p, q) s = Add (r, x) y = Add (s, a) }""",
        "Add Add Add",
    ),
    "constants that would grow": (
        """g (float x) => (float[2,2] y) <float[2,1] a = {1, 2}, float[2] b = {3, 4}>
           { t = Add (x, a) y = Add (t, b) }""",
        "Add Add",
    ),
    "link with another user": (
        """g (float[3] x) => (float[3] y, float[3] t) <float a = {1}>
           { t = Add (x, a) y = Add (t, a) }""",
        "Add Add",
    ),
}


@pytest.fixture(scope="module")
def folded():
    models = [parse(text, *opset) for text, _, *opset in CASES.values()]
    return dict(
        zip(
            CASES,
            zip(models, transform(models, "constprop-onnx"), strict=True),
            strict=True,
        )
    )


@pytest.mark.parametrize("name", CASES)
def test_case(folded, name):
    old, new = folded[name]
    onnx.checker.check_model(new, full_check=True)
    assert sorted(count_ops(new).elements()) == sorted(CASES[name][1].split())
    feeds = random_feeds(old)
    assert_same(run(new, feeds), run(old, feeds), rtol=1e-6)


def test_random_and_undefined_ops_stay():
    nodes = [
        "RandomUniformLike <dtype = 1, seed = 1.0> (f)",
        "Bernoulli (f)",
        "Dropout (f, half, yes)",
        "Div (i, zero)",
        "Mod (i, zero)",
        "Gather (f, i)",
        "GatherElements (f, i)",
        "Reshape (f, i)",
        "Add (f, three)",
        "Concat <axis = 4> (f, f)",
        "Transpose <perm = [1]> (f)",
        "Cast <to = 6> (huge)",
        "Range (zero, zero, zero)",
        "Tile (f, minus)",
        "ConstantOfShape (vast)",
    ]
    constants = """float[2] f = {0.5, 0.5}, float[3] three = {1, 2, 3}, float half = {0.5},
        float huge = {1e20}, bool yes = {1}, int64[2] i = {5, 2}, int64 zero = {0},
        int64[1] minus = {-1}, int64[2] vast = {4611686018427387904, 4611686018427387904}"""
    models = [parse(f"g () => (y) <{constants}> {{ y = {node} }}") for node in nodes]
    for node, model in zip(nodes, transform(models, "constprop-onnx"), strict=True):
        assert list(count_ops(model)) == [node.split()[0]]


def test_weights_fold_without_growing():
    weights = np.random.default_rng(0).standard_normal((64, 64), np.float32)
    bodies = {
        "s = Mul (w, w) n = ReduceSum (s) r = Sqrt (n) y = Div (w, r)": [],
        "t = Transpose (w) y = MatMul (t, w)": [],
        "f = Cast <to = 1> (x) s = Mul (f, w) t = Transpose (w) y = Add (s, t)": [
            "Add",
            "Cast",
            "Mul",
            "Transpose",
        ],
        "f = Cast <to = 1> (x) a = Neg (w) b = Abs (w) c = Sin (w) y = Sum (f, a, b, c)": [
            "Abs",
            "Cast",
            "Neg",
            "Sin",
            "Sum",
        ],
        "d = Cast <to = 11> (w) e = Mul (x, d) y = Cast <to = 1> (e)": ["Cast", "Cast", "Mul"],
    }
    models = [parse(f"g (double x) => (float[64,64] y) {{ {body} }}") for body in bodies]
    for model in models:
        model.graph.initializer.append(numpy_helper.from_array(weights, "w"))
    for old, new, left in zip(
        models, transform(models, "constprop-onnx"), bodies.values(), strict=True
    ):
        assert sorted(count_ops(new).elements()) == left
        assert new.ByteSize() < old.ByteSize() + 200
        feeds = random_feeds(old)
        assert_same(run(new, feeds), run(old, feeds), rtol=1e-5, atol=1e-4)


def test_random_trees_of_sums():
    rng = random.Random(0)
    models = []
    for _ in range(100):
        values, nodes = ["x", "z", *rng.choices("abcxz", k=6)], []
        while len(values) > 1:
            lhs, rhs = (values.pop(rng.randrange(len(values))) for _ in range(2))
            values.append(f"t{len(nodes)}")
            nodes.append(
                f"{values[-1]} = {rng.choice(['Add', 'Add', 'Add', 'Mul'])} ({lhs}, {rhs})"
            )
        graph = """g (int32[2,1] x, int32[1] z) => (int32[2,?] y)
                   <int32 a = {3}, int32[3] b = {1, 2, 4}, int32[2,1] c = {5, 7}>"""
        models.append(parse(f"{graph} {{ {' '.join(nodes)} y = Neg ({values[0]}) }}"))
    results = transform(models, "shape-inference,constprop-onnx,shape-inference")
    for old, new in zip(models, results, strict=True):
        feeds = {"x": np.array([[11], [13]], np.int32), "z": np.array([17], np.int32)}
        assert_same(run(new, feeds), run(old, feeds))


def movements():
    """Slices and pads with bounds on either side of each edge, on empty axes too."""
    rng = random.Random(0)
    bounds = [-(2**63), -9, -5, -4, -1, 0, 1, 3, 4, 9]
    for extent, _ in itertools.product((0, 1, 4), range(60)):
        start, end, step = *rng.choices(bounds, k=2), rng.choice([-3, -1, 1, 2, 2**62])
        values = f"int64[1] s = {{{start}}}, int64[1] e = {{{end}}}, int64[1] t = {{{step}}}"
        yield (extent, 2), values, 'Slice (c, s, e, "", t)'
    for mode, _ in itertools.product(("constant", "edge", "reflect", "wrap"), range(15)):
        pads = ", ".join(str(rng.randint(-1 if mode == "constant" else 0, 2)) for _ in range(4))
        yield (3, 4), f"int64[4] p = {{{pads}}}", f'Pad <mode = "{mode}"> (c, p)'


def test_movement_at_the_edges():
    models = []
    for shape, constants, node in movements():
        models.append(parse(f"g () => (float[?,?] y) <{constants}> {{ y = {node} }}", 19))
        data = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
        models[-1].graph.initializer.append(numpy_helper.from_array(data, "c"))
    for old, new in zip(models, transform(models, "constprop-onnx"), strict=True):
        assert not count_ops(new)
        assert_same(run(new, {}), try_run(old, {}), name=onnx.printer.to_text(old))
