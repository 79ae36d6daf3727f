"""The records as lib/Gen/EmitCatalog.cpp writes them, and where each is documented.

The types name the fields that Python reads; the templates see all of them.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict, cast

from . import DocsError


class Choice(TypedDict):
    spelling: str
    cppName: str


class Option(TypedDict):
    flag: str
    cppName: str
    cppType: str
    pythonName: str
    type: str
    isList: bool
    isTyped: bool
    defaults: list[str]
    choices: list[Choice]


class OpSet(TypedDict):
    dialects: list[str]
    ops: list[str]
    exceptions: list[str]
    condition: str


class Need(TypedDict):
    only: bool
    sets: list[OpSet]


class Pattern(TypedDict):
    matches: list[str]
    builds: list[str]
    members: list["Pattern"]


class Step(TypedDict):
    flag: str
    body: list["Step"]


class Example(TypedDict):
    input: str
    options: str
    fails: bool
    flags: list[str]


class Pass(TypedDict):
    kind: str
    name: str
    pythonName: str
    flag: str
    anchor: str
    constructor: str
    group: str
    namespace: str
    header: str
    options: list[Option]
    needs: list[Need]
    eliminates: list[OpSet]
    legal: list[OpSet]
    illegal: list[OpSet]
    patterns: list[Pattern]
    steps: list[Step]
    examples: list[Example]


class Member(TypedDict):
    kind: str
    name: str


class Dialect(TypedDict):
    name: str
    members: list[Member]
    canonicalizations: list[Pattern]


class Library(TypedDict):
    name: str
    passes: list[Pass]
    dialects: list[Dialect]


def read_library(path: Path) -> Library:
    try:
        return cast(Library, json.loads(path.read_bytes()))
    except ValueError as error:
        raise DocsError(f"{path} is not a catalog: {error}") from error


def page_path(section: str, name: str) -> str:
    stem = re.sub(r"[^\w.-]", "-", name)
    return f"reference/{section}/{stem}.md"


def by_flag(passes: Iterable[Pass]) -> dict[str, Pass]:
    return {record["flag"]: record for record in sorted(passes, key=lambda record: record["flag"])}


def step_flags(steps: list[Step]) -> Iterator[str]:
    for step in steps:
        yield from step_flags(step["body"]) if step["body"] else [step["flag"]]


class Catalog:
    """The site's own `passes` and `dialects`, and the other passes that its opt tool has."""

    def __init__(self, paths: list[Path], share: Path) -> None:
        libraries = [read_library(path) for path in paths]
        self.passes = by_flag(record for library in libraries for record in library["passes"])
        self.dialects: dict[str, Dialect] = {}
        for library in libraries:
            for dialect in library["dialects"]:
                self._add_dialect(dialect)

        self.mlir = by_flag(read_library(share / "upstream.json")["passes"])
        rewright = read_library(share / "catalogs/RewrightPasses.json")
        is_own = any(library["name"] == rewright["name"] for library in libraries)
        self.inherited = {} if is_own else by_flag(rewright["passes"])
        for record in self.inherited.values():
            record["group"] = rewright["name"]

    def _add_dialect(self, dialect: Dialect) -> None:
        """Each record file that adds to a dialect lists the part of it that the file sees."""
        known = self.dialects.setdefault(dialect["name"], dialect)
        members = {member["name"]: member for member in known["members"] + dialect["members"]}
        known["members"] = [members[name] for name in sorted(members, key=str.lower)]
        patterns = known["canonicalizations"]
        patterns += [new for new in dialect["canonicalizations"] if new not in patterns]

    @property
    def upstream(self) -> list[Pass]:
        return [*self.inherited.values(), *self.mlir.values()]

    def find(self, flag: str) -> Pass | None:
        """The pass that the flag runs."""
        return self.passes.get(flag) or self.inherited.get(flag) or self.mlir.get(flag)

    def locate(self, record: Pass) -> str:
        """The pass's page, and its anchor if it shares the page."""
        if self.passes.get(record["flag"]) is record:
            return page_path("passes", record["flag"])
        return f"{page_path('upstream', record['group'].lower())}#{record['flag']}"

    def pipelines_with(self, flag: str) -> list[Pass]:
        return [record for record in self.passes.values() if flag in step_flags(record["steps"])]
