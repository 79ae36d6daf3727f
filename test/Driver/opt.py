# RUN: %pytest %s
"""`rewright-opt` as a stand-in for `mlir-opt`."""

import json
import os
import re
import stat
from pathlib import Path

import pytest
from support.records import fail, run, succeed

FUNCTION = "func.func @f(%x: i32) -> i32 {\n  return %x : i32\n}\n"


def read_help(tool):
    """Flag -> option flags, for the tool's options, passes and pipelines."""
    flags = {}
    for indent, flag in re.findall(r"^( {2}| {6}| {8})--?([\w.-]+)", succeed(tool, "--help"), re.M):
        if len(indent) < 8:
            options = flags.setdefault(flag, set())
        else:
            options.add(flag)
    return flags


def test_every_flag_and_option_of_mlir_opt():
    ours, theirs = read_help("rewright-opt"), read_help("mlir-opt")
    share = Path(os.environ["REWRIGHT_BUILD_DIR"], "share/rewright")
    index = json.loads((share / "upstream.json").read_text())
    assert (
        sum(entry["kind"] == "plain" and entry["flag"] in ours for entry in index["passes"]) >= 286
    )
    for flag, options in theirs.items():
        if f" {flag} " not in index["testFlags"] and "test" not in flag:
            assert options <= ours[flag], flag


def test_every_dialect_of_mlir_opt():
    def dialects(tool):
        return set(succeed(tool, "--show-dialects").split(": ")[1].strip().split(","))

    assert {name for name in dialects("mlir-opt") if "test" not in name} <= dialects("rewright-opt")


@pytest.mark.parametrize(
    ("flag", "nearest"),
    [
        ("--tosa-valdate", "--tosa-validate"),
        ("--pass-pipeline=builtin.module(cse,func.func(canonicalise{top-down}))", "canonicalize"),
        ("--canonicalize=topdown=false", "top-down"),
        ("--canonicalize=region-simplify=agressive", "aggressive"),
        ("--pass-pipeline=any(tosa-validate{level=8k profile=pro_int,profp})", "pro_fp"),
        ("--sparsifier=enable-runtime-librar=true", "enable-runtime-library"),
    ],
)
def test_misspellings(flag, nearest):
    assert re.search(f"[Dd]id you mean '{nearest}'", fail("rewright-opt", flag))


def test_a_pass_that_reaches_nothing_warns():
    def warnings(module):
        done = run("rewright-opt", "--cse", "--affine-loop-tile", stdin=module)
        assert done.returncode == 0
        return done.stderr

    assert warnings(FUNCTION) == warnings("") == ""
    assert "'affine-loop-tile' ran on nothing" in warnings("%0 = arith.constant 1 : i32\nmodule {}")
    advice = warnings(f"module {{ module {{ {FUNCTION} }} }}")
    assert "builtin.module(builtin.module(func.func(affine-loop-tile)))" in advice


def test_output_is_replaced_whole_or_not_at_all(tmp_path):
    target, link = tmp_path / "100% out.mlir", tmp_path / "link.mlir"
    target.write_text(FUNCTION)
    target.chmod(0o600)
    link.symlink_to(target)
    fail("rewright-opt", "-o", link, stdin="not IR")
    assert target.read_text() == FUNCTION
    succeed("rewright-opt", link, "-o", link)
    assert target.read_text().startswith("module {\n  func.func @f")
    assert link.is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert len(list(tmp_path.iterdir())) == 2


def test_unusable_files(tmp_path):
    assert "No space left" in fail("rewright-opt", "-o", "/dev/full", stdin=FUNCTION)
    assert "No such file" in fail("rewright-opt", "-o", tmp_path / "no/out.mlir")
    assert "No such file" in fail("rewright-opt", tmp_path / "none.mlir")
    (tmp_path / "wide.mlir").write_text(FUNCTION, encoding="utf-16")
    assert "UTF-16" in fail("rewright-opt", tmp_path / "wide.mlir")
