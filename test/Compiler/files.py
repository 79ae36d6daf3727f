# RUN: %pytest %s
"""The commands, and the files that they write: IR, libraries and constants."""

import os
import pathlib
import platform
import shutil
import struct
import subprocess

import numpy as np
import pytest
import rewright
from support.libraries import INPUTS, LOOKUP, check_lookup, lookup_feeds

INCLUDE = f"-I{os.environ['REWRIGHT_BUILD_DIR']}/include"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "lookup.so"
    rewright.compile(LOOKUP, path)
    return path


def call(*command, status=0, **variables):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def save_inputs():
    for name, array in lookup_feeds().items():
        np.save(name, array)
    return ["--input", "index=index.npy", "--input", "x=x.npy", "-o", "out"]


def refused(path, message):
    with pytest.raises(rewright.Error, match=message):
        rewright.load_model(path)


def test_run(library):
    assert "y: float32[3, 2] in out/y.npy" in call("rewright", "run", library, *save_inputs())
    expected = rewright.load_model(library).run(None, lookup_feeds())
    for name, array in zip(["y", "y_again", "y_again-2", "table"], expected, strict=True):
        np.testing.assert_array_equal(np.load(f"out/{name}.npy"), array, strict=True)


def test_bad_arrays(library):
    flags = save_inputs()
    file, x = pathlib.Path("x.npy"), lookup_feeds()["x"]
    good = file.read_bytes()
    for content, message in [
        (b"", "not a .npy file"),
        (good[:40], "header is malformed"),
        (good[:-1], "does not match the shape"),
        (good.replace(b"(3, 2)", b"(3, z)"), "shape is malformed"),
        (x.astype(">f4"), "little-endian"),
        (np.asfortranarray(x), "Fortran order"),
        (x.astype("f8"), "must be float32, not float64"),
    ]:
        file.write_bytes(content) if isinstance(content, bytes) else np.save(file, content)
        assert message in call("rewright", "run", library, *flags, status=1)
    assert not pathlib.Path("out").exists()


@pytest.mark.parametrize(
    ("stage", "file", "passes"),
    [
        ("krnl", "ir.mlir", ["--lower-krnl", "--lower-to-llvm"]),
        ("affine", "ir.mlirbc", ["--cse"]),
        ("llvm", "ir.mlir", ["--canonicalize"]),
    ],
)
def test_each_stage_can_be_carried_on(stage, file, passes):
    call("rewright", "compile", LOOKUP, f"--emit={stage}", "-o", file)
    call("rewright-opt", file, *passes, "-o", "next.mlir")
    check_lookup(rewright.compile("next.mlir"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "name the output file"),
        (["-o", "m.so", "--cpu=hots"], "unknown CPU 'hots'; did you mean 'host'?"),
        (["-o", "m.so", "--elide-constants"], "--elide-constants needs"),
        (["-o", "missing/m.so"], "missing/m.so"),
        (["--emit=onnx-ir"], "past the stage"),
    ],
)
def test_bad_flags(flags, message):
    assert message in call("rewright", "compile", LOOKUP, *flags, status=1)
    assert not pathlib.Path("m.so").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("krnl.entry_point", "//", "no krnl.entry_point"),
        ('"x"]', '"index"]', "two inputs are called 'index'"),
        ('["n"]', "[1]", "needs a string for each axis"),
        ("ui64", "ui8", "cannot hold elements of ui8"),
    ],
)
def test_bad_signatures(old, new, message):
    pathlib.Path("bad.mlir").write_text(LOOKUP.read_text().replace(old, new))
    with pytest.raises(rewright.Error, match=message):
        rewright.compile("bad.mlir")


def test_elided_ir_is_refused():
    call("rewright", "compile", LOOKUP, "--emit=affine", "--elide-constants", "-o", "ir.mlir")
    assert "elided" in call("rewright", "compile", "ir.mlir", "-o", "m.so", status=1)
    for flag in ["--pack-krnl-constants", "--convert-krnl-to-llvm"]:
        assert "elided" in call("rewright-opt", "ir.mlir", flag, status=1)


