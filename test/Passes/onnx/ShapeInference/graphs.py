# RUN: %pytest %s
"""Small graphs whose output `y` has a stated shape, which runs confirm."""

import functools

import numpy as np
import pytest
from support.onnx_models import parse, random_feeds, required_inputs, run
from support.onnx_shapes import assert_agrees_with_run, infer, shape_of

HEADER = """<ir_version: 10, opset_import: ["" : 20, "ai.onnx.ml" : 3, "local" : 1,
                                            "com.microsoft" : 1]>"""
CONSTANTS = """<int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] minus = {-1},
    int64[1] end = {9223372036854775807}, int64 s0 = {0}, int64 s1 = {1}, int64 s3 = {3},
    bool yes = {1}>"""
FUNCTIONS = """
    <domain: "local", opset_import: ["" : 20]>
    Twice <axis: int = 0> (a) => (b) { b = Concat <axis: int = @axis> (a, a) }
    <domain: "local", opset_import: ["" : 20, "local" : 1]>
    Four <along> (a) => (b) {
        t = local.Twice <axis: int = @along> (a)
        b = local.Twice (t)
    }
    <domain: "local", opset_import: ["" : 20]>
    View (a, shape) => (b) { b = Reshape (a, shape) }
    <domain: "local", opset_import: ["" : 20]>
    Where (a) => (b) { b = NonZero (a) }
"""


def loop(body, carried="x", trips="s3", results="y", declared="float[] v", outputs="float[] w"):
    return f"""{results} = Loop ({trips}, yes, {carried}) <body = b (int64 i, bool c, {declared})
        => (bool d, {outputs}) {{ d = Identity (c)  {body} }}>"""


def branch(condition, on_true, on_false, result="y"):
    return f"""{result} = If ({condition}) <then_branch = t () => (float[] {result}p) {{
        {result}p = {on_true} }}, else_branch = e () => (float[] {result}q) {{
        {result}q = {on_false} }}>"""


X = "float[n,m] x"
EXTENTS = "s = Shape (x)  n_ = Gather (s, zero)  m_ = Gather (s, one)"

