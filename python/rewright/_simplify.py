"""`rewright simplify` as a function."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, overload

from rewright import _native
from rewright._errors import CompilerWarning

if TYPE_CHECKING:
    from onnx import ModelProto

Path = str | os.PathLike[str]
Shapes = Mapping[str, Sequence[int | str | None]]


def spell_shapes(shapes: Shapes | None) -> list[str]:
    """The values of `--input-shape`."""
    return [
        f"{name}:{','.join('?' if extent is None else str(extent) for extent in shape)}"
        for name, shape in (shapes or {}).items()
    ]


@overload
def simplify(
    model: Path | ModelProto,
    *,
    input_shapes: Shapes | None = None,
    freeze_initializers: bool = False,
) -> ModelProto: ...
@overload
def simplify(
    model: Path | ModelProto,
    output: Path,
    *,
    input_shapes: Shapes | None = None,
    freeze_initializers: bool = False,
) -> None: ...
def simplify(
    model: Path | ModelProto,
    output: Path | None = None,
    *,
    input_shapes: Shapes | None = None,
    freeze_initializers: bool = False,
) -> ModelProto | None:
    """Simplify an ONNX model, and return the result or write it to `output`.

    Args:
        model: A path, or a model in memory, which does not change.
        output: Where to write, atomically. From path to path, the weights are never loaded.
        input_shapes: Extents by input name. One may be a symbol, or `None` to keep the model's.
        freeze_initializers: Make constants of the initializers that are also inputs.
    """
    shapes = spell_shapes(input_shapes)

    def run(source: bytes, is_path: bool, target: Path | None) -> bytes:
        path = None if target is None else os.fsencode(target)
        result, messages = _native.simplify(source, is_path, path, shapes, freeze_initializers)
        for message in messages:
            warnings.warn(message, CompilerWarning, stacklevel=3)
        return result

    if isinstance(model, str | os.PathLike) and output is not None:
        run(os.fsencode(model), True, output)
        return None

    import onnx  # It takes longer to import than many a model takes to simplify.

    if isinstance(model, onnx.ModelProto):
        result = run(model.SerializeToString(), False, output)
        return onnx.load_model_from_string(result) if output is None else None
    if not isinstance(model, str | os.PathLike):
        raise TypeError(f"model must be a path or an onnx.ModelProto, not {type(model).__name__}")
    # Through a file, as the result may have external data.
    with tempfile.TemporaryDirectory() as folder:
        run(os.fsencode(model), True, f"{folder}/model.onnx")
        return onnx.load(f"{folder}/model.onnx")
