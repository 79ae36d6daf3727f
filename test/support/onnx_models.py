"""ONNX models for tests, ONNX Runtime as their reference, and running passes on many at once."""

import functools
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import onnxruntime
from onnx import helper, numpy_helper
from support.tools import ToolError

from tools.bench.onnx_models import LIGHT_NETWORKS as LIGHT_NETWORKS
from tools.bench.onnx_models import all_nodes as all_nodes
from tools.bench.onnx_models import count_ops as count_ops
from tools.bench.onnx_models import hub_model
from tools.bench.onnx_models import light_network as light_network

DATA = Path(onnx.__file__).parent / "backend" / "test" / "data"
BUILD = Path(os.environ.get("REWRIGHT_BUILD_DIR", Path(__file__).parents[2] / "build"))

onnxruntime.set_default_logger_severity(4)


def parse(text, opset=18):
    """A model from ONNX's text form; the header may be left out."""
    if not text.lstrip().startswith("<"):
        text = f'<ir_version: 10, opset_import: ["" : {opset}]>\n{text}'
    return onnx.parser.parse_model(text)


def required_inputs(model):
    initialized = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in initialized]


# The models


def _read_value(path, declared):
    kinds = {
        "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
        "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
        "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
    }
    message, convert = kinds[declared.type.WhichOneof("value")]
    return convert(message.FromString(path.read_bytes()))


@dataclass
class NodeTest:
    """One of the `onnx` package's node tests."""

    name: str
    path: Path

    @functools.cached_property
    def model(self):
        return onnx.load(self.path)

    def _read(self, kind, values):
        folder = self.path.parent / "test_data_set_0"
        return [_read_value(folder / f"{kind}_{i}.pb", value) for i, value in enumerate(values)]

    @property
    def feeds(self):
        inputs = required_inputs(self.model)
        return dict(zip((v.name for v in inputs), self._read("input", inputs), strict=True))

    @property
    def expected(self):
        return self._read("output", self.model.graph.output)


@functools.cache
def node_tests():
    return [NodeTest(path.parent.name, path) for path in sorted(DATA.glob("node/*/model.onnx"))]


def minilm():
    """The path of all-MiniLM-L6-v2, from the Hugging Face hub."""
    return hub_model("MiniLM")


# The reference


def open_session(model):
    """A model or a path in ONNX Runtime, with its optimisations off."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    source = str(model) if isinstance(model, Path) else model.SerializeToString()
    return onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def run(model, feeds):
    return open_session(model).run(None, feeds)


def try_run(model, feeds):
    """Like `run`, but None for a model that ONNX Runtime cannot run."""
    try:
        return run(model, feeds)
    except Exception:
        return None


def random_feeds(model, **extents):
    """Normal floats, and integers of 0 or 1. A dynamic extent is 2 unless `extents` names it."""
    rng = np.random.default_rng(0)
    feeds = {}
    for value in required_inputs(onnx.load(model) if isinstance(model, Path) else model):
        tensor = value.type.tensor_type
        shape = [
            dim.dim_value if dim.HasField("dim_value") else extents.get(dim.dim_param, 2)
            for dim in tensor.shape.dim
        ]
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        values = rng.standard_normal(shape) if dtype.kind == "f" else rng.integers(0, 2, shape)
        feeds[value.name] = np.asarray(values, dtype)
    return feeds


def assert_same(actual, expected, rtol=0.0, atol=0.0, name=""):
    """Compares outputs in type, shape and value; exactly unless a tolerance is given."""
    if isinstance(expected, list):
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other, rtol, atol, name)
    elif not isinstance(expected, np.ndarray):
        assert actual == expected, name
    elif expected.dtype.kind in "fc":
        np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=name, strict=True)
    else:
        np.testing.assert_array_equal(actual, expected, err_msg=name, strict=True)


# Rewright


@dataclass
class Refused:
    message: str


def run_batch(passes, inputs, outputs):
    """Paths to paths; the suffixes say which are models and which IR. Gives Refused or None."""
    pairs = [path for pair in zip(inputs, outputs, strict=True) for path in pair]
    done = subprocess.run([BUILD / "test" / "onnx-batch", passes, *pairs], capture_output=True)
    if done.returncode != 0:
        # The stack trace starts with all arguments, and then names the model.
        lines = done.stderr.decode(errors="replace").splitlines()
        raise ToolError("\n".join(line[:200] for line in lines[:30]))
    errors = (Path(f"{output}.error") for output in outputs)
    return [Refused(e.read_text(errors="replace")) if e.exists() else None for e in errors]


def transform(models, passes="", may_fail=False, as_ir=False):
    """Imports each model, path or bytes, runs `passes` ("a,b{option=1}") and exports it.

    Gives ModelProtos or, with `as_ir`, the text of the IR. A failure is an assertion error
    unless `may_fail`, which gives a Refused in its place.
    """
    with tempfile.TemporaryDirectory() as folder:
        inputs = [
            model if isinstance(model, Path) else Path(folder, f"{i}.onnx")
            for i, model in enumerate(models)
        ]
        for model, path in zip(models, inputs, strict=True):
            if model is not path:
                path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        suffix = "mlir" if as_ir else "onnx"
        outputs = [Path(folder, f"{i}.out.{suffix}") for i in range(len(inputs))]
        errors = run_batch(passes, inputs, outputs)
        assert may_fail or not any(errors), "\n".join(e.message for e in errors if e)
        read = Path.read_text if as_ir else onnx.load
        return [error or read(path) for error, path in zip(errors, outputs, strict=True)]


def changed_node_tests(passes):
    """(test, result) for each node test whose nodes `passes` change."""
    paths = [test.path for test in node_tests()]
    results = zip(node_tests(), transform(paths), transform(paths, passes), strict=True)
    return [(test, new) for test, old, new in results if old.graph.node != new.graph.node]
