# RUN: %pytest %s
"""`rewright simplify` and `rewright compile --emit=onnx-ir` as a user runs them."""

import os
import resource
import signal
import subprocess

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from support import onnx_models as om
from support.tools import rewright_opt

WEIGHTS = np.arange(8192, dtype=np.float32).reshape(2, 4096)
FEEDS = {"x:0": np.float32([[1, 2]])}
EXPECTED = [FEEDS["x:0"] @ WEIGHTS]


def make_model():
    model = om.parse("""g (float[n, 2] x) => (float[n, 4096] y) {
        [product] y = MatMul (x, w)
        dead = Exp (y)
    }""")
    model.graph.input[0].name = model.graph.node[0].input[0] = "x:0"
    model.graph.initializer.append(numpy_helper.from_array(WEIGHTS, "w"))
    return model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(make_model(), "in.onnx")
    return tmp_path


def rewright(*arguments, status=0, **options):
    done = subprocess.run(["rewright", *arguments], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def save_external(location):
    onnx.save(make_model(), "in.onnx", save_as_external_data=True, location=location)


def test_table(folder):
    table = rewright("simplify", "in.onnx", "-o", "out.onnx").stdout.splitlines()
    rows = {words[0]: words[1:] for words in map(str.split, table)}
    assert (rows["Exp"], rows["MatMul"], rows["nodes"]) == (["1", "0"], ["1", "1"], ["2", "1"])
    assert rows["size"][2:] == [f"{(folder / 'out.onnx').stat().st_size / 1000:.1f}", "kB"]
    assert not rewright("simplify", "in.onnx", "-o", "out.onnx", "--quiet").stdout


def test_output_may_be_the_input(folder):
    rewright("simplify", "in.onnx", "-o", "in.onnx")
    om.assert_same(om.run(folder / "in.onnx", FEEDS), EXPECTED)


def test_pipes_and_progress():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["rewright", "simplify", "-", "-o", "-"], **pipes) as process:
        assert process.stderr.readline() == b"[  1 s] reading\n"
        output, _ = process.communicate(make_model().SerializeToString())
    om.assert_same(om.run(onnx.load_from_string(output), FEEDS), EXPECTED)


@pytest.mark.parametrize(
    ("location", "output"),
    [("w.bin", "out.onnx"), ("in.onnx.data", "in.onnx"), ("out.onnx.data", "out.onnx")],
)
def test_external_data_stays_external(folder, location, output):
    save_external(location)
    before = listing(folder)
    rewright("simplify", "in.onnx", "-o", output)
    assert (folder / output).stat().st_size < 1000
    onnx.checker.check_model(output)
    om.assert_same(om.run(folder / output, FEEDS), EXPECTED)
    assert output == "in.onnx" or before.items() <= listing(folder).items()


def test_external_data_in_a_download_cache(folder):
    save_external("w.bin")
    (folder / "snapshot").mkdir()
    for name in ("in.onnx", "w.bin"):
        (folder / "snapshot" / name).symlink_to(f"../{name}")
    rewright("simplify", "snapshot/in.onnx", "-o", "out.onnx")
    om.assert_same(om.run(folder / "out.onnx", FEEDS), EXPECTED)


@pytest.mark.parametrize("is_external", [False, True])
def test_failed_write_changes_nothing(folder, is_external):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    if is_external:
        save_external("in.onnx.data")
    before = listing(folder)
    command = ["rewright", "simplify", "in.onnx", "-o", "in.onnx"]
    assert subprocess.run(command, preexec_fn=limit_file_size, capture_output=True).returncode
    assert listing(folder) == before


@pytest.mark.parametrize(
    ("shape", "expected"), [("x:0:5,2", [5, 2]), ("5,?", [5, 2]), ("x:0:batch,?", ["batch", 2])]
)
def test_input_shape(shape, expected):
    rewright("simplify", "in.onnx", "-o", "out.onnx", "--input-shape", shape)
    dims = onnx.load("out.onnx").graph.input[0].type.tensor_type.shape.dim
    assert [dim.dim_param or dim.dim_value for dim in dims] == expected


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--input-shape=z:1,2", "one of the inputs 'x:0'"),
        ("--input-shape=x:0:1,3", "the model declares the shape [n, 2]"),
        ("--input-shape=x:0:1", "the model declares the shape [n, 2]"),
        ("--input-shape=x:0:-1,2", "each extent must be"),
        ("--passes=cse,nonsense", "'nonsense' does not refer to a registered pass"),
        ("--passes=elide-constants", "was elided"),
    ],
)
def test_bad_flags(flag, cause):
    assert cause in rewright("simplify", "in.onnx", "-o", "out.onnx", flag, status=1).stderr


def test_missing_paths():
    assert "absent.onnx: No such" in rewright("simplify", "absent.onnx", "-o", "o", status=1).stderr
    assert "no/out.onnx" in rewright("simplify", "in.onnx", "-o", "no/out.onnx", status=1).stderr


