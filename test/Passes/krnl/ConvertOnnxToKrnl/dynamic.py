# RUN: %pytest %s
"""One library for many extents against ONNX Runtime, and the checks that guard its memory."""

import numpy as np
import pytest
import rewright
from support.onnx_models import assert_same, open_session, parse, random_feeds


def build(inputs, body, opset=18):
    """The outputs are `y`, `y1`, ..., without declared types."""
    model = parse(f"g ({inputs}) => () {{ {body} }}", opset)
    for name in (name for node in model.graph.node for name in node.output):
        if name.startswith("y"):
            model.graph.output.add(name=name)
    return model


def ints(**lists):
    return " ".join(f"{k} = Constant <value_ints = {v}> ()" for k, v in lists.items()) + " "


SIZES = [(1, 1), (3, 1), (1, 4), (5, 7)]
EMPTY = [(0, 2), (2, 0)]
IMAGE = "float[2,4,A,B] x"
CASES = {
    "broadcast": ("float[A,B] x, float[B] z, float[A,1] w", "s = Add (x, z) y = Max (s, w, z)"),
    "nameless": ("float[A,1] x, float[1,B] z, float[?,?] w", "y = Mul (x, z) y1 = Sub (w, w)"),
    "movement": (
        "float[A,B] x",
        ints(s=[-1], e=[-100], a=[1], t=[-2], r=[2, 3], p=[1, 0, 2, 1])
        + "y = Slice (x, s, e, a, t) y1 = Concat <axis = 1> (x, y, x) y2 = Transpose (y1)"
        " y3 = Tile (x, r) y4 = Pad (x, p) y5 = Flatten <axis = 0> (x) y6 = Shape (y1)"
        " y7 = Trilu (x) y8 = Size (x)",
    ),
    "reshape": (
        "float[A,B,6] x",
        ints(h=[2, 3], m=[-1, 3])
        + "s = Shape <end = 2> (x) t = Concat <axis = 0> (s, h) r = Reshape (x, t)"
        " y = Transpose <perm = [0, 2, 1, 3]> (r) y1 = Reshape (x, m)",
    ),
    "reduce": (
        "float[A,B,3] x, float[3] g",
        ints(a=[0, 2]) + "y = ReduceSum <keepdims = 0> (x, a) y1 = Softmax <axis = 1> (x)"
        " y2 = LayerNormalization (x, g, g) y3 = ArgMax <axis = 1> (x) y4 = ReduceMean (x, a)",
    ),
    "linear": (
        "float[A,1,2,B] x, float[3,B,A] z, float[B] v, float[A,B] m",
        "y = MatMul (x, z) y1 = MatMul (v, z) y2 = MatMul (x, v)"
        " y3 = Gemm <transA = 1, beta = 0.5> (m, m, v) y4 = Gemm <transB = 1> (m, m)",
    ),
    "convolution": (
        f"{IMAGE}, float[6,2,3,2] w, float[6] b",
        "y = Conv <group = 2, pads = [2, 1, 2, 0], strides = [1, 2], dilations = [2, 1]> (x, w, b)"
        ' y1 = Conv <group = 2, auto_pad = "SAME_LOWER", strides = [2, 2]> (x, w)',
    ),
    "transposed convolution": (
        f"{IMAGE}, float[4,3,3,2] w, float[6] b",
        "y = ConvTranspose <group = 2, pads = [1, 0, 1, 1], strides = [2, 3], dilations = [1, 2],"
        " output_padding = [1, 0]> (x, w, b)"
        ' y1 = ConvTranspose <auto_pad = "SAME_LOWER", strides = [2, 2]> (x, w)',
    ),
    "resize": (
        IMAGE,
        ints(z=[2, 4, 3, 5]) + "s = Constant <value_floats = [1.0, 1.0, 2.0, 1.7]> ()"
        ' y = Resize (x, , s) y1 = Resize <mode = "linear"> (x, , s)'
        ' y2 = Resize <mode = "cubic", coordinate_transformation_mode = "align_corners">'
        " (x, , , z)",
    ),
    "pools": (
        IMAGE,
        "y, y1 = MaxPool <kernel_shape = [3, 2], pads = [1, 1, 1, 0], strides = [2, 2]> (x)"
        " y2 = AveragePool <kernel_shape = [2, 3], pads = [1, 1, 0, 1], strides = [2, 2],"
        " ceil_mode = 1> (x) y3 = GlobalAveragePool (x)",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_extents(name):
    model = build(*CASES[name])
    library, reference = rewright.compile(model), open_session(model)
    for a, b in SIZES + (EMPTY if name in ("broadcast", "movement") else []):
        feeds = random_feeds(model, A=a, B=b)
        assert_same(library.run(None, feeds), reference.run(None, feeds), 1e-4, 1e-5, f"{a}x{b}")


def test_softmax_flattens_before_opset_13():
    model = build("float[2,3,4] x", "y = Softmax (x) y1 = LogSoftmax <axis = 0> (x)", opset=11)
    feeds = random_feeds(model)
    expected = open_session(model).run(None, feeds)
    assert_same(rewright.compile(model).run(None, feeds), expected, 1e-5)


def test_integer_corners():
    model = build("int32[4] x, int32[4] z", "y = Div (x, z) y1 = Mod (x, z) y2 = Pow (z, x)")
    feeds = {"x": np.int32([-(2**31), -7, 7, 3]), "z": np.int32([-1, 2, -2, 5])}
    expected = [[-(2**31), -3, -3, 0], [0, 1, -1, 3], [1, 0, -128, 125]]
    assert_same(rewright.compile(model).run(None, feeds), list(np.int32(expected)))


X = np.ones((2, 3), np.float32)
FAULTS = {
    "y = Gather (x, i)": ([[2, 0], [0, -3], [2**62, 0]], "Gather has an index out of range"),
    "y = GatherND (x, i)": ([[0, 3], [-3, 0]], "index out of range"),
    "y = Reshape (x, i)": ([[4, 2], [-1, 4], [-1, -1], [-2, -3], [2**32, 2**32]], "Reshape"),
    "y = Expand (x, i)": ([[2, 2], [-1, 3]], "Expand"),
    "y = Tile (x, i)": ([[-1, 1], [2**40, 2**40]], "negative or too large"),
    "y = ReduceSum (x, i)": ([[0, 2]], "axis out of range"),
    "y, y1 = Split (x, i)": ([[1, 2], [3, -1]], "Split"),
    ints(a=[0, 1]) + "y = Slice (x, a, a, a, i)": ([[1, 0]], "step of 0"),
    ints(a=[0]) + 'y = Pad <mode = "edge"> (x, i, , a)': ([[-2, 1], [-5, 0]], "Pad"),
    "y = Div (i, i)": ([[1, 0]], "divides an integer by 0"),
    "t = Transpose (x) y = Add (x, t)": ([[0, 0]], "do not broadcast"),
    "y = MatMul (x, x)": ([[0, 0]], "do not match"),
}


@pytest.mark.parametrize("body", FAULTS)
def test_run_time_error(body):
    library = rewright.compile(build("float[A,B] x, int64[2] i", body))
    lists, message = FAULTS[body]
    for values in lists:
        with pytest.raises(rewright.Error, match=message):
            library.run(None, {"x": X, "i": np.int64(values)})


def test_refusals_come_together_by_node():
    body = (
        "[first] d = Det (x) r = Relu (d) [second] y = NonZero (r) [third] y1 = Cast <to = 8> (x)"
    )
    with pytest.raises(rewright.Error) as raised:
        rewright.compile(build("float[2,2] x", body))
    lines = [line for line in str(raised.value).splitlines() if "cannot compile" in line]
    expected = [("first", "Det"), ("second", "NonZero"), ("third", "!onnx.string")]
    for line, (node, cause) in zip(lines, expected, strict=True):
        assert node in line
        assert cause in line
