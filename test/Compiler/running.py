# RUN: %pytest %s
"""Running compiled Krnl from Python."""

import concurrent.futures
import json
import math
import pathlib
import re

import ml_dtypes
import numpy as np
import pytest
import rewright
from support.libraries import LOOKUP, check_lookup, lookup_feeds


@pytest.fixture(scope="module")
def lookup():
    return rewright.compile(LOOKUP)


@pytest.fixture
def build(tmp_path):
    def compile_function(inputs, result, body):
        arguments = ", ".join(f"%{n}: memref<{t}>" for n, t in inputs.items())
        (tmp_path / "f.mlir").write_text(f"""
            func.func @f({arguments}) -> memref<{result}> {{
              {body}
              return %y : memref<{result}>
            }}
            krnl.entry_point @f {json.dumps(list(inputs))} -> ["y"]""")
        return rewright.compile(tmp_path / "f.mlir")

    return compile_function


def elementwise(build, source, target, op):
    return build({"x": f"?x{source}"}, f"?x{target}", f"""
        %n = krnl.dim %x, 0 : memref<?x{source}>
        %y = memref.alloc(%n) : memref<?x{target}>
        affine.for %i = 0 to %n {{
          %a = affine.load %x[%i] : memref<?x{source}>
          %b = {op}
          affine.store %b, %y[%i] : memref<?x{target}>
        }}""")  # fmt: skip


@pytest.mark.parametrize("n", [0, 1, 1000])
def test_dynamic_extents(lookup, n):
    check_lookup(lookup, n)


def test_signature(lookup):
    assert lookup.get_inputs() == [("index", "int64", ["n"]), ("x", "float32", ["n", 2])]
    assert lookup.get_outputs()[2] == ("y_again", "uint64", [None])


def test_outputs_are_the_callers_own():
    feeds = lookup_feeds()
    y, again, index, table = rewright.compile(LOOKUP).run(None, feeds)
    np.testing.assert_array_equal(y, again)
    np.testing.assert_array_equal(index, feeds["index"])
    assert not np.shares_memory(y, again) and not np.shares_memory(index, feeds["index"])
    table += 1
    np.testing.assert_array_equal(table, np.arange(1, 41))


def test_inputs_are_not_copied(build):
    model = build({"x": "4xf32"}, "i64", """
        %y = memref.alloc() : memref<i64>
        %address = memref.extract_aligned_pointer_as_index %x : memref<4xf32> -> index
        %word = arith.index_cast %address : index to i64
        memref.store %word, %y[] : memref<i64>""")  # fmt: skip
    x = np.zeros(4, "f4")
    x.flags.writeable = False
    assert model.run(None, {"x": x})[0] == x.ctypes.data


def test_other_layouts_are_converted(lookup):
    feeds = lookup_feeds()
    other = {"index": feeds["index"].astype(">i8"), "x": np.asfortranarray(feeds["x"])}
    np.testing.assert_array_equal(lookup.run(["y"], other), lookup.run(["y"], feeds))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"z": 1}, "the model has no input 'z'"),
        ({"x": None}, "input 'x' is missing"),
        ({"x": np.zeros((3, 2))}, "input 'x' must be float32, not float64"),
        ({"x": np.full((3, 2), "a")}, "input 'x' must be float32, not an unsupported type"),
        ({"x": np.zeros(6, "f4")}, "input 'x' must have rank 2, not 1"),
        ({"x": np.zeros((3, 1), "f4")}, "axis 1 of input 'x' must have the extent 2, not 1"),
        ({"x": np.zeros((2, 2), "f4")}, "'n' is 3 in input 'index', but 2 in axis 0 of input 'x'"),
        ({"index": [0, -1, 0]}, "index out of range: 100%s"),
    ],
)
def test_wrong_inputs(lookup, change, message):
    feeds = {name: x for name, x in (lookup_feeds() | change).items() if x is not None}
    with pytest.raises(rewright.Error, match=re.escape(message)):
        lookup.run(None, feeds)
    check_lookup(lookup)


def test_wrong_output(lookup):
    with pytest.raises(rewright.Error, match="no output 'z'"):
        lookup.run(["z"], lookup_feeds())


def test_bools(build):
    model = elementwise(build, "i1", "i32", "arith.extui %a : i1 to i32")
    assert model.run(None, {"x": [True, False]})[0].tolist() == [1, 0]
    with pytest.raises(rewright.Error, match="neither 0 nor 1"):
        model.run(None, {"x": np.array([2], "u1").view(bool)})


@pytest.mark.parametrize("count", [3, 40])
def test_bool_constants(build, count):
    values = [i % 3 == 0 for i in range(count)]
    constant = f"dense<{str(values).lower()}> : tensor<{count}xi1>"
    model = build({}, f"{count}xi1", f"%y = krnl.global {constant} -> memref<{count}xi1>")
    assert model.run(None, {})[0].tolist() == values


