"""Builds ops on constants, folds them in one run, and reads the results back as arrays."""

import re
from dataclasses import dataclass

import ml_dtypes
import numpy as np
from support import ir
from support.tools import rewright_opt

FLAG = "--tosa-layerwise-constant-fold"
HEX = "--mlir-print-elementsattrs-with-hex-if-larger=0"
SMALL_FLOATS = {
    "f8E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "f8E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "f6E2M3FN": ml_dtypes.float6_e2m3fn,
    "f6E3M2FN": ml_dtypes.float6_e3m2fn,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}
DTYPES = ir.DTYPES | SMALL_FLOATS
FLOATS = ["f8E4M3FN", "f8E5M2", "bf16", "f16", "f32", "f64"]
INTS = ["i4", "i8", "i16", "i32", "i48", "i64"]


def bits_of(element):
    return int(re.search(r"\d+", element)[0])


def range_of(element):
    bits = bits_of(element)
    if element.startswith("u") or bits == 1:
        return 0, 2**bits - 1
    return -(2 ** (bits - 1)), 2 ** (bits - 1) - 1


def wrap(values, element):
    """Python integers, reduced to the range of `element`."""
    low, high = range_of(element)
    return (np.asarray(values).astype(object) - low) % (high - low + 1) + low


class Const:
    """An operand. `form` is "inline", "resource" or "splat", which repeats the first value."""

    def __init__(self, values, element, form="inline"):
        with np.errstate(all="ignore"):
            self.values = np.asarray(values).astype(DTYPES[element])
        if form == "splat":
            self.values = np.full_like(self.values, self.values.flat[0])
        self.element, self.form = element, form
        self.type = ir.tensor_type(self.values.shape, element)

    def attribute(self, blobs):
        flat = self.values.ravel()[: 1 if self.form == "splat" else None]
        if self.element == "i1" and self.form != "resource":
            data = np.packbits(flat.repeat(8) if flat.size == 1 else flat, bitorder="little")
        elif self.element == "i48":
            data = flat.view(np.uint8).reshape(-1, 8)[:, :6]
        else:
            data = flat & 15 if self.element == "i4" else flat
        if self.form != "resource":
            return f'dense<"0x{data.tobytes().hex()}"> : {self.type}'
        blobs.append(f'blob{len(blobs)}: "0x08000000{data.tobytes().hex()}"')
        return f"dense_resource<blob{len(blobs) - 1}> : {self.type}"


def random(rng, shape, element, form="inline", bounds=None):
    """Random values, among which are the type's special ones unless there are `bounds`."""
    if ir.is_float(element):
        values = rng.uniform(*bounds or (-4, 4), shape)
        special = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, 1.5, -2.5, 1e-40, 6e-8, 3e38]
    else:
        low, high = bounds or range_of(element)
        dtype = np.uint64 if low >= 0 else np.int64
        values = rng.integers(low, high, shape, dtype, endpoint=True)
        special = np.array([low, high, 0, 1], dtype)
    if not bounds:
        values = np.where(rng.random(shape) < 0.3, rng.choice(special, shape), values)
    return Const(values, element, form)


@dataclass
class Case:
    """One op. An operand that is a list is a `!tosa.shape`."""

    op: str
    operands: list
    result: str | list[str]
    attributes: str = ""
    expected: np.ndarray | None = None
    ulps: int = 0

    def __str__(self):
        types = [getattr(operand, "type", operand) for operand in self.operands]
        return f"{self.op} {types} {self.attributes} -> {self.result}"

    def function(self, name, blobs):
        lines, types = [], []
        for index, operand in enumerate(self.operands):
            if isinstance(operand, list):
                types.append(f"!tosa.shape<{len(operand)}>")
                op = f'"tosa.const_shape"() <{{values = {ir.dense(operand, "index")}}}> : () ->'
                lines.append(f"%{index} = {op} {types[-1]}")
                continue
            types.append(operand.type)
            op = f"arith.constant {operand.attribute(blobs)}"
            if "." not in self.op:
                op = f'"tosa.const"() <{{values = {op.partition(" ")[2]}}}> : () -> {operand.type}'
            lines.append(f"%{index} = {op}")
        results = [self.result] if isinstance(self.result, str) else self.result
        names = ", ".join(f"%r{index}" for index in range(len(results)))
        operands = ", ".join(f"%{index}" for index in range(len(types)))
        op, returned = self.op if "." in self.op else f"tosa.{self.op}", ", ".join(results)
        lines += [
            f'{names} = "{op}"({operands}) {{{self.attributes}}}'
            f" : ({', '.join(types)}) -> ({returned})",
            f"return {names} : {returned}",
        ]
        return f"func.func @{name}() -> ({returned}) {{\n" + "\n".join(lines) + "\n}\n"