# The inputs, the nodes, and the shape of y. An extent without a name is None.
CASES = {
    "sum": (f"{X}, float[k,m] z", "y = Concat <axis = 0> (x, z, x)", ["k + 2*n", "m"]),
    "exact division of a sum": (
        "float[n,m,6] x, float[n,k,6] z",
        """c = Concat <axis = 1> (x, z)  s = Shape <end = 2> (c)
           t = Concat <axis = 0> (s, two, minus)  y = Reshape <allowzero = 1> (c, t)""",
        ["n", "k + m", 2, 3],
    ),
    "an entry that may be 0 copies": (
        X,
        f"{EXTENTS} t = Concat <axis = 0> (m_, n_)  y = Reshape (x, t)",
        ["or(m, n)", "or(n, m)"],
    ),
    "an entry that may be -1": (
        "float[n,4] x, int64[1] k",
        "a = Abs (k)  b = Sub (a, a)  c = Add (b, minus)  t = Concat <axis = 0> (c, two) "
        "y = Reshape (x, t)",
        ["2*n", 2],
    ),
    "expand as PyTorch exports it": (
        f"{X}, float[1,1,4] z",
        """s = Shape (x)  t = Concat <axis = 0> (s, minus)  l = Shape (t)
           o = ConstantOfShape <value = int64[1] {1}> (l)  p = Mul (o, minus)  e = Equal (t, p)
           w = Where (e, o, t)  y = Expand (z, w)""",
        ["n", "m", 4],
    ),
    "pads as PyTorch exports them": (
        X,
        f"""{EXTENTS} p = Concat <axis = 0> (one, n_, zero, two)  t = Concat <axis = 0> (minus, two)
            r = Reshape (p, t)  far = Neg (end)  f = Slice (r, minus, far, zero, minus)
            u = Transpose (f)  v = Reshape (u, minus)  y = Pad (x, v)""",
        ["n + 2", "m + n + 1"],
    ),
    "range through int32 and float": (
        X,
        """z = Size (x)  i = Cast <to = 6> (z)  f = Cast <to = 1> (i)  a = Cast <to = 1> (s0)
           b = Cast <to = 1> (s1)  y = Range (a, f, b)""",
        ["m*n"],
    ),
    "extents as floats": (
        X,
        """s = Shape (x)  f = Cast <to = 1> (s)  k = Constant <value_floats = [2., 0.5]> ()
           p = Mul (f, k)  q = Floor (p)  t = Cast <to = 7> (q)  y = ConstantOfShape (t)""",
        ["2*n", None],
    ),
    "floats do not divide like integers": (
        "float[3] x",
        """s = Shape (x)  f = Cast <to = 1> (s)  k = Cast <to = 1> (two)  q = Div (f, k)
           p = Mul (q, k)  t = Cast <to = 7> (p)  y = ConstantOfShape (t)""",
        [None],
    ),
    "a narrow cast may wrap": (
        X,
        """s = Shape (x)  i = Cast <to = 3> (s)  j = Cast <to = 7> (i)  y = ConstantOfShape (j)""",
        [None, None],
    ),
    "either name may be 1": (f"{X}, float[k,1] z", "y = Add (x, z)", ["broadcast(n, k)", "m"]),
    "placeholders are not one name": (
        'float["None",1] x, float["None",1] z',
        "y = Concat <axis = 0> (x, z)",
        [None, 1],
    ),
    "both ends sliced alike": (
        X,
        "a = Slice (x, one, end, one)  b = Slice (x, zero, minus, one)  y = Sub (a, b)",
        ["n", "max(m, 1) - 1"],
    ),
    "halvings merge": (
        "float[1,1,m] x, float[1,1,3] w",
        """a = Conv <strides = [2], pads = [1, 1]> (x, w)
           b = MaxPool <kernel_shape = [3], strides = [2], pads = [1, 1]> (a)
           y = Conv <strides = [2], auto_pad = "SAME_UPPER"> (b, w)""",
        [1, 1, "floor((m + 7)/8)"],
    ),
    "pools that overhang": (
        "float[1,1,m] x",
        """a = MaxPool <kernel_shape = [2], strides = [2]> (x)
           b = MaxPool <kernel_shape = [2], strides = [2]> (a)
           y = MaxPool <kernel_shape = [2], strides = [2]> (b)""",
        [1, 1, "max(floor(m/8), 1)"],
    ),
    "no window starts behind the input": (
        "float[1,1,4] x",
        "y = AveragePool <kernel_shape = [1], strides = [2], ceil_mode = 1> (x)",
        [1, 1, 2],
    ),
    "reversing nothing": (
        "float[2,0] x",
        "far = Neg (end)  y = Slice (x, minus, far, one, minus)",
        [2, 0],
    ),
    "squeeze of a name": ("float[n,1] x", "y = Squeeze (x)", None),
    "a data-dependent extent cancels": (
        X,
        """i = NonZero (x)  s = Shape (i)  k = Gather (s, one)  p = Mul (k, two)  z = Size (i)
           d = Sub (z, p)  e = Add (d, two)  y = ConstantOfShape (e)""",
        [2],
    ),
    "branches agree in part": (
        f"{X}, bool c",
        branch("c", "Relu (x)", "Concat <axis = 1> (x, x)"),
        ["n", None],
    ),
    "branches differ in rank": (
        f"{X}, bool c",
        branch("c", "Relu (x)", "Unsqueeze (x, one)"),
        None,
    ),
    "a dead branch may be wrong": (
        "float[n,3] x",
        f"""{EXTENTS} c = Equal (m_, one)  a = Sub (m_, two)
            {branch("c", "Squeeze (x, a)", "Identity (x)")}""",
        ["n", 3],
    ),
    "a loop keeps its shape": (X, loop("w = Add (v, x)"), ["n", "m"]),
    "a loop grows": (X, loop("w = Concat <axis = 0> (v, x)"), [None, "m"]),
    "a loop grows past its declaration": (
        "float[1,2] x",
        loop("w = Concat <axis = 0> (v, x)", declared="float[1,2] v"),
        [None, 2],
    ),
    "a loop transposes": ("float[2,3] x", loop("w = Transpose (v)"), [None, None]),
    "a loop adds axes": (X, loop("w = Unsqueeze (v, zero)"), None),
    "a loop stacks": (
        X,
        f"{EXTENTS} t = Squeeze (m_)"
        + loop("w = Neg (v)  o = Abs (v)", "x", "t", "f, y", outputs="float[] w, float[] o"),
        ["m", "n", "m"],
    ),
    "a loop may stop early": (
        X,
        """f, y = Loop (s3, yes, x) <body = b (int64 i, bool c, float[] v)
           => (bool d, float[] w, float[] o) { d = Less (i, s1)  w = Neg (v)  o = Abs (v) }>""",
        [None, "n", "m"],
    ),
    "a loop fills a sequence": (
        X,
        "e = SequenceEmpty ()"
        + loop("w = SequenceInsert (v, x)", "e", "s3", "l", "seq(float[]) v", "seq(float[]) w")
        + "y = ConcatFromSequence <axis = 1, new_axis = 1> (l)",
        ["n", None, "m"],
    ),
    "scan along other axes": (
        f"{X}, float[n] z",
        """f, y = Scan (z, x) <num_scan_inputs = 1, scan_input_axes = [-1], scan_output_axes = [2],
           body = b (float[] v, float[] e) => (float[] w, float[] o) {
               w = Add (v, e)  o = Unsqueeze (w, zero) }>""",
        [1, "n", "m"],
    ),
    "a sequence is mapped": (
        X,
        """l = SplitToSequence <keepdims = 0> (x)
           k = SequenceMap (l) <body = b (float[] v) => (float[] w) { w = Tile (v, two) }>
           y = SequenceAt (k, s0)""",
        ["2*m"],
    ),
    "an optional": (X, "o = Optional (x)  y = OptionalGetElement (o)", ["n", "m"]),
    "calls with attributes": (
        X,
        "a = local.Four <along = 1> (x)  y = local.Twice <axis = 1> (a)",
        ["2*n", "4*m"],
    ),
    "a call with a computed shape": (
        X,
        f"{EXTENTS} t = Concat <axis = 0> (n_, minus, one)  y = local.View (x, t)",
        ["n", "m", 1],
    ),
    "two calls differ": (
        X,
        """a = local.Where (x)  r = Relu (x)  b = local.Where (r)  s = Shape (a)  t = Shape (b)
           d = Sub (s, t)  e = Abs (d)  y = ConstantOfShape (e)""",
        [0, None],
    ),
}


