"""`--tosa-optional-decompositions` on chains of one kind of convolution, and on networks.

Both tools decompose every op of the chains. On the networks only Rewright has work to do, since
upstream leaves each 1x1 `conv2d`.
"""

from collections.abc import Iterator

import numpy as np

from tools.bench import Case, Table, cached_input, compare_passes
from tools.bench.networks import Builder, Value, integers, network_input, tensor_type, to_bytecode

FLAGS = ["--tosa-optional-decompositions"]

# Each keeps the shape 1x8x8x4, so that it can be chained: op, kernel, stride and padding.
LAYERS = {
    "depthwise": ("depthwise_conv2d", [1, 1, 4, 1], 1, [0, 0, 0, 0]),
    "transposed": ("transpose_conv2d", [4, 3, 3, 4], 1, [-1, -1, -1, -1]),
    "transposed, stride 2": ("transpose_conv2d", [4, 8, 8, 4], 2, [-7, -7, -7, -7]),
}


def chain(kind: str, count: int) -> bytes:
    op, kernel, stride, pad = LAYERS[kind]
    attributes = {"acc_type": "f32", "stride": integers([stride] * 2)}
    if op == "transpose_conv2d":
        attributes["out_pad"] = integers(pad)
    else:
        attributes |= {"pad": integers(pad), "dilation": integers([1, 1])}
    builder = Builder()
    shape = [1, 8, 8, 4]
    x = Value("%x", tensor_type(shape), shape)
    weight = Value("%w", tensor_type(kernel), kernel)
    header = f"func.func @chain(%x: {x.type}, %w: {weight.type}) -> {x.type} {{"
    bias = builder.constant(np.arange(4, dtype=np.float32))
    for _ in range(count):
        x = builder.layer(op, [x, weight, bias, builder.zero, builder.zero], shape, **attributes)
    return to_bytecode("\n".join([header, *builder.body, f"return {x.name} : {x.type}", "}"]))


def run() -> Iterator[Table]:
    chains = [
        Case(f"{kind}, {count:,} ops", cached_input(chain, kind, count, suffix=".mlirbc"), FLAGS)
        for kind in LAYERS
        for count in (1_000, 100_000)
    ]
    yield compare_passes("`--tosa-optional-decompositions` on chains", chains)
    networks = [Case(name, network_input(name), FLAGS) for name in ("resnet50", "squeezenet")]
    yield compare_passes("`--tosa-optional-decompositions` on networks", networks)
