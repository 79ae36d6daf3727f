"""From an op to the passes that touch it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .catalog import Catalog, OpSet, Pass, Pattern
from .examples import Outcome

#: From a pass's flag to what it does, in words whose object is the op.
Relations = dict[str, list[str]]


@dataclass
class DialectIndex:
    #: What passes say of the whole dialect. Each op's relations include these.
    whole: Relations = field(default_factory=dict)
    ops: dict[str, Relations] = field(default_factory=lambda: defaultdict(dict))


def dialect_of(op: str) -> str:
    return op.partition(".")[0]


def pattern_relations(patterns: list[Pattern]) -> Iterator[tuple[str, str]]:
    for pattern in patterns:
        yield from ((op, "a pattern matches it") for op in pattern["matches"])
        yield from ((op, "a pattern builds it") for op in pattern["builds"])
        yield from pattern_relations(pattern["members"])


def set_relations(record: Pass) -> Iterator[tuple[OpSet, str, list[OpSet]]]:
    """Each set of the record, its meaning, and the sets whose named ops win over its dialects."""
    for need in record["needs"]:
        words = "accepted as input" if need["only"] else "refused as input"
        yield from ((ops, words, []) for ops in need["sets"])
    yield from ((ops, "eliminated", []) for ops in record["eliminates"])
    yield from ((ops, "converted", record["legal"]) for ops in record["illegal"])
    yield from ((ops, "legal in the result", record["illegal"]) for ops in record["legal"])


def index_ops(catalog: Catalog, outcomes: dict[str, list[Outcome]]) -> dict[str, DialectIndex]:
    """Covers the ops of the site's own dialects, and any other op that a record names."""
    index: dict[str, DialectIndex] = defaultdict(DialectIndex)

    def relations_of(op: str) -> Relations:
        return index[dialect_of(op)].ops[op]

    def note(relations: Relations, flag: str, words: str) -> None:
        if words not in relations.setdefault(flag, []):
            relations[flag].append(words)

    for dialect in catalog.dialects.values():
        for member in dialect["members"]:
            if member["kind"] == "op":
                relations_of(member["name"])
        for op, words in pattern_relations(dialect["canonicalizations"]):
            note(relations_of(op), "canonicalize", words)

    whole_dialects = []
    for flag, record in catalog.passes.items():
        for op, words in pattern_relations(record["patterns"]):
            note(relations_of(op), flag, words)
        for outcome in outcomes[flag]:
            for op, effect in outcome.effects.items():
                note(relations_of(op), flag, f"an example {effect} it")
        for ops, words, rivals in set_relations(record):
            if ops["condition"]:
                words += ", on a condition"
            for op in ops["ops"]:
                note(relations_of(op), flag, words)
            for op in ops["exceptions"]:
                note(relations_of(op), flag, f"an exception to “{words}”")
            exempt = {*ops["exceptions"], *(op for rival in rivals for op in rival["ops"])}
            whole_dialects += [(name, exempt, flag, words) for name in ops["dialects"]]

    # Only now are all the ops known that a whole dialect stands for.
    for name, exempt, flag, words in whole_dialects:
        note(index[name].whole, flag, words)
        for op in index[name].ops.keys() - exempt:
            note(relations_of(op), flag, words)
    return dict(sorted(index.items()))
