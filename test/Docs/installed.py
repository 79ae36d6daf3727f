# RUN: %pytest %s
"""rewright_add_docs in a user's project, from a prefix that has moved."""

import re
import subprocess
import sys
import venv

from support import sites

# The prefix's own tool stands in for the project's, so that nothing is compiled.
PROJECT = """
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_COMPILER clang++-22)
project(shop LANGUAGES C CXX)
find_package(Rewright REQUIRED)
rewright_add_library(First RECORDS First.td)
rewright_add_library(Second RECORDS Second.td)
add_executable(shop-opt IMPORTED)
set_target_properties(shop-opt PROPERTIES IMPORTED_LOCATION ${CMAKE_PREFIX_PATH}/bin/rewright-opt)
rewright_add_docs(docs shop-opt First Second PAGES docs)
"""


def test_a_project_gets_a_site(tmp_path):
    source, build, prefix = (tmp_path / name for name in ("my shop", "my build", "moved here"))
    subprocess.run(["cmake", "--install", sites.BUILD, "--prefix", tmp_path / "old"], check=True)
    (tmp_path / "old").rename(prefix)
    (source / "docs").mkdir(parents=True)
    (source / "CMakeLists.txt").write_text(PROJECT)
    (source / "README.md").write_text("# Shop\n[Hours](docs/hours.md), [build](CMakeLists.txt).\n")
    (source / "docs" / "hours.md").write_bytes(b"\xef\xbb\xbf# Opening hours\r\n")
    for name in ("First", "Second"):
        (source / f"{name}.td").write_text(
            f'include "rewright/Pass.td"\ndef {name} : Pipeline<"{name.lower()}"> {{\n'
            f'let summary = "The {name} one"; let steps = [Run<"cse">]; }}\n'
        )

    def build_docs(python):
        flags = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DREWRIGHT_DOCS_PYTHON={python}"]
        subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", build, *flags], check=True)
        command = ["cmake", "--build", build, "--target", "docs"]
        return subprocess.run(command, capture_output=True, text=True)

    venv.create(tmp_path / "bare", symlinks=True)
    result = build_docs(tmp_path / "bare" / "bin" / "python")
    assert result.returncode != 0
    assert re.search(r"bare/bin/python -m pip install .*mkdocs-material", result.stderr)

    result = build_docs(sys.executable)
    assert result.returncode == 0, result.stdout + result.stderr
    pipelines = (build / "site" / "reference" / "pipelines.html").read_text()
    assert "The First one" in pipelines and "The Second one" in pipelines
    home = (build / "site" / "index.html").read_text()
    assert '<a href="hours.html">Hours</a>, build.' in home and "Opening hours" in home
