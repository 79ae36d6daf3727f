# RUN: %pytest %s
"""Random graphs of the ops that the steps rewrite keep their values, for several extents."""

import random

import onnx
from support.onnx_models import assert_same, count_ops, random_feeds, run, transform, try_run
from support.onnx_rewrites import Case

GRAPHS = 150
EXTENTS = [{"N": n, "S": s} for n, s in [(2, 3), (1, 1), (3, 2), (1, 4), (0, 2), (2, 0)]]


class Graph:
    """Grows by random steps, of which it keeps those that ONNX Runtime accepts."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        shape = self.random.choice(["N,S,6", "N,2,S,4", "N,1,S", "N,4", "2,1,3,2", "2,3,4"])
        self.inputs, self.body = [f"float[{shape}] x"], ""
        self.shapes = {"x": [EXTENTS[0].get(dim) or int(dim) for dim in shape.split(",")]}
        for i in range(9):
            self.grow(f"v{i}")

    def weight(self, shape, prefix="W"):
        name = f"{prefix}{len(self.inputs)}"
        self.inputs.append(f"float{list(shape) or ''} {name}")
        return name

    def build(self, body, outputs):
        ends = " ".join(f"y{i} = Identity ({value})" for i, value in enumerate(outputs))
        return Case(", ".join(self.inputs), f"{body} {ends}", None).build()

    def pick(self):
        names = list(self.shapes)
        return names[-1] if self.random.random() < 0.75 else self.random.choice(names)

    def target(self, t):
        """Computes a shape `t` from some value's extents and from constants."""
        choice, source = self.random.choice, self.pick()
        parts = [f"{t}g{i}" for i in range(len(self.shapes[source]))]
        lines = [f"{t}s = Shape ({source})"]
        lines += [f"{part} = Gather ({t}s, #[{i}])" for i, part in enumerate(parts)]
        for edit in self.random.sample(range(5), 2):
            i, j = (self.random.randrange(len(parts)) for _ in range(2))
            if edit == 0:
                parts[i], parts[j] = parts[j], parts[i]
            elif edit == 1:
                parts[i] = choice(["#[-1]", "#[0]"])
            elif edit == 2:
                parts.insert(i, choice(["#[1]", "#[2]"]))
            elif edit == 3 and i != j:
                lines.append(f"{t}p = Mul ({parts[i]}, {parts[j]})")
                parts[i] = f"{t}p"
                del parts[j]
        return f"{' '.join(lines)} {t} = Concat <axis = 0> ({', '.join(parts)})"

    def step(self, y):
        choice, between = self.random.choice, self.random.randint
        x, other = self.pick(), self.random.choice(list(self.shapes))
        shape = self.shapes[x]
        rank = len(shape)
        axis = between(-rank, rank - 1)
        spatial = [between(1, 2) for _ in shape[2:]]
        channels = shape[1:2]
        pads = [between(0, 1) * (i % rank > 1) for i in range(2 * rank)]
        along = [choice([1, 1, extent]) for extent in shape[between(0, rank) :]]
        binary = choice(["Add", "Sub", "Mul"])
        steps = [
            lambda: f"{y} = Transpose <perm = {self.random.sample(range(rank), rank)}> ({x})",
            lambda: f"{y} = Unsqueeze ({x}, #[{between(-rank - 1, rank)}])",
            lambda: f"{y} = Squeeze ({x}, #[{axis}])",
            lambda: f"{y} = Flatten <axis = {axis}> ({x})",
            lambda: f"{y} = Reshape ({x}, #{choice([[0, -1], [-1], [0, 0, -1], [-1, 2], shape])})",
            lambda: f"{self.target(y + 't')} {y} = Reshape ({x}, {y}t)",
            lambda: f"{self.target(y + 't')} {y} = Reshape <allowzero = 1> ({x}, {y}t)",
            lambda: f"{self.target(y + 't')} {y} = Expand ({other}, {y}t)",
            lambda: f"{y} = Slice ({x}, #[{between(-2, 1)}], #[{choice([-1, 2, 99])}], #[{axis}])",
            lambda: f"{y} = Gather <axis = {axis}> ({x}, #{between(-1, 0)})",
            # Of unrelated values, ONNX Runtime would also join empty ones that do not fit.
            lambda: f"{y}n = Neg ({x}) {y} = Concat <axis = {axis}> ({x}, {y}n)",
            lambda: f"{y} = ReduceSum <keepdims = {between(0, 1)}> ({x}, #[{axis}])",
            lambda: f"{y} = {binary} ({x}, {other})",
            lambda: f"{y} = {binary} ({x}, {self.weight(along)})",
            lambda: f"{y} = {binary} ({self.weight(along)}, {x})",
            lambda: f"{y} = {choice(['Relu', 'Neg', 'Abs'])} ({x})",
            lambda: f"{y} = MatMul ({x}, {self.weight([shape[-1], between(1, 4)])})",
            lambda: f"{y} = Pad ({x}, #{pads})",
            lambda: f"{y} = Conv ({x}, {self.weight([between(1, 3), *channels, *spatial])})",
            lambda: f"{y} = {choice(['Max', 'Average'])}Pool <kernel_shape = {spatial}> ({x})",
            lambda: "{} = BatchNormalization ({}, {}, {}, {}, {})".format(
                y, x, *(self.weight(channels, prefix) for prefix in "GBMV")
            ),
        ]
        return choice(steps[: None if rank > 2 else -4])()

    def grow(self, name):
        count = len(self.inputs)
        body = f"{self.body} {self.step(name)}"
        try:
            model = self.build(body, [name])
            onnx.checker.check_model(model, full_check=True)
            (result,) = run(model, random_feeds(model, **EXTENTS[0]))
        except Exception:
            result = None
        if result is not None and result.ndim > 0 and 0 < result.size < 2000:
            self.body, self.shapes[name] = body, list(result.shape)
        else:
            del self.inputs[count:]


def test_random_graphs():
    graphs = [Graph(seed) for seed in range(GRAPHS)]
    before = [graph.build(graph.body, [list(graph.shapes)[-1], graph.pick()]) for graph in graphs]
    compared = 0
    for old, new in zip(before, transform(before, "simplify-onnx"), strict=True):
        text = onnx.printer.to_text(old)
        onnx.checker.check_model(new)
        assert count_ops(new).total() <= count_ops(old).total(), text
        for extents in EXTENTS:
            feeds = random_feeds(old, **extents)
            if (expected := try_run(old, feeds)) is not None:
                assert_same(run(new, feeds), expected, 1e-4, 1e-4, f"{extents} {text}")
                compared += 1
    assert compared > 3 * GRAPHS
