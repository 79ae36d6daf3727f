"""`rewright compile` and `rewright run` as functions."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rewright import _native
from rewright._errors import CompilerWarning, Error
from rewright._simplify import Path, Shapes, spell_shapes

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from onnx import ModelProto


class Port(NamedTuple):
    """An input or output. `dtype` is numpy's name; a dynamic extent is a symbol or `None`."""

    name: str
    dtype: str
    shape: list[int | str | None]


class Model:
    """A compiled library, loaded. Several threads may run it at once."""

    def __init__(self, path: Path) -> None:
        self._library = _native.Library(os.fsencode(path))
        self._outputs = self.get_outputs()
        if any(port.dtype == "bfloat16" for port in self._outputs):
            import ml_dtypes  # noqa: F401  It teaches numpy the name.

    def get_inputs(self) -> list[Port]:
        return [Port(*port) for port in self._library.ports(False)]

    def get_outputs(self) -> list[Port]:
        return [Port(*port) for port in self._library.ports(True)]

    def run(
        self, output_names: Sequence[str] | None, feeds: Mapping[str, ArrayLike]
    ) -> list[NDArray[Any]]:
        """Return the named outputs, or all for `None`, as ONNX Runtime's sessions do.

        An input is copied only if it is not row-major, aligned and in this machine's byte order.
        """
        import numpy as np  # Not at the top, so that `import rewright` stays quick.

        names = [port.name for port in self._outputs]
        for name in output_names or ():
            if name not in names:
                raise Error(f"the model has no output '{name}'")
        arrays = {}
        for name, feed in feeds.items():
            array = np.asarray(feed)
            native = None if array.dtype.isnative else array.dtype.newbyteorder("=")
            arrays[name] = np.require(array, native, ["C", "A"])
        results = self._library.run(
            [(name, a.dtype.name, a.shape, a.ctypes.data) for name, a in arrays.items()]
        )
        outputs = [
            data.view(port.dtype).reshape(shape)
            for port, (shape, data) in zip(self._outputs, results, strict=True)
        ]
        return [outputs[names.index(name)] for name in output_names] if output_names else outputs


def load_model(path: Path) -> Model:
    """Open a library that `compile` made. It is native code: open only what you trust."""
    return Model(path)


def compile(
    model: Path | ModelProto,
    output: Path | None = None,
    *,
    input_shapes: Shapes | None = None,
    cpu: str = "host",
    constants_file: bool = False,
) -> Model:
    """Compile an ONNX model to native code, and load it.

    Args:
        model: A model in memory, or the path of one or of its IR at any stage.
        output: Where to keep the library, for `load_model`.
        input_shapes: Extents by input name. One may be a symbol, or `None` to keep the model's.
        cpu: One of LLVM's names, such as "x86-64-v3".
        constants_file: Keep the weights in a file beside the library.
    """
    if isinstance(model, str | os.PathLike):
        source, is_path = os.fsencode(model), True
    else:
        import onnx

        if not isinstance(model, onnx.ModelProto):
            given = type(model).__name__
            raise TypeError(f"model must be a path or an onnx.ModelProto, not {given}")
        source, is_path = model.SerializeToString(), False
    with tempfile.TemporaryDirectory() as folder:
        path = os.fsencode(f"{folder}/model.so" if output is None else output)
        shapes = spell_shapes(input_shapes)
        for message in _native.compile(source, is_path, path, shapes, cpu, constants_file):
            warnings.warn(message, CompilerWarning, stacklevel=2)
        return Model(os.fsdecode(path))
