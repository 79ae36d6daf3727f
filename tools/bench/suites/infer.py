"""Shape inference on chains of ops and on networks whose activations have lost their extents.

A chain has static arguments and results of unknown rank. The mixed one repeats a convolution,
a broadcast add, a clamp, a pool, a transpose, a concat and a slice.
"""

from collections.abc import Iterator

from tools.bench import Case, Table, cached_input, compare_passes
from tools.bench.networks import network_input

ANY = "tensor<*xf32>"
IMAGE = "tensor<1x8x8x4xf32>"
ROW = "tensor<1x1x1x4xf32>"
WEIGHTS = "tensor<4x3x3x4xf32>"
SCALAR = "tensor<1xf32>"
SHAPE = "!tosa.shape<4>"
WINDOW = "pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>"

# Each op as its text, in which %x is the previous result, and its operand types after %x.
CHAINS = {
    "elementwise": [
        ("add %x, %row", [ROW]),
        ("tanh %x", []),
        ("sub %x, %image", [IMAGE]),
        ("abs %x", []),
    ],
    "mixed": [
        (
            f"conv2d %x, %w, %z, %z, %z {{{WINDOW}, dilation = array<i64: 1, 1>, acc_type = f32}}",
            [WEIGHTS, SCALAR, SCALAR, SCALAR],
        ),
        ("add %x, %image", [IMAGE]),
        ("clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32}", []),
        (f"max_pool2d %x {{{WINDOW}, kernel = array<i64: 3, 3>}}", []),
        ("transpose %x {perms = array<i32: 0, 2, 1, 3>}", []),
        ("concat %x, %image {axis = 3 : i32}", [IMAGE]),
        ("slice %x, %start, %size", [SHAPE, SHAPE]),
    ],
}


def chain(kind: str, length: int) -> str:
    lines = [
        f"func.func @f(%image: {IMAGE}, %row: {ROW}, %w: {WEIGHTS}, %z: {SCALAR}) -> {ANY} {{",
        *(
            f"{name} = tosa.const_shape {{values = dense<{entries}> : tensor<4xindex>}}"
            f" : () -> {SHAPE}"
            for name, entries in (("%start", [0, 0, 0, 2]), ("%size", [1, 8, 8, 4]))
        ),
        f"%0 = tosa.identity %image : ({IMAGE}) -> {ANY}",
    ]
    for i in range(length):
        op, types = CHAINS[kind][i % len(CHAINS[kind])]
        text = op.replace("%x", f"%{i}")
        lines.append(f"%{i + 1} = tosa.{text} : ({', '.join([ANY, *types])}) -> {ANY}")
    return "\n".join([*lines, f"return %{length} : {ANY}", "}"])


def run() -> Iterator[Table]:
    flags = ["--tosa-infer-shapes"]
    cases = [
        Case(f"{kind}, {length:,} ops", cached_input(chain, kind, length), flags)
        for kind in CHAINS
        for length in (1000, 100000)
    ]
    cases += [
        Case(name, network_input(name, erase_shapes=True), flags)
        for name in ("squeezenet", "resnet50")
    ]
    yield compare_passes("`--tosa-infer-shapes`", cases)

    # Verified input has equal ranks, so this times the search for work.
    flags = ["--tosa-make-broadcastable"]
    yield compare_passes(
        "`--tosa-make-broadcastable`", [Case(case.name, case.input, flags) for case in cases[:2]]
    )
