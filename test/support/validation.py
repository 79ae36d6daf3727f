"""One-line TOSA functions, and the errors that a validator gives for many of them at once."""

import re
import subprocess
from typing import NamedTuple

ALL_EXTENSIONS = (
    "int16,int4,bf16,fp8e4m3,fp8e5m2,fft,variable,controlflow,doubleround,inexactround,dynamic,"
    "mxfp,int64,shape"
)
STRICT = "--tosa-validate=strict-op-spec-alignment"


class Const(NamedTuple):
    type: str
    values: object = 0


class Sum(list):
    """A shape operand that is an expression, which the verifier does not look into."""


def attach(profiles="pro_int,pro_fp", extensions=ALL_EXTENSIONS, version="1.1.draft", level="8k"):
    options = f"specification_version={version} level={level} profiles={profiles}"
    return f"--tosa-attach-target={options}" + (f" extensions={extensions}" if extensions else "")


def _type(text):
    return text if text.startswith("!tosa.shape") else f"tensor<{text}>"


def _attribute(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"array<i64: {str(value)[1:-1]}>"
    return f"{value} : i32" if isinstance(value, int) else value


def _const_shape(name, entries):
    values = f"dense<{list(entries) or ''}> : tensor<{len(entries)}xindex>"
    return f"{name} = tosa.const_shape {{values = {values}}} : () -> !tosa.shape<{len(entries)}>"


def function(op, operands, results, **attributes):
    """A function @f of one op. An operand is a type such as "2xf32", a `Const` or a shape.

    The op stands on the second line, and all that makes its operands on the first.
    """
    arguments, setup, types = [], [], []
    for index, operand in enumerate(operands):
        name = f"%a{index}"
        if isinstance(operand, list):
            type_ = f"!tosa.shape<{len(operand)}>"
            setup.append(_const_shape(name + "_" * isinstance(operand, Sum), operand))
            if isinstance(operand, Sum):
                setup.append(_const_shape(f"{name}_0", [0] * len(operand)))
                setup.append(
                    f"{name} = tosa.add_shape {name}_, {name}_0 : ({type_}, {type_}) -> {type_}"
                )
        elif isinstance(operand, Const):
            type_ = _type(operand.type)
            values = f"{operand.values}.0" if "f" in operand.type else operand.values
            setup.append(f'{name} = "tosa.const"() <{{values = dense<{values}> : {type_}}}>')
            setup.append(f": () -> {type_}")
        else:
            type_ = _type(operand)
            arguments.append(f"{name}: {type_}")
        types.append(type_)
    names = ", ".join(f"%a{index}" for index in range(len(operands)))
    properties = ", ".join(f"{key} = {_attribute(value)}" for key, value in attributes.items())
    count, outputs = len(results.split()), ", ".join(map(_type, results.split()))
    returned = ", ".join(f"%r#{index}" for index in range(count))
    return (
        f"func.func @f({', '.join(arguments)}) -> ({outputs}) {{ {' '.join(setup)}\n"
        f'%r:{count} = "tosa.{op}"({names}) {{{properties}}} : ({", ".join(types)}) -> ({outputs})'
        f" return {returned} : {outputs} }}"
    )


def errors(tool, functions, *flags):
    """For each function, the errors on its last line. Each is a module of its own."""
    text, last_lines, line = [], {}, 0
    for index, source in enumerate(functions):
        text.append(f"module {{ {source.replace('@v', f'@v{index}')} }}")
        line += source.count("\n") + 1
        last_lines[line] = index
    command = [tool, "--mlir-print-op-on-diagnostic=false", "-o", "/dev/null", *flags]
    done = subprocess.run(command, input="\n".join(text), capture_output=True, text=True)
    reported = re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE)
    assert done.returncode == int(bool(reported)), done.stderr[-2000:]
    found = [[] for _ in functions]
    for number, message in reported:
        assert message.startswith("'tosa."), message
        if int(number) in last_lines:
            found[last_lines[int(number)]].append(message)
    return found
