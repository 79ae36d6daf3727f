"""`rewright simplify` beside onnxslim and onnxsim with their defaults, file to file.

The CNNs are the onnx package's light networks with seeded weights; the others come from the
Hugging Face hub. Each peer runs once. Nodes include those of subgraphs, and no Constant nodes.
The memory limit is twice the model's size plus 150 MB.
"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import onnx

from tools.bench import (
    BUILD,
    Command,
    Failure,
    Sample,
    Table,
    cached_input,
    format_bytes,
    format_mean,
    format_ratio,
    format_seconds,
    measure,
)
from tools.bench.onnx_models import (
    HUB_MODELS,
    LIGHT_NETWORKS,
    count_ops,
    hub_model,
    light_network,
    residual_chain,
)
from tools.bench.timing import run_once

# With the flag that fixes the shapes of inputs.
PEERS = {"onnxslim": "--input-shapes", "onnxsim": "--overwrite-input-shape"}
PEER_TIMEOUT = 60
MINILM_SHAPES = [f"{name}:1,128" for name in ("input_ids", "attention_mask", "token_type_ids")]

Outcome = tuple[Sample | Failure, int]


def count_nodes(model: Path) -> int:
    return count_ops(onnx.load(model)).total()


def run_rewright(model: Path, shapes: Sequence[str] = ()) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.onnx")
        flags = [f"--input-shape={shape}" for shape in shapes]
        command: Command = [BUILD / "bin/rewright", "simplify", model, "-o", output, *flags]
        (sample,) = measure([command], budget=0.5)
        return sample, count_nodes(output) if isinstance(sample, Sample) else 0


def run_peer(peer: str, model: Path, shapes: Sequence[str]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.onnx")
        flags = [PEERS[peer], *shapes] if shapes else []
        sample = run_once([Path(sys.executable).parent / peer, model, output, *flags], PEER_TIMEOUT)
        return sample, count_nodes(output) if isinstance(sample, Sample) else 0


def cells(outcome: Outcome) -> tuple[str, str, str]:
    """Time, nodes and memory."""
    sample, nodes = outcome
    if isinstance(sample, Failure):
        return sample.kind, "-", "-"
    return format_seconds(sample.seconds), f"{nodes:,}", format_bytes(sample.peak_bytes)


def memory_limit(model: Path) -> str:
    return format_bytes(2 * model.stat().st_size + 150e6)


def compare_with_peers() -> Iterator[Table]:
    cases: list[tuple[str, Path, Sequence[str]]] = [
        *((name, light_network(name), ()) for name in LIGHT_NETWORKS),
        *((name, hub_model(name), ()) for name in HUB_MODELS),
        ("MiniLM, 1x128", hub_model("MiniLM"), MINILM_SHAPES),
    ]
    tools = ["Rewright", *PEERS]
    times = Table("Time", ["model", *tools, "ratio to the faster"])
    nodes = Table("Nodes", ["model", "before", *tools])
    memory = Table("Peak memory", ["model", "size", "limit", *tools])
    ratios = []
    for name, model, shapes in cases:
        outcomes = [run_rewright(model, shapes), *(run_peer(p, model, shapes) for p in PEERS)]
        ours, *peers = (sample for sample, _ in outcomes)
        finished = [peer.seconds for peer in peers if isinstance(peer, Sample)]
        ratio = min(finished) / ours.seconds if finished and isinstance(ours, Sample) else None
        ratios.append(ratio)
        seconds, counts, peaks = zip(*map(cells, outcomes), strict=True)
        times.rows.append([name, *seconds, format_ratio(ratio)])
        nodes.rows.append([name, f"{count_nodes(model):,}", *counts])
        memory.rows.append([name, format_bytes(model.stat().st_size), memory_limit(model), *peaks])
        times.failed |= isinstance(ours, Failure)
        for tool, (sample, _) in zip(tools, outcomes, strict=True):
            if isinstance(sample, Failure):
                times.notes.append(f"{name}: {tool} {sample.kind} ({sample.detail}).")
    times.rows.append(["geometric mean", *[""] * len(tools), format_mean(ratios)])
    yield from (times, nodes, memory)


def scale() -> Table:
    table = Table("Scaling", ["nodes", "time", "nodes left", "peak memory", "limit"])
    for size in 1_000, 10_000, 100_000:
        model = cached_input(residual_chain, size, suffix=".onnx")
        outcome = run_rewright(model)
        table.rows.append([f"{size:,}", *cells(outcome), memory_limit(model)])
        table.failed |= isinstance(outcome[0], Failure)
    return table


def run() -> Iterator[Table]:
    yield from compare_with_peers()
    yield scale()
