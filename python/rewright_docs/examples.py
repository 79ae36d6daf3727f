"""Runs the records' examples, and finds what each one changes."""

import re
import shlex
import subprocess
import textwrap
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from . import DocsError
from .catalog import Catalog, Example, Pass

TIME_LIMIT_SECONDS = 120
GENERIC_OP = re.compile(r'^\s*(?:%[^"=]*= )?"([\w$]+\.[\w$.]+)"(\(.*)', re.MULTILINE)
VALUE_NAME = re.compile(r"%[\w$.#-]+")


@dataclass
class Outcome:
    """An example's IR as the tool prints it; a failing one has only its input, as written."""

    example: Example
    command: str
    diagnostics: str
    before: str
    after: str = ""
    removed_lines: set[int] = field(default_factory=set)
    added_lines: set[int] = field(default_factory=set)
    #: From an op's name to "removes", "adds", "changes" or "rejects".
    effects: dict[str, str] = field(default_factory=dict)


def unwrap_module(text: str) -> str:
    inner = re.fullmatch(r"module \{\n(.*)\n\}\s*", text, re.DOTALL)
    return textwrap.dedent(inner[1]) if inner else text.strip()


def changed_lines(before: str, after: str) -> tuple[set[int], set[int]]:
    """The lines of each side that differ by more than the numbering of values."""
    old, new = (VALUE_NAME.sub("%", text).split("\n") for text in (before, after))
    removed, added = set(range(len(old))), set(range(len(new)))
    for i, j, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        removed -= set(range(i, i + size))
        added -= set(range(j, j + size))
    return removed, added


def find_effects(before: str, after: str) -> dict[str, str]:
    """Compares two modules in generic form by their ops' names, attributes and types."""
    old, new = (Counter(GENERIC_OP.findall(VALUE_NAME.sub("%", text))) for text in (before, after))
    gone, came = ({name for name, _ in ops} for ops in (old - new, new - old))
    return (
        dict.fromkeys(gone, "removes")
        | dict.fromkeys(came, "adds")
        | dict.fromkeys(gone & came, "changes")
    )


def run_example(opt: Path, record: Pass, number: int) -> Outcome:
    example = record["examples"][number - 1]
    place = f"example {number} of --{record['flag']}"

    def run(*flags: str, fails: bool = False) -> subprocess.CompletedProcess[str]:
        try:
            result = subprocess.run(
                [opt.absolute(), *example["flags"], *flags],
                input=example["input"] + "\n",
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIME_LIMIT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise DocsError(f"{place} takes more than {TIME_LIMIT_SECONDS} s") from error
        if result.returncode != int(fails):
            problem = f"exits with {result.returncode}" if result.returncode else "does not fail"
            raise DocsError(f"{place} {problem}\n{result.stderr}".strip())
        return result

    options = example["options"].replace("\n", " ")
    flag = f"--{record['flag']}" + ("=" if options else "")
    tool = shlex.join([opt.name, *example["flags"]])
    command = f"{tool} {flag}{shlex.quote(options) if options else ''} input.mlir"
    result = run(flag + options, fails=example["fails"])
    diagnostics = result.stderr.replace("<stdin>", "input.mlir").strip()
    if example["fails"]:
        rejected = re.findall(r"error: '(\w+\.[\w.]+)' op", diagnostics)
        effects = dict.fromkeys(rejected, "rejects")
        return Outcome(example, command, diagnostics, example["input"], effects=effects)

    before, after = unwrap_module(run().stdout), unwrap_module(result.stdout)
    generic = "--mlir-print-op-generic"
    effects = find_effects(run(generic).stdout, run(generic, flag + options).stdout)
    return Outcome(
        example, command, diagnostics, before, after, *changed_lines(before, after), effects
    )


def run_examples(catalog: Catalog, opt: Path) -> dict[str, list[Outcome]]:
    """The outcomes for each flag. An example that does not end as its record says is an error."""

    def run_all(record: Pass) -> list[Outcome]:
        return [run_example(opt, record, index + 1) for index in range(len(record["examples"]))]

    with ThreadPoolExecutor() as pool:
        return dict(zip(catalog.passes, pool.map(run_all, catalog.passes.values()), strict=True))
