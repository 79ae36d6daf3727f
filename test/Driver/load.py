# RUN: %pytest %s
"""`--load` and its cache."""

import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.records import HEAD, fail, run, stamp_pass, succeed

CACHE = Path(os.environ["XDG_CACHE_HOME"], "rewright")


def stamp(*flags, **options):
    module = succeed("rewright-opt", *flags, "--stamp", **options)
    return int(module.split("test.stamp = ")[1].split()[0])


def rewrite(path, text):
    """An edit that neither the size nor the time of the file gives away."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_every_input_is_in_the_key(tmp_path):
    main, shared = tmp_path / "main", tmp_path / "shared"
    main.mkdir()
    shared.mkdir()
    top = main / "top.td"
    top.write_text(
        HEAD + 'include "part.td"\ndef : Include<"value.h">;' + stamp_pass("kPart + VALUE + EXTRA")
    )
    part = 'include "rewright/Cpp.td"\ndef : Declare<"constexpr int kPart = %d;">;'
    header = "#define VALUE %d\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
    (shared / "part.td").write_text(part % 10)
    (shared / "value.h").write_text(header % 1)
    flags = ["--load", top, "-I", shared]
    assert stamp(*flags) == 11
    rewrite(shared / "part.td", part % 20)
    assert stamp(*flags) == 21
    rewrite(shared / "value.h", header % 2)
    assert stamp(*flags) == 22
    (main / "value.h").write_text(header % 3)
    assert stamp(*flags) == 23
    (main / "top.cpp").write_text('#include "top.td.h"\n#error now there is a body\n')
    assert "now there is a body" in fail("rewright-opt", *flags)


def test_an_unchanged_file_is_not_compiled_again(tmp_path):
    record = tmp_path / "in.td"
    record.write_text(HEAD + "def : Declare<[{\n#warning compiling\n}]>;" + stamp_pass(1))
    assert "compiling" in run("rewright-opt", "--load", record).stderr
    record.touch()
    again = run("rewright-opt", "--load=in.td", "--stamp", cwd=tmp_path)
    assert (again.stderr, "test.stamp = 1" in again.stdout) == ("", True)


def test_concurrent_runs(tmp_path):
    for value in (1, 2):
        (tmp_path / f"{value}.td").write_text(HEAD + stamp_pass(value))
    values = [1, 2, 1, 2]
    with ThreadPoolExecutor(len(values)) as pool:
        assert list(pool.map(lambda n: stamp("--load", tmp_path / f"{n}.td"), values)) == values


def test_files_load_together_and_may_replace_passes(tmp_path):
    replacing = "let replacesUpstream = true in {" + stamp_pass(2, "cse", "MyCSE") + "}"
    (tmp_path / "a.td").write_text(HEAD + stamp_pass(1) + replacing)
    (tmp_path / "b.td").write_text(
        HEAD + 'def Both : Pipeline<"both"> {'
        'let steps = [Run<"stamp">, Run<"cse">, Run<"tosa-infer-shapes">]; }'
    )
    load = ["rewright-opt", "--load", tmp_path / "a.td", "--load", tmp_path / "b.td"]
    assert "test.cse = 2 : i64, test.stamp = 1" in succeed(*load, "--both")
    assert "--both" in succeed(*load, "--help")


def test_upstream_style_body(tmp_path):
    (tmp_path / "Old.td").write_text("""include "mlir/Pass/PassBase.td"
def Old : Pass<"stamp", "::mlir::ModuleOp"> {
  let options = [Option<"value", "value", "unsigned", "7", "">];
}""")
    (tmp_path / "Old.cpp").write_text("""#include "Old.td.h"
namespace passes {
#define GEN_PASS_DEF_OLD
#include "Old.h.inc"
struct Body : impl::OldBase<Body> {
  using Base::Base;
  void runOnOperation() override {
    getOperation()->setAttr("test.stamp", mlir::Builder(&getContext()).getI64IntegerAttr(value));
  }
};
}""")
    assert stamp("--load", tmp_path / "Old.td") == 7


def test_bad_requests(tmp_path):
    assert "No such file" in fail("rewright-opt", "--load", tmp_path / "none.td")
    (tmp_path / "in.mlir").touch()
    assert "neither a .td file" in fail("rewright-opt", "--load", tmp_path / "in.mlir")
    (tmp_path / "empty.so").touch()
    assert "cannot load" in fail("rewright-opt", "--load", tmp_path / "empty.so")
    (tmp_path / "in.td").write_text(HEAD + 'def Lost : CppPass<"lost">;')
    errors = fail("rewright-opt", "--load", tmp_path / "in.td")
    assert "nothing defines passes::Lost::run(mlir::Operation*)" in errors


def test_the_cache_is_private_and_bounded(tmp_path):
    (tmp_path / "in.td").write_text(HEAD + stamp_pass(5))
    flags = ["--load", tmp_path / "in.td"]
    assert stamp(*flags) == 5
    assert stat.S_IMODE(CACHE.stat().st_mode) == 0o700

    own = tmp_path / "rewright"
    own.mkdir(mode=0o700)
    for header in CACHE.glob("*.pch"):
        shutil.copy(header, own)
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "REWRIGHT_CACHE_MB": "1"}
    assert stamp(*flags, env=environment) == 5
    assert sum(entry.stat().st_size for entry in own.iterdir()) <= 2**20

    own.chmod(0o777)
    assert "must be yours alone" in fail("rewright-opt", *flags, env=environment)


def test_a_pattern_on_onnx_ops(tmp_path):
    (tmp_path / "in.td").write_text("""include "rewright/Pass.td"
include "ONNX.td"
def Twice : Pat<(ONNX_ReluOp (ONNX_ReluOp:$inner $x)), (replaceWithValue $inner)>;
def Once : RewritePass<"once"> { let patterns = [Twice]; }""")
    module = """func.func @main_graph(%x: tensor<2xf32>) -> tensor<2xf32> {
      %0 = onnx.Relu %x : (tensor<2xf32>) -> tensor<2xf32>
      %1 = onnx.Relu %0 : (tensor<2xf32>) -> tensor<2xf32>
      onnx.yield %1 : tensor<2xf32>
    }"""
    result = succeed("rewright-opt", "--load", tmp_path / "in.td", "--once", stdin=module)
    assert result.count("onnx.Relu") == 1
