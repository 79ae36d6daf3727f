# RUN: %pytest %s
"""Random graphs that compute with shapes, against runs at sizes that include 0 and 1."""

import os
import random

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from support.onnx_models import open_session
from support.onnx_shapes import assert_agrees_with_run, expose_all, infer, shape_of, types_of

GRAPHS = int(os.environ.get("REWRIGHT_RANDOM_GRAPHS", "400"))
SIZES = (0, 1, 1, 2, 3, 4, 6, 9)


class Graph:
    """Every float value has rank 3; the integers have one element each."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.nodes, self.constants, self.values = [], [], ["x", "y"]
        steps = [self.slice, self.reshape, self.pool, self.conv, self.join, self.grow, self.count]
        for _ in range(self.random.randint(1, 3)):
            self.values.append(self.pick(steps)(self.values[-1]))

    def add(self, op, *inputs, outputs=1, **attributes):
        names = [f"v{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(op, inputs, names, **attributes))
        return self.pick(names)

    def constant(self, *values, dtype=np.int64, shape=-1):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, dtype).reshape(shape), name))
        return name

    def small(self, low=-3, high=4):
        return self.constant(self.random.randint(low, high))

    def extent(self):
        shape = self.add("Shape", self.pick(self.values))
        return self.add("Gather", shape, self.small(-3, 2))

    def integer(self, depth=1):
        kind = self.random.randrange(8 if depth else 3)
        if kind < 3:
            return self.extent() if kind else self.small()
        x, y = self.integer(depth - 1), self.integer(depth - 1)
        if kind < 6:
            return self.add(self.pick(["Add", "Sub", "Mul", "Min", "Max"]), x, y)
        if kind == 6:
            divisor = self.pick([self.constant(2), self.constant(-3), self.constant(4)])
            op, fmod = self.pick([("Div", {}), ("Mod", {}), ("Mod", {"fmod": 1})])
            return self.add(op, x, divisor, **fmod)
        test = self.add(self.pick(["Equal", "Less", "GreaterOrEqual"]), x, y)
        return self.add("Where", test, self.add("Neg", x), self.add("Abs", y))

    def list(self, *entries):
        return self.add("Concat", *entries, axis=0)

    def slice(self, x):
        def bound():
            far = self.constant(self.pick([2**63 - 1, -(2**63), 2**31 - 1, 1000, -1000]))
            return self.pick([far, self.integer(), self.integer()])

        step = self.constant(self.pick([1, 1, 2, 3, -1, -2]))
        return self.add("Slice", x, bound(), bound(), self.small(-3, 2), step)

    def reshape(self, x):
        shape = self.add("Shape", x)
        a, b, c = (self.add("Gather", shape, self.constant(i)) for i in range(3))
        entries = self.pick([[a, b, c], [self.add("Mul", a, b), c, self.constant(1)]])
        self.random.shuffle(entries)
        for other in (self.constant(-1), self.small(0, 2), self.integer()):
            if self.random.random() < 0.35:
                entries[self.random.randrange(3)] = other
        return self.add("Reshape", x, self.list(*entries), allowzero=self.pick([0, 0, 1]))

    def window(self, kernel):
        window = {"kernel_shape": [kernel], "strides": [self.random.randint(1, 3)]}
        if self.random.random() < 0.3:
            return window | {"auto_pad": self.pick(["SAME_UPPER", "SAME_LOWER", "VALID"])}
        pads = [self.random.randrange(kernel) for _ in range(2)]
        return window | {"pads": pads, "dilations": [self.pick([1, 1, 2])]}

    def pool(self, x):
        window = self.window(self.random.randint(1, 4))
        op = self.pick(["MaxPool", "AveragePool", "LpPool"])
        return self.add(op, x, ceil_mode=self.pick([0, 1]), **window)

    def conv(self, x):
        kernel = self.random.randint(1, 4)
        weights = self.constant(*[1] * kernel, dtype=np.float32, shape=(1, 1, kernel))
        x = self.add("ReduceSum", x, self.constant(1))
        return self.add(self.pick(["Conv", "ConvTranspose"]), x, weights, **self.window(kernel))

    def join(self, x):
        other, axis = self.pick(self.values), self.random.randrange(3)
        match self.random.randrange(4):
            case 0:
                return self.add("Concat", x, other, axis=axis)
            case 1:
                return self.add("Split", x, outputs=2, num_outputs=2, axis=axis)
            case 2:
                return self.add("MatMul", x, self.add("Transpose", other, perm=[0, 2, 1]))
        return self.add("Add", x, other)

    def grow(self, x):
        one = self.constant(1)
        match self.random.randrange(4):
            case 0:
                return self.add("Expand", x, self.list(self.integer(0), one, self.extent()))
            case 1:
                return self.add("Tile", x, self.list(one, self.integer(0), self.small(0, 2)))
            case 2:
                pads = self.list(self.integer(), self.small(0, 2))
                return self.add("Pad", x, pads, "", self.small(-3, 2))
        scales = self.constant(1, 1, self.pick([0.5, 2, 1.5, 0.3]), dtype=np.float32)
        return self.add("Resize", x, "", scales)

    def count(self, _):
        bounds = (self.add("Squeeze", self.integer(2)) for _ in range(2))
        values = self.add("Range", *bounds, self.constant(self.pick([1, 2, -1, -3]), shape=()))
        floats = self.add("Cast", values, to=TensorProto.FLOAT)
        return self.add("Unsqueeze", floats, self.constant(0, 1))

    def model(self, x="abc", y="adc"):
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, list(shape))
            for name, shape in (("x", x), ("y", y))
        ]
        outputs = [onnx.ValueInfoProto(name=self.values[-1])]
        graph = helper.make_graph(self.nodes, "g", inputs, outputs, self.constants)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 22)])


def is_valid(node, values):
    """ONNX Runtime runs some things that the specification forbids."""
    shapes = [values[name].shape for name in node.input if name in values]
    if node.op_type == "Concat":
        return len({tuple(np.delete(shape, node.attribute[0].i)) for shape in shapes}) <= 1
    if node.op_type == "Reshape" and node.attribute[0].i:
        return not {0, -1} <= set(values[node.input[1]])
    return not node.op_type.endswith("Pool") or shapes[0][2] > 0


def successful_runs(graph):
    model = expose_all(graph.model())
    try:
        session = open_session(model)
    except Exception:
        return
    for _ in range(10):
        a, b, c, d = (graph.pick(SIZES) for _ in range(4))
        feeds = {"x": np.ones((a, b, c), np.float32), "y": np.ones((a, d, c), np.float32)}
        try:
            values = session.run(None, feeds)
        except Exception:
            continue
        values = dict(zip((v.name for v in model.graph.output), values, strict=True))
        if all(is_valid(node, feeds | values) for node in graph.nodes):
            yield feeds, values


def judge(cases):
    """Each case is a model and its runs."""
    faults = []
    results = infer([model for model, _ in cases], may_fail=True)
    for (model, runs), result in zip(cases, results, strict=True):
        try:
            assert hasattr(result, "graph"), result
            for feeds, values in runs:
                assert_agrees_with_run(result, feeds, values)
        except AssertionError as fault:
            faults.append(f"{str(fault).splitlines()[0]}\n{onnx.printer.to_text(model.graph)}")
    assert not faults, f"{len(faults)} graphs, such as {min(faults, key=len)}"
    return results


def test_symbolic_and_static_shapes_agree_with_runs():
    graphs = (Graph(seed) for seed in range(GRAPHS))
    cases = [(graph, runs) for graph in graphs if (runs := list(successful_runs(graph)))]
    assert len(cases) > GRAPHS / 2

    results = judge([(graph.model(), runs) for graph, runs in cases])
    extents = [n for result in results for n in shape_of(result.graph.output[0].type)]
    assert extents.count(None) < len(extents) / 8

    static = [(graph, run) for graph, runs in cases for run in runs[:2]]
    results = judge([(g.model(r[0]["x"].shape, r[0]["y"].shape), [r]) for g, r in static])
    shapes = [shape_of(type_) for result in results for type_ in types_of(result).values()]
    assert sum(not isinstance(n, int) for shape in shapes for n in shape) < len(shapes) / 100
