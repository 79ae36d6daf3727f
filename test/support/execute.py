"""Executes MLIR functions on numpy arrays with upstream's mlir-opt and mlir-runner.

    [[total], [other]] = execute(module, [("sum", [a, b]), ("sum", [c, d])])

A generated driver passes the inputs as arguments, so no folder sees them, and prints the bits of
every result. One call of `execute` costs two processes, however many functions it runs.
"""

import os
import re
from dataclasses import dataclass

import numpy as np
from support import ir
from support.tools import mlir_opt, run_tool

_TOSA = (
    "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor)"
)
_SHAPE = (
    "func.func(shape-to-shape-lowering),convert-shape-to-std,convert-shape-constraints,canonicalize"
)
_TO_LLVM = (
    "convert-elementwise-to-linalg,convert-tensor-to-linalg,"
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map},"
    "convert-linalg-to-loops,expand-strided-metadata,convert-vector-to-scf,lower-affine,"
    "convert-scf-to-cf,arith-expand,convert-math-to-llvm,convert-math-to-libm,"
    "convert-vector-to-llvm,finalize-memref-to-llvm,convert-arith-to-llvm,convert-index-to-llvm,"
    "convert-func-to-llvm,convert-cf-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts"
)
_END_OF_CALL = "--"

# `cf.assert` prints its message and calls `abort`, which would lose the buffered text.
_PROCESS_CONTROL = """
llvm.func @fork() -> i32
llvm.func @wait(!llvm.ptr) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @_exit(i32)
llvm.func @abort() {
  %null = llvm.mlir.zero : !llvm.ptr
  %status = llvm.call @fflush(%null) : (!llvm.ptr) -> i32
  llvm.call @_exit(%status) : (i32) -> ()
  llvm.return
}
"""


@dataclass
class Failure:
    """A call that a run-time assertion stopped."""

    message: str


def _printer(element):
    """A function that prints a memref's rank, its extents and its elements' bits, one a line."""
    if element == "index":
        widen = "%wide = arith.index_cast %x : index to i64"
    else:
        bits = "i" + re.search(r"\d+", element)[0]
        extend = "bitcast" if bits == "i64" else "extui" if bits == "i1" else "extsi"
        widen = f"""%bits = arith.bitcast %x : {element} to {bits}
    %wide = arith.{extend} %bits : {bits} to i64"""
    flat = f"memref<?x{element}>"
    return f"""
func.func private @driver.print_{element}(%m: memref<*x{element}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rank = memref.rank %m : memref<*x{element}>
  vector.print %rank : index
  %size = scf.for %i = %c0 to %rank step %c1 iter_args(%n = %c1) -> index {{
    %extent = memref.dim %m, %i : memref<*x{element}>
    vector.print %extent : index
    %next = arith.muli %n, %extent : index
    scf.yield %next : index
  }}
  %flat = memref.reinterpret_cast %m to offset: [0], sizes: [%size], strides: [1]
      : memref<*x{element}> to {flat}
  scf.for %i = %c0 to %size step %c1 {{
    %x = memref.load %flat[%i] : {flat}
    {widen}
    vector.print %wide : i64
  }}
  return
}}"""


def _define(name, type_, value):
    """Ops that make `value` as the value `name` of `type_`."""
    element = ir.element_of(type_)
    tensor = ir.tensor_type(np.shape(value), element)
    if np.size(value) == 0:
        yield f"{name}.t = tensor.empty() : {tensor}"
    else:
        yield f"{name}.t = arith.constant {ir.dense(value, element)}"
    if type_.startswith("tensor"):
        yield f"{name} = tensor.cast {name}.t : {tensor} to {type_}"
    elif type_.startswith("memref"):
        memref = tensor.replace("tensor", "memref")
        yield f"{name}.b = bufferization.to_buffer {name}.t read_only : {tensor} to {memref}"
        yield f"{name}.m = memref.alloc() : {memref}"
        yield f"memref.copy {name}.b, {name}.m : {memref} to {memref}"
        yield f"{name} = memref.cast {name}.m : {memref} to {type_}"
    else:
        yield f"{name} = tensor.extract {name}.t[] : {tensor}"


def _print(name, type_):
    element = ir.element_of(type_)
    if type_ == element:
        yield f"{name}.s = tensor.from_elements {name} : tensor<{element}>"
        name, type_ = f"{name}.s", f"tensor<{element}>"
    if type_.startswith("tensor"):
        memref = type_.replace("tensor", "memref")
        yield f"{name}.b = bufferization.to_buffer {name} read_only : {type_} to {memref}"
        name, type_ = f"{name}.b", memref
    unranked = f"memref<*x{element}>"
    if type_ != unranked:
        yield f"{name}.u = memref.cast {name} : {type_} to {unranked}"
        name += ".u"
    yield f"func.call @driver.print_{element}({name}) : ({unranked}) -> ()"


