"""The schemas as the C++ tables that rewright/Dialect/ONNX/Schema.h describes."""

import re
from collections.abc import Iterable, Sequence

from onnx import TensorProto, defs, helper

from .schemas import OLDEST_OPSET, Op, get_default, is_single, is_variadic, spell

CONTAINERS = ("tensor(", "seq(tensor(", "optional(tensor(", "optional(seq(tensor(")


def braces(*fields: object) -> str:
    texts = (str(field).lower() if isinstance(field, bool) else str(field) for field in fields)
    return "{" + ", ".join(texts) + "}"


def quote(text: str) -> str:
    return f'"{text}"'


def format_kind(kind: str) -> str:
    return "AttributeKind::" + kind.title().replace("_", "")


def format_types(types: Iterable[str]) -> str:
    masks = dict.fromkeys(CONTAINERS, 0)
    has_maps = False
    for text in types:
        container, element = re.split(r"(?<=\()(?!.*\()", text.rstrip(")"))
        if container in masks:
            masks[container] |= 1 << TensorProto.DataType.Value(element.upper())
        else:
            has_maps = True
    return braces(braces(*map(hex, masks.values())), has_maps)


class Tables:
    """Collects arrays, and shares those that are equal."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, str], str] = {}

    def array(self, element_type: str, elements: Iterable[object]) -> str:
        text = ",\n  ".join(map(str, elements))
        if not text:
            return "{}"
        return self.names.setdefault((element_type, text), f"table{len(self.names)}")

    def emit(self) -> str:
        return "".join(
            f"constexpr {element_type} {name}[] = {{\n  {text}}};\n"
            for (element_type, text), name in self.names.items()
        )

    def attribute(self, attribute: defs.OpSchema.Attribute) -> str:
        kind = spell(attribute.type)
        default = get_default(attribute)
        values = default if isinstance(default, list) else [] if default is None else [default]
        return braces(
            quote(attribute.name),
            format_kind(kind),
            attribute.required,
            self.array("int64_t", values if kind.startswith("INT") else []),
            self.array("float", values if kind.startswith("FLOAT") else []),
            self.array("StringRef", (quote(v.decode()) for v in values if isinstance(v, bytes))),
        )

    def bodies(self, schema: defs.OpSchema) -> str:
        rows = []
        for opset in schema.function_opset_versions:  # type: ignore[attr-defined]
            data = schema.get_function_with_opset_version(opset)  # type: ignore[attr-defined]
            literal = quote("".join(f"\\{byte:o}" for byte in data))
            rows.append(braces(opset, braces(literal, len(data))))
        return self.array("FunctionBody", rows)

    def version(self, op: Op, schema: defs.OpSchema) -> str:
        variables = [constraint.type_param_str for constraint in schema.type_constraints]

        def formals(entries: Sequence[defs.OpSchema.FormalParameter], are_inputs: bool) -> str:
            rows = (
                braces(
                    quote(formal.name),
                    "Arity::" + spell(formal.option),
                    op.find_operand(formal.name, position) if are_inputs else position,
                    variables.index(formal.type_str)
                    if formal.is_homogeneous and formal.type_str in variables
                    else -1,
                    format_types(formal.types),
                )
                for position, formal in enumerate(entries)
            )
            return self.array("Formal", rows)

        attributes = (self.attribute(a) for _, a in sorted(schema.attributes.items()))
        return braces(
            schema.since_version,
            schema.deprecated,
            schema.min_input,
            formals(schema.inputs, True),
            formals(schema.outputs, False),
            self.array("AttributeSchema", attributes),
            self.bodies(schema),
        )

    def op(self, op: Op) -> str:
        parameters = (
            braces(
                quote(parameter.name),
                quote(f"static_{parameter.name}"),
                quote(parameter.legacy_name),
                op.find_operand(parameter.name, -1),
                format_kind(parameter.kind),
            )
            for parameter in op.parameters
        )
        return braces(
            quote(op.name),
            quote(op.latest.domain),
            sum(not is_variadic(formal) for formal in op.latest.inputs),
            sum(is_single(formal) for formal in op.latest.outputs),
            self.array("Version", [self.version(op, version) for version in op.versions]),
            self.array("Parameter", parameters),
            self.array("StringRef", map(quote, op.regions)),
        )


def emit_tables(ops: list[Op]) -> str:
    tables = Tables()
    schemas = tables.array("Schema", [tables.op(op) for op in ops])
    opsets = {row[1]: row[2] for row in helper.VERSION_TABLE}
    by_ir_version = (opsets.get(version, OLDEST_OPSET) for version in range(max(opsets) + 1))
    return tables.emit() + (
        f"constexpr int64_t opsetsByIrVersion[] = {braces(*by_ir_version)};\n"
        f"constexpr ArrayRef<Schema> allSchemas = {schemas};\n"
        f"constexpr int64_t oldestOpset = {OLDEST_OPSET};\n"
        f"constexpr int64_t latestOpset = {defs.onnx_opset_version()};\n"
        f"constexpr int64_t latestMlOpset = {defs.onnx_ml_opset_version()};\n"
    )
