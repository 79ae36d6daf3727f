"""How a pass is used from each language. A function in `FORMS` is a tab on every pass's page."""

import json
import shlex
from collections.abc import Callable
from typing import NamedTuple

from .catalog import Option, Pass


class Form(NamedTuple):
    title: str
    language: str
    #: Takes the record and the name of the opt tool.
    write: Callable[[Pass, str], str]


def short_class(name: str) -> str:
    return name.removeprefix("::").removeprefix("mlir::")


def write_command(record: Pass, tool: str) -> str:
    lines = [f"{tool} --{record['flag']} input.mlir"]
    for option in record["options"]:
        if any(option["defaults"]):
            value = ",".join(option["defaults"])
            setting = f"{option['flag']}=" + (f"{{{value}}}" if " " in value else value)
            lines.append(f"{tool} --{record['flag']}={shlex.quote(setting)} input.mlir")
            break
    return "\n".join(lines)


def cpp_value(record: Pass, option: Option, spelling: str) -> str:
    for choice in option["choices"]:
        if choice["spelling"] == spelling:
            scope = "" if "::" in option["cppType"] else f"{record['namespace']}::"
            return f"{scope}{option['cppType']}::{choice['cppName']}".removeprefix("::")
    is_string = option["cppType"] == "std::string"
    return json.dumps(spelling, ensure_ascii=False) if is_string else spelling


def cpp_setter(record: Pass, option: Option) -> str:
    values = ", ".join(cpp_value(record, option, value) for value in option["defaults"])
    argument = f"{{{values}}}" if option["isList"] or not values else values
    name = option["cppName"]
    return f"options.set{name[0].upper()}{name[1:]}({argument});"


def write_cpp(record: Pass, _tool: str) -> str:
    scope, name = f"{record['namespace']}::".removeprefix("::"), record["name"]
    lines = [f'#include "{record["header"]}"', ""]
    options = ""
    if record["options"] and not record["constructor"]:
        options = "options"
        lines.append(f"{scope}{name}Options options; // Each setter is optional.")
        lines += [cpp_setter(record, option) for option in record["options"]]

    anchor = short_class(record["anchor"])
    if anchor in ("", "ModuleOp"):
        add = "addPass"
    elif anchor.endswith("Interface"):
        add = "nestAny().addPass"
    else:
        add = f"addNestedPass<{record['anchor'].removeprefix('::')}>"
    lines.append(f"pm.{add}({record['constructor'] or f'{scope}create{name}({options})'});")

    if record["kind"] in ("rewrite", "conversion"):
        more = f", {options}" if options else ""
        lines += ["", "// Or take its patterns into a pass of your own."]
        if record["kind"] == "conversion":
            lines.append(f"{scope}populate{name}TypeRules(typeConverter{more});")
            lines.append(f"{scope}populate{name}Patterns(typeConverter, patterns{more});")
        else:
            lines.append(f"{scope}populate{name}Patterns(patterns{more});")
    return "\n".join(lines)


def python_value(option: Option) -> str:
    def literal(spelling: str) -> str:
        if "bool" in option["type"]:
            return spelling.capitalize()
        is_text = option["choices"] or option["cppType"] == "std::string"
        return json.dumps(spelling, ensure_ascii=False) if is_text else spelling

    values = ", ".join(map(literal, option["defaults"]))
    return f"[{values}]" if option["isList"] else values or "None"


def write_python(record: Pass, _tool: str) -> str:
    """A pass of another project than Rewright comes from its record file."""
    header, lines = record["header"], ["import rewright", ""]
    scope = "rewright.passes"
    if not header.startswith("rewright/Passes/"):
        scope = "passes"
        lines.append(f"passes = rewright.load({json.dumps(header.removesuffix('.h'))})")
    arguments = "".join(
        f"\n    {option['pythonName']}={python_value(option)}," for option in record["options"]
    )
    if arguments:
        arguments = f"  # Each argument is optional.{arguments}\n"
    lines.append(f"step = {scope}.{record['pythonName']}({arguments})")
    lines.append('print(rewright.optimize("input.mlir", [step]))')
    return "\n".join(lines)


FORMS = [
    Form("Command line", "sh", write_command),
    Form("C++", "cpp", write_cpp),
    Form("Python", "python", write_python),
]