def test_sizes_that_cannot_be_allocated(build):
    model = build({"n": "i64"}, "?x4xf32", """
        %word = memref.load %n[] : memref<i64>
        %rows = arith.index_cast %word : i64 to index
        %y = memref.alloc(%rows) : memref<?x4xf32>""")  # fmt: skip
    assert model.run(None, {"n": 2})[0].shape == (2, 4)
    for n, message in [(-1, "negative"), (2**60, "too large"), (2**55, "cannot allocate")]:
        with pytest.raises(rewright.Error, match=message):
            model.run(None, {"n": n})


@pytest.mark.parametrize("name", ["expm1", "log1p", "asinh", "tanh"])
def test_small_arguments_keep_their_precision(build, name):
    x = np.array([1e-12, -1e-6, 0.5], "f4")
    (y,) = elementwise(build, "f32", "f32", f"math.{name} %a : f32").run(None, {"x": x})
    np.testing.assert_allclose(y, getattr(np, name)(x.astype("f8")), rtol=1e-6)


def test_rounding_to_bfloat16(build):
    x = np.array([1 + 2**-8, 1 + 3 * 2**-8, -0.1, 1e-40, 3.4e38, np.inf, np.nan], "f4")
    (y,) = elementwise(build, "f32", "bf16", "arith.truncf %a : f32 to bf16").run(None, {"x": x})
    np.testing.assert_array_equal(y.astype("f4"), x.astype(ml_dtypes.bfloat16).astype("f4"))
    model = elementwise(build, "f64", "bf16", "arith.truncf %a : f64 to bf16")
    (y,) = model.run(None, {"x": [1 + 2**-8 + 2**-40, 1 + 3 * 2**-8 - 2**-40, 1e300]})
    assert y.astype("f4").tolist() == [1 + 2**-7, 1 + 2**-7, np.inf]


def test_an_alloca_in_a_loop_does_not_fill_the_stack(build):
    model = build({"x": "?xi64"}, "i64", """
        %n = krnl.dim %x, 0 : memref<?xi64>
        %y = memref.alloc() : memref<i64>
        affine.for %i = 0 to %n {
          %scratch = memref.alloca() : memref<4096xi64>
          %word = affine.load %x[%i] : memref<?xi64>
          %k = arith.index_cast %word : i64 to index
          affine.store %word, %scratch[%i mod 2] : memref<4096xi64>
          %back = memref.load %scratch[%k] : memref<4096xi64>
          affine.store %back, %y[] : memref<i64>
        }""")  # fmt: skip
    assert model.run(None, {"x": np.arange(100_000) % 2})[0] == 1


def test_vector_and_parallel_loops(build):
    model = build({"x": "?x?xf32"}, "?x?xf32", """
        %m = krnl.dim %x, 0 : memref<?x?xf32>
        %n = krnl.dim %x, 1 : memref<?x?xf32>
        %y = memref.alloc(%m, %n) : memref<?x?xf32>
        %rows, %columns = krnl.define_loops 2
        krnl.parallel %rows
        krnl.vector %columns 8
        krnl.iterate (%rows -> %i = 0 to %m, %columns -> %j = 0 to %n) {
          %a = memref.load %x[%i, %j] : memref<?x?xf32>
          %b = math.erf %a : f32
          %c = math.expm1 %b : f32
          memref.store %c, %y[%i, %j] : memref<?x?xf32>
        }""")  # fmt: skip
    x = np.linspace(-2, 2, 57, dtype="f4").reshape(3, 19)
    expected = np.expm1(np.vectorize(math.erf)(x))
    np.testing.assert_allclose(model.run(None, {"x": x})[0], expected, rtol=1e-6)


def test_views_and_copies(build):
    model = build({"x": "3x4xi16"}, "4xi16", """
        %y = memref.alloc() : memref<4xi16>
        %row = memref.subview %x[2, 0] [1, 4] [1, 1]
            : memref<3x4xi16> to memref<4xi16, strided<[1], offset: 8>>
        memref.copy %row, %y : memref<4xi16, strided<[1], offset: 8>> to memref<4xi16>
        %one = arith.constant 1 : index
        %two = arith.constant 2 : index
        krnl.memcpy %y[%one], %x[%two], %two : memref<4xi16>, memref<3x4xi16>""")  # fmt: skip
    (y,) = model.run(None, {"x": np.arange(12, dtype="i2").reshape(3, 4)})
    assert y.tolist() == [8, 2, 3, 11]


def test_threads(lookup):
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: check_lookup(lookup, n), range(5000, 5200)))
        list(pool.map(lambda _: check_lookup(rewright.compile(LOOKUP)), range(4)))


def test_outputs_and_libraries_are_released():
    def count_pages():
        return int(pathlib.Path("/proc/self/statm").read_text().split()[1])

    def count_libraries():
        return pathlib.Path("/proc/self/maps").read_text().count("model.so")

    libraries = count_libraries()
    model, feeds = rewright.compile(LOOKUP), lookup_feeds(100_000)
    before = count_pages()
    for _ in range(200):  # Each leaves over 500 pages of outputs.
        model.run(None, feeds)
    assert count_pages() - before < 10_000
    assert count_libraries() > libraries
    del model
    assert count_libraries() <= libraries
