import os

from numpy import uint8
from numpy.typing import NDArray

from rewright._errors import Diagnostic

version: str

class Module:
    """IR that `optimize` returned. It never changes, and `str()` gives its text."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings and remarks of the passes that made it."""

    def count_ops(self) -> dict[str, int]:
        """How many ops of each name it holds."""

    def to_bytecode(self) -> bytes: ...
    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it atomically: as bytecode if the name ends in `.mlirbc`, otherwise as text."""

def spell(value: bool | int | float | str) -> str: ...
def check_pass(flag: str, options: str) -> None: ...
def optimize_bytes(ir: bytes, passes: list[str], allow_unregistered: bool) -> Module: ...
def optimize_file(path: bytes, passes: list[str], allow_unregistered: bool) -> Module: ...
def optimize_module(module: Module, passes: list[str]) -> Module: ...
def load(files: list[bytes], include_dirs: list[bytes]) -> str: ...
def simplify(
    model: bytes,
    is_path: bool,
    output: bytes | None,
    input_shapes: list[str],
    freeze_initializers: bool,
) -> tuple[bytes, list[str]]: ...
def compile(
    model: bytes,
    is_path: bool,
    output: bytes,
    input_shapes: list[str],
    cpu: str,
    constants_file: bool,
) -> list[str]: ...

class Library:
    def __init__(self, path: bytes) -> None: ...
    def ports(self, outputs: bool) -> list[tuple[str, str, list[int | str | None]]]: ...
    def run(
        self, inputs: list[tuple[str, str, tuple[int, ...], int]]
    ) -> list[tuple[list[int], NDArray[uint8]]]: ...