def build(inputs, nodes, output="float[] y", declared=""):
    constants = CONSTANTS.replace("<", f"<{declared}")
    return parse(f"{HEADER} g ({inputs}) => ({output}) {constants} {{ {nodes} }} {FUNCTIONS}")


@functools.cache
def inferred_cases():
    models = [build(inputs, nodes) for inputs, nodes, _ in CASES.values()]
    return dict(zip(CASES, zip(models, infer(models, may_fail=True), strict=True), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_shape(name):
    model, result = inferred_cases()[name]
    assert hasattr(result, "graph"), result
    assert shape_of(result.graph.output[0].type) == CASES[name][2]
    for extents in ({"n": 3, "m": 21, "k": 3}, {"n": 1, "m": 1, "k": 4}):
        feeds = random_feeds(model, **extents)
        [expected] = run(model, feeds)
        assert_agrees_with_run(result, feeds, {"y": expected})
        # The types that are written into the model must not mislead the runtime.
        assert run(result, feeds)[0].shape == expected.shape


def test_a_second_run_changes_nothing():
    models = [model for model, _ in inferred_cases().values()]
    assert infer(models, as_ir=True) == infer(models, runs=2, as_ir=True)


@pytest.mark.parametrize(
    ("declared", "nodes", "expected"),
    [
        ("float[n,m] a,", "a = com.microsoft.Gelu (x)  y = Transpose (a)", ["m", "n"]),
        ("float[1,1] a,", "a = Relu (x)  y = Transpose (a)", ["m", "n"]),
        ("float[p,q] a,", "a = Relu (x)  y = Transpose (a)", ["m", "n"]),
        ("float[count] a,", "a = Unique (x)  y = Relu (a)", ["count"]),
        ("float[n] a,", "a = Unique (x)  y = Relu (a)", [None]),
    ],
)
def test_declared_types_only_fill_gaps(declared, nodes, expected):
    [result] = infer([build(X, nodes, declared=declared)])
    assert shape_of(result.graph.output[0].type) == expected


def test_an_initializer_that_is_an_input_is_not_constant():
    model = build(f"{X}, int64[1] two", "y = ConstantOfShape (two)")
    [result] = infer([model])
    assert [value.name for value in required_inputs(model)] == ["x"]
    feeds = {"x": np.ones((1, 1), np.float32), "two": np.array([5])}
    assert_agrees_with_run(result, feeds, {"y": run(model, feeds)[0]})


A, AB = "float[2,3] x", "float[2,3] x, float[4,5] z"
ERRORS = [
    (build(AB, "[n] y = Add (x, z)"), "cannot broadcast 3 with 5; it reads f32[2, 3], f32[4, 5]"),
    (build(AB, "[n] y = Gemm (x, z)"), "has 3 and 4; it reads f32[2, 3], f32[4, 5]"),
    (build(AB, "[n] y = Concat <axis = 0> (x, z)"), "has 3 and 5; it reads f32[2, 3], f32[4, 5]"),
    (build(AB, "s = Shape (z) [n] y = Reshape (x, s)"), "6 elements into the shape [4, 5]"),
    (build(A, "[n] y = Relu (x)", "float[3,2] y"), "f32[2, 3], but the model declares f32[3, 2]"),
    (build(A, "[n] y = Cast <to = 7> (x)"), "gives i64[2, 3], but the model declares"),
    (build(A, "[n] y = Transpose <perm = [0, 0]> (x)"), "names axis 0 twice"),
    (build(A, "[n] y = Softmax <axis = 2> (x)"), "has no axis 2 at rank 2"),
    (build(A, "[n] y = Slice (x, zero, one, zero, zero)"), "has a step of 0"),
    (build(A, "[n] y = MaxPool <kernel_shape = [2]> (x)"), "needs rank 3 for input 0"),
    (build(A, "[n] y = ConstantOfShape (minus)"), "would give the extent -1"),
    (build(A, '[n] y = Einsum <equation = "ij->k"> (x)'), "has 'k' only in its result"),
    (build(A, "[n] y = local.View (x, two)"), "6 elements into the shape [2]"),
    (build(AB, loop("[n] w = Add (v, z)")), "cannot broadcast 3 with 5"),
    (
        build(f"{AB}, bool c", branch("c", "Relu (x)", "Relu (x) [n] u = Add (x, z)")),
        "cannot broadcast 3 with 5",
    ),
]


def test_contradictions():
    results = infer([model for model, _ in ERRORS], may_fail=True)
    for (_, expected), result in zip(ERRORS, results, strict=True):
        assert expected in result.message
        assert "node 'n'" in result.message
