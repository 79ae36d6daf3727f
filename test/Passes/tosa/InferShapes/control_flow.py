# RUN: %pytest %s
"""Random nests of branches, loops and calls, run on shapes along random paths."""

import itertools
import random

from support.ir import signature
from support.tools import rewright_opt

T = "tensor<*xf32>"
SIGNATURE = f"({T}, {T}, i1, tensor<i1>, index) -> {T}"
CONTROL = "%p: i1, %q: tensor<i1>, %n: index"

# The text of an op on the matrix %a, and its effect on the shape.
OPS = [
    (f"tosa.abs %a : ({T}) -> {T}", lambda a: a),
    (f"tensor.cast %a : {T} to {T}", lambda a: a),
    (f"tosa.transpose %a {{perms = array<i32: 1, 0>}} : ({T}) -> {T}", lambda a: a[::-1]),
    (f"tosa.reduce_sum %a {{axis = 1 : i32}} : ({T}) -> {T}", lambda a: (a[0], 1)),
    (f"tosa.concat %a, %a {{axis = 0 : i32}} : ({T}, {T}) -> {T}", lambda a: (2 * a[0], a[1])),
]


class Program:
    """Each method returns text and a function that executes it on a dict of shapes."""

    def __init__(self, rng):
        self.rng = rng
        self.names = (f"%v{i}" for i in itertools.count())
        self.functions = []

    def block(self, scope, depth):
        lines, steps, scope = [], [], list(scope)
        for _ in range(self.rng.randint(1, 3)):
            kind = self.rng.choice([self.op, self.op, self.branch, self.loop, self.call])
            text, step = (kind if depth else self.op)(scope, depth - 1)
            scope.append(next(self.names))
            lines.append(f"{scope[-1]} = {text}")
            steps.append((scope[-1], step))
        result = self.rng.choice(scope[-2:])

        def run(shapes):
            for name, step in steps:
                shapes[name] = step(shapes)
            return shapes[result]

        return "\n".join(lines) + f"\nYIELD {result} : {T}", run

    def op(self, scope, _):
        (text, effect), a = self.rng.choice(OPS), self.rng.choice(scope)
        return text.replace("%a", a), lambda shapes: effect(shapes[a])

    def branch(self, scope, depth):
        (first, one), (second, other) = self.block(scope, depth), self.block(scope, depth)
        head, end = self.rng.choice(
            [("scf.if %p", "scf"), ("tosa.cond_if %q : tensor<i1>", "tosa")]
        )
        text = f"{head} -> {T} {{\n{first}\n}} else {{\n{second}\n}}"
        return text.replace("YIELD", f"{end}.yield"), lambda s: self.rng.choice([one, other])(s)

    def loop(self, scope, depth):
        start, x, i = self.rng.choice(scope), next(self.names), next(self.names)
        body, trip = self.block([*scope, x], depth)
        counted = f"scf.for {i} = %n to %n step %n iter_args({x} = {start}) -> {T} {{"
        conditional = (
            f"tosa.while_loop ({x} = {start}) : ({T}) -> {T} {{ tosa.yield %q : tensor<i1> }}"
            f" do {{ ^bb0({x}: {T}):"
        )
        head, end = self.rng.choice([(counted, "scf"), (conditional, "tosa")])

        def run(shapes):
            shapes[x] = shapes[start]
            for _ in range(self.rng.randrange(3)):
                shapes[x] = trip(shapes)
            return shapes[x]

        return f"{head}\n{body.replace('YIELD', f'{end}.yield')}\n}}", run

    def call(self, scope, depth):
        if not self.functions or self.rng.random() < 0.6:
            body, run = self.block(["%x", "%y"], depth)
            name = f"@f{len(self.functions)}"
            head = f"func.func private {name}(%x: {T}, %y: {T}, {CONTROL}) -> {T}"
            self.functions.append((name, f"{head} {{\n{body}\n}}", run))
        else:
            name, _, run = self.rng.choice(self.functions[-3:])
        a, b = self.rng.choices(scope, k=2)
        text = f"func.call {name}({a}, {b}, %p, %q, %n) : {SIGNATURE}"
        return text, lambda shapes: run({"%x": shapes[a], "%y": shapes[b]})


def test_inferred_shapes_hold_on_every_path():
    program, texts, runs = Program(random.Random(1)), [], []
    for i in range(150):
        body, run = program.block(["%x"], 3)
        head = f"func.func @main{i}(%in: tensor<2x3xf32>, {CONTROL}) -> {T}"
        texts.append(f"{head} {{\n%x = tensor.cast %in : tensor<2x3xf32> to {T}\n{body}\n}}")
        runs.append(run)
    module = "\n".join([*(text for _, text, _ in program.functions), *texts])
    module = module.replace("YIELD", "func.return")

    for flag in ("--tosa-infer-shapes", "--tosa-infer-shapes=refine-signatures"):
        output = rewright_opt(module, flag)
        assert rewright_opt(output, flag) == output

    static = 0
    for i, run in enumerate(runs):
        [result] = signature(output, f"main{i}")[1]
        rows, columns, _ = result.removeprefix("tensor<").split("x")
        static += "?" not in result
        for _ in range(20):
            shape = run({"%x": (2, 3)})
            assert rows in ("?", str(shape[0])), texts[i]
            assert columns in ("?", str(shape[1])), texts[i]
    assert static > len(runs) / 4
