"""Generated inputs, kept under build/bench."""

import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVarTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("REWRIGHT_BUILD_DIR", ROOT / "build"))

Arguments = TypeVarTuple("Arguments")


def cached_input(
    generate: Callable[[*Arguments], str | bytes], *arguments: *Arguments, suffix: str = ".mlir"
) -> Path:
    """The file that holds `generate(*arguments)`.

    It is written again when the arguments or the file that defines `generate` change.
    """
    source = Path(inspect.getfile(generate))
    digest = hashlib.sha256(source.read_bytes() + repr(arguments).encode()).hexdigest()
    path = BUILD / "bench" / f"{source.stem}-{generate.__name__}-{digest[:12]}{suffix}"
    if not path.exists():
        content = generate(*arguments)
        path.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half a file under the final name.
        partial = path.with_suffix(".partial")
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    return path
