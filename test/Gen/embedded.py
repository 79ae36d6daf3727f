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
def D_Op : Op<D, "op"> {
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
