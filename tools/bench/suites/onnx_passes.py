"""How the time of single ONNX passes grows with the graph: `rewright-opt`'s own pass timer.

There is no peer, as other tools do not run these steps alone. Each graph repeats one block.
"""

from collections.abc import Iterator

from tools.bench import (
    REWRIGHT_OPT,
    Command,
    Failure,
    Table,
    cached_input,
    format_seconds,
    measure,
)
from tools.bench.timing import PASS_TIMING

SIZES = (10_000, 100_000)
DATA, SHAPE = "tensor<?x4xf32>", "tensor<2xi64>"

# The flag, and the ops of a block, which turns %in into %out.
BLOCKS = {
    "constants in a chain": (
        "--constprop-onnx",
        [
            "%t$ = onnx.Sqrt %two : (tensor<f32>) -> tensor<f32>",
            f"%out = onnx.Add %in, %t$ : ({DATA}, tensor<f32>) -> {DATA}",
        ],
    ),
    "shape arithmetic": (
        "--constprop-onnx",
        [
            f"%s$ = onnx.Shape %in : ({DATA}) -> {SHAPE}",
            "%i$ = onnx.Neg %one : (tensor<1xi64>) -> tensor<1xi64>",
            f"%w$ = onnx.Gather %s$, %i$ : ({SHAPE}, tensor<1xi64>) -> tensor<1xi64>",
            f"%c$ = onnx.Concat %i$, %w$ {{axis = 0}} : (tensor<1xi64>, tensor<1xi64>) -> {SHAPE}",
            f"%out = onnx.Reshape %in, %c$ : ({DATA}, {SHAPE}) -> {DATA}",
        ],
    ),
    "softmax and activation": (
        "--decompose-onnx",
        [
            f"%t$ = onnx.Softmax %in : ({DATA}) -> {DATA}",
            f"%out = onnx.Gelu %t$ : ({DATA}) -> {DATA}",
        ],
    ),
}


def graph(name: str, size: int) -> str:
    ops = BLOCKS[name][1]
    block, count = "\n".join(ops), size // len(ops)
    body = "\n".join(
        block.replace("$", str(i)).replace("%in", f"%v{i}").replace("%out", f"%v{i + 1}")
        for i in range(count)
    )
    return f"""func.func @main_graph(%v0: {DATA}) -> {DATA} {{
        %one = onnx.Constant dense<1> : tensor<1xi64>
        %two = onnx.Constant dense<2.0> : tensor<f32>
        {body}
        onnx.yield %v{count} : {DATA} }}"""


def run() -> Iterator[Table]:
    table = Table("ONNX passes", ["graph", *(f"{size:,} ops" for size in SIZES)])
    for name, (flag, _) in BLOCKS.items():
        commands: list[Command] = [
            [REWRIGHT_OPT, cached_input(graph, name, size), flag, *PASS_TIMING, "--emit-bytecode"]
            for size in SIZES
        ]
        row = [f"`{flag}`, {name}"]
        for outcome in measure(commands):
            table.failed |= isinstance(outcome, Failure)
            row.append(
                outcome.kind
                if isinstance(outcome, Failure)
                else format_seconds(outcome.pass_seconds)
            )
        table.rows.append(row)
    yield table
