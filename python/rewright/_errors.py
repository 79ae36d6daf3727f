"""The package's exception and warning. The extension raises them."""

from collections.abc import Sequence
from typing import NamedTuple


class Diagnostic(NamedTuple):
    """One message of the compiler. `file` is empty and `line` 0 if it has no place."""

    severity: str
    message: str
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return f"{place}{self.severity}: {self.message}"


class Error(Exception):
    """Rewright refused its input. `diagnostics` holds the messages that have a structure."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class CompilerWarning(UserWarning):
    """A pass reported a warning."""
