# RUN: %pytest %s
"""The generated pass classes."""

import enum
import re
import sys

import numpy as np
import pytest
import rewright
from rewright import passes
from support.records import HEAD, run, stamp_pass, succeed


def test_one_class_for_each_flag_of_the_tool():
    listed = set(re.findall(r"^ {6}--([\w.-]+)", succeed("rewright-opt", "--help"), re.MULTILINE))
    classes = [value for name, value in vars(passes).items() if not name.startswith(("_", "annot"))]
    assert {cls.flag for cls in classes} == listed
    for cls in classes:
        assert str(cls()) == cls.flag
        assert f"`--{cls.flag}`" in cls.__doc__


def test_options_become_pipeline_text():
    validate = passes.Validation
    assert issubclass(validate.Level, enum.Enum)
    step = validate(
        profile=[validate.Profile.PRO_INT, "pro_fp"], level="none", strict_op_spec_alignment=True
    )
    assert str(step) == (
        'tosa-validate{profile={"pro_int","pro_fp"} level="none" strict-op-spec-alignment=true}'
    )
    assert str(passes.LoopTile(tile_sizes=np.array([8, 4]))) == "loop-tile{tile-sizes={8,4}}"
    assert repr(passes.Canonicalizer(top_down=False)) == "Canonicalizer(top_down=False)"


@pytest.mark.parametrize(
    ("cls", "options", "error", "message"),
    [
        ("Canonicalizer", {"topdown": True}, TypeError, "topdown"),
        ("Canonicalizer", {"top_down": 1}, TypeError, "top_down must be bool"),
        ("Canonicalizer", {"max_iterations": True}, TypeError, "must be int"),
        ("Canonicalizer", {"max_iterations": "3"}, TypeError, "must be int"),
        ("Canonicalizer", {"max_iterations": [3]}, TypeError, "must be int"),
        ("Canonicalizer", {"max_iterations": 2**64}, ValueError, "at most"),
        ("Canonicalizer", {"region_simplify": "all"}, ValueError, "disabled, normal, aggressive"),
        ("Canonicalizer", {"disable_patterns": ["\"'} top-down=false"]}, ValueError, "braces"),
        ("LoopTile", {"tile_sizes": [4, 0]}, ValueError, "at least 1"),
        ("Validation", {"profile": "bi"}, ValueError, "pro_int"),
        ("Sparsifier", {"vl": "wide"}, ValueError, "does not take the options"),
    ],
)
def test_a_wrong_option_fails_at_once(cls, options, error, message):
    with pytest.raises(error, match=message):
        getattr(passes, cls)(**options)


def test_a_wrong_class_name_gets_the_right_one():
    with pytest.raises(AttributeError, match=r"did you mean Validation \(--tosa-validate\)"):
        _ = passes.TosaValidate


def test_type_stubs(tmp_path):
    (tmp_path / "use.py").write_text(
        "import rewright\n"
        "step = rewright.passes.Canonicalizer(max_iterations=2)\n"
        "count: int = rewright.optimize('', [step]).count_ops()['a']\n"
        "rewright.passes.Canonicalizer(max_iterations='2')\n"
    )
    report = run(sys.executable, "-m", "mypy", "--strict", "use.py", cwd=tmp_path).stdout
    assert re.findall(r"^(\S+): error", report, re.MULTILINE) == ["use.py:4"]


def test_load(tmp_path):
    record = tmp_path / "mine.td"
    option = r"""def Name : CppPass<"name"> {
      let summary = "Say \"\"\" \\ é";
      let options = [StringOption<"from", "", "">];
      let body = [{ op->setAttr("test.name", Builder(op).getStringAttr(from)); return success(); }];
    }"""
    record.write_text(HEAD + stamp_pass(1) + option)
    mine = rewright.load(record)
    assert mine.Name.__doc__.startswith('Say """ \\ é')
    module = rewright.optimize("", [mine.Stamp(), mine.Name(from_="a} b, {c='d'")])
    assert "test.name = \"a} b, {c='d'\", test.stamp = 1" in str(module)

    record.write_text(HEAD + stamp_pass(2))
    assert "test.stamp = 2" in str(rewright.optimize("", rewright.load(record).Stamp()))

    record.write_text(HEAD + stamp_pass("undeclared"))
    with pytest.raises(rewright.Error, match="undeclared") as caught:
        rewright.load(record)
    assert (caught.value.diagnostics[0].file, caught.value.diagnostics[0].line) == (str(record), 6)


def test_load_a_dialect_again(tmp_path):
    record = tmp_path / "fruit.td"
    dialect = 'include "rewright/Dialect.td"\ndef D : GeneratedDialect<"fruit">;\n'
    modules = []
    for name in ("apple", "pear"):
        record.write_text(dialect + f'def Op1 : Op<D, "{name}">;')
        rewright.load(record)
        modules.append(rewright.optimize(f'"fruit.{name}"() : () -> ()'))
    assert [module.count_ops() for module in modules] == [{"fruit.apple": 1}, {"fruit.pear": 1}]
