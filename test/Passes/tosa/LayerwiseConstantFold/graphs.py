# RUN: %pytest %s
"""Whole graphs: shared and reused memory, blobs, threads, and a network's weights."""

import re

import numpy as np
from support.folding import FLAG, HEX, Const, assert_same, blobs_of, constants_of, random
from support.tools import mlir_opt, rewright_opt

from tools.bench.networks import Builder, Value

rng = np.random.default_rng(0)


def returned(output):
    constants = constants_of(output, blobs_of(output))
    return [constants[name] for name in re.search(r"return (.*?) :", output)[1].split(", ")]


def test_memory_is_reused_only_after_its_last_use():
    data = rng.standard_normal((190, 190), np.float32)
    b, shape = Builder(), data.shape
    x = b.constant(data)
    twice = b.emit("add", [x, x], shape)
    view = b.transpose(twice, [1, 0])
    mixed = b.emit("sub", [twice, view], shape)
    flat = b.reshape(mixed, [data.size])
    positive = b.emit("abs", [mixed], shape)
    last = b.emit("floor", [b.emit("mul", [positive, x, b.no_shift], shape)], shape)
    output = rewright_opt(b.function("f", [], [x, flat, last]), FLAG, HEX)

    difference = 2 * data - 2 * data.T
    expected = [data, difference.ravel(), np.floor(abs(difference) * data)]
    for index, pair in enumerate(zip(returned(output), expected, strict=True)):
        assert_same(*pair, f"result {index}")


def test_output_is_the_same_on_one_thread_and_upstream_reads_it():
    data = rng.standard_normal((1031, 601), np.float32)
    b = Builder()
    x = b.emit("tanh", [b.transpose(b.constant(data), [1, 0])], (601, 1031))
    sums = b.emit("reduce_sum", [x], (601, 1), axis="1 : i32")
    module = b.function("f", [], [x, sums])
    # Equal blobs in many functions compete for one name.
    for index in range(12):
        b = Builder()
        small = b.transpose(b.constant(data[:130, :130].copy()), [1, 0])
        module += b.function(f"g{index}", [], [small])

    flags = [f"{FLAG}=aggressive-reduce-constant", HEX]
    output = rewright_opt(module, *flags)
    assert output == rewright_opt(module, *flags, "--mlir-disable-threading")
    assert len(blobs_of(output)) == 13
    assert mlir_opt(output, HEX) == output
    tanh, total = returned(output.partition("func.func @g")[0] + output[output.index("{-#") :])
    assert_same(tanh, np.tanh(data.T.astype(float)).astype("f4"), "tanh", ulps=2)
    assert_same(total, tanh.sum(1, float, keepdims=True).astype("f4"), "sum", ulps=1)


def test_a_reshaped_blob_is_not_copied():
    blobs = []
    attribute = random(rng, (200, 100), "f32", "resource").attribute(blobs)
    b = Builder()
    x = b.emit("const", [], (200, 100), values=attribute)
    module = b.function("f", [], [x, b.reshape(x, [20000])])
    resources = f"{{-# dialect_resources: {{ builtin: {{ {blobs[0]} }} }} #-}}"
    output = rewright_opt(module + resources, FLAG)
    assert "tosa.reshape" not in output
    assert list(blobs_of(output)) == ["blob0"]


def test_the_weights_of_a_layer():
    b = Builder()
    image = Value("%image", "tensor<1x8x8x48xf32>", (1, 8, 8, 48))
    y = b.batch_norm(b.conv(image, 64, 3))
    module = b.function("f", [image], [y])
    before = list(constants_of(mlir_opt(module, HEX), {}).values())
    output = rewright_opt(module, FLAG, HEX)
    assert re.findall(r"= tosa\.(\w+)", output) == ["conv2d", "mul", "add"]

    _, _, weights, bias, gamma, beta, mean, variance, epsilon, *_ = before
    scale = gamma * (1 / np.sqrt((variance + epsilon).astype(float))).astype("f4")
    expected = [weights.transpose(0, 2, 3, 1), bias, scale, beta - mean * scale]
    after = list(constants_of(output, blobs_of(output)).values())[2:]
    for ours, theirs in zip(after, expected, strict=True):
        assert_same(ours.ravel(), Const(theirs, "f32").values.ravel(), ours.shape)
