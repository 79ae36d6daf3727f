"""The ops as TableGen records, on the classes of td/dialects/ONNX.td."""

from .schemas import Op, get_default, is_single, is_variadic, spell

ATTRIBUTES = {
    "FLOAT": "ONNX_FloatAttr",
    "FLOATS": "DenseF32ArrayAttr",
    "INT": "ONNX_IntAttr",
    "INTS": "DenseI64ArrayAttr",
    "STRING": "StrAttr",
    "STRINGS": "StrArrayAttr",
    "TENSOR": "ElementsAttr",
}


def declare_attributes(op: Op) -> dict[str, str]:
    declared = {}
    for name, forms in op.attributes.items():
        kind = spell(forms[0].type)
        # Optional's `type` would give an accessor that hides the result's type.
        if kind not in ATTRIBUTES:
            continue
        base = ATTRIBUTES[kind]
        default = get_default(forms[0])
        has_one_default = default is not None and all(get_default(a) == default for a in forms)
        if len(forms) == len(op.versions) and all(form.required for form in forms):
            declared[name] = base
        elif has_one_default and kind == "STRING":
            declared[name] = f'DefaultValuedOptionalStrAttr<{base}, "{default.decode()}">'
        elif has_one_default and kind in ("INT", "FLOAT"):
            declared[name] = f'DefaultValuedOptionalAttr<{base}, "{default}">'
        else:
            declared[name] = f"OptionalAttr<{base}>"
    for parameter in op.parameters:
        declared[f"static_{parameter.name}"] = f"OptionalAttr<{ATTRIBUTES[parameter.kind]}>"
    return declared


def declare_results(op: Op, taken: set[str]) -> dict[str, str]:
    """The required outputs, then one variadic group for whatever may follow them."""
    declared = {}
    for formal in op.latest.outputs:
        name = formal.name + "_out" * (formal.name.lower() in taken)
        if not is_single(formal):
            declared[name if is_variadic(formal) else "optional_outputs"] = "Variadic<AnyType>"
            break
        declared[name] = "AnyType"
    return declared


def format_dag(operator: str, entries: dict[str, str]) -> str:
    return f"({operator} " + ", ".join(f"{kind}:${name}" for name, kind in entries.items()) + ")"


def emit_op(op: Op) -> str:
    arguments = {
        formal.name: "Variadic<AnyType>" if is_variadic(formal) else "AnyType"
        for formal in op.latest.inputs
    } | declare_attributes(op)
    results = declare_results(op, {name.lower() for name in arguments})
    regions = dict.fromkeys(op.regions, "SizedRegion<1>")
    domain = op.latest.domain
    page = f"onnx_{domain.replace('.', '')}_{op.name}.html"
    versions = ", ".join(str(version.since_version) for version in op.versions)
    return f"""\
def ONNX_{op.name}Op : ONNX_{"Random" if op.is_random else "Pure"}Op<"{op.name}"> {{
  let summary = "{op.name} of {domain or "ai.onnx"}, versions {versions}";
  let description = "See the [specification](https://onnx.ai/onnx/operators/{page}).";
  let arguments = {format_dag("ins", arguments)};
  let results = {format_dag("outs", results)};
  let regions = {format_dag("region", regions)};
}}
"""


def emit_ops(ops: list[Op]) -> str:
    # Constant is written by hand, with one attribute for its many forms.
    return "\n".join(emit_op(op) for op in ops if op.name != "Constant")
