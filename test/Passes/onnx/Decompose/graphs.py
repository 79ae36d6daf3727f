# RUN: %pytest %s
"""--decompose-onnx on old opsets, dynamic shapes and extreme values."""

import random

import numpy as np
import onnx
import pytest
from support.onnx_models import (
    assert_same,
    count_ops,
    node_tests,
    parse,
    random_feeds,
    run,
    transform,
    try_run,
)

INF = np.inf


def decompose(models, options=""):
    results = transform(models, f"decompose-onnx{{{options}}}")
    for model in results:
        onnx.checker.check_model(model, full_check=True)
    return results


def first_op(model):
    return model.graph.node[0].op_type


# A node on x[n,4,m] and c[4], the rank of its result, and the first opset that can decompose it.
NODES = [
    ("ReduceL1 <keepdims = 0> (x)", 0, 7),
    ("ReduceL2 (x)", 3, 7),
    ("ReduceL2 <keepdims = 2> (x)", 0, 7),
    ("ReduceSumSquare (x)", 3, 7),
    ("ReduceLogSumExp <keepdims = 0> (x)", 0, 7),
    ("Softmax (x)", 3, 7),
    ("LogSoftmax <axis = 1> (x)", 3, 7),
    ("Relu (x)", 3, 7),
    ("Softplus (x)", 3, 7),
    ("Softsign (x)", 3, 7),
    ("HardSigmoid (x)", 3, 7),
    ("Elu (x)", 3, 9),
    ("Selu (x)", 3, 9),
    ("LeakyRelu (x)", 3, 9),
    ("Clip (x)", 3, 8),
    ("Sum (x, x, x)", 3, 7),
    ("Mean (x, x, x)", 3, 7),
    ("Max (x)", 3, 7),
    ("InstanceNormalization (x, c, c)", 3, 7),
    ("BatchNormalization (x, c, c, c, c)", 3, 7),
    ("LpNormalization <p = 1> (x)", 3, 7),
]


@pytest.mark.parametrize("opset", [7, 8, 9, 11, 13, 18, 22])
def test_every_opset(opset):
    graph = "g (float[n,4,m] x) => (float{} y) <float[4] c = {{1, 2, 3, 4}}> {{ y = {} }}"
    models = [parse(graph.format("[?,?,?]" * (rank > 0), node), opset) for node, rank, _ in NODES]
    for (node, _, since), old, new in zip(NODES, models, decompose(models), strict=True):
        assert (first_op(old) in count_ops(new)) == (opset < since), node
        feeds = random_feeds(old, m=3)
        assert_same(run(new, feeds), run(old, feeds), rtol=1e-5, atol=1e-6, name=node)


@pytest.mark.parametrize("kind", ["float16", "double", "int32", "int64", "int8"])
def test_every_type_that_onnx_runtime_runs(kind):
    graph = f"g ({kind}[n,4,m] x, {kind}[4] c) => ({kind}%s y) {{ y = %s }}"
    pairs = []
    for node, rank in [*(n[:2] for n in NODES), ("Shrink (x)", 3), ("PRelu (x, x)", 3)]:
        model = parse(graph % ("[?,?,?]" * (rank > 0), node), 22)
        feeds = random_feeds(model, m=3)
        feeds["c"] = np.abs(feeds["c"])
        if (expected := try_run(model, feeds)) is not None:
            pairs.append((model, feeds, expected))
    assert pairs
    tolerance = 2 * np.finfo(np.float16 if kind == "float16" else np.float32).eps
    for (old, feeds, expected), new in zip(pairs, decompose([p[0] for p in pairs]), strict=True):
        assert first_op(old) not in count_ops(new)
        assert_same(run(new, feeds), expected, tolerance, tolerance, name=first_op(old))


