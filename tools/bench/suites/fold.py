"""`--tosa-layerwise-constant-fold` on ops that mlir-opt folds too, and on a whole network.

Inputs are bytecode. The limit is numpy copying the op's input into fresh memory on one
thread, timed in this process. Of ResNet-50, mlir-opt leaves the batch-norm arithmetic.
"""

import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tools.bench import Case, Table, cached_input, compare_passes, format_seconds
from tools.bench.networks import Builder, integers, network_input, tensor_type, to_bytecode

FLAGS = ["--tosa-layerwise-constant-fold"]
DTYPES = {"i8": "i1", "i16": "i2", "i32": "i4", "f16": "f2", "f32": "f4"}


@dataclass(frozen=True)
class Fold:
    op: str
    element: str
    shape: Sequence[int]
    axes: Sequence[int] = ()  # A permutation, or the one axis of a reduction.
    copies: int = 1

    def __str__(self) -> str:
        text = f"{self.op} {'x'.join(map(str, self.shape))}x{self.element}"
        text += f" {list(self.axes)}" if self.axes else ""
        return text if self.copies == 1 else f"{self.copies:,} times {text}"

    def data(self, random: np.random.Generator) -> NDArray[np.generic]:
        """Small enough that no sum overflows."""
        return random.uniform(1, 100, self.shape).astype(DTYPES[self.element])


FOLDS = [
    Fold("transpose", "f32", (1024, 512, 3, 3), (0, 2, 3, 1)),
    Fold("transpose", "f32", (3, 3, 512, 1024), (3, 0, 1, 2)),
    Fold("transpose", "f32", (2048, 2048), (1, 0)),
    Fold("transpose", "i8", (2161, 2179), (1, 0)),
    Fold("transpose", "f16", (67, 257, 271), (2, 1, 0)),
    Fold("transpose", "i32", (1, 1251, 1253, 3), (0, 3, 1, 2)),
    Fold("transpose", "i16", (7, 11, 13, 17, 19, 15), (4, 2, 5, 0, 3, 1)),
    Fold("transpose", "f32", (1021, 1031), (1, 0)),
    Fold("transpose", "f32", (331, 317), (1, 0)),
    Fold("transpose", "f32", (32, 16, 3, 3), (0, 2, 3, 1), copies=1000),
    Fold("transpose", "f32", (16, 16, 3, 3), (0, 2, 3, 1), copies=1000),
    Fold("transpose", "f32", (4, 3), (1, 0), copies=1000),
    Fold("reciprocal", "f32", (1021, 1031)),
    Fold("reciprocal", "f16", (1021, 1031)),
    Fold("reduce_sum", "i32", (2161, 2179), (0,)),
    Fold("reduce_sum", "i32", (2161, 2179), (1,)),
    Fold("reduce_sum", "i32", (1567501, 3), (1,)),
    Fold("reduce_max", "i8", (67, 23209, 3), (1,)),
    Fold("reduce_min", "i16", (5, 940001), (0,)),
    Fold("reduce_product", "i32", (4700003,), (0,)),
]


def module(fold: Fold) -> bytes:
    shape, attributes = list(fold.shape), {}
    if fold.op == "transpose":
        shape = [fold.shape[axis] for axis in fold.axes]
        attributes = {"perms": integers(fold.axes, "i32")}
    elif fold.axes:
        shape[fold.axes[0]] = 1
        attributes = {"axis": f"{fold.axes[0]} : i32"}
    builder, type_ = Builder(), tensor_type(shape, fold.element)
    inputs = [builder.constant(fold.data(builder.random), fold.element) for _ in range(fold.copies)]
    results = [builder.emit(fold.op, [x], shape, type_, **attributes) for x in inputs]
    return to_bytecode(builder.function("fold", [], results))


def chain(length: int) -> bytes:
    """Scalar additions, where the cost of an op is all that counts."""
    builder = Builder()
    one = total = builder.constant(np.ones(1, np.float32))
    for _ in range(length):
        total = builder.emit("add", [total, one], [1])
    return to_bytecode(builder.function("chain", [], [total]))


def copy_seconds(fold: Fold) -> float:
    data = np.repeat(fold.data(np.random.default_rng(0)), fold.copies)
    kept, seconds = [], []
    for _ in range(5):
        start = time.perf_counter()
        kept.append(data.copy())  # Freed memory would come back already touched.
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def run() -> Iterator[Table]:
    cases = [Case(str(fold), cached_input(module, fold, suffix=".mlirbc"), FLAGS) for fold in FOLDS]
    table = compare_passes("Folding single ops", cases)
    limits = [format_seconds(copy_seconds(fold)) for fold in FOLDS]
    table.header = [table.header[0], "copy", *table.header[1:]]
    table.rows = [
        [row[0], limit, *row[1:]] for row, limit in zip(table.rows, [*limits, ""], strict=True)
    ]
    yield table

    graphs = {
        f"{n:,} scalar additions": cached_input(chain, n, suffix=".mlirbc") for n in (10**4, 10**5)
    }
    graphs["ResNet-50"] = network_input("resnet50")
    yield compare_passes("Folding graphs", [Case(*graph, FLAGS) for graph in graphs.items()])
