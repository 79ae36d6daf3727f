# RUN: %pytest %s
"""`rewright.optimize` and its modules."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rewright
from rewright import passes
from support import ir
from support.execute import execute
from support.tools import rewright_opt

WEIGHTS = np.random.default_rng(0).standard_normal((96, 80)).astype("f4")
TRANSPOSE = f"""func.func @f() -> tensor<80x96xf32> {{
  %w = {ir.tosa_const(WEIGHTS, "f32")}
  %t = tosa.transpose %w {{perms = array<i32: 1, 0>}} : (tensor<96x80xf32>) -> tensor<80x96xf32>
  return %t : tensor<80x96xf32>
}}"""
FOLD = passes.TosaLayerwiseConstantFold()


def test_every_form_of_input_and_passes(tmp_path):
    expected = rewright_opt(TRANSPOSE, "--tosa-layerwise-constant-fold").strip()
    original = rewright.optimize(TRANSPOSE)
    text, bytecode = tmp_path / "é b.mlir", tmp_path / "a.mlirbc"
    original.save(text)
    original.save(str(bytecode))
    assert bytecode.read_bytes() == original.to_bytecode()
    marked = "\ufeff" + TRANSPOSE.replace("\n", "\r\n")
    for source in (TRANSPOSE, marked, original, text, str(text), bytecode, original.to_bytecode()):
        assert str(rewright.optimize(source, [FOLD])).strip() == expected
    for steps in (FOLD, FOLD.flag, f"func.func({FOLD})", f"builtin.module(func.func({FOLD}))"):
        assert str(rewright.optimize(TRANSPOSE, steps)).strip() == expected
    assert original.count_ops()["tosa.transpose"] == 1


def test_values_and_counts():
    module = rewright.optimize(f"module {{ module {{ {TRANSPOSE} }} }}", [FOLD, "cse,symbol-dce"])
    assert module.count_ops() == {
        "builtin.module": 1,
        "func.func": 1,
        "func.return": 1,
        "tosa.const": 1,
    }
    [[values]] = execute(str(rewright.optimize(TRANSPOSE, FOLD)), [("f", [])])
    assert np.array_equal(values, WEIGHTS.T)


def test_errors_have_locations(tmp_path):
    path = tmp_path / "in.mlir"
    path.write_text(TRANSPOSE)
    with pytest.raises(rewright.Error, match="pro_fp") as caught:
        rewright.optimize(path, passes.Validation(profile="pro_int"))
    places = [(entry.file, entry.line) for entry in caught.value.diagnostics]
    assert places == [(str(path), 2), (str(path), 3)]

    with pytest.raises(rewright.Error, match=r"<string>:2:10: error: .*undeclared"):
        rewright.optimize("func.func @f() -> i1 {\n  return %x : i1 }")


def test_warnings_are_python_warnings():
    clash = """func.func @f(%a: tensor<2xf32>, %b: tensor<3xf32>) {
      %u = tosa.abs %b : (tensor<3xf32>) -> tensor<?xf32>
      %s = tosa.add %a, %u : (tensor<2xf32>, tensor<?xf32>) -> tensor<?xf32>
      return
    }"""
    with pytest.warns(rewright.CompilerWarning, match="<string>:3"):
        assert rewright.optimize(clash, "tosa-infer-shapes").diagnostics[0].line == 3


# MLIR's own verifier aborts on this zero point.
NEGATE = """func.func @f%d(%%x: tensor<2xi8>) -> tensor<2xi8> {
  %%z = "tosa.const"() <{values = dense_resource<zero> : tensor<1xi8>}> : () -> tensor<1xi8>
  %%y = tosa.negate %%x, %%z, %%z : (tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %%y : tensor<2xi8>
}"""
ZERO = '{-# dialect_resources: { builtin: { zero: "0x0100000000" } } #-}'

BAD = {
    "not IR": ("\x00\x7f", []),
    "not UTF-8": (b"\xff\xfe\xfd", []),
    "cut bytecode": (rewright.optimize(TRANSPOSE).to_bytecode()[:100], []),
    "missing file": (Path("/nowhere/in.mlir"), []),
    "unknown dialect": ('"a.b"() : () -> ()', []),
    "unknown pass": ("", ["cse", "nothing"]),
    "unknown option": ("", "cse{a=1}"),
    "open brace": ("", "canonicalize{top-down"),
    "open bracket": ("", "func.func(cse"),
    "wrong anchor": (TRANSPOSE, "arith.constant(affine-loop-tile)"),
    "stack overflow": ("func.func private @f(" + "tuple<" * 1_000_000, []),
    "crash": (NEGATE % 0 + ZERO, []),
    "crash on a worker thread": (NEGATE % 0 + NEGATE % 1 + ZERO, []),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_an_exception(name):
    for _ in range(2):
        with pytest.raises(rewright.Error):
            rewright.optimize(*BAD[name])
    assert "tosa.transpose" not in rewright.optimize(TRANSPOSE, FOLD).count_ops()


def test_wrong_arguments():
    with pytest.raises(TypeError, match=r"call it: CSE\(\)"):
        rewright.optimize("", [passes.CSE])
    with pytest.raises(TypeError, match="not int"):
        rewright.optimize(1)


def test_other_threads_run_meanwhile():
    chain = "".join(f"%{i + 1} = arith.addi %{i}, %{i} : i32\n" for i in range(100_000))
    worker = threading.Thread(
        target=rewright.optimize, args=(f"%0 = arith.constant 1 : i32\n{chain}", "cse")
    )
    worker.start()
    turns = 0
    while worker.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 5


def test_threads_share_a_module():
    module = rewright.optimize(TRANSPOSE)
    with ThreadPoolExecutor(4) as pool:
        texts = set(pool.map(lambda _: str(rewright.optimize(module, FOLD)), range(40)))
    assert len(texts) == 1


def test_memory_and_threads_stay_flat():
    def measure():
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE"), len(list(Path("/proc/self/task").iterdir()))

    module = rewright.optimize(TRANSPOSE + TRANSPOSE.replace("@f", "@g"))
    for calls in (100, 1000):
        memory, threads = measure()
        for _ in range(calls):
            rewright.optimize(module, FOLD)
    # Keeping each call's results would take 60 MB.
    assert measure()[0] - memory < 2**21
    assert measure()[1] <= threads + 1