def test_dynamic_extents():
    """One node test of each form, with no extent of its first input known."""
    families = ("attention", "rotary", "group_norm", "lrn", "einsum", "center_crop", "layer_norm")
    forms = {}
    for test in node_tests():
        if any(f in test.name for f in families) and "expanded" not in test.name:
            node = test.model.graph.node[0]
            rank = len(test.model.graph.input[0].type.tensor_type.shape.dim)
            names = {a.name for a in node.attribute} & {"is_causal", "interleaved", "equation"}
            forms[node.op_type, rank, *node.input, *sorted(names)] = test
    tests = [t for t in forms.values() if try_run(t.model, t.feeds) is not None]
    models = [onnx.load(test.path) for test in tests]
    for model in models:
        for value in model.graph.input:
            if value.type.tensor_type.elem_type != onnx.TensorProto.INT64:
                for dim in value.type.tensor_type.shape.dim:
                    dim.Clear()
    assert len(tests) >= 30
    for test, new in zip(tests, decompose(models), strict=True):
        assert first_op(test.model) not in count_ops(new), test.name
        assert_same(run(new, test.feeds), test.expected, rtol=1e-3, atol=1e-6, name=test.name)


@pytest.mark.parametrize(("kind", "dtype"), [("float", "f4"), ("double", "f8"), ("float16", "f2")])
def test_log_sum_exp_of_extremes(kind, dtype):
    big = float(np.finfo(dtype).max)
    rows = [[900, 900], [-900, -901], [-INF, -INF], [INF, 1], [INF, INF], [INF, -INF], [-INF, 2]]
    x = np.array([*rows, [big, -big], [-big, -big], [np.nan, 1]], dtype)
    graph = f"g ({kind}[n,2] x, int64[1] a) => ({kind}[n] y)"
    [model] = decompose([parse(graph + "{ y = ReduceLogSumExp <keepdims = 0> (x, a) }")])
    assert "ReduceLogSumExp" not in count_ops(model)
    with np.errstate(all="ignore"):
        expected = np.logaddexp.reduce(x.astype("f8"), axis=1).astype(dtype)
    assert_same(run(model, {"x": x, "a": np.array([1])}), [expected], rtol=np.finfo(dtype).eps)


def test_formulas_do_not_overflow_or_cancel():
    far = np.array([[4096, 4097, 4098, 4099]], np.float32)
    normal = (far - far.mean()) / far.astype("f8").std()
    wide = np.array([[-200, 0, 200, np.nan]], np.float32)
    halves = np.full((1, 4), 300, np.float16)
    cases = [
        ("LayerNormalization <epsilon = 0.0> (x, one)", far, normal),
        ("MeanVarianceNormalization <axes = [1]> (x)", far, normal),
        ("Softplus (x)", wide, [[0, np.log(2), 200, np.nan]]),
        ("Mish (x)", wide, [[0, 0, 200, np.nan]]),
        ("Elu (x)", wide, [[-1, 0, 200, np.nan]]),
        ("LpNormalization (x)", 0 * far, 0 * far),
        ("ReduceL2 (x)", halves, [[600]]),
    ]
    models = []
    for node, x, _ in cases:
        kind = "float" if x.dtype == np.float32 else "float16"
        graph = f"g ({kind}[1,4] x) => ({kind}[1,?] y) <float[4] one = {{1, 1, 1, 1}}>"
        models.append(parse(f"{graph} {{ y = {node} }}"))
    for (node, x, expected), model in zip(cases, decompose(models), strict=True):
        assert node.split()[0] not in count_ops(model)
        assert_same(run(model, {"x": x}), [np.array(expected, x.dtype)], rtol=1e-6, name=node)


def equations(rng):
    """Equations with the shapes of their operands; 'd' has extent 1."""
    extents = dict(zip("abcdE", (2, 3, 4, 1, 2), strict=True))
    for _ in range(150):
        terms = [rng.choices("abcdE", k=rng.randint(0, 4)) for _ in range(rng.randint(1, 3))]
        letters = sorted({letter for term in terms for letter in term})
        result = rng.sample(letters, rng.randint(0, len(letters)))
        shapes = [[extents[letter] for letter in term] for term in terms]
        if rng.random() < 0.4:
            result.insert(rng.randint(0, len(result)), "...")
            for term, shape in zip(terms, shapes, strict=True):
                place = rng.randint(0, len(term))
                term.insert(place, "...")
                shape[place:place] = rng.choice([[3, 2], [1, 2], [3, 1]])
        arrow = " -> " + "".join(result) if rng.random() < 0.8 else ""
        yield ", ".join(map("".join, terms)) + arrow, shapes
    yield "ab,bc", [[2, 1], [3, 4]]
    yield "ab,bc", [[2, 0], [0, 4]]


