# RUN: %pytest %s
"""`--tosa-optimize` keeps values, reaches a fixed point, and hands its options to the steps."""

import re

import numpy as np
import pytest
from support import ir
from support.convolution import F32, I8, random_convolution
from support.execute import execute
from support.reference import run_reference
from support.tools import ToolError, rewright_opt

from tools.bench import networks

OPS = ["conv2d", "depthwise_conv2d", "transpose_conv2d"]


def optimize(module, options=""):
    result = rewright_opt(module, f"--tosa-optimize={options}")
    assert rewright_opt(result, f"--tosa-optimize={options}") == result
    return result


def with_constant_weights(conv, name):
    """The function of `conv`, in which only the input is left as an argument."""
    header, body = conv.function(name).split("\n", 1)
    constants = f"""%w = {ir.tosa_const(conv.w, conv.types.weight)}
      %b = {ir.tosa_const(conv.b, conv.types.output)}"""
    return "\n".join([re.sub(r", %w.*\) ->", ") ->", header), constants, body])


@pytest.mark.parametrize("types", [F32, I8], ids=["f32", "i8"])
@pytest.mark.parametrize("dynamic_batch", [False, True])
def test_convolutions(types, dynamic_batch):
    random = np.random.default_rng(2)
    hidden = {"dynamic_input": (0,) * dynamic_batch, "dynamic_output": (0, 1, 2, 3)}
    convolutions = [random_convolution(random, op, types, **hidden) for op in [*OPS, OPS[2]]]
    module = "".join(with_constant_weights(conv, f"f{i}") for i, conv in enumerate(convolutions))
    result = optimize(module, "refine-signatures level=none")
    assert not re.search("tosa.(transpose_conv2d|depthwise_conv2d|reverse|tile)", result)
    run = execute if dynamic_batch else run_reference
    outputs = run(result, [(f"f{i}", [conv.x]) for i, conv in enumerate(convolutions)])
    for conv, [output] in zip(convolutions, outputs, strict=True):
        assert output.tolist() == conv.expected().tolist()


def residual_block(erase_shapes):
    builder = networks.Builder(erase_shapes)
    x = networks.Value("%x", "tensor<1x6x6x4xf32>", [1, 6, 6, 4])
    y = builder.relu(builder.batch_norm(builder.conv(x, 8, 1)))
    y = builder.batch_norm(builder.conv(y, 4, 3))
    y = builder.max_pool(builder.layer("add", [x, y], x.shape), 2)
    y = builder.linear(builder.flatten(y), 5)
    header = f"func.func @f(%x: {x.type}) -> {y.type} {{"
    return "\n".join([header, *builder.body, f"return {y.name} : {y.type}", "}"])


def test_network_with_erased_shapes():
    result = optimize(residual_block(erase_shapes=True), "profile=pro_fp")
    assert "?" not in result and "tosa.rsqrt" not in result
    assert result.count("tosa.conv2d") == 1
    calls = [("f", [np.random.default_rng(3).standard_normal((1, 6, 6, 4))])]
    [[expected]] = run_reference(residual_block(erase_shapes=False), calls)
    [[actual]] = execute(result, calls)
    np.testing.assert_allclose(actual, expected, rtol=1e-5)


CONTROL_FLOW = f"""
func.func private @double(%x: tensor<*xf32>) -> tensor<*xf32> {{
  %y = tosa.add %x, %x : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}}
func.func @f(%p: tensor<i1>, %x: tensor<?xf32>) -> tensor<?xf32> {{
  %y = tosa.cond_if %p : tensor<i1> -> tensor<?xf32> {{
    %c = {ir.tosa_const([4], "f32")}
    %r = tosa.reciprocal %c : (tensor<1xf32>) -> tensor<?xf32>
    %s = tosa.sub %x, %r : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %s : tensor<?xf32>
  }} else {{
    tosa.yield %x : tensor<?xf32>
  }}
  %u = tensor.cast %y : tensor<?xf32> to tensor<*xf32>
  %d = call @double(%u) : (tensor<*xf32>) -> tensor<*xf32>
  %z = tensor.cast %d : tensor<*xf32> to tensor<?xf32>
  return %z : tensor<?xf32>
}}"""


def test_control_flow_and_calls():
    result = optimize(CONTROL_FLOW, "level=none")
    assert "tosa.reciprocal" not in result
    [[taken], [skipped]] = execute(result, [("f", [p, [1, 2]]) for p in (True, False)])
    assert (taken.tolist(), skipped.tolist()) == ([1.5, 3.5], [2, 4])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "dynamic"),
        ("level=none profile=pro_int extensions=controlflow", "pro_fp"),
        ("level=none profile=pro_fp", "controlflow"),
        ("profile=mi", "pro_fp"),
        ("max-growth=0", "max-growth"),
    ],
)
def test_options_reach_the_steps(options, message):
    with pytest.raises(ToolError, match=message):
        optimize(CONTROL_FLOW, options)
