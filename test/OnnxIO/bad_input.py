# RUN: %pytest %s
"""Bad models get an error with the file's name and the cause, and never a crash."""

import random
import subprocess

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from support import onnx_models as om

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def graph(nodes, opset=18):
    return om.parse(f"g (float[2] x) => (float[2] y) {{ {nodes} }}", opset)


def weighted(**fields):
    model = graph("y = Add (x, w)")
    model.graph.initializer.add(**{"name": "w", "data_type": 1, "dims": [2]} | fields)
    return model


def external(**entries):
    pairs = [{"key": key, "value": str(value)} for key, value in entries.items()]
    return weighted(data_location=onnx.TensorProto.EXTERNAL, external_data=pairs)


def changed(model, **fields):
    model.MergeFrom(onnx.ModelProto(**fields))
    return model


def length_field(number, payload):
    size, varint = len(payload), b""
    while size >= 128:
        size, varint = size >> 7, varint + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + varint + bytes([size]) + payload


def nested(depth, *numbers, around):
    """Deeper than protobuf's own library would write."""
    payload = b""
    for number in numbers * depth + around:
        payload = length_field(number, payload)
    return GOOD + payload


GOOD = weighted(raw_data=bytes(8)).SerializeToString()
CASES = {
    "is empty": b"",
    "is a Git LFS pointer": LFS_POINTER,
    "is text": b"<!DOCTYPE html><html>",
    "is a ZIP archive": b"PK\3\4" + bytes(40),
    "is not an ONNX model": b"\x89PNG\r\n\x1a\n" + bytes(40),
    "is cut off": GOOD[: len(GOOD) // 2],
    "it has no graph": GOOD[:2],
    "nests too deeply": nested(2000, 1, 4, around=(2, 11, 7)),
    "subgraphs nest more than": nested(2000, 6, 5, 1, around=(7,)),
    "opset 28 of ai.onnx, but Rewright knows only those up to 27": graph("y = Abs (x)", 28),
    "opset 9 of ai.onnx.ml": changed(
        graph("y = Abs (x)"), opset_import=[helper.make_opsetid("ai.onnx.ml", 9)]
    ),
    "IR version 99": changed(graph("y = Abs (x)"), ir_version=99),
    "Add of opset 6 is too old": graph("y = Add (x, x)", 6),
    "node 'b': the graph has a cycle": graph("[a] y = Add (x, t) [b] t = Abs (y)"),
    "the value 'y' depends on itself": graph(
        """y = If (x) <then_branch = t () => (float[2] p) { p = Neg (y) },
                       else_branch = e () => (float[2] q) { q = Neg (x) }>"""
    ),
    "cycle of calls": om.parse("""<ir_version: 10, opset_import: ["" : 18, "org" : 1]>
        g (float[2] x) => (float[2] y) { y = org.F (x) }
        <domain: "org", opset_import: ["org" : 1]> F (p) => (q) { q = org.F (p) }"""),
    "node 'n': the input 'z' is not defined": graph("[n] y = Abs (z)"),
    "the output 'y' is not defined": graph("z = Abs (x)"),
    "the value 'y' is defined twice": graph("y = Abs (x) y = Neg (x)"),
    "value 'y': Abs has 2 inputs, but takes at most 1": graph("y = Abs (x, x)"),
    "Abs has no attribute 'axis'": graph("y = Abs <axis = 1> (x)"),
    "node 'n': 'onnx.Softmax' op attribute 'axis'": graph("[n] y = Softmax <axis = 1.5> (x)"),
    "If needs the subgraphs": graph("y = If (x)"),
    "value 'w': the data has 4 bytes, but its type 'tensor<2xf32>' takes 8": weighted(
        raw_data=bytes(4)
    ),
    "the data has 12 bytes": weighted(float_data=[1, 2, 3]),
    "the data has 1 strings": weighted(data_type=8, string_data=[b"a"]),
    "the data has 8 bytes": weighted(dims=[1 << 40], data_type=7, int64_data=[1]),
    "the shape [-2] is impossible": weighted(dims=[-2]),
    "is impossible": weighted(dims=[1 << 40, 1 << 40]),
    "unknown element type 77": weighted(data_type=77),
    "has no location": external(offset=0),
    "'absent.bin' cannot be read": external(location="absent.bin"),
    "'eight.bin' is too short: it has 8 bytes": external(location="eight.bin", offset=4),
    "from offset 18446744073709551615": external(location="eight.bin", offset=2**64 - 1),
    "is '-1', not a number": external(location="eight.bin", length=-1),
    "the data has 4 bytes": external(location="eight.bin", length=4),
    "'../outside.bin' is outside the model's folder": external(location="../outside.bin"),
    "'a/../../outside.bin' is outside": external(location="a/../../outside.bin"),
    "'/absent/outside.bin' is outside": external(location="/absent/outside.bin"),
    "'link.bin' is a link to outside": external(location="link.bin"),
    "'.' is not a regular file": external(location="."),
    "'pointer.bin' is a Git LFS pointer": external(location="pointer.bin"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad") / "models"
    folder.mkdir()
    (folder.parent / "outside.bin").write_bytes(bytes(8))
    (folder / "link.bin").symlink_to("../outside.bin")
    (folder / "eight.bin").write_bytes(bytes(8))
    (folder / "pointer.bin").write_bytes(LFS_POINTER)
    return folder


@pytest.mark.parametrize("cause", CASES)
def test_refused(folder, cause):
    model, path, output = CASES[cause], folder / "bad.onnx", folder / "out.onnx"
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    output.write_text("old")
    command = ["rewright", "simplify", path, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"rewright: error: {path}: ")
    assert cause in done.stderr
    assert output.read_text() == "old"


def test_every_cut_is_refused():
    results = om.transform([GOOD[:size] for size in range(len(GOOD))], may_fail=True)
    assert all(isinstance(result, om.Refused) for result in results)


def test_damaged_bytes_never_crash(tmp_path):
    rng = random.Random(0)
    small = [test.path for test in om.node_tests() if test.path.stat().st_size < 2000]
    graphs = [path for path in small if b"body" in path.read_bytes()]
    sources = [path.read_bytes() for path in rng.sample(small, 200) + 10 * graphs]
    large = weighted(dims=[300])
    large.graph.initializer[0].CopyFrom(numpy_helper.from_array(np.ones((150, 2), "f"), "w"))
    inputs = [tmp_path / f"{i}.onnx" for i in range(4000)]
    for path in inputs:
        data = bytearray(rng.choice([*sources, large.SerializeToString()]))
        for _ in range(rng.randint(1, 2)):
            data[rng.randrange(len(data))] = rng.choice([rng.randrange(256), rng.randrange(20)])
        path.write_bytes(data)
    errors = om.run_batch("", inputs, inputs)
    assert 0 < sum(map(bool, errors)) < len(inputs)
