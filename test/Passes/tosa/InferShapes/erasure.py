# RUN: %pytest %s
"""Erases parts of the types of static ops, and compares what is inferred with the truth."""

import os
import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support.ir import dense, signature
from support.static_ops import STATIC_OPS, Tensor
from support.tools import rewright_opt

VARIANTS = int(os.environ.get("VARIANTS", "8"))
INFER = "--tosa-infer-shapes=refine-signatures"


def erase(tensor, rng):
    if rng.random() < 0.2:
        return Tensor(None, tensor.element)
    return Tensor(tuple(None if rng.random() < 0.3 else n for n in tensor.shape), tensor.element)


def unranked(tensor):
    return Tensor(None, tensor.element)


def function(name, op, known, declared, results):
    """Applies `op` to arguments of the types `known`, cast to the types `declared`."""
    arguments, lines, types = [], [], []
    for i, operand in enumerate(op.operands):
        if isinstance(operand, list):
            types.append(f"!tosa.shape<{len(operand)}>")
            values = dense(operand, "index")
            lines.append(f"%v{i} = tosa.const_shape {{values = {values}}} : () -> {types[-1]}")
            continue
        source, target = known(operand), declared(operand)
        types.append(str(target or source))
        arguments.append(f"%{'a' if target else 'v'}{i}: {source}")
        if target:
            lines.append(f"%v{i} = tensor.cast %a{i} : {source} to {target}")
    operands = ", ".join(f"%v{i}" for i in range(len(types)))
    names = ", ".join(f"%r{i}" for i in range(len(op.results)))
    outputs = ", ".join(str(results(result)) for result in op.results)
    return "\n".join(
        [
            f"func.func @{name}({', '.join(arguments)}) -> ({outputs}) {{",
            *lines,
            f'{names} = "tosa.{op.name}"({operands}) {{{op.attributes}}}',
            f"  : ({', '.join(types)}) -> ({outputs})",
            f"return {names} : {outputs}\n}}",
        ]
    )


def by_name(text):
    return {m[1]: m[0] for m in re.finditer(r"func\.func @(\w+).*?return.*?}", text, re.DOTALL)}


def upstream(functions, *flags):
    """The functions that mlir-opt accepts, after `flags`."""
    command = ["mlir-opt", "--split-input-file", "--mlir-print-op-on-diagnostic=false", *flags]
    text = "\n// -----\n".join(functions)
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr[-2000:]
    return by_name(done.stdout)


def shape_of(type_):
    extents = re.match(r"tensor<((?:[\d?*]+x)*)", type_)[1].split("x")[:-1]
    return None if extents == ["*"] else tuple(None if n == "?" else int(n) for n in extents)


def implies(shape, other):
    if shape is None or other is None:
        return other is None
    return len(shape) == len(other) and all(
        b in (a, None) for a, b in zip(shape, other, strict=True)
    )


def infer(functions):
    """The shapes of the results of each function, which must stay valid and then stable."""
    output = rewright_opt("\n".join(functions), INFER)
    assert rewright_opt(output, INFER) == output
    return {
        name: [shape_of(type_) for type_ in signature(text, name)[1]]
        for name, text in by_name(output).items()
    }


def variants(known, declared, results, mutate=lambda op: op):
    """The valid ones among random variants of each op."""
    ops = {f"{op.name}_{i}_{k}": op for i, op in enumerate(STATIC_OPS) for k in range(VARIANTS)}
    valid = upstream(
        function(name, mutate(op), known, declared, results) for name, op in ops.items()
    )
    assert len(valid) > len(ops) / 3
    return ops, valid


@pytest.fixture
def rng():
    return random.Random(1)


def hide(tensor):
    """An unranked type, except for the vectors that `pad` and `rescale` want ranked."""
    return None if len(tensor.shape) == 1 and tensor.element != "f32" else unranked(tensor)


def test_every_op_is_covered():
    header = Path(os.environ["MLIR_INCLUDE_DIR"], "mlir/Dialect/Tosa/IR/TosaOps.h.inc")
    names = set(re.findall(r'StringLiteral\("tosa\.(\w+)"\)', header.read_text()))
    elsewhere = r"\w+_shape|dim|const|custom|cond_if|while_loop|yield|variable\w*"
    assert {n for n in names if not re.fullmatch(elsewhere, n)} == {op.name for op in STATIC_OPS}


def test_static_operands_give_the_true_shape():
    functions = [
        function(f"f{i}", op, lambda t: t, hide, unranked) for i, op in enumerate(STATIC_OPS)
    ]
    inferred = infer(functions)
    for i, op in enumerate(STATIC_OPS):
        assert inferred[f"f{i}"] == [result.shape for result in op.results], op


def test_partial_knowledge_is_true_and_covers_upstreams(rng):
    ops, valid = variants(
        lambda t: erase(t, rng), lambda _: None, lambda t: rng.choice([erase(t, rng), unranked(t)])
    )
    inferred = infer(valid.values())
    crashes = re.compile(r"_pool2d_\w+\(%arg0: tensor<\*")
    peer = upstream((f for f in valid.values() if not crashes.search(f)), "--tosa-infer-shapes")
    assert len(peer) > len(valid) / 2
    for name, shapes in inferred.items():
        truth = [result.shape for result in ops[name].results]
        assert all(map(implies, truth, shapes)), valid[name]
        if name not in peer:
            continue
        types = re.search(rf"tosa\.{ops[name].name} .*-> (.*)", peer[name])[1]
        theirs = [shape_of(type_) for type_ in re.findall(r"tensor<\S*", types)]
        if all(map(implies, truth, theirs)):
            assert all(map(implies, shapes, theirs)), peer[name]


def test_uncovered_partial_knowledge_is_true(rng):
    ops, valid = variants(lambda t: erase(t, rng), hide, lambda t: erase(t, rng))
    for name, shapes in infer(valid.values()).items():
        assert all(map(implies, (r.shape for r in ops[name].results), shapes)), valid[name]


def test_uncovered_nonsense_stays_valid(rng):
    def distort(tensor):
        if not hide(tensor) or rng.random() < 0.4:
            return tensor
        shape = list(tensor.shape)
        if rng.random() < 0.3:
            shape = [rng.randint(1, 3) for _ in range(rng.randrange(7))]
        if shape:
            shape[rng.randrange(len(shape))] = rng.choice([0, 1, 7, None, 2**32, 2**63 - 1])
        return Tensor(tuple(shape), tensor.element)

    _, valid = variants(distort, hide, lambda t: rng.choice([erase(t, rng), unranked(t)]))
    assert infer(valid.values()).keys() == valid.keys()


def test_nonsense_that_unranked_types_hid_stays_valid(rng):
    """Some verifiers look at attributes and element types only once operands are ranked."""

    def number(old):
        return rng.choice([-2, -1, 0, 1, 2, 3, 9]) if rng.random() < 0.15 else old

    def operand(old):
        if isinstance(old, list):
            return [number(entry) for entry in old] + [1] * (rng.random() < 0.1)
        return replace(old, element=rng.choice(["f16", "i32"])) if rng.random() < 0.1 else old

    def mutate(op):
        attributes = re.sub(r"(?<= )-?\d+(?=[,> ])", lambda m: str(number(m[0])), op.attributes)
        operands, results = ([*map(operand, types)] for types in (op.operands, op.results))
        return replace(op, operands=operands, results=results, attributes=attributes)

    _, valid = variants(
        lambda t: rng.choice([t, erase(t, rng)]) if hide(t) else t, hide, unranked, mutate
    )
    assert infer(valid.values()).keys() == valid.keys()
