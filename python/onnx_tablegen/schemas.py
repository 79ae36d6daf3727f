"""Merges the versions of each ONNX operator into one op of the dialect."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from onnx import defs, helper

DOMAINS = ("", "ai.onnx.ml")
OLDEST_OPSET = 7

# Scan-8 has a batch axis and a leading input that no later version has; it is imported as an
# unknown op.
SKIPPED_VERSIONS = {("Scan", 8)}

# Attributes whose input has another name. The others differ at most in case.
RENAMED = {("Pad", "value"): "constant_value"}

# Inputs that never were attributes, but that describe the operation rather than its data.
PROMOTABLE = {
    "CenterCropPad": {"shape": "INTS"},
    "Col2Im": {"image_shape": "INTS", "block_shape": "INTS"},
    "ConstantOfShape": {"input": "INTS"},
    "CumProd": {"axis": "INT"},
    "CumSum": {"axis": "INT"},
    "Expand": {"shape": "INTS"},
    "Pad": {"axes": "INTS"},
    "Reshape": {"shape": "INTS"},
    "Resize": {"scales": "FLOATS", "sizes": "INTS"},
    "Slice": {"steps": "INTS"},
    "Tile": {"repeats": "INTS"},
    "Trilu": {"k": "INT"},
}


def spell(member: Any) -> str:
    """The name of an enum's member, which the package's type stubs do not declare."""
    return str(member.name)


@dataclass(frozen=True)
class Parameter:
    """An input that the IR may hold as the attribute `static_<name>` instead."""

    name: str
    kind: str
    legacy_name: str = ""


@dataclass
class Op:
    versions: list[defs.OpSchema]
    parameters: list[Parameter]

    @property
    def latest(self) -> defs.OpSchema:
        return self.versions[-1]

    @property
    def name(self) -> str:
        return self.latest.name

    @property
    def is_random(self) -> bool:
        return any("seed" in version.attributes for version in self.versions)

    @property
    def attributes(self) -> dict[str, list[defs.OpSchema.Attribute]]:
        """Each attribute in each version that has it, without graphs and parameters."""
        moved = {parameter.legacy_name for parameter in self.parameters}
        found = defaultdict(list)
        for version in self.versions:
            for name, attribute in sorted(version.attributes.items()):
                if name not in moved and spell(attribute.type) != "GRAPH":
                    found[name].append(attribute)
        return dict(sorted(found.items()))

    @property
    def regions(self) -> list[str]:
        """In reverse order of names, which puts `then_branch` before `else_branch`."""
        attributes = self.latest.attributes.items()
        return sorted((name for name, a in attributes if spell(a.type) == "GRAPH"), reverse=True)

    def find_operand(self, name: str, position: int) -> int:
        """The operand that holds an input of some version; a renamed input kept its place."""
        names = [formal.name for formal in self.latest.inputs]
        return names.index(name) if name in names else position


def is_single(formal: defs.OpSchema.FormalParameter) -> bool:
    return spell(formal.option) == "Single"


def is_variadic(formal: defs.OpSchema.FormalParameter) -> bool:
    return spell(formal.option) == "Variadic"


def get_default(attribute: defs.OpSchema.Attribute) -> Any:
    value = attribute.default_value
    return helper.get_attribute_value(value) if value.type else None


def find_parameters(versions: list[defs.OpSchema]) -> list[Parameter]:
    name = versions[0].name
    parameters = [Parameter(*entry) for entry in PROMOTABLE.get(name, {}).items()]
    for old, new in pairwise(versions):
        inputs = {formal.name.lower(): formal.name for formal in new.inputs}
        for attribute in sorted(old.attributes.keys() - new.attributes.keys()):
            if moved := inputs.get(RENAMED.get((name, attribute), attribute)):
                parameters.append(
                    Parameter(moved, spell(old.attributes[attribute].type), attribute)
                )
    return parameters


def read_ops() -> list[Op]:
    """All ops, sorted by name."""
    histories: dict[str, list[defs.OpSchema]] = defaultdict(list)
    for schema in sorted(defs.get_all_schemas_with_history(), key=lambda s: s.since_version):
        if schema.domain in DOMAINS and (schema.name, schema.since_version) not in SKIPPED_VERSIONS:
            if not schema.domain and schema.since_version <= OLDEST_OPSET:
                histories[schema.name] = []
            histories[schema.name].append(schema)
    return [Op(versions, find_parameters(versions)) for _, versions in sorted(histories.items())]
