# RUN: %pytest %s
"""Graphs on which the steps of `--simplify-onnx` could go wrong together."""

import onnx
from support.onnx_models import assert_same, count_ops, parse, random_feeds, run, transform
from support.onnx_rewrites import ROUNDING, Case, make_test

X = "float[N,3] x"
LOOP = """y = Loop (#4, "", #[1.0, 2.0, 3.0]) <body = b (int64 i, bool c, float[3] acc) =>
    (bool go, float[3] next) {{ go = Identity (c) {} }}>"""

CASES = {
    "exponentials that overflow": Case(
        X, "a = ReduceLogSumExp (#[200.0, 199.0, -300.0]) y = Add (x, a)", "Add", tolerance=ROUNDING
    ),
    "loop over a capture": Case("float[3] x", LOOP.format("next = Mul (acc, x)"), "Loop Mul"),
    "loop that passes its state on": Case(
        "float[3] x", LOOP.format("next = Mul (acc, #1.0)"), "Loop"
    ),
    "loop whose state grows": Case(
        "float[3] x",
        """y, y1 = Loop (#3, "", x) <body = b (int64 i, bool c, float[?] acc) =>
        (bool go, float[?] next, int64[1] size) {
            go = Identity (c) size = Shape (acc) next = Concat <axis = 0> (acc, x) }>""",
        "Loop Shape Concat",
    ),
    "window past the end": Case(
        "float[1,1,4,9] x",
        "p = MaxPool <kernel_shape = [1, 2], strides = [2, 3], ceil_mode = 1> (x)"
        " s = Shape (p) y = Reshape (p, s)",
        "MaxPool",
        opset=22,
    ),
    "omitted input": Case(X, 'c = Clip (#[-3.0, 0.0, 5.0], "", #1.0) y = Mul (x, c)', "Mul"),
    "order of pads": Case("float[2,3] x", "p = Pad (x, #[3, 0, 1, 5]) y = Shape (p)", ""),
    "reversed empty axis": Case(
        "float[2,0] x", "s = Slice (x, #[-1], #[-9], #[1], #[-1]) y = Shape (s)", ""
    ),
    "old softmax spans axes": Case(
        "float[N,2,3] x",
        "t = Transpose <perm = [0, 2, 1]> (x) s = Softmax (t) y = Transpose <perm = [0, 2, 1]> (s)",
        None,
        opset=11,
    ),
    "zeros win a maximum": Case(
        "float[N,1,5] x",
        "a = Abs (x) n = Neg (a) p = Pad (n, #[0, 0, 1, 0, 0, 1])"
        " y = MaxPool <kernel_shape = [2]> (p)",
        None,
    ),
    "branch on a shape": Case(
        X,
        """s = Shape <start = 1> (x) c = Equal (s, #3) a = If (c) <
        then_branch = t () => (p) { p = Transpose (x) }, else_branch = e () => (q) { q = Neg (x) }>
        b = Transpose (a) y = Sin (b)""",
        "Sin",
    ),
    "weights behind nodes": Case(
        "float[N,2,3] x, float[2,4,1] W, float[4] G",
        "w = Transpose <perm = [1, 0, 2]> (W) g = Unsqueeze (G, #[1]) a = Conv (x, w)"
        " d = Dropout (a) y = Mul (d, g)",
        "Conv",
        tolerance=ROUNDING,
    ),
}

test_traps = make_test("simplify-onnx", CASES)


def simplified(text):
    model = parse(text)
    (result,) = transform([model], "simplify-onnx")
    onnx.checker.check_model(result, full_check=True)
    feeds = random_feeds(model)
    assert_same(run(result, feeds), run(model, feeds))
    return result


def test_one_round_per_layer():
    layer = """s{0} = Shape (x{0}) f{0} = Cast <to = 1> (s{0}) r{0} = Sqrt (f{0})
        p{0} = Mul (r{0}, r{0}) t{0} = Cast <to = 7> (p{0}) a{0} = Reshape (x{0}, t{0})
        x{1} = Sin (a{0})"""
    layers = " ".join(layer.format(i, i + 1) for i in range(100))
    result = simplified(f"g (float[4,9] x0) => (float[4,9] x100) {{ {layers} }}")
    assert count_ops(result) == {"Sin": 100}


def test_local_functions():
    result = simplified("""
        <ir_version: 10, opset_import: ["" : 18, "my" : 1]>
        g (float[N,3] x) => (float[N,3] y) { a = my.same (x) y = my.turn (a) z = my.dead (x) }
        <domain: "my", opset_import: ["" : 18]>
        same (a) => (b) { c = Identity (a) b = Identity (c) }
        <domain: "my", opset_import: ["" : 18]>
        turn (a) => (b) {
            c = Transpose <perm = [1, 0]> (a) d = Transpose <perm = [1, 0]> (c) b = Sin (d) }
        <domain: "my", opset_import: ["" : 18]>
        dead (a) => (b) { b = Cos (a) }""")
    bodies = {f.name: [node.op_type for node in f.node] for f in result.functions}
    assert bodies == {"same": ["Identity"], "turn": ["Sin"]}


def test_weights_that_are_inputs_stay_replaceable():
    result = simplified("""g (float[N,2] x, float[2,2] w, float s) => (float[N,2] y)
        <float[2,2] w = {1, 2, 3, 4}, float s = {1}> { a = MatMul (x, w) y = Mul (a, s) }""")
    assert count_ops(result) == {"MatMul": 1, "Mul": 1}