def expect(op, operands, values, element, attributes="", ulps=0):
    """The case whose result is `values`, rounded to `element`."""
    result = Const(values, element)
    return Case(op, operands, result.type, attributes, result.values, ulps)


def module_of(cases):
    blobs = []
    text = "".join(case.function(f"f{index}", blobs) for index, case in enumerate(cases))
    if blobs:
        text += f"{{-# dialect_resources: {{ builtin: {{ {', '.join(blobs)} }} }} #-}}"
    return text


def _decode(data, element):
    if element == "i1":
        return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(bool)
    if element == "i48":
        words = np.pad(np.frombuffer(data, np.uint8).reshape(-1, 6), [(0, 0), (2, 0)])
        return words.view(np.int64).ravel() >> 16
    values = np.frombuffer(data, DTYPES[element])
    return values << 4 >> 4 if element == "i4" else values


def _literal(text, element):
    dtype = np.dtype(DTYPES[element])
    if text.startswith("0x"):
        return np.frombuffer(int(text, 16).to_bytes(dtype.itemsize, "little"), dtype)[0]
    if element == "i1":
        return text == "true"
    return dtype.type(float(text) if ir.is_float(element) else int(text))


def blobs_of(module):
    return dict(re.findall(r'(\w+): "0x\w{8}(\w*)"', module.partition("{-#")[2]))


def constants_of(text, blobs):
    """The tensor constants in `text`, which was printed with `HEX`, by SSA name."""
    constants = {}
    pattern = r"(%\w+) = [^\n<]*(?:<\{values = )?dense(_resource)?<([^>]*)> : (tensor<[^>]*>)"
    for name, is_blob, content, type_ in re.findall(pattern, text):
        element = ir.element_of(type_)
        shape = [int(extent) for extent in re.findall(r"(?<=[<x])\d+(?=x)", type_)]
        if is_blob or content.startswith('"'):
            data = bytes.fromhex(blobs[content] if is_blob else content[3:-1])
            constants[name] = _decode(data, element)[: np.prod(shape, dtype=int)].reshape(shape)
        else:
            constants[name] = np.full(shape, _literal(content, element), DTYPES[element])
    return constants


def fold(cases, flag=FLAG):
    """For each case its results, or None if the op is still there."""
    output = rewright_opt(module_of(cases), flag, HEX)
    blobs, results = blobs_of(output), []
    for case, function in zip(cases, output.split("func.func")[1:], strict=True):
        if re.search(rf"[ .]{case.op} ", function):
            results.append(None)
            continue
        constants = constants_of(function, blobs)
        sources = dict(re.findall(r"(%\w+) = tensor.cast (%\w+)", function))
        returned = re.search(r"return (.*?) :", function)[1].split(", ")
        assert len(constants) == len(returned), f"{case} left an operand behind"
        results.append([constants[sources.get(name, name)] for name in returned])
    return results


def assert_same(actual, expected, what, ulps=0):
    """Equal bit for bit, except in NaN payloads and in up to `ulps` last places."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), what
    if actual.dtype.kind in "iub":
        differs = actual != expected
    else:
        codes = [np.atleast_1d(x).view(f"u{x.itemsize}") for x in (actual, expected)]
        differs = (np.maximum(*codes) - np.minimum(*codes) > ulps).reshape(actual.shape)
        with np.errstate(invalid="ignore"):
            nans = np.isnan(actual), np.isnan(expected)
        differs = np.where(nans[0] | nans[1], nans[0] != nans[1], differs)
    assert not differs.any(), (
        f"{what}: {actual[differs][:4]} for {expected[differs][:4]}"
        f" at {np.argwhere(differs)[:4].tolist()}"
    )


def check(cases, flag=FLAG):
    """Each case folds to what it expects, or stays if it expects nothing."""
    cases = list(cases)
    assert cases
    for case, results in zip(cases, fold(cases, flag), strict=True):
        assert (results is None) == (case.expected is None), f"{case} gave {results}"
        if results:
            assert_same(results[0], case.expected, case, case.ulps)
