"""What the generated pass classes build on."""

import difflib
import enum
import numbers
import operator
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

from rewright import _native


class Option(NamedTuple):
    """An argument of a pass class, with what the record says about it."""

    flag: str
    keyword: str
    value: object
    kind: type
    is_list: bool
    minimum: int
    maximum: int

    def convert(self, value: Any) -> bool | int | float | str:
        is_bool = isinstance(value, bool)
        if issubclass(self.kind, enum.StrEnum):
            if value not in list(self.kind):
                choices = ", ".join(self.kind)
                raise ValueError(f"{self.keyword} is {value!r}, but must be one of {choices}")
            return str(value)
        if self.kind is int and isinstance(value, numbers.Integral) and not is_bool:
            number = operator.index(value)
            if not self.minimum <= number <= self.maximum:
                low = number < self.minimum
                limit = f"at least {self.minimum}" if low else f"at most {self.maximum}"
                raise ValueError(f"{self.keyword} is {number}, but must be {limit}")
            return number
        if self.kind is float and isinstance(value, numbers.Real) and not is_bool:
            return float(value)
        fits = self.kind is not int and isinstance(value, self.kind)
        if fits and isinstance(value, bool | int | float | str):
            return value
        raise TypeError(f"{self.keyword} must be {self.kind.__name__}, not {type(value).__name__}")

    def spell(self) -> str:
        """As on the command line."""
        values = [self.value]
        may_be_list = self.is_list or self.kind is object
        if may_be_list and isinstance(self.value, Iterable) and not isinstance(self.value, str):
            values = list(self.value)
        text = ",".join(_native.spell(self.convert(value)) for value in values)
        return (
            f"{self.flag}={{{text}}}" if self.is_list or len(values) != 1 else f"{self.flag}={text}"
        )


class Pass:
    """A pass or pipeline with its options. `str()` gives its pipeline text."""

    flag: ClassVar[str]

    def _configure(self, *options: Option) -> None:
        given = [option for option in options if option.value is not None]
        self._arguments = {option.keyword: option.value for option in given}
        self._options = " ".join(option.spell() for option in given)
        _native.check_pass(self.flag, self._options)

    def __str__(self) -> str:
        return f"{self.flag}{{{self._options}}}" if self._options else self.flag

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._arguments.items())
        return f"{type(self).__name__}({arguments})"


def suggest_classes(scope: dict[str, Any]) -> Callable[[str], object]:
    """A module's `__getattr__`, which names the class whose name or flag is nearest."""

    def fail(name: str) -> object:
        classes = {
            spelling.replace("-", "").lower(): value
            for value in scope.values()
            if isinstance(value, type) and issubclass(value, Pass) and value is not Pass
            for spelling in (value.__name__, value.flag)
        }
        hint = "".join(
            f"; did you mean {classes[near].__name__} (--{classes[near].flag})?"
            for near in difflib.get_close_matches(name.replace("_", "").lower(), classes, n=1)
        )
        raise AttributeError(f"there is no pass class {name!r}{hint}")

    return fail