def _call(function, inputs, argument_types, result_types):
    """Ops that call `function` and print its outputs, and the outputs' element types."""
    arguments = {f"%a{i}": type_ for i, type_ in enumerate(argument_types)}
    results = {f"%r{i}": type_ for i, type_ in enumerate(result_types)}
    ops = []
    for (name, type_), value in zip(arguments.items(), inputs, strict=True):
        ops += _define(name, _signless(type_), value)
    ops.append(
        f"{', '.join(results) + ' = ' if results else ''}func.call @{function}"
        f"({', '.join(arguments)}) : "
        + _signless(f"({', '.join(argument_types)}) -> ({', '.join(result_types)})")
    )
    outputs = results | {k: v for k, v in arguments.items() if v.startswith("memref")}
    for name, type_ in outputs.items():
        ops += _print(name, _signless(type_))
    return "\n".join(ops), [ir.element_of(type_) for type_ in outputs.values()]


def _signless(text):
    return re.sub(r"(?:\b|(?<=x))ui(8|16|32|64)\b", r"i\1", text)


def _in_child_process(ops):
    return f"""%null = llvm.mlir.zero : !llvm.ptr
%zero = arith.constant 0 : i32
%flushed = llvm.call @fflush(%null) : (!llvm.ptr) -> i32
%pid = llvm.call @fork() : () -> i32
%child = arith.cmpi eq, %pid, %zero : i32
scf.if %child {{
{ops}
llvm.call @abort() : () -> ()
}}
%ended = llvm.call @wait(%null) : (!llvm.ptr) -> i32"""


def _with_driver(module, driver):
    """Adds `driver` to `module`, which may spell out its `module { }` or not."""
    if not re.search(r"^\s*module\b", module, re.MULTILINE):
        return driver + module if "{-#" in module else module + driver
    end = module.partition("{-#")[0].rindex("}")
    return module[:end] + driver + module[end:]


def _parse(text, elements):
    if re.search(r"[^-\d\s]", text):
        return Failure(text.strip())
    numbers = np.array(text.split(), np.int64)
    outputs = []
    for element in elements:
        if numbers.size == 0:
            raise RuntimeError("a call crashed")
        shape, numbers = np.split(numbers[1:], [numbers[0]])
        bits, numbers = np.split(numbers, [shape.prod()])
        dtype = np.dtype(ir.DTYPES[element])
        outputs.append(bits.astype(f"i{dtype.itemsize}").view(dtype).reshape(shape))
    return outputs


def execute(module, calls, may_fail=False):
    """Runs each `(function name, inputs)` of `calls` and returns a list of arrays for each.

    Inputs are converted to the function's argument types: tensors or memrefs of any shape, or
    scalars. The outputs are the results, then the final contents of the memref arguments.
    Quantized types run as their storage types and unsigned types as signless ones.

    With `may_fail`, a call that fails a `cf.assert` gives a `Failure`; without, it raises.
    """
    module = ir.strip_quantization(module)
    signatures = {name: ir.signature(module, name) for name in {name for name, _ in calls}}
    driver, main, outputs = [_PROCESS_CONTROL], [], []
    for index, (function, inputs) in enumerate(calls):
        ops, elements = _call(function, inputs, *signatures[function])
        outputs.append(elements)
        body = _in_child_process(ops) if may_fail else ops
        driver.append(f"func.func private @driver.call{index}() {{\n{body}\nreturn\n}}")
        main.append(f"func.call @driver.call{index}() : () -> ()")
        main.append(f'vector.print str "{_END_OF_CALL}\\n"')
    driver += map(_printer, sorted({_signless(e) for elements in outputs for e in elements}))
    driver += ["func.func @driver.main() {", *main, "return\n}\n"]

    stages = [_TOSA] * ("tosa." in module) + [_SHAPE] * ("shape." in module) + [_TO_LLVM]
    lowered = mlir_opt(
        _with_driver(_signless(module), "\n".join(driver)),
        "--mlir-disable-threading",
        "--verify-each=false",
        f"--pass-pipeline=builtin.module({','.join(stages)})",
    )
    runtime = f"{os.environ['LLVM_LIB_DIR']}/libmlir_c_runner_utils.so"
    runner = ["mlir-runner", "-e=driver.main", "--entry-point-result=void"]
    *texts, rest = run_tool([*runner, f"--shared-libs={runtime}"], lowered).split(
        _END_OF_CALL + "\n"
    )
    if len(texts) < len(calls):
        raise RuntimeError(f"@{calls[len(texts)][0]} failed an assertion: {rest.strip()}")
    return [_parse(text, elements) for text, elements in zip(texts, outputs, strict=True)]
