# RUN: %pytest %s
"""Configuring Rewright itself, as pip does."""

import os
import sys
from pathlib import Path

from support.records import fail, succeed

CHECKOUT = Path(__file__).parents[2]


def configure(folder):
    python = f"-DPython3_EXECUTABLE={sys.executable}"
    return ["cmake", "-S", CHECKOUT, "-B", folder, "-GNinja", "-DSKBUILD=2", python]


def test_the_compiler_of_python_is_not_used(tmp_path):
    log = succeed(*configure(tmp_path), env={**os.environ, "CXX": "g++"})
    assert "The CXX compiler identification is Clang" in log


def test_a_missing_mlir_says_what_to_install(tmp_path):
    assert "libmlir-22-dev" in fail(*configure(tmp_path), "-DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON")