def test_passes_nest_by_themselves():
    passes = "--passes=affine-loop-tile{tile-size=2}, func.func(cse,cse)"
    rewright("simplify", "in.onnx", "-o", "out.onnx", passes)
    assert om.count_ops(onnx.load("out.onnx")) == {"MatMul": 1}


def test_freeze_initializers(folder):
    model = make_model()
    model.graph.input.append(onnx.helper.make_tensor_value_info("w", 1, WEIGHTS.shape))
    onnx.save(model, "in.onnx")
    assert "--freeze-initializers" in rewright("simplify", "in.onnx", "-o", "out.onnx").stderr
    om.assert_same(om.run(folder / "out.onnx", FEEDS | {"w": 2 * WEIGHTS}), [2 * EXPECTED[0]])
    assert not rewright("simplify", "in.onnx", "-o", "out.onnx", "--freeze-initializers").stderr
    assert len(onnx.load("out.onnx").graph.input) == 1
    om.assert_same(om.run(folder / "out.onnx", FEEDS), EXPECTED)


def test_ir_goes_through_rewright_opt(folder):
    text = rewright("compile", "in.onnx", "--emit=onnx-ir").stdout
    (folder / "m.mlir").write_text(rewright_opt(text, "--cse", "--mlir-print-debuginfo"))
    rewright("simplify", "m.mlir", "-o", "out.onnx", "--passes=")
    assert [node.name for node in onnx.load("out.onnx").graph.node] == ["product"]
    om.assert_same(om.run(folder / "out.onnx", FEEDS), EXPECTED)


def test_elided_ir_is_only_for_reading(folder):
    text = rewright("compile", "in.onnx", "--emit=onnx-ir", "--elide-constants").stdout
    assert len(text) < 1500
    assert 'loc("product"("y"))' in text
    (folder / "m.mlir").write_text(rewright_opt(text, "--elide-constants"))
    for command in (["simplify", "-o", "out.onnx"], ["compile", "--emit=onnx-ir"]):
        assert "was elided" in rewright(*command, "m.mlir", status=1).stderr


def constant_module(*counts):
    types = [f"tensor<{count}xf32>" for count in counts]
    lines = [f"%{i} = onnx.Constant dense<1.5> : {kind}" for i, kind in enumerate(types)]
    values = ", ".join(f"%{i}" for i in range(len(counts)))
    types = ", ".join(types)
    return f"func.func @f() -> ({types}) {{ {' '.join(lines)} onnx.yield {values} : {types} }}"


def test_weights_do_not_stay_in_memory(folder):
    def peak_megabytes(source):
        command = ["time", "-f", "%M", "rewright", "simplify", source, "-o", "o.onnx", "--passes="]
        return int(subprocess.run(command, capture_output=True, check=True).stderr) / 1000

    (folder / "m.mlir").write_text(constant_module(25_000_000))
    baseline = peak_megabytes("in.onnx")
    assert peak_megabytes("m.mlir") < baseline + 25
    assert peak_megabytes("o.onnx") < baseline + 25
    assert (folder / "o.onnx").stat().st_size > 100_000_000


def test_model_over_two_gigabytes(folder):
    """The weights go to /dev/null, and come back from a file with a hole."""
    count = 540_000_000
    (folder / "m.mlir").write_text(constant_module(count, 256))
    assert "exceeds 2 GB" in rewright("simplify", "m.mlir", "-o", "-", status=1).stderr
    data = folder / "big.onnx.data"
    data.symlink_to(os.devnull)
    rewright("simplify", "m.mlir", "-o", "big.onnx", "--passes=")
    model = onnx.load("big.onnx", load_external_data=False)
    places = [[entry.value for entry in tensor.external_data] for tensor in model.graph.initializer]
    assert places == [[data.name, "0", str(4 * count)], [data.name, str(4 * count), "1024"]]

    data.unlink()
    with data.open("wb") as file:
        file.seek(4 * count)
        file.write(WEIGHTS[0, :256].tobytes())
    del model.graph.output[0]
    (folder / "big.onnx").write_bytes(model.SerializeToString())
    rewright("simplify", "big.onnx", "-o", "out.onnx")
    data.unlink()
    om.assert_same(om.run(folder / "out.onnx", {}), [WEIGHTS[0, :256]])


def test_long_chain_in_reverse_order():
    count = 100_000
    model = om.parse(f"g (float[2] v0) => (float[2] v{count}) {{}}")
    for i in range(count, 0, -1):
        model.graph.node.add(op_type="Neg", input=[f"v{i - 1}"], output=[f"v{i}"])
    onnx.save(model, "in.onnx")
    rewright("simplify", "in.onnx", "-o", "out.onnx", "--passes=")
    assert list(onnx.load("out.onnx").graph.node) == model.graph.node[::-1]
