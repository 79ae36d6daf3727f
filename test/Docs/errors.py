# RUN: %pytest %s
"""What stops the site from being built, and what the message says."""

import pytest
from support import sites


def build(folder, body="", pages=None):
    """The record takes the flag of --cse, so that rewright-opt can run its examples."""
    (folder / "Cse.td").write_text(
        'include "rewright/Pass.td"\n'
        'def Cse : CppPass<"cse"> { let summary = "Merge"; let replacesUpstream = true;\n'
        f'let body = "return success();"; {body} }}\n'
    )
    (folder / "docs").mkdir()
    for name, text in (pages or {}).items():
        (folder / "docs" / name).parent.mkdir(exist_ok=True)
        (folder / "docs" / name).write_bytes(text)
    catalog = sites.write_catalog(folder, folder / "generated")
    return sites.build_site(catalog, folder / "site", folder / "docs")


@pytest.mark.parametrize(
    ("body", "pages", "message"),
    [
        (
            'let examples = [Example<"wrong", "// CHECK: x">];',
            {},
            "example 1 of --cse exits with 1",
        ),
        (
            'let examples = [Example<"module {}", "// CHECK: x", fails = true>];',
            {},
            "example 1 of --cse does not fail",
        ),
        ('let description = "[a](gone.md)";', {}, "links to reference/passes/gone.md"),
        ("", {"a.md": b"[a](reference/passes/cse.md#gone)"}, "does not contain an anchor '#gone'"),
        ("", {"a.md": b"[a](gone.md)"}, "'a.md' contains a link 'gone.md'"),
        ("", {"reference/passes.md": b"# Mine"}, "passes.md has the name of a generated file"),
        ("", {"index.md": b"caf\xe9"}, "index.md is not UTF-8"),
    ],
)
def test_refused(tmp_path, body, pages, message):
    result = build(tmp_path, body, pages)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
