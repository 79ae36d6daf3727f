"""rewright-opt beside mlir-opt on the same inputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.bench.inputs import BUILD
from tools.bench.report import Table, format_bytes, format_mean, format_ratio, format_seconds
from tools.bench.timing import PASS_TIMING, Failure, Sample, measure

REWRIGHT_OPT = BUILD / "bin" / "rewright-opt"
MLIR_OPT = "mlir-opt-22"


@dataclass(frozen=True)
class Case:
    name: str
    input: Path
    flags: Sequence[str]
    peer_flags: Sequence[str] | None = None  # If mlir-opt needs other flags for the same job.


@dataclass(frozen=True)
class Metric:
    name: str
    read: Callable[[Sample], float]
    format: Callable[[float], str]

    def cell(self, outcome: Sample | Failure) -> str:
        return outcome.kind if isinstance(outcome, Failure) else self.format(self.read(outcome))

    def ratio(self, ours: Sample | Failure, peer: Sample | Failure) -> float | None:
        if isinstance(ours, Failure) or isinstance(peer, Failure) or not self.read(ours):
            return None
        return self.read(peer) / self.read(ours)


METRICS = (
    Metric("pass", lambda sample: sample.pass_seconds, format_seconds),
    Metric("process", lambda sample: sample.seconds, format_seconds),
    Metric("memory", lambda sample: sample.peak_bytes, format_bytes),
)


def compare_passes(title: str, cases: Iterable[Case], *, timeout: float = 120) -> Table:
    """Pass time, process time and peak memory of both tools, with ratios and their means.

    Output is bytecode, so that printing large constants in hexadecimal hides nothing.
    """
    header = ["case", *(text for metric in METRICS for text in (metric.name, "mlir-opt", "ratio"))]
    table = Table(title, header)
    ratios: dict[Metric, list[float | None]] = {metric: [] for metric in METRICS}
    for case in cases:
        common = [str(case.input), *PASS_TIMING, "--emit-bytecode"]
        peer_flags = case.flags if case.peer_flags is None else case.peer_flags
        ours, peer = measure(
            [[REWRIGHT_OPT, *common, *case.flags], [MLIR_OPT, *common, *peer_flags]],
            timeout=timeout,
        )
        row = [case.name]
        for metric in METRICS:
            ratios[metric].append(metric.ratio(ours, peer))
            row += [metric.cell(ours), metric.cell(peer), format_ratio(ratios[metric][-1])]
        table.rows.append(row)
        table.failed |= isinstance(ours, Failure)
        for tool, outcome in (("rewright-opt", ours), ("mlir-opt", peer)):
            if isinstance(outcome, Failure):
                table.notes.append(f"{case.name}: {tool} {outcome.kind} (`{outcome.detail}`).")
    means = (text for metric in METRICS for text in ("", "", format_mean(ratios[metric])))
    table.rows.append(["geometric mean", *means])
    return table
