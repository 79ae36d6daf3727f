# RUN: %pytest %s
"""Every op on constants, also on ones whose shapes the verifier cannot see to be wrong."""

import random
import re

import numpy as np
from support import ir
from support.folding import FLAG
from support.static_ops import STATIC_OPS, Tensor
from support.tools import rewright_opt


def constant(tensor, shape):
    """Zeros, which suit a zero point or an index; twos where the op needs more."""
    element = ir.strip_quantization(tensor.element)
    values = np.full(shape, 2 * (np.prod(shape) > 1))
    attribute = f"dense<{values.astype(float).tolist()}> : {ir.tensor_type(shape, element)}"
    if not ir.is_float(element):
        attribute = ir.dense(values, element)
    return f'"tosa.const"() <{{values = {attribute}}}> : () -> {Tensor(shape, tensor.element)}'


def function(number, op, distort=None):
    lines, types = [], []
    for index, operand in enumerate(op.operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            values = ir.dense(operand, "index")
            lines.append(f"%{index} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
            continue
        types.append(str(operand))
        actual = Tensor(distort(operand.shape) if distort else operand.shape, operand.element)
        unranked = Tensor(None, operand.element)
        lines += [
            f"%c{index} = {constant(operand, actual.shape)}",
            f"%u{index} = tensor.cast %c{index} : {actual} to {unranked}",
            f"%{index} = tensor.cast %u{index} : {unranked} to {operand}",
        ]
    operands = ", ".join(f"%{index}" for index in range(len(types)))
    names = ", ".join(f"%r{index}" for index in range(len(op.results)))
    results = ", ".join(map(str, op.results))
    lines += [
        f'{names} = "tosa.{op.name}"({operands}) {{{op.attributes}}}'
        f" : ({', '.join(types)}) -> ({results})",
        f"return {names} : {results}",
    ]
    return f"func.func @f{number}() -> ({results}) {{\n" + "\n".join(lines) + "\n}\n"


def test_every_op_folds():
    module = "".join(function(*pair) for pair in enumerate(STATIC_OPS))
    left = set(re.findall(r"= tosa\.(\w+)", rewright_opt(module, f"{FLAG}=max-growth=1000")))
    # These values are no valid shift, and repeat the indices of scatter.
    assert left <= {"apply_scale", "rescale", "scatter", "cast_to_block_scaled"}


def test_operands_of_the_wrong_shape_give_valid_ir():
    rng = random.Random(0)

    def distort(shape):
        changed = tuple(rng.choice([1, extent, extent, extent + 1]) for extent in shape)
        return rng.choice([shape, shape, shape, changed, changed, shape[1:], (*shape, 2), ()])

    module = "".join(function(*pair, distort) for pair in enumerate(STATIC_OPS * 12))
    assert rewright_opt(module, FLAG).count("func.func") == 12 * len(STATIC_OPS)
