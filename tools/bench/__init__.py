"""Times Rewright beside its peers. `./dev bench [SUITE...]` prints the tables.

A suite is a file in suites/ with a docstring that gives its method, and a function `run`
that yields tables:

    def run() -> Iterator[Table]:
        cases = [Case(f"{n:,} ops", cached_input(chain, n), ["--cse"]) for n in (1000, 100000)]
        yield compare_passes("`--cse`", cases)

Other tools are timed with `measure`, and their figures put in a `Table` of the suite's own.
"""

from tools.bench.compare import MLIR_OPT, REWRIGHT_OPT, Case, compare_passes
from tools.bench.inputs import BUILD, ROOT, cached_input
from tools.bench.report import Table, format_bytes, format_mean, format_ratio, format_seconds
from tools.bench.timing import Command, Failure, Sample, measure

__all__ = [
    "BUILD",
    "MLIR_OPT",
    "REWRIGHT_OPT",
    "ROOT",
    "Case",
    "Command",
    "Failure",
    "Sample",
    "Table",
    "cached_input",
    "compare_passes",
    "format_bytes",
    "format_mean",
    "format_ratio",
    "format_seconds",
    "measure",
]
