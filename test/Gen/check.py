# RUN: %pytest %s
"""What `rewright-tblgen --check` refuses, and where it says so."""

import os
import re
from pathlib import Path

import pytest
from support.records import HEAD, fail, marked_line, run, succeed

UPSTREAM = sorted(Path(os.environ["MLIR_INCLUDE_DIR"], "mlir").rglob("Passes.td"))


def with_option(option):
    return f'def P : CppPass<"p1"> {{\n  let options = [\n    {option} // here\n  ];\n}}'


def with_step(step, options=""):
    return f"""def P : Pipeline<"p1"> {{
      let options = [{options}];
      let steps = [
        {step} // here
      ];
    }}"""


COLOUR = 'def Colour : OptionEnum<[Choice<"green">, Choice<"blue">]>;\n'
DIALECT = 'include "rewright/Dialect.td"\ndef D : GeneratedDialect<"d">;\n'

REFUSED = {
    "the pass flag 'twice' is used twice": 'def A : Pass<"twice">;\ndef B : Pass<"twice">; // here',
    "contains a space; did you mean 'my-pass'?": 'def A : Pass<"my pass">; // here',
    "starts with a dash; did you mean 'mine'?": 'def A : Pass<"--mine">; // here',
    "the pass flag '' is empty": 'def A : Pass<"">; // here',
    "belongs to MLIR's pass CSE": 'def CSE : Pass<"cse">; // here',
    "belongs to one of MLIR's pipelines": 'def A : Pass<"sparsifier">; // here',
    "belongs to rewright::Validation": 'def A : CppPass<"tosa-validate">; // here',
    "is an option of the opt tool itself": 'def A : Pass<"verify-each">; // here',
    "to replace; did you mean 'canonicalize'?": """
        def A : CppPass<"canonicalise"> { // here
          let replacesUpstream = true;
        }""",
    "a pass needs a name": 'def : CppPass<"p1">; // here',
    "the option flag 'n' is used twice": """
        def A : Pass<"p1"> { let options = [
          Option<"a", "n", "int", "1", "">,
          Option<"b", "n", "int", "2", ""> // here
        ]; }""",
    "the option flag 'a b' contains a space": with_option('BoolOption<"a b", true, "">'),
    "'default' cannot be a C++ name": with_option('BoolOption<"default", true, "">'),
    "65 is above the maximum 64": with_option('IntOption<"n", 65, "", max = 64>'),
    "0 is below the minimum 1": with_option('IntListOption<"n", [1, 0], "", min = 1>'),
    "the range of 'n' is empty": with_option('IntListOption<"n", [], "", min = 2, max = 1>'),
    "'half' is not a number": with_option('FloatOption<"r", "half", "">'),
    "'gren' is not one of green, blue; did you mean 'green'?": COLOUR
    + with_option('EnumOption<"c", Colour, "gren", "">'),
    "'many' is not a value of type int": with_option('Option<"n", "n", "int", "many", "">'),
    "'1.5' is not a value of type int": with_option('Option<"n", "n", "int", "1.5", "">'),
    "is not a value of type bool": with_option(r'Option<"b", "b", "bool", "\"no\"", "">'),
    "-3 is below the minimum 0": with_option('Option<"n", "n", "unsigned", "-3", "">'),
    "is not a C++ string": with_option('Option<"s", "s", "std::string", "abc", "">'),
    "'8k' is not a C++ name": 'def E : OptionEnum<[Choice<"8k">]>; // here',
    "unknown pass 'canonicalise'; did you mean 'canonicalize'?": with_step('Run<"canonicalise">'),
    "did you mean 'tosa-optimize'?": with_step('UntilStable<[Run<"tosa-optimise">]>'),
    "has no option 'topdown'; did you mean 'top-down'?": with_step(
        'Run<"canonicalize", "topdown=false">'
    ),
    "did you mean 'max-iterations'?": with_step('Run<"canonicalize", forward = ["max-iteration"]>'),
    "did you mean 'aggressive'?": with_step('Run<"canonicalize", "region-simplify=agressive">'),
    "'lots' is not an integer": with_step('Run<"canonicalize", "max-iterations=lots">'),
    "'p1' has no option 'round'; did you mean 'rounds'?": with_step(
        'Run<"canonicalize", "max-iterations=$round">', 'IntOption<"rounds", 1, "">'
    ),
    "it takes int, not string": with_step(
        'Run<"canonicalize", "max-iterations=$s">', 'StringOption<"s", "1", "">'
    ),
    "the pipeline 'p1' would run itself": with_step('Run<"p1">'),
    "the pipeline has no steps": 'def P : Pipeline<"p1">; // here',
    "the pass lists no `patterns`": 'def P : RewritePass<"p1">; // here',
    "needs a type converter": """
        def C : CppConversion<Arith_AddIOp>;
        def P : RewritePass<"p1"> { let cppPatterns = [C]; } // here""",
    "a directive ends with a colon": """
        def P : CppPass<"p1"> { let examples = [Example<[{}], [{
          // CHECK: module
          // CHECK-NOT arith.addi // here
        }]>]; }""",
    "belongs to one of MLIR's dialects": DIALECT + 'def T : GeneratedDialect<"tensor">; // here',
    "'d.a' is defined twice": DIALECT + 'def A : Op<D, "a">;\ndef B : Op<D, "a">; // here',
    "must match an op of one of your dialects": DIALECT
    + "def : Pat<(Arith_NegFOp $x, $_), (replaceWithValue $x)>, Canonical; // here",
    "both having an entry with the name 'x'": DIALECT
    + 'def A : Op<D, "a"> { let arguments = (ins I32:$x); let results = (outs I32:$x); } // here',
    "the C library has a function 'time'": DIALECT + 'def T : GeneratedDialect<"time">; // here',
    "the enum needs `let cppNamespace": DIALECT
    + 'def K : I32Enum<"K", "", [I32EnumCase<"A", 0>]>; // here',
    "'Operation' would hide MLIR's class": 'def Operation : CppPass<"p1">; // here',
    "'op' cannot be a C++ name here": with_option('StringOption<"op", "", "">'),
    "did you mean '::mlir::func::FuncOp'?": 'def P : CppPass<"p1", "func.func">; // here',
    "the anchor '::mlir::FuncOp' is not": 'def P : CppPass<"p1", "::mlir::FuncOp">; // here',
    "referencing unbound symbol": """
        def Bad : Pat<(Arith_NegFOp $x, $_), (replaceWithValue $y)>; // here
        def P : RewritePass<"p1"> { let patterns = [Bad]; }""",
    "Couldn't find class 'Rewritepass'": 'def P : Rewritepass<"p1">; // here',
}