@pytest.mark.parametrize("dynamic", [False, True])
def test_einsum(dynamic):
    rng = np.random.default_rng(0)
    models, runs = [], []
    for equation, shapes in equations(random.Random(0)):
        feeds = {f"x{i}": rng.integers(-3, 4, s).astype(np.float32) for i, s in enumerate(shapes)}
        expected = np.asarray(np.einsum(equation, *feeds.values()))

        def declare(name, array):
            extents = ",".join("?" if dynamic and n != 1 else str(n) for n in array.shape)
            return f"float[{extents}] {name}" if extents else f"float {name}"

        inputs = ", ".join(declare(*feed) for feed in feeds.items())
        node = f'y = Einsum <equation = "{equation}"> ({", ".join(feeds)})'
        models.append(parse(f"g ({inputs}) => ({declare('y', expected)}) {{ {node} }}"))
        runs.append((equation, feeds, expected))
    for (equation, feeds, expected), model in zip(runs, decompose(models), strict=True):
        assert "Einsum" not in count_ops(model), equation
        assert_same(run(model, feeds), [expected], name=equation)


def test_malformed_equations_stay():
    graph = 'g (float[2,2] x) => (float[2,2] y) {{ y = Einsum <equation = "{}"> (x) }}'
    texts = ["", "a", "abc", "ab,bc", "ab->ac", "ab->aa", "a1", "......", "a..b", "ab->b->a"]
    for text, model in zip(
        texts,
        transform([parse(graph.format(t)) for t in texts], "decompose-onnx"),
        strict=True,
    ):
        assert "Einsum" in count_ops(model), text


@pytest.mark.parametrize("imports", ['"ai.onnx.ml" : 1', '"ai.onnx.ml" : 1, "" : 9'])
def test_scaler(imports):
    node = "y = ai.onnx.ml.Scaler <offset = [1.0, 2.5], scale = [2.0, -3.0]> (x)"
    header = f"<ir_version: 7, opset_import: [{imports}]>"
    kinds = ("float", "double", "int64")
    models = [parse(f"{header} g ({kind}[n,2] x) => (float[n,2] y) {{ {node} }}") for kind in kinds]
    for old, new in zip(models, decompose(models), strict=True):
        assert "Scaler" not in count_ops(new)
        feeds = random_feeds(old)
        assert_same(run(new, feeds), run(old, feeds), rtol=1e-6)


def test_bernoulli_gives_one_with_its_probability():
    [model] = decompose([parse("g (float[2,n] p) => (float[2,n] y) { y = Bernoulli (p) }")])
    p = np.array([[0.0] * 50, [1.0] * 50], np.float32)
    assert_same(run(model, {"p": p}), [p])


def test_subgraphs_and_inputs_of_undeclared_shape():
    old = parse(
        """g (float[2,3] x, bool go) => (float[2,3] y) {
             n = Neg (x)
             y = If (go) <then_branch = t () => (float[2,3] a) { a = Softmax <axis = 0> (n) },
                          else_branch = e () => (float[2,3] b) { b = Sum (n) }> }""",
        opset=11,
    )
    [new] = decompose([old])
    assert not {"Softmax", "Sum"} & set(count_ops(new))
    for go in (False, True):
        feeds = random_feeds(old) | {"go": np.array(go)}
        assert_same(run(new, feeds), run(old, feeds), rtol=1e-6)


def test_options():
    model = parse(
        """g (float[2,2] x) => (float[2,2] y) {
             a = Mish (x) b = Sum (a, x) c = Sum (a, b, x)
             y = Einsum <equation = "ij,jk"> (c, x) }"""
    )
    assert "Softplus" in count_ops(decompose([model], "keep=Softplus")[0])
    [modest] = decompose([model], "only=Sum,Einsum max-ops=1")
    assert sorted(count_ops(modest).elements()) == ["Add", "MatMul", "Mish", "Sum"]
    [refusal] = transform([model], "decompose-onnx{keep=Softmux}", may_fail=True)
    assert "'Softmux', which is no ONNX operator" in refusal.message
