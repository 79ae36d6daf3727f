# RUN: %pytest %s
# END.
"""Users' C++ keeps its place in errors, and their text stays text."""

import re

import pytest
from support.records import HEAD, fail, stamp_pass, succeed

# Each `missing<N>` is an undeclared name in another kind of embedded C++.
BROKEN = """include "rewright/Dialect.td"
def IsOdd : Constraint<CPred<"missing1($0)">>;
def Odd : Pat<(Arith_NegFOp $x, $_),
              (NativeCodeCall<"missing2($_builder, $0)"> $x), [(IsOdd $x)]>;
def Body : CppPattern<Arith_AddIOp, [{
  (void)op;
  return missing3;
}]>;
def A : RewritePass<"a1"> {
  let patterns = [Odd];
  let cppPatterns = [Body,
                     Populate<"missing4(patterns);">];
  let eliminates = [AnyOps<"missing5(op)", "">];
  let options = [Option<"n", "n", "int", "::missing6", "">];
}
def B : ConversionPass<"b1"> {
  let typeRules = [TypeRule<"IndexType", [{
    return missing7;
  }]>];
}
def D : GeneratedDialect<"d">;
def D_SomeOp : Op<D, "op"> {
  let extraClassDeclaration = [{
    int fine() { return 0; }
    int broken() { return missing8; }
  }];
}
"""

AWKWARD = 'Say "hi" {0} \\n \\ )PD" ??/ */ @Pass@ $x %s <script>alert(1)</script> größe 漢'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_compiler_errors_point_to_the_record(newline, tmp_path):
    text = HEAD + BROKEN
    (tmp_path / "in.td").write_text(text, newline=newline)
    errors = fail("rewright-opt", "--load", tmp_path / "in.td")
    for number, line in enumerate(text.splitlines(), 1):
        for name in re.findall(r"missing\d", line):
            assert re.search(rf"in\.td:{number}:\d+: error: .*{name}", errors), errors


def test_errors_in_generated_classes_point_to_their_record(tmp_path):
    (tmp_path / "in.td").write_text("""include "rewright/Dialect.td"
def D : GeneratedDialect<"d">;
def D_SomeOp : Op<D, "op", [HasParent<"MissingOp">]>;
""")
    errors = fail("rewright-opt", "--load", tmp_path / "in.td")
    assert re.search(r"in\.td:3:\d+: error: .*MissingOp", errors)


ADD = "func.func @f(%x: i32) -> i32 {\n %0 = arith.addi %x, %x : i32\n return %0 : i32 }"
TO_ABS = """#include "in.td.h"
#include "mlir/Dialect/Math/IR/Math.h"
using namespace mlir;
%s
LogicalResult passes::ToAbs::matchAndRewrite(arith::AddIOp op, PatternRewriter &rewriter) const {
  rewriter.replaceOpWithNewOp<%s>(op, op.getLhs());
  return success();
}"""


def test_dialects_that_a_cpp_builds_are_loaded(tmp_path):
    (tmp_path / "in.td").write_text(
        HEAD + "def ToAbs : CppPattern<Arith_AddIOp>;"
        'def P : RewritePass<"p1"> { let cppPatterns = [ToAbs]; }'
    )
    command = ["rewright-opt", "--load", tmp_path / "in.td", "--p1"]
    (tmp_path / "in.cpp").write_text(TO_ABS % ("using namespace math;", "AbsIOp"))
    assert "math.absi" in succeed(*command, stdin=ADD)
    (tmp_path / "in.cpp").write_text(TO_ABS % ("namespace m = math;", "m::AbsIOp"))
    assert "ToAbs builds 'math.absi', but the dialect" in fail(*command, stdin=ADD)
    (tmp_path / "in.cpp").write_text((TO_ABS % ("", "math::AbsIOp")).replace("return", ""))
    assert "does not return a value" in fail(*command, stdin=ADD)


def test_custom_assembly(tmp_path):
    (tmp_path / "in.td").write_text("""include "rewright/Dialect.td"
def D : GeneratedDialect<"d">;
def : Declare<[{
  inline ParseResult parseHello(OpAsmParser &in, UnitAttr &) { return in.parseKeyword("hello"); }
  inline void printHello(OpAsmPrinter &out, Operation *, UnitAttr) { out << "hello"; }
}], "d">;
def D_SomeOp : Op<D, "say"> {
  let arguments = (ins UnitAttr:$loud);
  let assemblyFormat = "custom<Hello>($loud) attr-dict";
}""")
    assert "d.say hello" in succeed(
        "rewright-opt", "--load", tmp_path / "in.td", stdin="d.say hello"
    )


def test_text_stays_text(tmp_path):
    literal = '"' + AWKWARD.replace("\\", "\\\\").replace('"', '\\"') + '"'
    (tmp_path / "in.td").write_text(f"""{HEAD}
def E : OptionEnum<[Choice<"one", {literal}>]>;
def P : CppPass<"awkward"> {{
  let summary = {literal};
  let description = {literal};
  let options = [StringOption<"s", {literal}, {literal}>, EnumOption<"e", E, "one", "">];
  let statistics = [Statistic<"n", {literal}, {literal}>];
  let body = [{{ llvm::outs() << s << "\\n"; return success(); }}];
}}""")
    load = ["rewright-opt", "--load", tmp_path / "in.td"]
    assert succeed(*load, "--help").count(AWKWARD) == 4
    assert succeed(*load, "--awkward").splitlines()[0] == AWKWARD


def test_example_options_stay_one_word(tmp_path):
    (tmp_path / "in.td").write_text(
        HEAD
        + r"""
def P : CppPass<"echo"> {
  let options = [StringOption<"s", "", "">];
  let body = [{ llvm::outs() << "<" << s << ">\n"; return success(); }];
  let examples = [Example<[{ // RUN: false }], [{ CHECK: <a; exit 1 | %s $(b) "c" \d *> }],
                          "s={a; exit 1 | %s $(b) \"c\" \\d *}">];
}"""
    )
    assert "Passed: 1" in succeed("rewright", "test", tmp_path / "in.td")


def test_files_as_windows_saves_them(tmp_path):
    folder = tmp_path / "Mes données #1 (100%) $x"
    folder.mkdir()
    saved = {"encoding": "utf-8-sig", "newline": "\r\n"}
    pattern = """def : Declare<[{ int answer(); }]>;
def Negs : Pat<(Arith_NegFOp (Arith_NegFOp $x, $_), $_), (replaceWithValue $x)>;
def Tidy : RewritePass<"tidy"> { let patterns = [Negs]; }"""
    (folder / "ma passe.td").write_text(HEAD + pattern + stamp_pass("answer()"), **saved)
    body = '#include "ma passe.td.h"\nint passes::answer() { return %d; }\n'
    (folder / "in.mlir").write_text("module {\n}\n", **saved)
    for answer in (42, 43):
        (folder / "ma passe.cpp").write_text(body % answer, **saved)
        flags = ["--load", folder / "ma passe.td", "--tidy", "--stamp", folder / "in.mlir"]
        assert f"test.stamp = {answer}" in succeed("rewright-opt", *flags)