@pytest.mark.parametrize("message", REFUSED)
def test_error_names_its_line(message, tmp_path):
    text = HEAD + REFUSED[message] + "\n"
    (tmp_path / "in.td").write_text(text)
    errors = fail("rewright-tblgen", "--check", tmp_path / "in.td")
    assert re.search(rf"in\.td:{marked_line(text)}:\d+: error: .*{re.escape(message)}", errors)


def test_a_flag_is_unique_across_files(tmp_path):
    for name in "AB":
        (tmp_path / f"{name}.td").write_text(f'{HEAD}def {name} : CppPass<"same">;\n')
    errors = fail("rewright-tblgen", "-o", tmp_path / "out", *sorted(tmp_path.glob("*.td")))
    assert re.search(r"B\.td:3:.*used twice.*A\.td:3:.*first use", errors, re.DOTALL)
    assert not (tmp_path / "out").exists()


def test_a_replacing_record_may_take_an_upstream_flag(tmp_path):
    (tmp_path / "in.td").write_text(HEAD + 'def A : CppPass<"cse"> { let replacesUpstream = 1; }')
    assert succeed("rewright-tblgen", "--check", tmp_path / "in.td") == ""


def test_an_unused_pattern_warns(tmp_path):
    rule = "def : Pat<(Arith_NegFOp $x, $_), (replaceWithValue $x)>;"
    (tmp_path / "in.td").write_text(f'{HEAD}{rule}\ndef P : CppPass<"p1">;')
    done = run("rewright-tblgen", "--check", tmp_path / "in.td")
    assert (done.returncode, "in.td:3:1: warning: no pass lists" in done.stderr) == (0, True)


def test_unreadable_input(tmp_path):
    assert "No such file" in fail("rewright-tblgen", "--check", tmp_path / "none.td")
    (tmp_path / "wide.td").write_text(HEAD, encoding="utf-16")
    assert "not UTF-8" in fail("rewright-tblgen", "--check", tmp_path / "wide.td")
    (tmp_path / "marked.td").write_text(HEAD, encoding="utf-8-sig")
    (tmp_path / "in.td").write_text('include "marked.td"\n')
    assert "byte-order mark" in fail("rewright-tblgen", "--check", tmp_path / "in.td")


def test_upstream_records_give_upstream_sections():
    def sections(header):
        return set(re.findall(r"#ifdef (GEN_PASS_(?:DECL|DEF|REGISTRATION)\w*)", header))

    records = 0
    for path in UPSTREAM:
        assert succeed("rewright-tblgen", "--check", path) == ""
        ours = sections(succeed("rewright-tblgen", "-gen-pass-decls", "-name", "X", path))
        assert ours == sections(path.with_suffix(".h.inc").read_text())
        records += sum(name.startswith("GEN_PASS_DEF_") for name in ours)
    assert (len(UPSTREAM), records) == (33, 290)