def test_the_library_stands_alone(library):
    needed = call("llvm-readelf", "--needed-libs", library).split()[2:-1]
    assert all(name.startswith(("libc.", "libm.", "ld-linux")) for name in needed)
    exported = call("llvm-nm", "-Dj", "--defined-only", library).split()
    names = ["Check", "GetAbiVersion", "GetSignature", "Release", "Run"]
    assert exported == [f"rewright{name}" for name in names]


def test_c_client_leaks_nothing(library):
    call("rewright", "compile", LOOKUP, "--emit=obj", "-o", "lookup.o")
    for model in [library, "lookup.o"]:
        flags = ["-std=c99", "-Wall", "-Werror", "-fsanitize=address", INCLUDE]
        call("gcc", *flags, INPUTS / "client.c", model, "-lm", "-o", "client")
        call("./client")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86 extensions")
def test_a_cpu_without_the_instructions():
    # glibc then reports the extension as missing.
    older = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-SSE4_2"}
    for cpu in ["x86-64", "x86-64-v2", "host"]:
        call("rewright", "compile", LOOKUP, f"--cpu={cpu}", "-o", "m.so")
        status = int(cpu != "x86-64")
        text = call("rewright", "run", "m.so", *save_inputs(), status=status, **older)
        assert ("a CPU with sse4.2, which this machine lacks" in text) == bool(status)
    call("gcc", INCLUDE, INPUTS / "client.c", "./m.so", "-o", "client")
    assert "sse4.2" in call("./client", status=1, **older)


def test_other_files_are_refused(library):
    refused("missing.so", "missing.so")
    refused(LOOKUP, "not a whole library")
    pathlib.Path("cut.so").write_bytes(library.read_bytes()[:5000])
    refused("cut.so", "not a whole library")
    for source, message in [
        ("int other;", "not a library made by"),
        ("int rewrightGetAbiVersion(void) { return 2; }", "version 2 of the C API"),
    ]:
        pathlib.Path("other.c").write_text(source)
        call("gcc", "-shared", "other.c", "-o", "other.so")
        refused("other.so", message)


@pytest.mark.parametrize("constants_file", [False, True])
def test_compiling_over_a_loaded_library(constants_file):
    old = rewright.compile(LOOKUP, "m.so", constants_file=constants_file)
    pathlib.Path("new.mlir").write_text(LOOKUP.read_text().replace("39.0", "-1.0"))
    new = rewright.compile("new.mlir", "m.so", constants_file=constants_file)
    assert [model.run(["table"], lookup_feeds())[0][-1] for model in (old, new)] == [39, -1]


def test_constants_file():
    pathlib.Path("a").mkdir()
    call("rewright", "compile", LOOKUP, "--constants-file", "-o", "a/m.so")
    shutil.move("a", "b")
    file, table = pathlib.Path("b/m.so.constants"), np.arange(40, dtype="f4").tobytes()
    good = file.read_bytes()
    # Version 1 of the format, which must not change.
    assert good[:24] == struct.pack("<8sQQ", b"RWCONST", 1, 160)
    assert good[40:] == bytes(24) + table
    assert table not in pathlib.Path("b/m.so").read_bytes()
    model = rewright.load_model("b/m.so")
    check_lookup(model)
    assert "b/m.so.constants" in pathlib.Path("/proc/self/maps").read_text()
    del model

    pathlib.Path("other.mlir").write_text(LOOKUP.read_text().replace("39.0", "-1.0"))
    rewright.compile("other.mlir", "other.so", constants_file=True)
    for content, message in [
        (pathlib.Path("other.so.constants").read_bytes(), "belongs to another library"),
        (good[:8] + b"\2" + good[9:], "another version"),
        (good[:-1], "truncated"),
        (b"X" + good[1:], "not a constants file"),
        (b"", "not a constants file"),
    ]:
        file.write_bytes(content)
        refused("b/m.so", message)
    file.unlink()
    refused("b/m.so", "m.so.constants': No such file")


def test_the_pass_moves_constants_to_a_file():
    flag = "--pack-krnl-constants=move-to-file filename=weights"
    call("rewright-opt", LOOKUP, flag, "-o", "packed.mlir")
    check_lookup(rewright.compile("packed.mlir", "m.so"))
    pathlib.Path("weights").unlink()
    refused("m.so", "weights")
