# RUN: %pytest %s
"""Users' projects, built against an installed prefix that has been moved."""

import os
import re
from pathlib import Path

import pytest
from support.records import HEAD, fail, stamp_pass, succeed

NEGATE = """func.func @f(%x: !acme.number) -> !acme.number {
  %0 = acme.neg %x
  return %0 : !acme.number
}"""

# What a project has before it meets Rewright, but for its CMake lines.
UPSTREAM_STYLE = {
    "Passes.td": """include "mlir/Pass/PassBase.td"
def Mark : Pass<"mark", "::mlir::ModuleOp"> {
  let constructor = "old::makeMark()";
  let options = [Option<"mode", "mode", "Mode", "Mode::Soft", "", [{llvm::cl::values(
    clEnumValN(Mode::Soft, "soft", ""), clEnumValN(Mode::Hard, "hard", ""))}]>];
}""",
    "Passes.h": """#pragma once
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
namespace old {
enum class Mode { Soft, Hard };
std::unique_ptr<mlir::Pass> makeMark();
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Passes.h.inc"
}""",
    "Mark.cpp": """#include "Passes.h"
namespace old {
#define GEN_PASS_DEF_MARK
#include "Passes.h.inc"
struct Body : impl::MarkBase<Body> {
  void runOnOperation() override {
    getOperation()->setAttr(mode == Mode::Hard ? "test.hard" : "test.soft",
                            mlir::UnitAttr::get(&getContext()));
  }
};
std::unique_ptr<mlir::Pass> makeMark() { return std::make_unique<Body>(); }
}""",
    "main.cpp": """#include "Passes.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
int main(int argc, char **argv) {
  old::registerOldPasses();
  mlir::registerAllPasses();
  old::registerOldPasses();
  mlir::DialectRegistry registry;
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "", registry));
}""",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """An environment with the moved prefix, and not the build tree, on its PATH."""
    base = tmp_path_factory.mktemp("install")
    build = os.environ["REWRIGHT_BUILD_DIR"]
    succeed("cmake", "--install", build, "--prefix", base / "first")
    prefix = (base / "first").rename(base / "moved here")
    path = [entry for entry in os.environ["PATH"].split(":") if entry != f"{build}/bin"]
    return {**os.environ, "PATH": ":".join([f"{prefix}/bin", *path])}


def build(project, environment):
    if not (project / "build").exists():
        succeed("cmake", "-S", project, "-B", project / "build", "-GNinja", env=environment)
    return succeed("cmake", "--build", project / "build", env=environment)


def test_the_prefix_does_not_refer_to_the_checkout(environment):
    prefix = Path(environment["PATH"].split(":")[0]).parent
    checkout = str(Path(__file__).parents[2])
    for tool in ("rewright", "rewright-opt"):
        assert checkout not in succeed("ldd", prefix / "bin" / tool)
    for path in [*(prefix / "lib/cmake").rglob("*.*"), *(prefix / "share").rglob("*.json")]:
        assert checkout not in path.read_text()


def test_a_new_project(environment, tmp_path):
    succeed("rewright", "new", "project", "acme", "-o", tmp_path / "my work", env=environment)
    project = tmp_path / "my work/acme"
    build(project, environment)
    assert "100% tests passed" in succeed("ctest", "--test-dir", project / "build")

    lower = "--convert-acme-to-arith"
    opt, plugin = project / "build/acme-opt", project / "build/acme-plugin.so"
    expected = succeed(opt, lower, stdin=NEGATE)
    assert "arith.subi" in expected
    for command in (
        ["rewright-opt", "--load", plugin, lower],
        ["rewright-opt", "--load", project / "records/Acme.td", lower],
        ["rewright-opt", f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}", lower],
        [
            *("mlir-opt", f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}"),
            "--pass-pipeline=builtin.module(convert-acme-to-arith)",
        ],
    ):
        assert succeed(*command, stdin=NEGATE, env=environment) == expected
    assert "onnx" not in succeed("nm", "-C", opt).lower()

    # A new record is found, and rebuilds no other pass.
    succeed("rewright", "new", "pass", "count", "--cpp", "-o", project / "records", env=environment)
    compiled = re.findall(r"Building CXX object .*/(\S+)\.o", build(project, environment))
    assert sorted(compiled) == ["AcmeRegistration.cpp", "Count.cpp", "Count.td.cpp"]
    assert "size = 2" in succeed(opt, "--count", stdin=NEGATE)


def test_adopting_one_pass_at_a_time(environment, tmp_path):
    for name, text in UPSTREAM_STYLE.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "New.td").write_text(
        HEAD
        + "let replacesUpstream = true in {"
        + stamp_pass(1, "cse")
        + '}\ndef All : Pipeline<"all"> {'
        + 'let steps = [Run<"mark", forward = ["mode"]>, Run<"cse">]; }'
    )
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.25)
project(old LANGUAGES C CXX)
set(REWRIGHT_PRECOMPILE_HEADERS OFF)
find_package(Rewright REQUIRED)
rewright_add_library(OldPasses RECORDS Passes.td New.td SOURCES Mark.cpp NAME Old NAMESPACE old)
add_executable(old-opt main.cpp)
target_link_libraries(old-opt PRIVATE OldPasses)
""")
    configure = ["cmake", "-S", tmp_path, "-B", tmp_path / "gcc", "-GNinja"]
    assert "must be compiled with Clang" in fail(*configure, env={**environment, "CXX": "g++"})
    build(tmp_path, {**environment, "CXX": "clang++-22"})
    assert "test.cse = 1 : i64, test.hard" in succeed(tmp_path / "build/old-opt", "--all=mode=hard")
