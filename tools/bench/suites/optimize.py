"""`--tosa-optimize` beside one round of upstream's passes of the same names, on networks.

Rewright repeats the round until nothing changes, folds the batch normalisations' constants and
decomposes each 1x1 `conv2d` of stride 1; upstream does none of that. Both validate for level
`8k`.
"""

from collections.abc import Iterator

from tools.bench import Case, Table, compare_passes
from tools.bench.networks import network_input

PEER_FLAGS = [
    "--tosa-infer-shapes",
    "--tosa-optional-decompositions",
    "--tosa-layerwise-constant-fold",
    "--tosa-attach-target=profiles=pro_int,pro_fp level=8k",
    "--tosa-validate",
]


def run() -> Iterator[Table]:
    cases = [
        Case(name + note, network_input(name, erased), ["--tosa-optimize"], PEER_FLAGS)
        for name in ("resnet50", "squeezenet")
        for erased, note in ((False, ""), (True, ", shapes erased"))
    ]
    yield compare_passes("`--tosa-optimize`", cases)
