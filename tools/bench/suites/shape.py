"""`--convert-shape-to-std` on functions of 1,000 ops each, seven in eight of them shape ops.

The inputs use only extent tensors, `index` and ops that upstream's pass lowers. Each step takes a
tensor's shape, broadcasts it with the shape so far, compares the two, and does arithmetic on an
extent and the rank. Every result is used.
"""

from collections.abc import Iterator

from tools.bench import Case, Table, cached_input, compare_passes

OPS_PER_FUNCTION = 1000
OPS_PER_STEP = 8


def shape_functions(ops: int, static_rank: bool) -> str:
    tensor = "tensor<?x?x8x?xf32>" if static_rank else "tensor<*xf32>"
    shape = "tensor<4xindex>" if static_rank else "tensor<?xindex>"
    lines = []
    for function in range(ops // OPS_PER_FUNCTION):
        steps = OPS_PER_FUNCTION // OPS_PER_STEP
        tensors = ", ".join(f"%t{i}: {tensor}" for i in range(steps))
        arguments = f"{tensors}, %s0: {shape}, %n0: index, %ok0: i1"
        results = f"{shape}, index, i1"
        lines += [
            f"func.func @f{function}({arguments}) -> ({results}) {{",
            "%one = arith.constant 1 : index",
        ]
        for i in range(steps):
            lines += [
                f"%of{i} = shape.shape_of %t{i} : {tensor} -> {shape}",
                f"%s{i + 1} = shape.broadcast %s{i}, %of{i} : {shape}, {shape} -> {shape}",
                f"%eq{i} = shape.shape_eq %s{i}, %of{i} : {shape}, {shape}",
                f"%ok{i + 1} = arith.andi %ok{i}, %eq{i} : i1",
                f"%e{i} = shape.get_extent %s{i + 1}, %one : {shape}, index -> index",
                f"%r{i} = shape.rank %of{i} : {shape} -> index",
                f"%p{i} = shape.mul %e{i}, %r{i} : index, index -> index",
                f"%n{i + 1} = shape.add %n{i}, %p{i} : index, index -> index",
            ]
        lines += [f"return %s{steps}, %n{steps}, %ok{steps} : {results}", "}"]
    return "\n".join(lines)


def run() -> Iterator[Table]:
    cases = [
        Case(
            f"{ops:,} ops, {'static' if static_rank else 'dynamic'} rank",
            cached_input(shape_functions, ops, static_rank),
            ["--convert-shape-to-std"],
        )
        for static_rank in (True, False)
        for ops in (1000, 100000)
    ]
    yield compare_passes("`--convert-shape-to-std`", cases)
