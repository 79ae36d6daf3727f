"""MLIR passes generated from TableGen records, and an ONNX simplifier and compiler."""

import importlib
import os
import types
import warnings
from collections.abc import Iterable

from rewright._errors import CompilerWarning, Diagnostic, Error

try:
    from rewright import _native
except ImportError as error:
    raise ImportError(
        f"{error}\nRewright needs the shared libraries of LLVM and MLIR 22. "
        "On Debian 12: apt-get install libmlir-22"
    ) from error

from rewright import passes
from rewright._compile import Model, Port, compile, load_model
from rewright._native import Module
from rewright._pass import Pass
from rewright._simplify import simplify

__all__ = [
    "CompilerWarning",
    "Diagnostic",
    "Error",
    "Model",
    "Module",
    "Pass",
    "Port",
    "compile",
    "load",
    "load_model",
    "optimize",
    "passes",
    "simplify",
]
__version__ = _native.version


def __getattr__(name: str) -> types.ModuleType:
    if name == "backend":  # On demand, as it imports onnx.
        return importlib.import_module("rewright.backend")
    raise AttributeError(f"module 'rewright' has no attribute {name!r}")


def optimize(
    ir: str | bytes | os.PathLike[str] | Module,
    passes: Pass | str | Iterable[Pass | str] = (),
    *,
    allow_unregistered_dialects: bool = False,
) -> Module:
    """Run passes on IR and return the result. The input does not change.

    Args:
        ir: Text, bytecode, a module, or a path. A `str` is a path if it is one line that ends
            in `.mlir` or `.mlirbc`.
        passes: Pass objects and pipeline text. Each pass runs on the outermost ops that it can
            run on, unless the text nests it, as in `"func.func(cse)"`.
        allow_unregistered_dialects: Accept ops of unknown dialects in text and bytecode.
    """
    steps = [passes] if isinstance(passes, Pass | str | type) else list(passes)
    for step in steps:
        if not isinstance(step, Pass | str):
            hint = f"; call it: {step.__name__}()" if isinstance(step, type) else ""
            raise TypeError(f"{step!r} is neither a pass object nor pipeline text{hint}")
    texts = [str(step) for step in steps]

    if isinstance(ir, Module):
        module = _native.optimize_module(ir, texts)
    elif isinstance(ir, os.PathLike) or (
        isinstance(ir, str) and ir.endswith((".mlir", ".mlirbc")) and "\n" not in ir
    ):
        module = _native.optimize_file(os.fsencode(ir), texts, allow_unregistered_dialects)
    elif isinstance(ir, str | bytes):
        data = ir.encode() if isinstance(ir, str) else ir
        module = _native.optimize_bytes(data, texts, allow_unregistered_dialects)
    else:
        raise TypeError(f"ir must be text, bytes, a path or a Module, not {type(ir).__name__}")
    for diagnostic in module.diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), CompilerWarning, stacklevel=2)
    return module


def load(
    *files: str | os.PathLike[str], include: Iterable[str | os.PathLike[str]] = ()
) -> types.ModuleType:
    """Compile record files as `rewright-opt --load` does, and return their pass classes.

    Their flags and dialects are known to `optimize` from then on. Loading an edited file again
    replaces them. Load files that share a dialect in one call.
    """
    source = _native.load([*map(os.fsencode, files)], [*map(os.fsencode, include)])
    module = types.ModuleType("rewright.loaded")
    exec(source, vars(module))
    return module
