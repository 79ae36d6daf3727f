"""Runs commands in turn, and reads their time and memory."""

import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# With these flags, a tool built on mlir-opt's driver gives `Sample.pass_seconds`.
PASS_TIMING = ("--mlir-timing", "--mlir-output-format=json", "--verify-each=false")

MIN_ROUNDS = 3
MAX_ROUNDS = 25
TIMED_OUT = 124  # The exit status of timeout(1).

TOP_LEVEL_TIMER = re.compile(
    r'^\{.*"wall": \{"duration": *([\d.]+), "percentage": *([\d.]+)\}, "name": "([^"]*)"',
    re.MULTILINE,
)


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int
    pass_seconds: float  # 0 unless the command has the flags in PASS_TIMING


@dataclass(frozen=True)
class Failure:
    kind: str  # "fails", "crashes" or "times out"
    detail: str


def pass_seconds(report: str) -> float:
    """The wall time of all passes in a timing report, without parsing and printing."""
    timers = [(name, float(s), float(share)) for s, share, name in TOP_LEVEL_TIMER.findall(report)]
    total = next((seconds for name, seconds, _ in timers if name == "Total"), 0.0)
    # Durations are rounded to 0.1 ms and shares to 0.1 %, which is finer in a run under 0.1 s.
    return sum(
        total * share / 100 if total < 0.1 else seconds
        for name, seconds, share in timers
        if name not in ("Parser", "Output", "Rest", "Total")
    )


def run_once(command: Command, timeout: float) -> Sample | Failure:
    # A direct child's peak memory would start from this process's own; time(1) is small.
    with tempfile.NamedTemporaryFile("r") as usage:
        wrappers = ["time", "-qf", "%M", "-o", usage.name, "timeout", "--foreground", str(timeout)]
        start = time.perf_counter()
        result = subprocess.run(
            [*wrappers, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        seconds = time.perf_counter() - start
        kibibytes = usage.read()
    if result.returncode == 0:
        return Sample(seconds, int(kibibytes) * 1024, pass_seconds(result.stderr))
    if result.returncode == TIMED_OUT:
        return Failure("times out", f"over {timeout:g} s")
    if result.returncode > 128:
        return Failure("crashes", signal.strsignal(result.returncode - 128) or "unknown signal")
    message = result.stderr.partition("error: ")[2] or result.stderr
    return Failure("fails", message.partition("\n")[0][:160] or f"status {result.returncode}")


def measure(
    commands: Sequence[Command], *, budget: float = 3, timeout: float = 120
) -> list[Sample | Failure]:
    """Each command's median figures, or why it has none.

    The commands take turns, so that a change in the machine's load meets them all. After
    MIN_ROUNDS, rounds go on for as long as `budget` seconds last.
    """
    samples: list[list[Sample]] = [[] for _ in commands]
    failures: dict[int, Failure] = {}
    deadline = time.monotonic() + budget
    for rounds_done in range(MAX_ROUNDS):
        if rounds_done >= MIN_ROUNDS and time.monotonic() > deadline:
            break
        for index, command in enumerate(commands):
            if index in failures:
                continue
            outcome = run_once(command, timeout)
            if isinstance(outcome, Failure):
                failures[index] = outcome
            else:
                samples[index].append(outcome)
    return [failures.get(index) or median(runs) for index, runs in enumerate(samples)]


def median(samples: Sequence[Sample]) -> Sample:
    return Sample(
        statistics.median(sample.seconds for sample in samples),
        statistics.median_high(sample.peak_bytes for sample in samples),
        statistics.median(sample.pass_seconds for sample in samples),
    )
