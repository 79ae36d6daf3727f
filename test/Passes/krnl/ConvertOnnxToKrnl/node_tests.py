# RUN: %pytest %s
"""Every node test is lowered or refused by name, as the manual says; a sample is also run.

Running all takes minutes, and is what writing the manual's table does.
"""

from collections import defaultdict

import pytest
from support.onnx_conformance import PAGE, check_values, find_refusals, render
from support.onnx_models import node_tests


@pytest.fixture(scope="module")
def refusals():
    return find_refusals()


def test_table_is_current(refusals):
    assert PAGE.read_text() == render(refusals)


def test_values(refusals):
    by_ops = defaultdict(list)
    for test in node_tests():
        if not refusals[test.name] and "_expanded" not in test.name:
            by_ops[tuple(node.op_type for node in test.model.graph.node)].append(test)
    for tests in by_ops.values():
        # At most eight of each op, evenly spread.
        for test in tests[:: -(-len(tests) // 8)]:
            check_values(test)
