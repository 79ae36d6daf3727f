"""`rewright.optimize` on a file, beside a C++ program that does the same with MLIR's own API.

A call makes a context, parses, runs the passes and frees it all. Each side gives the median of
its calls in a fresh process; the table has the median of five such turns. glibc's mmap threshold
is fixed on both sides; left to adapt, it halves or doubles the time of a large call by chance.
"""

import statistics
import subprocess
import sys
from collections.abc import Iterator

from tools.bench import BUILD, Command, Table, cached_input, format_seconds
from tools.bench.networks import network_input

IN_PYTHON = """
import pathlib, statistics, sys, time, rewright
path, times = pathlib.Path(sys.argv[1]), []
for _ in range(int(sys.argv[3])):
    start = time.perf_counter()
    rewright.optimize(path, sys.argv[2])
    times.append(time.perf_counter() - start)
print(statistics.median(times))
"""
FIXED_HEAP = ["env", "MALLOC_MMAP_THRESHOLD_=131072"]
SIDES: list[Command] = [
    [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, {str(BUILD / 'python')!r})" + IN_PYTHON,
    ],
    [BUILD / "bench" / "rewright-bench-optimize"],
]


def chain(length: int) -> str:
    tensor = "tensor<4x8xf32>"
    body = [f"%{i + 1} = tosa.abs %{i} : ({tensor}) -> {tensor}" for i in range(length)]
    return "\n".join(
        [f"func.func @f(%0: {tensor}) -> {tensor} {{", *body, f"return %{length} : {tensor}", "}"]
    )


def run() -> Iterator[Table]:
    table = Table("Python", ["input", "passes", "Python", "C++", "Python over C++"])
    for name, path, pipeline, calls in [
        ("10 ops", cached_input(chain, 10), "cse", 300),
        ("10 ops", cached_input(chain, 10), "tosa-optimize", 300),
        ("10,000 ops", cached_input(chain, 10_000), "tosa-optimize", 9),
        ("ResNet-50", network_input("resnet50"), "func.func(tosa-layerwise-constant-fold)", 3),
    ]:
        turns = [
            [
                float(subprocess.check_output([*FIXED_HEAP, *side, path, pipeline, str(calls)]))
                for side in SIDES
            ]
            for _ in range(5)
        ]
        python, cpp = map(statistics.median, zip(*turns, strict=True))
        times = map(format_seconds, (python, cpp))
        table.rows.append([name, f"`{pipeline}`", *times, f"{python / cpp - 1:+.0%}"])
    yield table
