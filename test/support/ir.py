"""Spelling numpy arrays as MLIR, and reading function signatures."""

import re

import ml_dtypes
import numpy as np

DTYPES = {
    "i1": np.bool_,
    **{f"{sign}i{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "i4": np.int8,
    "i48": np.int64,
    "index": np.int64,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "bf16": ml_dtypes.bfloat16,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}


def element_of(type_):
    """'f32' for 'tensor<2x?xf32>', 'memref<*xf32>' and 'f32'."""
    return re.match(r"(?:\w+<(?:[\d?*]+x)*)?(\w+)", type_)[1]


def is_float(element):
    return element.startswith(("f", "bf"))


def tensor_type(shape, element):
    """An extent that is None is dynamic."""
    extents = ["?" if extent is None else str(extent) for extent in shape]
    return f"tensor<{'x'.join([*extents, element])}>"


def type_of(array):
    element = next(name for name, dtype in DTYPES.items() if array.dtype == dtype)
    return tensor_type(array.shape, element)


def dense(values, element):
    """The attribute `dense<...> : tensor<...>` that holds `values` bit for bit."""
    array = np.asarray(values).astype(DTYPES[element])
    if array.size == 0:
        text = ""
    elif is_float(element):
        text = f'"0x{array.tobytes().hex()}"'
    else:
        text = str(array.tolist()).lower()
    return f"dense<{text}> : {tensor_type(array.shape, element)}"


def tosa_const(values, element):
    attribute = dense(values, element)
    return f'"tosa.const"() <{{values = {attribute}}}> : () -> {attribute.split(" : ")[1]}'


def strip_quantization(module):
    """Replaces every quantized type by its storage type."""
    return re.sub(
        r"!quant\.uniform<([iu])(\d+)(?:<[^>]*>)?[^>]*>",
        lambda match: ("i" if match[1] == "i" else "ui") + match[2],
        module,
    )


def _split_list(text, start):
    """The items of the parenthesised list that opens at `start`, and its end."""
    items, depth = [], 0
    for match in re.compile(r'->|"[^"]*"|[][(){}<>,]').finditer(text, start):
        token = match[0]
        depth += (token in ("(", "[", "{", "<")) - (token in (")", "]", "}", ">"))
        if depth == 0 or (depth == 1 and token == ","):
            items.append(text[start + 1 : match.start()].strip())
            start = match.start()
        if depth == 0:
            return [item for item in items if item], match.end()
    raise ValueError("unbalanced brackets")


def signature(module, name):
    """The argument types and the result types of the function `name`."""
    header = re.search(rf"func\.func (?:\w+ )?@{re.escape(name)}\s*\(", module)
    if not header:
        raise ValueError(f"the module has no function @{name}")
    arguments, end = _split_list(module, header.end() - 1)
    results = []
    if arrow := re.compile(r"\s*->\s*(\(|[^{]*?(?=\s*(?:attributes|\{)))").match(module, end):
        results = _split_list(module, arrow.end() - 1)[0] if arrow[1] == "(" else [arrow[1]]
    return tuple(
        [re.sub(r"^%\S+\s*:\s*|\s*\{.*\}$", "", item) for item in items]
        for items in (arguments, results)
    )
