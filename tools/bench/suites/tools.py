"""Start-up, and the time from a saved edit to a pass's output.

Whole processes, on a three-op function. "Usual way" is the same DRR pass in upstream's style:
mlir-tblgen twice, one file compiled by the same clang and linked by lld as a plug-in, then
mlir-opt. The precompiled header that `--load` makes on first use exists before timing starts.
"""

import shlex
import subprocess
from collections.abc import Iterator

from tools.bench import (
    BUILD,
    MLIR_OPT,
    REWRIGHT_OPT,
    Command,
    Sample,
    Table,
    format_ratio,
    format_seconds,
    measure,
)

WORK = BUILD / "bench" / "tools"

FILES = {
    "Rules.td": """include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Tosa/IR/TosaOps.td"
def AbsOfExp : Pat<(Tosa_AbsOp (Tosa_ExpOp:$e $x)), (replaceWithValue $e)>;
""",
    "Ours.td": """include "rewright/Pass.td"
include "Rules.td"
def DropAbs : RewritePass<"drop-abs", "::mlir::func::FuncOp"> { let patterns = [AbsOfExp]; }
""",
    "Usual.td": """include "mlir/Pass/PassBase.td"
def DropAbs : Pass<"drop-abs", "::mlir::func::FuncOp">;
""",
    "Usual.cpp": """#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
namespace usual {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_DROPABS
#define GEN_PASS_REGISTRATION
#include "Usual.h.inc"
#include "Rules.inc"
struct Body : impl::DropAbsBase<Body> {
  void runOnOperation() override {
    mlir::RewritePatternSet patterns(&getContext());
    populateWithGenerated(patterns);
    if (failed(applyPatternsGreedily(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
}
extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "usual", "1", usual::registerDropAbs};
}
""",
    "in.mlir": """func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.abs %0 : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
""",
}


def in_work(script: str) -> Command:
    return ["env", "-C", WORK, "sh", "-ec", script]


def usual_way(level: str) -> Command:
    return in_work(f"""include=$(llvm-config-22 --includedir)
        mlir-tblgen-22 -I"$include" -gen-pass-decls Usual.td -o Usual.h.inc
        mlir-tblgen-22 -I"$include" -gen-rewriters Rules.td -o Rules.inc
        clang++-22 -std=c++20 {level} -DNDEBUG -fPIC -shared -fuse-ld=lld -isystem "$include" \\
            Usual.cpp -o usual.so
        {MLIR_OPT} --load-pass-plugin=./usual.so \\
            --pass-pipeline='builtin.module(func.func(drop-abs))' in.mlir""")


def seconds(commands: list[Command]) -> list[float]:
    results = measure(commands)
    if failures := [result for result in results if not isinstance(result, Sample)]:
        raise RuntimeError(failures)
    return [result.seconds for result in results if isinstance(result, Sample)]


def run() -> Iterator[Table]:
    WORK.mkdir(parents=True, exist_ok=True)
    for name, text in FILES.items():
        (WORK / name).write_text(text)
    module = WORK / "in.mlir"
    load: Command = [REWRIGHT_OPT, "--load", WORK / "Ours.td", "--drop-abs", module]
    subprocess.run(load, check=True, stdout=subprocess.DEVNULL)

    theirs, ours, cached = seconds([[MLIR_OPT, module], [REWRIGHT_OPT, module], load])
    edit = in_work("echo // >> Ours.td; " + shlex.join(map(str, load)))
    edited, optimised, unoptimised = seconds([edit, usual_way("-O2"), usual_way("-O0")])

    table = Table("Start-up and `--load`", ["case", "rewright-opt", "peer", "ratio"])
    for case, own, peer in [
        ("start, parse and print, beside mlir-opt", ours, theirs),
        ("unchanged record, beside no `--load`", cached, ours),
        ("edit to output, beside the usual way at -O2", edited, optimised),
        ("edit to output, beside the usual way at -O0", edited, unoptimised),
    ]:
        table.rows.append(
            [case, format_seconds(own), format_seconds(peer), format_ratio(peer / own)]
        )
    yield table
