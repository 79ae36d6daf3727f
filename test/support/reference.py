"""Runs TOSA functions on the specification's reference model, from the package tosa-tools."""

import re
import subprocess
from functools import cache
from importlib.resources import files

import numpy as np
from support import ir
from support.tools import ToolError, mlir_opt
from tosa_tools import tosa_reference_model as model

_TRANSLATE = str(files("tosa_tools") / "bin/tosa-translate")


class Rejected(Exception):
    """The model found the graph in error, or its result unpredictable."""


@cache
def _serialize(function):
    done = subprocess.run([_TRANSLATE, "--serialize"], input=function.encode(), capture_output=True)
    if done.returncode != 0:
        raise ToolError(done.stderr.decode())
    return done.stdout


def _dtype(type_):
    element = ir.element_of(type_)
    if element == "i48":
        raise ValueError("the model's Python binding takes no i48 argument or result")
    return ir.DTYPES[element]


def _as_bytes(value, type_):
    return np.frombuffer(np.asarray(value).astype(_dtype(type_)).tobytes(), np.uint8)


def _from_bytes(data, type_):
    shape = [int(extent) for extent in re.findall(r"(?<=[<x])\d+(?=x)", type_)]
    return np.frombuffer(data.tobytes(), _dtype(type_)).reshape(shape)


def run_reference(module, calls):
    """Like `execute`, for functions of TOSA ops with static shapes. Raises `Rejected`."""
    module = ir.strip_quantization(module)
    # The translator is built on a later MLIR, with which only the generic form is shared.
    generic = mlir_opt(module, "--mlir-print-op-generic", "--mlir-print-local-scope")
    resources = "".join(generic.partition("{-#")[1:])
    functions = {}
    for text in re.findall(r'^  "func\.func".*?^  \}\) .*?$', generic, re.DOTALL | re.MULTILINE):
        name = re.search(r'sym_name = "(.*?)"', text)
        functions[name[1]] = text.replace(name[0], 'sym_name = "main"') + resources

    results = []
    for name, inputs in calls:
        argument_types, result_types = ir.signature(module, name)
        arrays = [_as_bytes(*pair) for pair in zip(inputs, argument_types, strict=True)]
        outputs, status = model.run(_serialize(functions[name]), arrays)
        if status != model.GraphStatus.TOSA_VALID:
            raise Rejected(f"@{name}: {status.name}")
        results.append([_from_bytes(*pair) for pair in zip(outputs, result_types, strict=True)])
    return results
