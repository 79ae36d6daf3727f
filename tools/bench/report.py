"""Markdown for figures, tables and the machine they were measured on."""

import os
import platform
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

NO_FIGURE = "-"


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failed: bool = False  # Rewright itself failed on a case, which fails the run.

    def markdown(self) -> str:
        rule = ["---", *["--:"] * (len(self.header) - 1)]
        grid = "\n".join(f"| {' | '.join(row)} |" for row in (self.header, rule, *self.rows))
        return "\n\n".join([f"### {self.title}", grid, *self.notes])


def three_digits(value: float) -> str:
    return f"{value:,.{(value < 10) + (value < 100)}f}"


def format_seconds(seconds: float) -> str:
    return f"{three_digits(seconds)} s" if seconds >= 1 else f"{three_digits(seconds * 1000)} ms"


def format_bytes(count: float) -> str:
    return f"{three_digits(count / 2**20)} MiB"


def format_ratio(ratio: float | None) -> str:
    return f"{three_digits(ratio)}x" if ratio else NO_FIGURE


def format_mean(ratios: Sequence[float | None]) -> str:
    """The geometric mean of the ratios that could be measured."""
    measured = [ratio for ratio in ratios if ratio]
    return format_ratio(statistics.geometric_mean(measured) if measured else None)


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Machine: {model[1] if model else platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, load {os.getloadavg()[0]:.1f}.\n"
        "Figures are medians of interleaved runs. A ratio is the peer's figure over Rewright's, "
        "so more is better. Pass time leaves out parsing, verifying and printing."
    )
