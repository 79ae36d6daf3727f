# RUN: %pytest %s
"""Every node test of the onnx package survives import, printing, parsing and export."""

import onnx
import pytest
from support import onnx_models as om
from support.onnx_graphs import describe

TESTS = om.node_tests()


@pytest.fixture(scope="module")
def exported():
    return om.transform([test.path for test in TESTS])


def test_graphs_are_kept(exported):
    assert len(TESTS) == 1765
    for test, model in zip(TESTS, exported, strict=True):
        assert describe(model.graph) == describe(test.model.graph), test.name
        assert model.graph.input == test.model.graph.input, test.name
        assert model.graph.output == test.model.graph.output, test.name
        opsets = [{(o.domain, o.version) for o in m.opset_import} for m in (model, test.model)]
        assert opsets[0] == opsets[1], test.name


def test_checker_passes(exported):
    for model in exported:
        onnx.checker.check_model(model)


@pytest.mark.parametrize("suffix", ["mlir", "mlirbc"])
def test_stored_ir_gives_the_same_model(exported, tmp_path, suffix):
    stored = [tmp_path / f"{test.name}.{suffix}" for test in TESTS]
    assert not any(om.run_batch("", [test.path for test in TESTS], stored))
    for test, direct, indirect in zip(TESTS, exported, om.transform(stored), strict=True):
        assert direct == indirect, test.name
