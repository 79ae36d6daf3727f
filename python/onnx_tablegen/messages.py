"""The messages of `onnx.proto` as the C++ structs that lib/OnnxIO/Messages.h describes."""

from collections.abc import Iterable
from typing import Any

import onnx

# A graph has thousands of these, so they stay encoded until their turn comes.
ENCODED_FIELDS = {"node", "initializer", "value_info"}


def get_scalar_type(field: Any) -> str:
    integers = dict.fromkeys([field.TYPE_ENUM, field.TYPE_INT32, field.TYPE_INT64], "int64_t")
    strings = dict.fromkeys([field.TYPE_BYTES, field.TYPE_STRING], "llvm::StringRef")
    return (integers | strings | {field.TYPE_FLOAT: "float"})[field.type]


def flatten(messages: Iterable[Any]) -> list[Any]:
    return [each for message in messages for each in (message, *flatten(message.nested_types))]


def get_struct_name(message: Any) -> str:
    return "".join(message.full_name.split(".")[1:])


def get_field_type(field: Any) -> str:
    if field.name == "raw_data" or field.GetOptions().packed:
        return "Bytes"
    if field.name in ENCODED_FIELDS:
        return "std::vector<Bytes>"
    element = get_struct_name(field.message_type) if field.message_type else get_scalar_type(field)
    if field.is_repeated:
        return f"std::vector<{element}>"
    if field.message_type:
        return f"std::unique_ptr<{element}>"
    return element if element == "llvm::StringRef" else f"std::optional<{element}>"


def get_member_name(field: Any) -> str:
    first, *rest = field.name.split("_")
    return str(first + "".join(word.title() for word in rest))


def emit_struct(message: Any) -> str:
    fields = sorted(message.fields, key=lambda field: field.number)
    members = "".join(f"  {get_field_type(f)} {get_member_name(f)};\n" for f in fields)
    visits = "".join(f'    f({f.number}, "{f.name}", m.{get_member_name(f)});\n' for f in fields)
    return (
        f"struct {get_struct_name(message)} {{\n{members}"
        "  static constexpr bool isMessage = true;\n"
        f"  template <typename M, typename F> static void visit(M &m, F f) {{\n{visits}  }}\n}};\n"
    )


def emit_messages() -> str:
    messages = flatten(onnx.ModelProto.DESCRIPTOR.file.message_types_by_name.values())
    return (
        f"constexpr int64_t latestIrVersion = {onnx.IR_VERSION};\n"
        + "".join(f"struct {get_struct_name(message)};\n" for message in messages)
        + "".join(map(emit_struct, messages))
    )
