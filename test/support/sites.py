"""Builds docs sites for tests."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

BUILD = Path(os.environ["REWRIGHT_BUILD_DIR"])
SHARE = BUILD / "share" / "rewright"


def write_catalog(records, folder):
    """The catalog of a folder of records."""
    flags = ["--name=Test", "--namespace=passes", f"--root={records}", "-o", folder]
    subprocess.run(["rewright-tblgen", *flags, *records.glob("*.td")], check=True)
    return folder / "catalog.json"


def write_opt(record_file, path):
    """An opt tool that has the file's passes."""
    path.write_text(f'#!/bin/sh\nexec rewright-opt --load {shlex.quote(str(record_file))} "$@"\n')
    path.chmod(0o755)
    return path


def build_site(catalog, output, pages=None, opt=BUILD / "bin" / "rewright-opt"):
    flags = ["--title=Test", f"--opt={opt}", f"--share={SHARE}", f"--output={output}"]
    flags += [f"--pages={pages}"] if pages else []
    return subprocess.run(
        [sys.executable, "-m", "rewright_docs", catalog, *flags],
        env=os.environ | {"PYTHONPATH": str(SHARE / "python")},
        capture_output=True,
        text=True,
    )
