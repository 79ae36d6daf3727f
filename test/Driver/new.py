# RUN: %pytest %s
"""`rewright new` and `rewright test`."""

import pytest
from support.records import fail, run, succeed


def test_each_start_passes_its_example(tmp_path):
    for words in (["pass", "drop-casts"], ["pass", "CountOps", "--cpp"], ["dialect", "my_num"]):
        succeed("rewright", "new", *words, cwd=tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["CountOps.cpp", "CountOps.td", "DropCasts.td", "MyNum.td"]
    assert "Passed: 3" in succeed("rewright", "test", *names[1:], cwd=tmp_path)


def test_a_wrong_example_fails(tmp_path):
    succeed("rewright", "new", "pass", "mine", "-o", tmp_path)
    record = tmp_path / "Mine.td"
    record.write_text(record.read_text().replace("CHECK-NOT", "CHECK"))
    done = run("rewright", "test", record)
    assert (done.returncode, "Failed: 1" in done.stdout) == (1, True)


def test_an_example_that_does_not_parse_says_so(tmp_path):
    succeed("rewright", "new", "pass", "mine", "-o", tmp_path)
    record = tmp_path / "Mine.td"
    record.write_text(record.read_text().replace("return %1", "retrun %1"))
    report = run("rewright", "test", record).stdout
    assert "custom op 'retrun' is unknown" in report
    assert "Mine.td:14" in report


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "Mine.cpp").write_text("precious")
    assert "exists" in fail("rewright", "new", "pass", "mine", "--cpp", cwd=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"Mine.cpp": "precious"}


@pytest.mark.parametrize(
    "words",
    [["pass", "cse"], ["dialect", "arith"], ["project", "class"], ["pass", "../up"], ["op", "x"]],
)
def test_unusable_names(words, tmp_path):
    assert "error" in fail("rewright", "new", *words, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
