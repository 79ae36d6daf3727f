# RUN: %pytest %s
"""Graphs on which a careless inference would overflow, blow up or never finish."""

from support.onnx_models import parse
from support.onnx_shapes import extents_of, infer, shape_of, types_of


def chain(length, step, last, inputs="float[n,m] x"):
    """`step` makes v{j} from v{i}."""
    steps = "\n".join(step.format(i=i, j=i + 1) for i in range(length))
    return parse(f"""g ({inputs}) => (float[] y) <int64[1] one = {{1}}, int64[1] last = {{-1}}> {{
        s = Shape (x)  {last[0]}  {steps}  {last[1].format(j=length)} }}""")


def test_long_chains():
    integers = ("v0 = Identity (s)", "y = ConstantOfShape (v{j})")
    floats = ("v0 = Identity (x)", "y = Identity (v{j})")
    results = infer(
        [
            chain(20_000, "v{j} = Add (v{i}, s)", integers),
            chain(300, "a{j} = Mul (v{i}, v{i})  v{j} = Add (a{j}, s)", integers),
            chain(300, "v{j} = Concat <axis = 0> (v{i}, v{i})", floats),
            chain(2000, "v{j} = Slice (v{i}, one, last, one)", floats),
        ]
    )
    assert shape_of(results[0].graph.output[0].type) == ["20001*n", "20001*m"]
    assert shape_of(results[1].graph.output[0].type) == [None, None]
    assert shape_of(results[2].graph.output[0].type) == [None, "m"]
    for result in results:
        assert max(len(str(extents_of(type_))) for type_ in types_of(result).values()) < 1000


def test_deeply_nested_loops_that_all_grow():
    depth = 24
    body = f"w{depth} = Concat <axis = 0> (v{depth}, v{depth})"
    for i in reversed(range(depth)):
        j = i + 1
        body = f"""t{i} = Transpose (v{i})
            w{i} = Loop (n, "", t{i}) <body = b (int64 i{j}, bool c{j}, float[] v{j})
            => (bool d{j}, float[] w{j}) {{ d{j} = Not (c{j})  {body} }}>"""
    [result] = infer([parse(f"g (float[2,3] v0, int64 n) => (float[] w0) {{ {body} }}")])
    assert shape_of(result.graph.output[0].type) in (None, [None, None])


def test_calls_that_double_at_each_level():
    header = '<domain: "local", opset_import: ["" : 18, "local" : 1]>'
    functions = "".join(
        f"{header} F{i} (a) => (b) {{ t = local.F{i + 1} (a)  b = local.F{i + 1} (t) }}"
        for i in range(40)
    )
    model = parse(f"""<ir_version: 10, opset_import: ["" : 18, "local" : 1]>
        g (float[2] x) => (float[] y) {{ y = local.F0 (x) }}
        {functions} {header} F40 (a) => (b) {{ b = Relu (a) }}""")
    [result] = infer([model])
    assert shape_of(result.graph.output[0].type) in (None, [2])
