# RUN: %pytest %s
"""Repeated nodes and weights."""

import numpy as np
from onnx import numpy_helper
from support.onnx_models import assert_same, count_ops, parse, run, transform
from support.onnx_rewrites import Case, make_test

X = "float[N,4] x, float[N,4] z"


def branches(then, otherwise):
    return (
        f"y = If (c) <then_branch = t () => (p) {{ {then} }},"
        f" else_branch = e () => (q) {{ {otherwise} }}>"
    )


CASES = {
    "chains": Case(
        X,
        "a = Add (x, #2.0) b = Add (#2.0, x) c = Sin (a) d = Sin (b) y = Mul (c, d)",
        "Add Sin Mul",
    ),
    "order": Case(X, "y = Sub (x, z) y1 = Sub (z, x)", None),
    "attributes": Case(X, "y = Elu <alpha = 1.0> (x) y1 = Elu <alpha = 2.0> (x)", None),
    "zeros of two signs": Case(X, "y = Div (x, #0.0) y1 = Div (x, #-0.0)", None),
    "outputs": Case(X, "y = Sin (x) y1 = Sin (x)", "Sin Identity"),
    "extents known at run time": Case(
        X, "a = NonZero (x) b = NonZero (x) y = Add (a, b)", "NonZero Add"
    ),
    "counts of results": Case(
        X, "y, y1 = Split <axis = 1> (x) y2, y3, y4, y5 = Split <axis = 1> (x)", None, opset=13
    ),
    "omitted results": Case(X, 'y, "", y1 = Unique (x) y2, y3, y4 = Unique (x)', None),
    "branches": Case(
        f"{X}, bool c",
        f"{branches('p = Sin (x)', 'q = Sin (x)')} y1 = Sin (x)",
        None,
    ),
    "branch reuses": Case(
        f"{X}, bool c",
        f"y1 = Sin (x) {branches('a = Sin (x) p = Neg (a)', 'q = Cos (x)')}",
        "Sin If Neg Cos",
    ),
}

test_nodes = make_test("shape-inference,deduplicate-onnx", CASES)


def test_random_nodes_stay_independent():
    ops = ["RandomUniformLike (x)", "RandomNormal <shape = [64]> ()", "Dropout (x, r, t)"]
    for model in transform(
        [
            parse(f"""g (float[64] x) => (float[64] y) <float r = {{0.5}}, bool t = {{1}}> {{
                a = {op} b = {op} y = Sub (a, b) }}""")
            for op in ops
        ],
        "deduplicate-onnx",
    ):
        assert count_ops(model).total() == 3
        assert run(model, {"x": np.ones(64, np.float32)})[0].any()


def test_large_weights_merge_by_type_and_all_bytes():
    base = np.random.default_rng(0).standard_normal(1 << 16, np.float32)
    other = base.copy()
    other[40_000] += 1
    weights = [base, other, base, other, base.view(np.int32), base.reshape(2, -1)]
    types = ["float[?]"] * 4 + ["int32[?]", "float[?,?]"]
    outputs = ", ".join(f"{kind} y{i}" for i, kind in enumerate(types))
    nodes = " ".join(f"y{i} = Neg (w{i})" for i in range(len(weights)))
    model = parse(f"g () => ({outputs}) {{ {nodes} }}")
    model.graph.initializer.extend(
        numpy_helper.from_array(w, f"w{i}") for i, w in enumerate(weights)
    )
    (result,) = transform([model], "deduplicate-onnx")
    assert len(result.graph.initializer) == 4
    assert_same(run(result, {}), [-w for w in weights])
