# RUN: %pytest %s
"""Every node test is lowered or refused by name, as the manual says.

The `_expanded` ones repeat the others at twice the cost, and run only when the table is written.
"""

import pytest
from support.onnx_conformance import PAGE, check_values, find_refusals, render
from support.onnx_models import node_tests


@pytest.fixture(scope="module")
def refusals():
    return find_refusals()


def test_table_is_current(refusals):
    assert PAGE.read_text() == render(refusals)


def test_values(refusals):
    for test in node_tests():
        if not refusals[test.name] and "_expanded" not in test.name:
            check_values(test)
