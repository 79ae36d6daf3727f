# RUN: %pytest %s
"""Shape expressions, observed as the extents of a slice of a dynamic tensor."""

import pytest
from support.ir import signature
from support.tools import rewright_opt

ONE = "!tosa.shape<1>"
MAX = 2**63 - 1


def constant(name, *entries):
    values = f"dense<{list(entries)}> : tensor<{len(entries)}xindex>"
    return f"{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(entries)}>"


def observed(name, lines):
    """`lines` define %s; they may read %x, of shape ?x6, and the run-time scalar %n."""
    arguments = "%v: tensor<?xf32>, %x: tensor<?x6xf32>, %n: tensor<1xi32>"
    return "\n".join(
        [
            f"func.func @{name}({arguments}) -> tensor<?xf32> {{",
            *lines,
            constant("%zero", 0),
            f"%r = tosa.slice %v, %zero, %s : (tensor<?xf32>, {ONE}, {ONE}) -> tensor<?xf32>",
            "return %r : tensor<?xf32>\n}",
        ]
    )


def evaluate(programs):
    module = "\n".join(observed(f"f{i}", lines) for i, lines in enumerate(programs))
    output = rewright_opt(module, "--tosa-infer-shapes=refine-signatures")
    extents = [signature(output, f"f{i}")[1][0][7:-5] for i in range(len(programs))]
    return [None if extent == "?" else int(extent) for extent in extents]


def apply(result, op, *operands):
    types = ", ".join([ONE] * len(operands))
    return f"{result} = tosa.{op}_shape {', '.join(operands)} : ({types}) -> {ONE}"


def dim(result, axis):
    return f"{result} = tosa.dim %x {{axis = {axis} : i32}} : (tensor<?x6xf32>) -> {ONE}"


# None is unknown, as an operand and as a result.
ARITHMETIC = [
    ("add", [-3, 5], 2),
    ("add", [MAX, 1], None),
    ("add", [None, 1], None),
    ("sub", [3, 5], -2),
    ("sub", [-MAX, 5], None),
    ("sub", [3, None], None),
    ("mul", [-3, 5], -15),
    ("mul", [2**32, 2**32], None),
    ("mul", [None, 0], 0),
    ("div_floor", [7, 2], 3),
    ("div_ceil", [7, 2], 4),
    ("div_ceil", [8, 2], 4),
    ("div_ceil", [MAX, 2], 2**62),
    ("mod", [7, 4], 3),
    *(
        (op, pair, None)
        for op in ("div_floor", "div_ceil", "mod")
        for pair in ([7, 0], [-7, 2], [7, -2])
    ),
    ("max", [-3, 5], 5),
    ("max", [None, 5], None),
    ("min", [-3, 5], -3),
    ("min", [5, None], None),
    ("exp2", [62], 2**62),
    ("exp2", [63], None),
    ("exp2", [-1], None),
    ("log2_floor", [9], 3),
    ("log2_ceil", [9], 4),
    ("log2_ceil", [8], 3),
    ("log2_ceil", [1], 0),
    ("log2_floor", [0], None),
    ("log2_ceil", [0], None),
]


def test_arithmetic():
    bias = 100  # Makes results positive, as extents must be.
    programs = [
        [
            *(
                dim(f"%a{i}", 0) if n is None else constant(f"%a{i}", n)
                for i, n in enumerate(inputs)
            ),
            apply("%t", op, *(f"%a{i}" for i in range(len(inputs)))),
            constant("%bias", bias),
            apply("%s", "add", "%t", "%bias"),
        ]
        for op, inputs, _ in ARITHMETIC
    ]
    for case, extent in zip(ARITHMETIC, evaluate(programs), strict=True):
        assert (extent and extent - bias) == case[2], case


def test_concat_and_slice():
    def pick(start):
        index = "tensor<1xi32>"
        return [
            dim("%d0", 0),
            dim("%d1", 1),
            constant("%c", 4, 9),
            "%all = tosa.concat_shape %d0, %c, %d1",
            f"  : ({ONE}, !tosa.shape<2>, {ONE}) -> !tosa.shape<4>",
            f'%at = "tosa.const"() <{{values = dense<{start or 0}> : {index}}}> : () -> {index}',
            f'%one = "tosa.const"() <{{values = dense<1> : {index}}}> : () -> {index}',
            f"%s = tosa.slice_shape %all, {'%n' if start is None else '%at'}, %one",
            f"  : (!tosa.shape<4>, {index}, {index}) -> {ONE}",
        ]

    assert evaluate([pick(start) for start in (0, 1, 2, 3, None)]) == [None, 4, 9, 6, None]


@pytest.mark.parametrize(("op", "expected"), [("max", 6), ("add", None)])
def test_deep_expression_that_shares_its_operands(op, expected):
    depth = 20000
    chain = [apply(f"%e{i + 1}", op, f"%e{i}", f"%e{i}") for i in range(depth)]
    assert evaluate([[dim("%e0", 1), *chain, apply("%s", "min", *[f"%e{depth}"] * 2)]]) == [
        expected
    ]
